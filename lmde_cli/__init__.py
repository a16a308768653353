"""The `lmde` command. Each layer is imported only when a subcommand needs it."""
