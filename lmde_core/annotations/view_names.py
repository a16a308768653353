"""What a session itself calls a view's tiers. With roles reversed, the mapping's names mislead."""

from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.sessions import Session, Stream
from lmde_core.annotations.views import View


def streams_of(session: Session, view: View) -> dict[str, Stream]:
    """The stream that stands for each of the mapping's names."""
    streams = {(s.file.entry.name, s.file.part, s.summary.name): s for s in session.streams}
    return {name: streams[s.file.name, s.part, s.name] for name, s in view.sources.items()}


def listeners_tiers(session: Session, view: View, mapping: TierMapping) -> str:
    """Where this view's backchannels are annotated."""
    streams = streams_of(session, view)
    return ", ".join(streams[name].name for name in mapping.target.tier if name in streams)
