import pytest

from lmde_core.annotations.mapping import Target, TierMapping
from lmde_core.annotations.tiers import Annotation, Tier
from lmde_core.features.backchannels import backchannel_onsets, scored_spans
from lmde_core.features.recording import Recording
from lmde_core.features.settings import CueSettings

LISTENER = Recording(
    20.0,
    tiers={
        "words": Tier(
            [
                Annotation(1, 1.4, "Mm-hm."),
                Annotation(3, 3.3, "mm"),
                Annotation(3.3, 3.6, "hm"),
                Annotation(6, 6.2, "yeah"),
                Annotation(6.2, 9, "but I went there"),
            ]
        ),
        "head": Tier(
            [Annotation(1.1, 2, "Nod"), Annotation(4, 5, "shake"), Annotation(12, 13, "nod")]
        ),
        "laugh": Tier([Annotation(2.5, 3.1, "")]),
    },
)


@pytest.mark.parametrize(
    ("target", "onsets"),
    [
        ({"tier": "head"}, [1.1, 4, 12]),
        ({"tier": "head", "values": "NOD"}, [1.1, 12]),
        ({"tier": "words", "words": ["mm-hm", "yeah"]}, [1, 3, 6]),
        ({"tier": "words", "words": ["mmhm", "yeah"], "whole_utterance": True}, [1, 3]),
        ({"tier": "words", "words": "mm-hm", "during": "laugh"}, [3]),
        ({"tier": "words", "words": "mm-hm", "not_during": "laugh"}, [1]),
        ({"tier": ["words", "head"], "words": "mm-hm", "values": "nod"}, [1, 3, 12]),
    ],
)
def test_targets(target, onsets):
    assert backchannel_onsets(LISTENER, Target(**target), CueSettings())[0].tolist() == onsets


def test_the_floor_ends_with_a_silence_or_the_listeners_turn():
    mapping = TierMapping(
        target={"tier": "words", "words": "yeah"}, speaker={"words": "a"}, scope={"floor": True}
    )
    speech = [(0.5, 5.5), (10, 13), (18, 18.3)]
    assert scored_spans(LISTENER, mapping, speech, CueSettings()) == [(0.5, 6), (10, 15)]
