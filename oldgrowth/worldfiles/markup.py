"""XML as editors save it: in any encoding, whatever it claims."""

import codecs
import re
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from oldgrowth.errors import WorldError

_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")
_ENCODING = re.compile(rb"""\s*<\?xml\s[^>]*encoding\s*=\s*["']([\w.:-]+)""")
_SIGNATURES = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}


def xml_text(data: bytes) -> str:
    """The text, less its declaration but with its lines where they were. Raises WorldError if it is not text."""
    signed = [encoding for signature, encoding in _SIGNATURES.items() if data.startswith(signature)]
    declared = _ENCODING.match(data)
    claimed = [declared[1].decode()] if declared and not declared[1].lower().startswith(b"utf") else []
    for encoding in signed[:1] or ["utf-8", *claimed, "cp1252"]:
        try:
            text = data.decode(encoding).lstrip("\ufeff").rstrip("\0\x1a")
        except (UnicodeError, LookupError):
            continue
        return _DECLARATION.sub(lambda declaration: "\n" * declaration[0].count("\n"), text)
    raise WorldError("it is not text in any encoding that it names; save it as UTF-8")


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
