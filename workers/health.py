"""Exits with 0 if a worker on this host has lately sent its heartbeat."""

import os
import socket
import sys

import django

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
    django.setup()
    from webapp.jobs.queue import live_workers

    sys.exit(not live_workers().filter(name__startswith=f"{socket.gethostname()} ").exists())
