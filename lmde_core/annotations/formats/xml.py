"""XML from users, without entity expansion."""

import io
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from lmde_core.annotations.text import decode
from lmde_core.errors import InputError


def xml_text(path: Path) -> str:
    # Editors re-encode files without correcting the declaration, so the bytes decide.
    return decode(path.read_bytes()).lstrip()


def parse_xml(text: str) -> ElementTree.Element:
    try:
        # Entities are declared before the root, so the slow, guarded parser may stop there.
        if "<!DOCTYPE" in text:
            next(iterparse(io.StringIO(text), ["start"]))
        return ElementTree.fromstring(text)
    except DefusedXmlException:
        raise InputError("XML entity declarations are not accepted") from None
    except ElementTree.ParseError as error:
        raise InputError(
            f"line {error.position[0]}: the XML is incomplete or malformed "
            f"({ErrorString(error.code)})"
        ) from None
