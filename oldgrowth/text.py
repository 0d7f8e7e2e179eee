"""Bytes as people save and type them, as text."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE, BOM_UTF32_BE, BOM_UTF32_LE

_MARKS = BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE, BOM_UTF32_LE, BOM_UTF32_BE


def decode(data: bytes, named: str | None = None, *, strict: bool = False) -> str:
    """By a byte order mark; or else as UTF-8, as the encoding that the file names, or as Windows-1252.

    What fits none of those is read as Latin-1; or, if `strict`, raises UnicodeError.
    """
    if data.isascii():  # nearly everything is, and the library takes 50 ms to load
        return data.decode()
    if data in _MARKS:  # an empty file, which the library takes for a failure
        return ""
    from bs4 import UnicodeDammit

    # Latin-1 never fails, so the library does not go on to guess, and every machine reads a file alike.
    encodings = ["utf-8", named or "utf-8", "windows-1252", "latin-1"]
    read = UnicodeDammit(data, user_encodings=encodings)
    if strict and read.original_encoding == "latin-1" != (named or "").lower():
        raise UnicodeError
    return read.unicode_markup or ""
