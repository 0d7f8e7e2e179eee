"""XML as editors save it, into a tree whose nodes know their lines."""

import re
from dataclasses import dataclass, field
from xml.parsers.expat import errors
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl, Locator

from defusedxml import DefusedXmlException, sax

from oldgrowth.errors import WorldError
from oldgrowth.worldfiles.markup import xml_text

# What is pasted from a web page is indented with no-break spaces, which XML does not allow between attributes.
_ODD_SPACE = re.compile(r"[^\S\r\n]|[\u200b\ufeff]")
_ADVICE = {
    errors.XML_ERROR_INVALID_TOKEN: 'put values in straight quotes ("), and write & as &amp; and < as &lt;',
    errors.XML_ERROR_UNDEFINED_ENTITY: "write the character itself, or &amp; for &",
    errors.XML_ERROR_DUPLICATE_ATTRIBUTE: "give each attribute once",
}


class Mistake(Exception):
    def __init__(self, line: int, text: str) -> None:
        super().__init__(text)
        self.line = line


@dataclass
class Node:
    name: str
    line: int
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)
    text_line: int = 0  # of the first text that lies loose in it

    def outline(self) -> object:
        """All that it says, apart from how it is laid out."""
        return self.name, sorted(self.attributes.items()), [child.outline() for child in self.children]


class _Builder(ContentHandler):
    _MAX_DEPTH = 16

    def __init__(self) -> None:
        super().__init__()
        self.open = [Node("", 1)]
        self._where = Locator()

    def setDocumentLocator(self, locator: Locator) -> None:
        self._where = locator

    @property
    def line(self) -> int:
        return self._where.getLineNumber() or 1

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if len(self.open) > self._MAX_DEPTH:
            raise Mistake(self.line, f"<{name}> is nested too deep; close the elements before it with />")
        own = {key: value for key, value in attrs.items() if not key.startswith(("xmlns", "xsi:", "xml:"))}
        self.open[-1].children.append(Node(name, self.line, own))
        self.open.append(self.open[-1].children[-1])

    def endElement(self, name: str) -> None:
        self.open.pop()

    def characters(self, content: str) -> None:
        if content.strip():
            self.open[-1].text_line = self.open[-1].text_line or self.line


def parse(data: bytes) -> Node:
    """A node that holds the file's outermost elements, of which there may be any number."""
    try:
        text = _ODD_SPACE.sub(" ", xml_text(data))
    except WorldError as error:
        raise Mistake(1, str(error)) from None
    if not text.strip():  # as a failed save leaves it, which must not quietly take a town's jobs away
        raise Mistake(1, "the file is empty; put a <job> in it, or delete it")
    if re.search(r"<!DOCTYPE\s", text):
        return _tree(text, 1)
    return _tree(f"<file>{text}</file>", 2).children[0]


def _tree(text: str, outermost: int) -> Node:
    builder = _Builder()
    try:
        sax.parseString(text.encode(errors="surrogatepass"), builder)
    except DefusedXmlException:
        raise Mistake(builder.line, "a job file may not declare entities, or refer to other files") from None
    except SAXParseException as error:
        reason, line, inner = error.getMessage(), error.getLineNumber() or 1, builder.open[-1]
        if reason in (errors.XML_ERROR_TAG_MISMATCH, errors.XML_ERROR_NO_ELEMENTS):
            is_open = len(builder.open) > outermost
            advice = (
                f"<{inner.name}> on line {inner.line} is not closed" if is_open else "nothing is open here"
            )
        else:
            advice = _ADVICE.get(reason, "")
        raise Mistake(line, f"malformed XML: {reason}{'; ' * bool(advice)}{advice}") from None
    return builder.open[0]
