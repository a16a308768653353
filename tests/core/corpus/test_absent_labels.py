import pytest

from lmde_core.annotations.mapping import TierMapping
from lmde_core.corpus.checks.absent_labels import check_labels
from lmde_core.corpus.folder import open_corpus
from lmde_core.errors import InputError
from lmde_core.study.planning.experiment import make_plan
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


def check_sessions(folder, *sessions):
    files = {
        f"s{number}.csv": f"tier,start,end,label\nface,0,{number + 1},smile\n"
        + "".join(f"head,{n},{n + 0.5},{label}\n" for n, label in enumerate(labels, number))
        for number, labels in enumerate(sessions)
    }
    with open_corpus(write_files(folder, files)) as (corpus, store):
        check_labels(corpus, mapping({"tier": "head", "values": "nod"}), store)


@pytest.mark.parametrize("slip", ["nodd", "nods", "ndo", "nid", "nod."])
def test_sessions_that_spell_the_label_otherwise_are_named(tmp_path, slip):
    with pytest.raises(InputError, match=f"in s1, s2, .*“nod”, but there is “{slip}”.* exclude"):
        check_sessions(tmp_path, ["nod"], [slip], [slip, "shake"], ["shake"])


@pytest.mark.parametrize("sessions", [(["nod", "nods"], ["nods"]), (["nod"], ["shake", "no"])])
def test_a_listener_may_never_nod(tmp_path, sessions):
    check_sessions(tmp_path, *sessions)
