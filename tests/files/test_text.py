from random import Random

import pytest

from bot.errors import ConfigError
from bot.files import decode, read_text
from bot.settings import load_settings

ALPHABETS = [(32, 127), (32, 127), (9, 11), (0xA0, 0x180), (0x400, 0x450), (0x2010, 0x2030), (0x4E00, 0x4E50)]


def test_short_utf_8_is_always_read_as_utf_8():
    random, letters = Random(1), [chr(code) for span in ALPHABETS for code in range(*span)] + ["😀"] * 20
    texts = ["".join(random.choices(letters, k=random.randrange(12))) for _ in range(1000)]
    texts += ["GIF89a", "a\x07", "# coding: cp1252\nZoé", "+AOk-"]  # each of which hints at something else
    assert [text for text in texts if decode(text.encode()) != text] == []


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Zażółć gęślą jaźń", "cp1250"),
        ("Łucja mieszka w Łodzi i piecze świetny chleb.", "cp1250"),
        ("Señor Muñoz, ¿qué tal? Hasta mañana.", "cp1252"),
        ("À côté de la fenêtre, très bientôt.", "cp1252"),
        ("Søren bor på øya.", "cp1252"),
        ("Мира", "cp1251"),
        ("川のそばで喫茶店を営んでいます。", "cp932"),
    ],
)
def test_a_windows_code_page_is_told_by_its_language(text, encoding):
    assert decode(f"name: {text}\n".encode(encoding)) == f"name: {text}\n"


def test_an_accent_at_the_end_of_a_long_file_counts():
    assert decode(b"and so on " * 50_000 + "café\n".encode()).endswith("café\n")


def test_any_line_end_is_one_line_end(tmp_path):
    (path := tmp_path / "a").write_bytes(b"a\r\nb\rc\r\r\nd\n")
    assert read_text(path) == "a\nb\nc\nd\n"


def test_a_setting_that_powershell_appended_as_utf_16_is_not_passed_over(tmp_path):
    (env := tmp_path / ".env").write_bytes(b"# a note\n" * 50 + "DISCORD_TOKEN=abc\r\n".encode("utf-16-le"))
    with pytest.raises(ConfigError, match="line 5"):
        load_settings(env)
