"""What a page of findings can do on the dashboard, and cannot in a report that stands alone."""

from dataclasses import dataclass
from urllib.parse import urlencode


@dataclass(frozen=True)
class Site:
    files: str  # the address under which the files are served
    timeline: str  # the address of the sessions' page
    curve: str = ""  # the number of the lag curve that the reader picked
    tables: tuple[str, ...] = ()  # further files, which the workers write on request

    def timeline_at(self, recording: str, time: float) -> str:
        return f"{self.timeline}?{urlencode({'name': recording, 't': round(time, 3)})}"
