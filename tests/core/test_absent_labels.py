import pytest

from lmde_core.annotations.folder import open_corpus
from lmde_core.annotations.mapping import TierMapping
from lmde_core.errors import InputError
from lmde_core.study.absent_labels import check_labels
from lmde_core.study.plan import make_plan
from lmde_core.study.spec import Spec
from tests.support import write_files

TIERS = {
    "head": ["Nod", "shake"],
    "task": ["story"],
    "talk": ["Mm-hm.", "oh", "right", "嗯对"],
    "many": [*(f"code {n}" for n in range(50) for _ in range(2)), "rare"],
    "face": ["smile"],
}


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    files = {
        f"s{shift}.csv": "tier,start,end,label\n"
        + "".join(
            f"{tier},{n * (1 + shift)},{n * (1 + shift) + 0.5},{label}\n"
            for tier, labels in TIERS.items()
            for n, label in enumerate(labels, 1)
        )
        for shift in range(3)
    }
    with open_corpus(write_files(tmp_path_factory.mktemp("labels"), files)) as found:
        yield found


def mapping(target, **rest):
    return TierMapping(target=target, speaker={"visual": "face"}, **rest)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (mapping({"tier": "head", "values": ["nod", "shak"]}), "“shak” on “head”; the nearest"),
        (mapping({"tier": "head", "values": "xyz"}), "labels there are “nod”, “shake”"),
        (mapping({"tier": "head"}, scope={"tier": "task", "values": "storey"}), "are “story”"),
        (mapping({"tier": "talk", "words": ["yeah", "rihgt"]}), "none of the words .* “right”"),
    ],
)
def test_planning_names_what_occurs_nowhere(opened, given, message):
    with pytest.raises(InputError, match=message):
        make_plan(opened[0], Spec(mapping=given), "test")


@pytest.mark.parametrize(
    "target",
    [
        {"tier": "head", "values": " NOD"},
        {"tier": ["head", "task"], "values": ["nod", "story"]},
        {"tier": "many", "values": "rare"},
        {"tier": "talk", "words": ["yeah", "mmhm"]},
        {"tier": "talk", "words": "oh right"},
        {"tier": "talk", "words": "嗯"},
    ],
)
def test_what_is_there_passes(opened, target):
    check_labels(opened[0], mapping(target))
    check_labels(opened[0], mapping(target), opened[1])


def test_a_tier_of_many_labels_is_read_to_be_sure(opened):
    with pytest.raises(InputError, match="nearest labels there are “rare”"):
        check_labels(opened[0], mapping({"tier": "many", "values": "rarre"}), opened[1])
