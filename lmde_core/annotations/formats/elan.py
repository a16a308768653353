"""ELAN annotation files.

pympi parses and writes them. Times are resolved here, because its helpers fail on unaligned slots
and on tiers under subdivisions.
"""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, SubElement, tostring

from pympi.Elan import Eaf

from lmde_core.annotations.formats.xml import parse_xml, xml_text
from lmde_core.annotations.tiers import Annotation, Document, annotations_of
from lmde_core.errors import InputError
from lmde_core.wording import quoted

_ROOT = (
    '<ANNOTATION_DOCUMENT xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
    'xsi:noNamespaceSchemaLocation="">'
)
_UNUSED = re.compile(
    r"</?(?=LINGUISTIC_TYPE|LOCALE|LANGUAGE|CONSTRAINT|CONTROLLED_VOC|LEXICON_REF|EXTERNAL_REF)"
)
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LAST_ID = "lastUsedAnnotationId"  # ELAN numbers its next annotation from here
_Span = tuple[float, float]


def read_elan(path: Path) -> Document:
    """Read every tier. Annotations without times of their own share their parent's span equally."""
    text = xml_text(path)
    # Only the header is parsed here, which also stops entities before pympi could expand them.
    head, body, _ = text.partition("<TIME_ORDER")
    root = parse_xml(f"{head}</ANNOTATION_DOCUMENT>" if body else text)
    if root.tag != "ANNOTATION_DOCUMENT":
        raise InputError("not an ELAN file")
    eaf = _parse(text, text[len(head) :])
    times = {slot: ms / 1000 for slot, ms in eaf.timeslots.items() if ms is not None}
    spans: dict[str, _Span] = {}
    for name in _parents_first(eaf):
        aligned, referring, _, _ = eaf.tiers[name]
        try:
            _place_unaligned([value[:2] for value in aligned.values()], times)
            spans.update((key, (times[a[0]], times[a[1]])) for key, a in aligned.items())
            _place_referring(referring, spans)
        except KeyError as missing:
            raise InputError(
                f"tier {quoted(name)}: an annotation rests on {missing}, which has no time"
            ) from None
    document = Document(media=_media_origins(root))
    for name, (aligned, referring, attributes, _) in eaf.tiers.items():
        annotations = annotations_of((times[a[0]], times[a[1]], a[2]) for a in aligned.values())
        annotations += [Annotation(*spans[key], value[1]) for key, value in referring.items()]
        unaligned = any(eaf.timeslots.get(value[1]) is None for value in aligned.values())
        subdivided = any(value[2] for value in referring.values())
        document.add(name, annotations, attributes.get("PARTICIPANT", ""), unaligned or subdivided)
    return document


def _media_origins(root: Element) -> dict[str, float]:
    origins = {}
    for media in root.iterfind("HEADER/MEDIA_DESCRIPTOR"):
        name = unquote(media.get("MEDIA_URL", "")).replace("\\", "/").rpartition("/")[2]
        origin = media.get("TIME_ORIGIN", "0").strip()
        if not re.fullmatch(r"-?\d{1,8}", origin):
            raise InputError(f"TIME_ORIGIN of {quoted(name)} is not a number of milliseconds")
        origins[name] = int(origin) / 1000
    return origins


def _parse(text: str, body: str) -> Eaf:
    # pympi insists on optional attributes all over the file, so it sees only the parts in use.
    essentials = _ROOT + (_UNUSED.sub(r"\g<0>UNUSED_", body) or "</ANNOTATION_DOCUMENT>")
    with tempfile.NamedTemporaryFile() as copy:  # pympi takes nothing but a path
        copy.write(essentials.encode())
        copy.flush()
        try:
            eaf = Eaf(copy.name, suppress_version_warning=True)
        except KeyError as missing:
            raise InputError(f"an element lacks its {missing} attribute") from None
        except Exception as error:  # pympi's own errors are of no narrower class
            parse_xml(text)  # names the line, if the XML is at fault
            raise InputError(f"a time, id or value is malformed ({error})") from None
    if len(eaf.tiers) < len(re.findall(r"<TIER\s", body)):
        names = [tier.get("TIER_ID") for tier in parse_xml(text).iterfind("TIER")]
        if len(set(names)) < len(names):
            raise InputError("two tiers have the same name, which ELAN does not allow")
    return eaf


def _parents_first(eaf: Eaf) -> list[str]:
    children = defaultdict(list)
    for name, (_, _, attributes, _) in eaf.tiers.items():
        parent = attributes.get("PARENT_REF")
        children[parent if parent in eaf.tiers else None].append(name)
    order = children[None]
    for name in order:
        order.extend(children[name])
    if len(order) < len(eaf.tiers):
        raise InputError("some tiers are each other's parents")
    return order


def _place_unaligned(slot_pairs: list[tuple[str, str]], times: dict[str, float]) -> None:
    """Space the unaligned slots of each chain of annotations evenly between its aligned ones."""
    following = dict(slot_pairs)
    for start, end in slot_pairs:
        if start in times and end not in times:
            chain = [end]
            while chain[-1] not in times:
                chain.append(following.pop(chain[-1]))
            share = (times[chain[-1]] - times[start]) / len(chain)
            times.update((slot, times[start] + share * n) for n, slot in enumerate(chain[:-1], 1))


def _place_referring(referring: dict[str, tuple[str, ...]], spans: dict[str, _Span]) -> None:
    families = defaultdict(list)
    for key, (parent, *_) in referring.items():
        families[parent].append(key)
    for parent, keys in families.items():
        after = {referring[key][2]: key for key in keys}
        order = [key for key in keys if not referring[key][2]]
        for key in order:
            if key in after:
                order.append(after.pop(key))
        start, end = spans[parent]
        share = (end - start) / len(keys)
        for n, key in enumerate(order if len(order) == len(keys) else keys):
            spans[key] = (start + n * share, end - (len(keys) - 1 - n) * share)


def _now() -> str:
    """pympi's own date is malformed in zones that are not a whole hour from UTC."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def _writable(text: str) -> str:
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)


def _milliseconds(start: float, end: float) -> tuple[int, int]:
    first = max(round(start * 1000), 0)
    return first, max(round(end * 1000), first + 1)


def write_elan(path: Path, tiers: Mapping[str, Sequence[Annotation]]) -> None:
    eaf = Eaf(author="LMDE")
    eaf.remove_tier("default")
    for name, annotations in tiers.items():
        tier = _writable(name)
        eaf.add_tier(tier)
        for start, end, label in annotations:
            eaf.add_annotation(tier, *_milliseconds(start, end), _writable(label))
    eaf.adocument["DATE"] = _now()
    eaf.properties = [(_LAST_ID, eaf.maxaid)]
    path.unlink(missing_ok=True)  # pympi would leave a backup
    eaf.to_file(str(path))


def _complete(root: Element) -> Element:
    """Add what the schema requires and other programs leave out. Returns the TIME_ORDER."""
    for name, value in {"AUTHOR": "", "DATE": _now(), "VERSION": "2.8"}.items():
        root.attrib.setdefault(name, value)
    place = len(root.findall("LICENSE"))
    for tag in ("HEADER", "TIME_ORDER"):
        element = root.find(tag)
        if element is None:
            element = Element(tag)
            root.insert(place, element)
        place = list(root).index(element) + 1
    return root[place - 1]


def with_added_tiers(path: Path, tiers: Mapping[str, Sequence[Annotation]]) -> bytes:
    """A copy of an ELAN file with more tiers. Everything else stays, which pympi cannot promise."""
    root = parse_xml(xml_text(path))
    order = _complete(root)
    taken = {value for element in root.iter() for value in element.attrib.values()}

    def fresh(prefix: str) -> Iterator[str]:
        names = (f"{prefix}{number}" for number in count(1))
        return (name for name in names if name not in taken)

    slots, ids = fresh("ts"), fresh("a")
    kind = next(fresh("prediction"))
    place = max(n for n, child in enumerate(root, 1) if child.tag in ("TIME_ORDER", "TIER"))
    added, last = [], "a0"
    for title, annotations in tiers.items():
        name = _writable(title)
        if name in taken:
            name = next(fresh(f"{name} "))
        added.append(Element("TIER", TIER_ID=name, LINGUISTIC_TYPE_REF=kind))
        for start, end, label in annotations:
            ends = {f"TIME_SLOT_REF{n}": next(slots) for n in (1, 2)}
            for slot, time in zip(ends.values(), _milliseconds(start, end), strict=True):
                SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(time))
            last = next(ids)
            holder = SubElement(added[-1], "ANNOTATION")
            annotation = SubElement(holder, "ALIGNABLE_ANNOTATION", ends, ANNOTATION_ID=last)
            SubElement(annotation, "ANNOTATION_VALUE").text = _writable(label)
    root[place:place] = [
        *added,
        Element("LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=kind, TIME_ALIGNABLE="true"),
    ]
    for counter in root.iterfind(f"HEADER/PROPERTY[@NAME='{_LAST_ID}']"):
        earlier = (counter.text or "").strip()
        counter.text = str(max(int(earlier) if earlier.isdecimal() else 0, int(last[1:])))
    return bytes(tostring(root, "UTF-8", xml_declaration=True))
