import sys

if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # the current folder, whose files must not pass for modules
    from lmde_cli.main import main

    main()
