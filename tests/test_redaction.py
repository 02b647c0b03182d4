import pytest

from bot.text.redaction import redact


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("use sk-" + "aB3" * 10 + " please", "use [secret] please"),
        ("my password for the wifi is Tr0ub4dor&3.", "my password for the wifi is [secret]."),
        ('password: "correct horse battery"', "password: [secret]"),
        ("PIN=4921", "PIN=[secret]"),
        ("it's 4111-1111-1111-1111, ok?", "it's [secret], ok?"),
    ],
)
def test_secrets_are_masked_once(text, expected):
    assert redact(text) == redact(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "the password is wrong",
        "order 4111 1111 1111 1112",
        "message 1323456789012345678",
        "0.4111111111111111",
        "a task-force",
        "her hair pin is silver-plated",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text
