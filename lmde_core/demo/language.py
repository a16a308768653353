"""Clauses of a toy English, each word with its tag and its place in the parse."""

from itertools import product
from typing import NamedTuple

import numpy as np


class TaggedWord(NamedTuple):
    text: str
    tag: str
    relation: str
    head_tag: str
    head_offset: int


# Each word is TAG:relation:position of its head, counted from 1; 0 marks the root.
_CLAUSES = [
    "PRP:sub:2 VBD:root:0 DT:nmod:4 NN:obj:2",
    "CC:cc:3 PRP:sub:3 VBZ:root:0 IN:vmod:3 DT:nmod:7 JJ:nmod:7 NN:pmod:4",
    "DT:nmod:2 NN:sub:3 VBZ:root:0 VBG:vc:3 PRP$:nmod:6 NNS:obj:4",
    "UH:intj:3 PRP:sub:3 VBD:root:0 RB:amod:5 JJ:prd:3",
    "CC:cc:4 DT:nmod:3 NNS:sub:4 VBP:root:0 TO:vmod:6 VB:vc:4 DT:nmod:8 NN:obj:6",
    "IN:vmod:5 DT:nmod:3 NN:pmod:1 NNP:sub:5 VBD:root:0 CD:nmod:7 NNS:obj:5",
    "PRP:sub:2 MD:root:0 RB:vmod:2 VB:vc:2 RP:prt:4 DT:nmod:7 NN:obj:4",
    "EX:sub:2 VBD:root:0 DT:nmod:4 NN:prd:2 WP:sub:6 VBD:rel:4 NNP:obj:6",
    "WRB:vmod:3 PRP:sub:3 VBD:root:0 VBN:vc:3 IN:vmod:4 PRP$:nmod:7 NN:pmod:5",
    "UH:intj:4 DT:nmod:3 NN:sub:4 VBD:root:0 JJR:prd:4 IN:amod:5 NNS:pmod:6",
    "NNP:sub:2 VBZ:root:0 DT:nmod:5 JJ:nmod:5 NN:obj:2 IN:nmod:5 NNS:pmod:6 RB:vmod:2",
]
_WORDS = {
    "CC": "and but so or",
    "CD": "two three four ten",
    "DT": "the a this that some",
    "EX": "there",
    "IN": "in at with about from on to after",
    "JJ": "angry strange new upset busy quiet",
    "JJR": "worse better louder",
    "MD": "would could should will",
    "NN": "office woman man message boss computer story desk friend problem",
    "NNP": "Monday Friday",
    "NNS": "messages people things emails women papers",
    "PRP": "she he they i we it",
    "PRP$": "her his their my",
    "RB": "really just again then very",
    "RP": "up out off",
    "TO": "to",
    "UH": "um uh like well",
    "VB": "tell stop see take leave",
    "VBD": "was said got saw asked told",
    "VBG": "sending reading doing",
    "VBN": "bothered called seen",
    "VBP": "want try have",
    "VBZ": "is says keeps gets",
    "WP": "who",
    "WRB": "when how",
}
# Open classes get a long tail of made-up words: how many, and their ending.
_TAILS = {
    "NN": (620, ""),
    "NNS": (260, "s"),
    "VBD": (330, "ed"),
    "JJ": (170, "y"),
    "VB": (110, "e"),
    "VBZ": (130, "es"),
    "VBG": (60, "ing"),
    "NNP": (130, "o"),
    "RB": (90, "ly"),
}
_ZIPF_EXPONENT = 0.95


class Language:
    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        stems = ["".join(s) for s in product("bdfglmnprstv", "aeiou", "lmnr", "aio", "bdkpt")]
        unused = iter(random.permutation(stems).tolist())
        self._lexicon = {}
        for tag, common in _WORDS.items():
            count, ending = _TAILS.get(tag, (0, ""))
            words = common.split() + [next(unused) + ending for _ in range(count)]
            shares = np.cumsum(np.arange(1, len(words) + 1) ** -_ZIPF_EXPONENT)
            self._lexicon[tag] = (words, shares / shares[-1])

    def clause(self) -> list[TaggedWord]:
        pattern = _CLAUSES[self._random.integers(len(_CLAUSES))]
        slots = [slot.split(":") for slot in pattern.split()]
        clause = []
        for position, (tag, relation, head) in enumerate(slots, 1):
            words, shares = self._lexicon[tag]
            text = words[int(np.searchsorted(shares, self._random.random()))]
            root = head == "0"
            head_tag = "none" if root else slots[int(head) - 1][0]
            clause.append(
                TaggedWord(text, tag, relation, head_tag, 0 if root else int(head) - position)
            )
        return clause
