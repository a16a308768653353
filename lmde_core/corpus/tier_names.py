"""What a session calls a direction's tiers. With roles reversed, the mapping's names mislead."""

from lmde_core.annotations.mapping import TierMapping
from lmde_core.corpus.directions import Direction
from lmde_core.corpus.sessions import Session, Stream


def streams_of(session: Session, direction: Direction) -> dict[str, Stream]:
    """The stream that stands for each of the mapping's names."""
    streams = {
        (stream.file.entry.name, stream.file.part, stream.summary.name): stream
        for stream in session.streams
    }
    return {
        name: streams[source.file.name, source.part, source.name]
        for name, source in direction.sources.items()
    }


def listeners_tiers(session: Session, direction: Direction, mapping: TierMapping) -> str:
    """Where this direction's backchannels are annotated."""
    streams = streams_of(session, direction)
    return ", ".join(streams[name].name for name in mapping.target.tier if name in streams)
