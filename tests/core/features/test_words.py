"""Transcripts as people and programs write them give the words and pauses that were spoken."""

import json
import time
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmde_core.annotations.mapping import SpeakerTiers, Target
from lmde_core.annotations.readers import read_document
from lmde_core.annotations.tiers import Annotation, Tier
from lmde_core.collector import collector_paused
from lmde_core.features.backchannels import backchannel_onsets
from lmde_core.features.cues.syntax import parse
from lmde_core.features.experts import Speaker
from lmde_core.features.recording import Recording
from lmde_core.features.replay import live_events
from lmde_core.features.settings import CueSettings
from lmde_core.features.stream import CueStream
from lmde_core.features.words.transcript import split_words, tokenise
from tests.support import FORMATS, needs_parser

DEFAULTS = CueSettings()
FIELD = FORMATS / "field"
WORDS = SpeakerTiers(words="words")


def recording(rows, duration):
    return Recording(duration, {"words": Tier([Annotation(*row) for row in rows])})


def in_turn(*labels):
    """A second each."""
    return [Annotation(number, number + 1, label) for number, label in enumerate(labels)]


def spans(experts):
    found = {}
    for events in experts.values():
        for kind, start, end in zip(events.kinds, events.starts, events.ends, strict=True):
            found.setdefault(events.cues[kind], []).append((round(start, 3), round(end, 3)))
    return found


def cues(rows, duration):
    return spans(Speaker(recording(rows, duration), WORDS, DEFAULTS).events(False))


def said(rows):
    """With ? for speech without a word."""
    return " ".join(word.token.word or "?" for word in split_words(rows, DEFAULTS))


def onsets(rows, *words, **more):
    target = Target(tier="words", words=words, **more)
    return backchannel_onsets(recording(rows, 100), target, DEFAULTS)[0].round(3).tolist()


def tiers(name):
    return {name: tier.annotations for name, tier in read_document(FIELD / name).tiers.items()}


def test_inline_tags():
    file = tiers("words_inline_tags.TextGrid")
    found = cues(file["A"], 8)
    assert said(file["A"]) == "um we missed it that s ri- right"
    assert found["pause"] == [(0, 0.5), (2.5, 4.5), (6, 8)]
    assert (found["incomplete word"], found["filled pause"]) == (found["ri-"], found["um"])
    assert onsets(file["B"], "yeah") == [2.6, 6.2]


def test_whispers_tags_for_no_speech():
    rows = tiers("words_nonspeech_tags.json")["segments"]
    found = cues(rows, 12)
    assert said(rows) == "we waited then left finally done"
    assert found["pause"] == [(1.5, 5), (6, 8), (9, 11)]
    assert [end for _, end in found["falling intonation"]] == [1.5, 6, 9, 12]
    assert "emphasised word" not in found


def test_switchboards_words():
    expected = json.loads((FIELD / "expected.json").read_text("utf-8"))
    [rows] = expected["switchboard_words.txt"]["tiers"].values()
    assert said([Annotation(*row) for row in rows]) == "we moved twice"
    assert cues(rows, 3.5)["pause"] == [(0, 0.8), (1.6, 3)]


def test_hindi_vowel_signs():
    file = tiers("words_hindi_vowel_signs.TextGrid")
    assert said(file["A"]) == "का की के को पानी"
    assert onsets(file["B"], "हाँ") == [2]


def test_japanese_punctuation():
    file = tiers("words_cjk_punctuation.TextGrid")
    found = cues(file["A"], 9)
    assert said(file["A"]) == "昨日 は 雨 で した ね 本当 それで"
    ends = {cue: [end for _, end in at] for cue, at in found.items() if "intonation" in cue}
    assert ends == {
        "falling intonation": [2.5],
        "rising intonation": [4],
        "continuing intonation": [6.5],
    }
    assert found["before a pause: ね"] == found["ね"]
    assert onsets(file["B"], "うん") == [2.6, 4.2, 7]


NOISES = """
    [BLANK_AUDIO] | [ Silence ] | (laughs) | *music* | ♪ | ♪♪ | {SL} | {LG} | <noise> |
    (0.5) | (.) | (..) | (--) | ((coughs)) | ((looks at the map)) | dummy | sp | SIL | !SIL
    | <sil> | <p:> | <eps> | _sil_ | <ALT_BEGIN> | [vocalized-noise] | <SPOKEN_NOISE> |
    ++BREATH++ | [no speech] | [MUSIC PLAYING] | (upbeat music) | [door slams] |
    (tires screeching) | *clears throat* | ggg | [both laugh] | {break in recording} |
    [Musik] | （笑） | 【音楽】 | [संगीत] | &=laughs | .hh | °h | hh° | ∙HH |
    <nv type='breathing'/> | <b_aside> | [Music] (applause) | - [Laughter]. |
    [noise/laughter] | <<talking to child>> | [_BEG_] | 0 . | # | [*] | <i>[sighs]</i> |
    <Laughter> | [((coughs))] | <pause dur="0.5"/> | [typing] | (Door) | ** laughs ** |
    [no audio] | 0 [=! nods] . | 0 &=nods . | &=laughs 0 . | +< 0 [% waves] [+ trn] . |
    [צחוק] | (śmiech) | [GÜLÜŞMELER] | [γέλια] | [sic]
"""
WORDLESS = """
    spn | <unk> | [UNK] | xxx | Xxx. | yyy | www . | [inaudible] | [Unintelligible] | (xxx)
    | [inaudible 00:01:23] | {unclear} | (    ) | (( )) | (?) |
    (speaking in foreign language) | <crosstalk> | ((unverständlich)) | <unclear/> |
    %HESITATION | www [% on the phone] . | www ? | [overlapping] | [cross-talk] | [crosstalk]
"""


@pytest.mark.parametrize("tag", [tag.strip() for tag in NOISES.split("|")])
def test_a_noise_is_no_word_and_leaves_the_pause(tag):
    rows = in_turn("so", tag, "then")
    assert said(rows) == "so then"
    assert cues(rows, 3)["pause"] == [(1, 2)]


@pytest.mark.parametrize("tag", [tag.strip() for tag in WORDLESS.split("|")])
def test_speech_that_nobody_made_out_is_no_word_and_no_pause(tag):
    rows = in_turn("so", tag)
    assert said(rows) == "so ?"
    assert cues(rows, 3)["pause"] == [(2, 3)]
    assert Speaker(recording(rows, 3), WORDS, DEFAULTS).events(False)["lexical"].cues == ["so"]


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("a dummy run with the sp team at www dot org", None),
        ("the music and the silence made us laugh", None),
        ("at&t 20/20 0 10:30 1,000 u.s ann@lab.org", None),
        ("well—I mean–no...yes 10–20", "well i mean no yes 10–20"),
        ("so [overlapping] there[sic] (sic) ba(sic) yes[crosstalk]", "so there basic yes ?"),
        ("İyi iyi", "iyi iyi"),
        ("[ph]one (latter part)", "phone latter part"),
        ("0", None),
        ("0.", "0"),
        ("0 [laughs] degrees", "0 degrees"),
        ("it was 0 .", "it was 0"),
        ("so www and &*INV:&=laughs then .", "so ? and then"),
        ("Yes.Yes,but", "yes yes but"),
        # XML
        ("<v Ann Lee>un<i>real</i> <font color='red'>stuff</font>", "unreal stuff"),
        ("<laughter>missed", "missed"),
        ("it</laughter>", "it"),
        ("<00:00:01.500><c> so</c>", "so"),
        # Switchboard
        ("[laughter-yeah] [laughter-ri[ght]-] [laughter-noise]", "yeah ri- noise"),
        ("them_1 th[e]- -[be]cause don['t]- -[ab]ou[t]-", "them th- cause don- ou-"),
        ("[tack/talk] [wi[fe]-/life] {thingy}", "tack wi- thingy"),
        ("[USR/USSR] [nose/noise]", "usr nose"),
        ("<b_aside> sit down <e_aside>", "sit down"),
        ("{D well, } [ the noise, + {F uh, } the music ] /", "well the noise uh the music"),
        ("[ noise, + noise ] (( next week ))", "noise noise next week"),
        # Conversation analysis
        ("[mm hm]", "mm hm"),
        ("[yeah ]", "yeah"),
        ("[YEAH]", "yeah"),
        ("[um-hum]", "um-hum"),
        ("((mhm))", "mhm"),
        ("[tomorrow]", "tomorrow"),
        ("[d'accord]", "d'accord"),
        ("[I was laughing]", "i was laughing"),
        ("[la musique est belle]", "la musique est belle"),
        ("[the music] stopped", "the music stopped"),
        ("so [I said", "so i said"),
        ("to[morrow ] ne⌈xt⌉ [yes][no]", "tomorrow next yes no"),
        ("=well=then >come on< <slow down> °soft° ºlowº", "well then come on slow down soft low"),
        ("↑real↓ly (over there) .hhh f(h)unny", "really over there funny"),
        ("<<lachend> ja geNAU> °hh (ein/kein)", "ja genau ein"),
        ("it was *really* good", "it was really good"),
        ("yeah[laughter]", "yeah"),
        # CHAT
        ("&-um &+fr &=laughs <I want> [/] I want [//] need .", "um fr- i want i want need"),
        ("<music> [/] music <i> [/] i", "music music i i"),
        ("goed [: went] [* m] home [=! cries] [+ bch] +...", "goed home"),
        ("(be)cause nothin(g) 0is perro@s:spa b@l", "because nothing perro b"),
        ("+< so &*MOT:mhm xxx +/. \x151200_3400\x15", "so ?"),
        # Dutch, New Zealand and Japanese corpora
        ("ggg ja probee*a pitch*v dus*x xxx", "ja probee- pitch dus ?"),
        ("wa~ o~(often) Cyril[sIr@l] <mmm>", "wa- o- cyril mmm"),
        ("(F えー)(D こ)今度(W あたし;私)", "えー こ 今度 あたし"),
        # Scripts
        ("ஆமா சரி نَعَم שָׁלוֹם ใช่ ไม่", None),
        ("می\u200cخواهم അവന്\u200d", None),
        (unicodedata.normalize("NFD", "café là"), "café là"),
        ("\u200fنعم،طيب\u200f", "نعم طيب"),
        ("他说：「我们明天去北京。」", "他说 我们 明天 去 北京"),
        ("好,好.ok", "好 好 ok"),
        ("อากาศดีมากครับ", "อากาศ ดี มาก ครับ"),
        ("ຂອບໃຈຫຼາຍ", "ຂອບໃຈ ຫຼາຍ"),
        ("ខ្ញុំស្រលាញ់អ្នក។", "ខ្ញុំ ស្រលាញ់ អ្នក"),
        ("ကျွန်တော်ထမင်းစားပြီ။", "ကျွန်တော် ထမင်းစား ပြီ"),
        ("でした 買った うんどう 左左 图书馆 วันนี้ ありがとう", None),
    ],
)
def test_markup_keeps_the_words(label, words):
    assert said(in_turn(label)) == (words or label)


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        *[(f"ab{mark}", ["falling intonation"]) for mark in "。！।॥۔።։။។↘"],
        *[(f"ab{mark}", ["rising intonation"]) for mark in ["？", "؟", "?°", " +/?", "？」"]],
        *[(f"ab{mark}", ["continuing intonation"]) for mark in ["、", "，", "،", "……", " +..."]],
        ("{F uh, }", ["filled pause", "continuing intonation"]),
        ("[the, +", ["continuing intonation"]),
        ("so [laughs] ?", ["rising intonation"]),
        ("so +/.", []),
        ("xxx ?", ["rising intonation"]),
        ("[ye::s]", ["lengthened word"]),
        ("y\u0332e\u0332s", ["emphasised word"]),
        ("T_V_", []),
        *[(name, []) for name in ["Santa_Claus", "Winnie_the_Pooh", "Mr.", "e.g.", "U.S."]],
        *[(word, ["emphasised word"]) for word in ["ex_a_c_tly", "Ex_A_ctly", "EX_A_CTLY"]],
        ("O.K.", ["falling intonation"]),
        ("U.S. .", ["falling intonation"]),
        ("because_1", []),
        ("perro@s:spa", []),
    ],
)
def test_marks_give_cues(label, expected):
    [token] = tokenise(label, DEFAULTS)
    assert [*token.lexical, *token.prosodic] == expected


@pytest.mark.parametrize(
    ("label", "own", "word", "cue"),
    [
        ("ne↑", {"rising_marks": "↑"}, "ne", "rising intonation"),
        ("ne。", {"continuing_marks": "。"}, "ne", "continuing intonation"),
        ("we=ll", {"lengthening_marks": "="}, "well", "lengthened word"),
        ("*so*", {"emphasis_marks": "*"}, "so", "emphasised word"),
        ("&+fr", {"incomplete_marks": "\\"}, "fr-", "incomplete word"),
        ("{ÖH}", {"fillers": "öh"}, "öh", "filled pause"),
    ],
)
def test_the_users_own_marks_come_first(label, own, word, cue):
    [token] = tokenise(label, CueSettings(**own))
    assert (token.word, *token.lexical, *token.prosodic) == (word, cue)


def test_an_abbreviation_falls_only_at_the_end():
    tokens = tokenise("Mr. Smith, e.g. the U.S. envoy, left the U.K.", DEFAULTS)
    assert [token.word for token in tokens if "falling intonation" in token.prosodic] == ["u.k"]


def test_the_user_can_name_more_noises():
    own = CueSettings(noise_tags=["[yskii]", "LAUGH"])
    words = split_words(in_turn("joo [yskii]", "LAUGH", "we laugh"), own)
    assert [word.token.word for word in words] == ["joo", "we", "laugh"]


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (["so", "[", "Silence", "]", "then"], "so then"),
        (["(upbeat", "music)", "[", "BL", "ANK", "_", "AUD", "IO", "]"], ""),
        (["[I", "like", "music]"], "i like music"),
        (["dummy", "a", "dummy", "run", "dummy"], "a dummy run"),
    ],
)
def test_neighbours_in_a_word_tier_count(labels, words):
    assert said(in_turn(*labels)) == words


@pytest.mark.parametrize(
    ("label", "speech"),
    [
        ("ab (0.5) cd", [(0, 0.75), (1.25, 2)]),
        ("(1,5) ab", [(1.5, 2)]),
        ("ab ((laughs (1.0))) cd", [(0, 0.5), (1.5, 2)]),
        ("ab <break time='500ms'/>", [(0, 1.5)]),
        ("ab (.) cd", [(0, 0.9), (1.1, 2)]),
        ("ab [noise] cd", [(0, 0.85), (1.15, 2)]),
        ("ab [/] <laughter>cd</laughter> xxx", [(0, 2)]),
        ("(1:05.2) ab", [(0, 2)]),
        ("ab (9.0) cd", [(0, 0.5), (1.5, 2)]),
    ],
)
def test_a_pause_inside_an_annotation_leaves_a_gap(label, speech):
    assert cues([(0, 2, label)], 2)["speech"] == speech


@pytest.mark.parametrize(
    ("target", "matches", "others"),
    [
        (
            "うん",
            ["うんうんうん", "うん、そう", "うんそうだね", "[うん]"],
            ["うんどう", "うんどうする", "ううん"],
        ),
        (
            "はい",
            ["はいはい", "はい。", "はいわかりました"],
            ["私はいます", "はいる", "それはいいね"],
        ),
        ("そうですね", ["そう です ね", "そうですね。"], ["そうです"]),
        ("嗯", ["嗯嗯", "嗯对", "嗯，我知道了"], ["恩人"]),
        ("对", ["对对对", "对啊"], ["对不起", "对面", "不对"]),
        ("ครับ", ["ครับๆ", "ครับครับ", "ครับผม"], ["ครบ", "คราบ"]),
        ("ใช่", ["ใช่ๆ", "ใช่ครับ"], ["ใช้"]),
        ("ஆம்", ["ஆம்."], ["ஆமா"]),
        ("sí", [unicodedata.normalize("NFD", "Sí")], ["si"]),
        ("mm-hm", ["[mm hm]", "(mmhm)", "°mm hm°"], ["mm xxx hm"]),
        ("joo", ["[JOO]", "((joo))"], ["joojoo"]),
        ("[laughter]", ["[laughter]"], ["[noise]", "xxx"]),
        ("?", [], ["xxx", "so"]),
    ],
)
def test_targets_match_whole_words(target, matches, others):
    found = {label: onsets([(1, 2, label)], target) for label in matches + others}
    assert found == {label: [1] for label in matches} | {label: [] for label in others}


def test_a_whole_utterance_may_have_noise_but_no_other_speech():
    rows = [(1, 2, "yeah [laughter]"), (4, 5, "yeah xxx")]
    assert onsets(rows, "yeah", whole_utterance=True) == [1]


def test_the_parser_reads_past_speech_without_a_word():
    needs_parser()
    events = parse(split_words(in_turn("xxx", "the", "<unk>", "dog", "ran."), DEFAULTS), "en")
    assert events["pos"] == [(1, 2, "pos: DT"), (3, 4, "pos: NN"), (4, 5, "pos: VBD")]
    assert parse(split_words(in_turn("xxx"), DEFAULTS), "en") == {"pos": [], "syntax": []}


def test_live_and_offline_hear_the_same_speech():
    rows = in_turn("so", "spn", "[noise]", "ab (0.5) cd", "(upbeat", "music)", "<unk>", "sil")
    offline, live = cues(rows, 8), spans(live_events(recording(rows, 8), WORDS, DEFAULTS))
    assert offline["speech"] == [(0, 2), (3, 3.25), (3.75, 4), (6, 7)]
    assert live["speech"] == [(0, 2.1), (3, 3.35), (3.75, 4.1), (6, 7.1)]  # a pause takes 0.1 s
    for found in (offline, live):
        last = [cue for cue in found if cue.startswith("before")]
        assert last == ["before a pause: ab", "before a pause: cd"]
        assert "" not in found


def test_a_noise_from_a_live_recogniser_does_not_interrupt_the_pause():
    stream = CueStream(WORDS, DEFAULTS, ["words"])
    stream.word_starts(1)
    stream.word_ends(2, "so")
    stream.word_ends(3, "[BLANK_AUDIO]")
    stream.word_starts(4)
    stream.word_ends(5, "(coughs)")
    started = [(c.cue, round(c.time, 3)) for c in stream.changes_until(6) if not c.ends]
    assert [at for cue, at in started if cue == "pause"] == [0, 2.1, 5.1]
    assert [at for cue, at in started if cue == "before a pause: so"] == [2.1]


BITS = [
    *"[](){}<>*&=+-_/:;.,?@~°\\\"' 0aIhx。、ー・うん嗯กัा\u200d\u0332\x15\ud800\0",
    *[
        "((",
        "))",
        "(0.5)",
        "(.)",
        "(0)",
        "[laughter-",
        "noise",
        "xxx",
        "yeah",
        "</a>",
        "<a b='",
        "/>",
    ],
]
LABELS = st.lists(st.sampled_from(BITS) | st.characters(), max_size=20).map("".join)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(LABELS, min_size=1, max_size=3), st.sampled_from([0, 0.01, 0.5, 1]))
def test_any_text_gives_words_in_order_inside_their_annotation(labels, seconds):
    rows = [Annotation(2 * n + 1, 2 * n + 1 + seconds, label) for n, label in enumerate(labels)]
    for row in rows:
        words = split_words([row], DEFAULTS)
        times = [row.start, *(time for word in words for time in word[:2]), row.end]
        assert times == sorted(times)
        assert [word.token for word in words] == tokenise(row.label, DEFAULTS)
    assert onsets(rows, labels[0], "うん") == sorted(onsets(rows, labels[0], "うん"))
    live = spans(live_events(recording(rows, 8), WORDS, DEFAULTS))
    assert "" not in live
    spoken = {word.token.word for word in split_words(rows, DEFAULTS)} - {""}
    assert spoken <= set(live)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from(["yeah", "mm", "hm", "right", "हाँ", "うん"]), min_size=1, max_size=3),
    st.sampled_from(["[]", "()", "<>", "><", "°°", "**", "==", "⌈⌉", "（）"]),
    st.sampled_from(["", " "]),
)
def test_a_backchannel_survives_any_brackets(words, brackets, space):
    label = space.join([brackets[0], " ".join(words), brackets[1]])
    assert said(in_turn(label)) == " ".join(words)


@pytest.mark.parametrize(
    "bit", [*BITS, "a .", "<a ", "[: ", "a[a", "&+", "a@a", "*a ", "h°"], ids=ascii
)
def test_time_is_linear_in_a_labels_length(bit):
    @collector_paused()  # or a collection of the whole test process is timed
    def seconds(repeats):
        rows = in_turn(f"a {bit * repeats}!", f"<{bit * repeats}")
        began = time.process_time()
        onsets(rows, "うん")
        return time.process_time() - began

    assert seconds(8000) < 24 * seconds(1000) + 0.05  # the square would be 64 times
