"""Events as sparse rows. A row stands for a run of equal frames, so cost follows events."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy import sparse

from lmde_core.arrays import Floats, Integers
from lmde_core.features.encodings import SHAPES, Encoding
from lmde_core.features.events import Events, count_cues
from lmde_core.features.frames import covered, first_frame_from
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.tracks import encoded
from lmde_core.frame_rate import FRAME_RATE
from lmde_core.record import Record
from lmde_core.sequences import Sequences, ranges

SessionEvents = Mapping[str, Events]  # each installed expert's events
# Columns, first frames, stops and values: a column has its value from a first frame to a stop.
_Cells = tuple[Integers, Integers, Integers, Floats]


class Feature(Record):
    expert: str
    cue: str
    encoding: Encoding


class Block(Record):
    """Each of `cues` under each of the design's encodings."""

    design: ExpertDesign
    cues: tuple[str, ...]

    @property
    def width(self) -> int:
        return len(self.cues) * len(self.design.encodings)

    def spans(self, events: Events) -> Iterator[tuple[Encoding, Integers, Floats, Floats]]:
        """For each encoding, its columns, starts and ends. Unknown cues are left out."""
        known = {cue: number for number, cue in enumerate(self.cues)}
        numbers = np.array([known.get(cue, -1) for cue in events.cues], int)[events.kinds]
        kept, encodings = numbers >= 0, self.design.encodings
        for offset, encoding in enumerate(encodings):
            columns = numbers[kept] * len(encodings) + offset
            yield encoding, columns, *encoding.spans(events.starts[kept], events.ends[kept])

    def cells(self, events: Events, length: int, first_column: int) -> Iterator[_Cells]:
        for encoding, columns, starts, ends in self.spans(events):
            yield _event_cells(encoding, first_column + columns, starts, ends, length)
        for cue, track in events.tracks.items():
            if cue in self.cues:
                first = first_column + self.cues.index(cue) * len(self.design.encodings)
                for column, encoding in enumerate(self.design.encodings, first):
                    values = encoded(track, encoding)
                    frames = np.flatnonzero(values)
                    yield np.full(len(frames), column), frames, frames + 1, values[frames]


class FeatureSpace(Record):
    """A model's columns. If they span several experts, a last one for each marks it as missing."""

    blocks: tuple[Block, ...]

    @classmethod
    def learn(
        cls, designs: Sequence[ExpertDesign], training: Sequence[SessionEvents]
    ) -> "FeatureSpace":
        """Keep the cues that occur often enough in the training sessions."""
        blocks = []
        for design in designs:
            counts = count_cues(map(design.select, training))
            cues = sorted(cue for cue in counts if counts[cue] >= design.least_count)
            blocks.append(Block(design=design, cues=tuple(cues)))
        return cls(blocks=tuple(blocks))

    @classmethod
    def of(cls, designs: Sequence[ExpertDesign], features: Sequence[Feature]) -> "FeatureSpace":
        """Just these features, grouped by expert and encoding."""
        blocks = []
        for design in designs:
            own = [feature for feature in features if feature.expert == design.name]
            for encoding in dict.fromkeys(feature.encoding for feature in own):
                cues = tuple(feature.cue for feature in own if feature.encoding == encoding)
                narrowed = design.model_copy(update={"encodings": (encoding,)})
                blocks.append(Block(design=narrowed, cues=cues))
        return cls(blocks=tuple(blocks) or (Block(design=designs[0], cues=()),))

    def _marked(self) -> list[str]:
        experts = list(dict.fromkeys(block.design.name for block in self.blocks))
        return experts if len(experts) > 1 else []

    @property
    def width(self) -> int:
        return sum(block.width for block in self.blocks) + len(self._marked())

    def feature(self, column: int) -> Feature:
        for block in self.blocks:
            if column < block.width:
                cue, encoding = divmod(column, len(block.design.encodings))
                name, encodings = block.design.name, block.design.encodings
                return Feature(expert=name, cue=block.cues[cue], encoding=encodings[encoding])
            column -= block.width
        raise IndexError(column)

    def pieces(self, columns: int) -> Iterator["FeatureSpace"]:
        """Spaces of about so many columns, which side by side are its cues' columns."""
        for block in self.blocks:
            step = max(columns // len(block.design.encodings), 1)
            for first in range(0, len(block.cues), step):
                piece = Block(design=block.design, cues=block.cues[first : first + step])
                yield FeatureSpace(blocks=(piece,))

    def sees(self, session: SessionEvents) -> bool:
        """Whether the session has any of its modalities."""
        return any(origin in session for block in self.blocks for origin in block.design.origins())

    def frames(self, sessions: Sequence[SessionEvents], lengths: Sequence[int]) -> Sequences:
        tables, rows, first = [], [], 0
        for session, length in zip(sessions, lengths, strict=True):
            table, sizes = self._runs(session, length)
            tables.append(table)
            rows.append(np.repeat(np.arange(first, first + len(sizes), dtype=np.int32), sizes))
            first += len(sizes)
        return Sequences(sparse.vstack(tables, "csr"), tuple(lengths), np.concatenate(rows))

    def sample(self, session: SessionEvents, length: int, frames: Integers) -> sparse.csr_array:
        """The rows of some sorted frames, at a cost that follows their number."""
        table, sizes = self._runs(session, length, frames)
        return sparse.csr_array(table[np.repeat(np.arange(len(sizes)), sizes), :])

    def _cells(self, session: SessionEvents, length: int) -> Iterator[_Cells]:
        column, missing = 0, set()
        for block in self.blocks:
            events = block.design.select(session)
            if events is None:
                missing.add(block.design.name)
            else:
                yield from block.cells(events, length, column)
            column += block.width
        marked = enumerate(self._marked(), column)
        marks = np.array([mark for mark, expert in marked if expert in missing], int)
        yield marks, np.zeros_like(marks), np.full_like(marks, length), np.ones(len(marks))

    def _runs(
        self, session: SessionEvents, length: int, only: Integers | None = None
    ) -> tuple[sparse.csr_array, Integers]:
        """A row for each stretch between two changes, and its number of frames."""
        cells = self._cells(session, length)
        columns, firsts, stops, values = map(np.concatenate, zip(*cells, strict=True))
        if only is not None:
            firsts, stops = np.searchsorted(only, [firsts, stops])
            length = len(only)

        changes = np.zeros(length + 1, bool)
        changes[np.concatenate([[0, length], firsts, stops])] = True
        run_at, sizes = np.cumsum(changes) - 1, np.diff(np.flatnonzero(changes))
        counts, width = run_at[stops] - run_at[firsts], max(self.width, 1)
        cell = ranges(run_at[firsts], counts) * width + np.repeat(columns, counts)
        order = np.argsort(cell, kind="stable")
        distinct = np.flatnonzero(np.diff(cell[order], prepend=-1))
        # Where two occurrences of a cue overlap, the stronger one counts.
        strongest = np.maximum.reduceat(np.repeat(values, counts)[order], distinct)
        runs, columns = np.divmod(cell[order[distinct]], width)
        bounds = np.concatenate([[0], np.cumsum(np.bincount(runs, minlength=len(sizes)))])
        indices = (columns.astype(np.int32), bounds.astype(np.int32))
        return sparse.csr_array((strongest, *indices), shape=(len(sizes), self.width)), sizes


def values_at(encoding: Encoding, elapsed: Integers) -> Floats:
    """So many frames after the encoding came on."""
    curve, shares = SHAPES[encoding.shape].curve, elapsed / (encoding.width * FRAME_RATE)
    return curve(np.minimum(shares, 1.0)) if curve else np.ones(len(elapsed))


def _event_cells(
    encoding: Encoding, columns: Integers, starts: Floats, ends: Floats, length: int
) -> _Cells:
    """A shape that changes is cut into single frames."""
    first, stop = covered(starts, ends, length)
    if SHAPES[encoding.shape].curve is None:
        return columns, first, stop, np.ones(len(columns))
    frames = ranges(first, stop - first)
    elapsed = frames - np.repeat(first_frame_from(starts), stop - first)
    return np.repeat(columns, stop - first), frames, frames + 1, values_at(encoding, elapsed)
