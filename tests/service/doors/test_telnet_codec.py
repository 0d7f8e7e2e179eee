from hypothesis import given
from hypothesis import strategies as st

from oldgrowth.limits import MAX_LINE_CHARS
from service.doors.telnet_codec import DO, DONT, ECHO, GA, IAC, SB, SE, WILL, WONT, TelnetCodec

NAWS = 31


def test_lines_end_in_lf_or_cr_lf_or_cr_nul():
    assert TelnetCodec().receive(b"a\nb\r\nc\r\0d\r\n\r\n") == ["a", "b", "c", "d", ""]


def test_an_option_offered_five_times_is_declined_once():
    codec = TelnetCodec()
    codec.receive(bytes([IAC, WILL, NAWS]) * 5 + bytes([IAC, WONT, NAWS, IAC, DONT, 3]))
    assert codec.to_send == bytes([IAC, DONT, NAWS])


def test_negotiation_in_the_middle_of_a_line_is_taken_out():
    sub = bytes([IAC, SB, NAWS, 0, 10, IAC, IAC, 13, IAC, SE])
    assert TelnetCodec().receive(b"lo" + sub + b"ok\r\n") == ["look"]


def test_latin_1_and_utf_8_are_both_understood_and_backspace_rubs_out():
    assert TelnetCodec().receive(b"caf\xe9\ncaf\xc3\xa9\nlooj\x7fk\n") == ["café", "café", "look"]


def test_only_a_client_that_speaks_telnet_gets_a_go_ahead():
    codec = TelnetCodec()
    assert codec.reply("a\nb", False) == b"a\r\nb\r\n> "
    codec.receive(bytes([IAC, DO, 25]))
    assert codec.reply("", False) == b"> " + bytes([IAC, GA])


def test_echo_is_turned_off_for_a_password_and_back_on_after():
    codec = TelnetCodec()
    assert codec.reply("Password:", True).startswith(bytes([IAC, WILL, ECHO]))
    codec.receive(bytes([IAC, DO, ECHO]))
    assert (codec.to_send, codec.reply("Hello", False)[:3]) == (b"", bytes([IAC, WONT, ECHO]))


def test_a_line_with_no_end_is_refused_once_and_not_kept():
    codec = TelnetCodec()
    lines = [line for _ in range(100) for line in codec.receive(b"x" * 10_000)]
    assert [len(line) > MAX_LINE_CHARS for line in lines] == [True]
    assert len(codec._line) == 0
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
