from tests.core.annotations.transcripts import tiers

RTTM = """;; a comment
SPKR-INFO one 1 <NA> <NA> <NA> unknown anna <NA>
SPEAKER one 1 0,1 0,2 <NA> <NA> anna <NA>
LEXEME one 1 0.1 0.2 hi lex anna <NA>
NOSCORE one 1 4 1 <NA> <NA> <NA> <NA>
SPEAKER\ttwo\t1\t1\t2\t<NA>\t<NA>\tBen Ode\t<NA>\t<NA>
"""


def test_rttm_of_two_recordings(read):
    document = read("a.rttm", RTTM)
    assert {name: tiers(part) for name, part in document.parts.items()} == {
        "one": {"anna": [(0.1, 0.3, "")], "anna words": [(0.1, 0.3, "hi")]},
        "two": {"Ben Ode": [(1, 3, "")]},
    }
    assert document.notes[0].endswith("line 5.")
