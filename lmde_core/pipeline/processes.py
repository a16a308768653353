"""Why a process of ours ended, in plain words."""

import signal


def how_it_ended(status: int) -> str:
    """Completes "The process …". A negative status is the number of a signal."""
    if status == -signal.SIGKILL:
        return "was killed, most likely for lack of memory; try fewer --workers"
    if status in (0, -signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP):
        return "was told to stop by another program"
    if status < 0:
        return f"crashed ({signal.strsignal(-status)}), most likely in a compiled library"
    return f"failed with status {status}; the lines above say why"
