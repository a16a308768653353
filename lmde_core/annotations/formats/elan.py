"""ELAN annotation files.

pympi parses and writes them. Times are resolved here, because its helpers fail on unaligned slots
and on tiers under subdivisions.
"""

import re
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ElementTree

from pympi.Elan import Eaf

from lmde_core.annotations.formats.xml import read_xml
from lmde_core.annotations.tiers import Annotation, Document
from lmde_core.errors import InputError
from lmde_core.wording import quoted

_SCHEMA_LOCATION = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
_Span = tuple[float, float]


def read_elan(path: Path) -> Document:
    """Read every tier. Annotations without times of their own share their parent's span equally."""
    root = read_xml(path)
    eaf = _parse(root)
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
        annotations = [Annotation(*spans[key], value[2]) for key, value in aligned.items()]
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


def _parse(root: Element) -> Eaf:
    if root.tag != "ANNOTATION_DOCUMENT":
        raise InputError("not an ELAN file")
    names = [tier.get("TIER_ID", "") for tier in root.iterfind("TIER")]
    if len(set(names)) < len(names):
        raise InputError("two tiers have the same name, which ELAN does not allow")
    # pympi insists on optional attributes all over the file, so it gets only the parts in use.
    essentials = Element(root.tag, {_SCHEMA_LOCATION: ""})
    essentials.extend(child for child in root if child.tag in ("TIME_ORDER", "TIER"))
    with tempfile.TemporaryDirectory() as folder:
        ElementTree(essentials).write(f"{folder}/copy.eaf", encoding="utf-8")
        try:
            return Eaf(f"{folder}/copy.eaf", suppress_version_warning=True)
        except KeyError as missing:
            raise InputError(f"an element lacks its {missing} attribute") from None
        except (ValueError, IndexError) as error:
            raise InputError(f"a time, id or value is malformed ({error})") from None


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


def write_elan(path: Path, tiers: Mapping[str, Sequence[Annotation]]) -> None:
    eaf = Eaf(author="LMDE")
    eaf.remove_tier("default")
    for name, annotations in tiers.items():
        eaf.add_tier(name)
        for start, end, label in annotations:
            first = max(round(start * 1000), 0)
            eaf.add_annotation(name, first, max(round(end * 1000), first + 1), label)
    path.unlink(missing_ok=True)  # pympi would leave a backup
    eaf.to_file(str(path))
