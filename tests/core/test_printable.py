import sys
import unicodedata

import pytest

from mimicap.pipeline.core.printable import printable


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[2Jclip", r"\x1b[2Jclip"),
        ("\x9b31m\x07\x00\x7f", r"\x9b31m\x07\x00\x7f"),
        ("one\r\ntwo\tthree\u2028", r"one\r\ntwo\tthree\u2028"),
        ("clip\u202e4pm.exe", r"clip\u202e4pm.exe"),
        ("caf\udce9.mp4", r"caf\udce9.mp4"),
    ],
)
def test_what_would_steer_a_terminal_is_shown(text, shown):
    assert printable(text) == printable(shown) == shown


@pytest.mark.parametrize("text", ["café 猫", r"C:\new\x.mp4", "👩\u200d🍳", "می\u200cرود", "no\xa0break"])
def test_ordinary_text_is_left_alone(text):
    assert printable(text) == text


def test_no_character_that_unicode_calls_a_control_or_a_change_of_direction_is_left():
    left = set(printable("".join(map(chr, range(sys.maxunicode + 1)))))
    assert not {"Cc", "Cs", "Zl", "Zp"} & set(map(unicodedata.category, left))
    assert not {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"} & set(
        map(unicodedata.bidirectional, left)
    )
