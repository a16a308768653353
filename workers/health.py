"""Exits with 0 if a worker on this host has lately sent its heartbeat."""

import os
import sys

if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # the current folder, whose files must not pass for modules
    import socket

    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
    django.setup()
    from webapp.jobs.queue import live_workers

    sys.exit(not live_workers().filter(name__startswith=f"{socket.gethostname()} ").exists())
