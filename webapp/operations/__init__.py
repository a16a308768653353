"""Running an installation: backups, checks of its files and health, upgrades and deleting."""
