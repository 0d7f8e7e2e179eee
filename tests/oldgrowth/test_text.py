import codecs

import pytest

from oldgrowth.text import decode
from oldgrowth.worldfiles.markup import xml_text

WORDS = "<p>café, “naïve”, €5</p>"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(encoding):
    assert decode(WORDS.encode(encoding)) == WORDS


@pytest.mark.parametrize("data", [b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE])
def test_an_empty_file_is_empty(data, caplog):
    assert (decode(data), caplog.text) == ("", "")


def test_any_bytes_at_all_are_some_text():
    assert len(decode(bytes(range(256)))) == 256


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_xml_may_be_utf_16_with_no_mark(encoding):
    assert xml_text(WORDS.encode(encoding)) == WORDS


@pytest.mark.parametrize(
    ("named", "real", "words"),
    [
        ("Shift_JIS", "shift_jis", "<p>古い森</p>"),
        ("windows-1251", "cp1251", "<p>лес</p>"),
        ("ISO-8859-1", "utf-8", WORDS),
        ("UTF-16", "cp1252", WORDS + " "),
        ("no-such-thing", "cp1252", WORDS),
        ("hex", "cp1252", WORDS),
    ],
)
def test_xml_is_read_as_it_says_unless_that_is_plainly_untrue(named, real, words):
    assert xml_text(f'<?xml version="1.0" encoding="{named}"?>{words}'.encode(real)) == words
