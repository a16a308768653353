"""What every live definition of cues shares."""

from collections.abc import Callable, Collection

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.features.settings import CueSettings
from lmde_core.features.words.tokens import WordToken

Switch = Callable[[float, str, bool], None]  # a time, a cue, and whether it starts


class LiveCues:
    """Is told of the speaker's input as it arrives, and switches one expert's cues on and off.

    An expert overrides the methods that concern it. `given` names the tiers that will be given.
    """

    def __init__(
        self, switch: Switch, tiers: SpeakerTiers, settings: CueSettings, given: Collection[str]
    ) -> None:
        self.switch, self.tiers, self.settings, self.given = switch, tiers, settings, given
        self.start()

    def start(self) -> None:
        """Before any input."""

    def on_word(self, time: float, token: WordToken) -> None:
        """A word has ended."""

    def on_timing(self, time: float, cue: str, on: bool) -> None:
        """Speech, a pause, an utterance or a phrasing cue starts or ends, going by the words."""

    def on_voice(self, time: float, pitch: float, intensity: float) -> None:
        """The 10 ms up to `time`, in hertz and decibels. Either may be NaN."""

    def on_voice_lost(self, time: float, lost: bool) -> None:
        """No voice has been given for some time, or it is given again."""

    def on_annotation(self, time: float, part: str, tier: str, label: str, on: bool) -> None:
        """An annotation starts or ends on a tier of the mapping's `prosody` or `visual` part."""

    def flash(self, time: float, cue: str) -> None:
        """An event without a length."""
        self.switch(time, cue, True)
        self.switch(time, cue, False)
