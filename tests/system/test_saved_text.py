import pytest

from pracrepair.errors import UsageError
from pracrepair.system.saved_text import decode_saved, saved_lines


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lines_read_the_same_however_they_were_saved(encoding, newline):
    assert saved_lines(f"5 €{newline}déjà".encode(encoding)) == ["5 €", "déjà"]


def test_a_byte_of_another_code_page_spoils_only_itself():
    assert decode_saved("für".encode("cp850")) == "f\x81r"


def test_an_encoding_that_the_text_mentions_is_not_believed():
    text = '<?xml version="1.0" encoding="GBK"?> éé'
    assert decode_saved(text.encode("cp1252")) == text


def test_an_empty_file_is_read_in_silence(caplog):
    assert (decode_saved(b""), caplog.text) == ("", "")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_a_mark_is_refused_with_the_cause(encoding):
    with pytest.raises(UsageError, match="begins 'attempts = 2' is binary, or UTF-16 with no mark"):
        decode_saved("attempts = 2".encode(encoding))
