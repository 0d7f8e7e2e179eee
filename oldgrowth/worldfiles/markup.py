"""XML as editors save it: in any encoding, whatever it claims."""

import codecs
import re
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from oldgrowth.errors import WorldError
from oldgrowth.text import decode

_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")
_ENCODING = re.compile(rb"""\s*<\?xml\s[^>]*encoding\s*=\s*["'](?!(?i:utf))([\w.:-]+)""")
_UNMARKED = {b"<\0": codecs.BOM_UTF16_LE, b"\0<": codecs.BOM_UTF16_BE}  # XML lets UTF-16 go without its mark


def xml_text(data: bytes) -> str:
    """The text, less its declaration but with its lines where they were. Raises WorldError if it is not text."""
    declared = _ENCODING.match(data)
    try:
        text = decode(
            _UNMARKED.get(data[:2], b"") + data, declared[1].decode() if declared else None, strict=True
        )
    except UnicodeError:
        raise WorldError("it is not text in any encoding that it names; save it as UTF-8") from None
    return _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text.lstrip("\ufeff").rstrip("\0\x1a"))


def parse_xml(data: bytes, tag: str) -> Element:
    """The root, which must be `tag`."""
    try:
        root: Element = ElementTree.fromstring(xml_text(data))
    except ParseError as error:
        raise WorldError(f"it is not well-formed XML ({error})") from None
    except DefusedXmlException:
        raise WorldError(
            "it defines XML entities, which are not allowed; write their text in place"
        ) from None
    if root.tag != tag:
        raise WorldError(f"it begins with <{root.tag[:40]}>, and should begin with <{tag}>")
    return root
