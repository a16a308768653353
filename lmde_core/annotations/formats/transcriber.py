"""Transcriber files: a tier a speaker, and an annotation for each stretch between time marks."""

from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element

from lmde_core.annotations.formats.xml import parse_xml, xml_text
from lmde_core.annotations.tiers import Annotation, Document
from lmde_core.errors import InputError
from lmde_core.wording import quoted


def read_transcriber(path: Path) -> Document:
    root = parse_xml(xml_text(path))
    if root.tag != "Trans":
        raise InputError("not a Transcriber file")
    names = {speaker.get("id"): speaker.get("name") for speaker in root.iter("Speaker")}
    tiers: dict[str, list[Annotation]] = defaultdict(list)
    for turn in root.iter("Turn"):
        speakers = [names.get(key) or key for key in turn.get("speaker", "").split()] or ["nobody"]
        marks, who = [_number(turn, "startTime")], 1
        texts: dict[tuple[int, int], list[str]] = defaultdict(list, {(0, 1): [turn.text or ""]})
        for child in turn:  # text follows Sync, Who, Event and Comment alike
            if child.tag == "Sync":
                marks.append(_number(child, "time"))
            elif child.tag == "Who":
                number = _number(child, "nb")
                if number not in range(1, len(speakers) + 1):
                    raise InputError(f"the turn at {marks[0]:g} s has no speaker number {number:g}")
                who = int(number)
            texts[len(marks) - 1, who].append(child.tail or "")
        marks.append(_number(turn, "endTime"))
        for (stretch, who), pieces in texts.items():
            if text := " ".join(" ".join(pieces).split()):
                tiers[speakers[who - 1]].append(
                    Annotation(marks[stretch], marks[stretch + 1], text)
                )
    document = Document()
    for name, annotations in tiers.items():
        document.add(name, annotations, name)
    if asides := sum(1 for element in root.iter() if element.tag in ("Event", "Comment")):
        document.notes.append(f"Events and comments have no times and are not read: {asides:,}.")
    return document


def _number(element: Element, attribute: str) -> float:
    text = element.get(attribute, "")
    try:
        return float(text)
    except ValueError:
        raise InputError(
            f"a {element.tag}’s {attribute}, {quoted(text)}, is not a number"
        ) from None
