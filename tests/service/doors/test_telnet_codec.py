import re
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from oldgrowth.limits import MAX_LINE_CHARS
from service.doors.screen import Screen
from service.doors.telnet_codec import (
    CHARSET,
    DO,
    DONT,
    ECHO,
    END_OF_RECORD,
    EOR,
    GA,
    GMCP,
    IAC,
    MCCP2,
    NAWS,
    SB,
    SE,
    SUPPRESS_GA,
    TTYPE,
    WILL,
    WONT,
    TelnetCodec,
)


def sub(option, payload):
    return bytes([IAC, SB, option]) + payload + bytes([IAC, SE])


def told(*terminal_types):
    codec = TelnetCodec()
    codec.receive(bytes([IAC, WILL, TTYPE]) + b"".join(sub(TTYPE, b"\0" + name) for name in terminal_types))
    return codec


def test_lines_end_in_lf_or_cr_lf_or_cr_nul():
    assert TelnetCodec().receive(b"a\nb\r\nc\r\0d\r\n\r\n") == ["a", "b", "c", "d", ""]


def test_an_option_offered_five_times_is_answered_once():
    codec = TelnetCodec()
    codec.receive(bytes([IAC, WILL, NAWS, IAC, WILL, 99]) * 5 + bytes([IAC, DONT, 3]))
    assert [codec.to_send.count(bytes([IAC, *each])) for each in ((DO, NAWS), (DONT, 99), (WONT, 3))] == [
        1,
        1,
        0,
    ]


@given(
    st.lists(
        st.tuples(st.sampled_from([WILL, WONT, DO, DONT]), st.sampled_from([1, 3, 24, 25, 31, 42, 99, 201]))
    ),
    st.booleans(),
)
def test_negotiation_ends_even_with_a_client_that_answers_everything(openings, agrees):
    codec, answers = (
        TelnetCodec(),
        {WILL: DO if agrees else DONT, DO: WILL if agrees else WONT, WONT: DONT, DONT: WONT},
    )
    said = openings
    for _ in range(len(openings) + 20):
        codec.to_send.clear()
        codec.receive(b"".join(bytes([IAC, *each]) for each in said))
        said = [
            (answers[verb], option) for verb, option in re.findall(rb"(?s)\xff([\xfb-\xfe].)", codec.to_send)
        ]
    assert said == []


def test_go_ahead_may_be_suppressed_either_way_and_gmcp_may_be_taken_up_again():
    codec = told()
    for said, answer in (
        ((DO, SUPPRESS_GA), (WILL, SUPPRESS_GA)),
        ((WILL, SUPPRESS_GA), (DO, SUPPRESS_GA)),
        ((DO, GMCP), ()),
        ((DONT, GMCP), (WONT, GMCP)),
        ((DO, GMCP), (WILL, GMCP)),
    ):
        codec.to_send.clear()
        codec.receive(bytes([IAC, *said]))
        assert codec.to_send[1:] == bytes(answer)
    assert codec.has_gmcp


def test_are_you_there_is_answered_and_a_character_or_a_line_can_be_erased():
    codec = TelnetCodec()
    assert codec.receive(b"caf\xc3\xa9\xff\xf7e\r\ndig\xff\xf8look\xff\xf6\r\n") == ["cafe", "look"]
    assert codec.to_send == b"\r\n[Yes]\r\n"


def test_compression_covers_negotiation_too_and_ends_when_the_client_asks():
    codec = told()
    codec.to_send.clear()
    codec.receive(bytes([IAC, DO, MCCP2, IAC, WILL, 99]))
    wire = bytes(codec.to_send) + codec.for_the_wire(b"packed")
    codec.to_send.clear()
    codec.receive(bytes([IAC, DONT, MCCP2]))
    wire += codec.to_send + codec.for_the_wire(b"plain")
    stream = zlib.decompressobj()
    assert stream.decompress(wire.removeprefix(sub(MCCP2, b""))) == bytes([IAC, DONT, 99]) + b"packed"
    assert stream.unused_data == bytes([IAC, WONT, MCCP2]) + b"plain"


def test_if_it_is_to_wait_nothing_is_offered_until_a_line_ends_as_telnets_do():
    codec = TelnetCodec()
    for typed, sent in ((b"help\n", b""), (b"help\r\n", bytes([IAC, DO, TTYPE])), (b"help\r\n", b"")):
        codec.to_send.clear()
        codec.receive(typed)
        codec.probe()
        assert codec.to_send == sent


def test_text_is_wrapped_to_the_window_and_what_is_overheard_cannot_start_a_line():
    codec = TelnetCodec()
    codec.receive(sub(NAWS, bytes([0, 21, 0, 24])))
    assert codec.encode("one two three four five six") == b"one two three four\r\nfive six\r\n"
    assert (
        codec.encode("Mal waves." + " " * 30 + "Bo dies.", is_overheard=True)
        == b"Mal waves.\r\n  Bo dies.\r\n"
    )
    assert codec.encode("森" * 11).decode() == "森" * 10 + "\r\n森\r\n"


@given(st.text("ab 森\n", max_size=200), st.integers(20, 60), st.booleans())
def test_wrapping_loses_no_word_and_overflows_no_row(text, width, is_overheard):
    wrapped = Screen(width).lay_out(text, is_overheard)
    assert "".join(wrapped.split()) == "".join(text.split())
    assert max(map(cell_len, wrapped.split("\n"))) < width


@pytest.mark.parametrize(
    ("types", "has_colour"),
    [
        ([], False),
        ([b"DUMB", b"DUMB"], False),
        ([b"xterm-256color"], True),
        ([b"SOMEMUD", b"DUMB", b"MTTS 5"], True),
        ([b"TINTIN++", b"XTERM", b"MTTS 4"], False),
        ([b"TINTIN++", b"XTERM", b"MTTS 69"], False),  # a screen reader
    ],
)
def test_colour_goes_only_where_it_is_wanted(types, has_colour):
    assert (b"\x1b[" in told(*types).encode("Exits: north.")) == has_colour


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (sub(CHARSET, b"\2UTF-8"), "ÿ☃".encode()),
        (sub(CHARSET, b"\2iso-8859-1"), b"\xff\xff?"),
        (sub(CHARSET, b"\3"), b"\xff\xff?"),
        (sub(CHARSET, b"\1 KOI8-R ISO-8859-1"), b"\xff\xff?"),
        (sub(TTYPE, b"\0MTTS 1"), b"\xff\xff?"),
        (sub(CHARSET, b"\2UTF-8") + sub(TTYPE, b"\0MTTS 1"), "ÿ☃".encode()),
    ],
)
def test_a_client_without_utf_8_gets_latin_1_in_which_no_letter_is_a_command(answer, expected):
    codec = TelnetCodec()
    codec.receive(bytes([IAC, DO, CHARSET]) + answer)
    assert codec.encode("ÿ☃") == expected + b"\r\n"


def test_negotiation_in_the_middle_of_a_line_is_taken_out():
    assert TelnetCodec().receive(b"lo" + sub(NAWS, bytes([0, 10, IAC, IAC, 13])) + b"ok\r\n") == ["look"]


def test_latin_1_and_utf_8_are_both_understood_and_backspace_rubs_out():
    assert TelnetCodec().receive(b"caf\xe9\ncaf\xc3\xa9\nlooj\x7fk\n") == ["café", "café", "look"]


def test_only_a_client_that_speaks_telnet_gets_a_mark_after_the_prompt():
    codec = TelnetCodec()
    assert codec.reply("a\nb", False) == b"a\r\nb\r\n> "
    for said, end in (((WILL, NAWS), [IAC, GA]), ((DO, SUPPRESS_GA), []), ((DO, EOR), [IAC, END_OF_RECORD])):
        codec.receive(bytes([IAC, *said]))
        assert codec.reply("", False) == b"> " + bytes(end)


def test_echo_is_turned_off_for_a_password_and_back_on_after():
    codec = told()
    codec.to_send.clear()
    assert codec.reply("Password:", True).startswith(bytes([IAC, WILL, ECHO]))
    codec.receive(bytes([IAC, DO, ECHO]))
    assert (codec.to_send, codec.reply("Hello", False)[:3]) == (b"", bytes([IAC, WONT, ECHO]))


def test_a_line_with_no_end_is_refused_once_and_not_kept():
    codec = TelnetCodec()
    lines = [line for _ in range(100) for line in codec.receive(b"x" * 10_000)]
    assert [len(line) > MAX_LINE_CHARS for line in lines] == [True]
    assert len(codec._lines._line) == 0
    assert codec.receive(b"xx\r\nlook\r\n") == ["look"]


pieces = st.sampled_from(
    [b"\r", b"\n", b"\0", b"\xff", b"\xfa", b"\xf0", b"\xfb", b"\xfd", b"a", b"\xc3", b"\xa9", b"x" * 9000]
)


@given(st.lists(pieces | st.binary(max_size=3), max_size=30))
def test_how_the_bytes_are_split_into_packets_makes_no_difference(packets):
    whole, split = TelnetCodec(), TelnetCodec()
    packets = [*packets, bytes([IAC, SE]) * 2 + b"end\n"]
    assert [line for packet in packets for line in split.receive(packet)] == whole.receive(b"".join(packets))
    assert split.to_send == whole.to_send
