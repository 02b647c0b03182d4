import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.text.redaction import find_secrets, redact
from tests.world import BEN

BEGIN, END = "-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----"
BODY = "MIIEowIBAAKCAQEA7x+/" * 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("use sk-" + "aB3" * 10 + " please", "use [secret] please"),
        ("my password for the wifi is Tr0ub4dor&3.", "my password for the wifi is [secret]."),
        ('password: "correct horse battery"', "password: [secret]"),
        ("PIN=4921", "PIN=[secret]"),
        ("it's 4111-1111-1111-1111, ok?", "it's [secret], ok?"),
        ("the ferry token is 100 gold, so 1000 buys ten", "the ferry token is [secret] gold, so 1000 buys ten"),
        ("my pin is 4921, yes 4921, not 49210 or 14921", "my pin is [secret], yes [secret], not 49210 or 14921"),
        ("password: Tr0ub4dor&3\nagain: Tr0ub4dor&3.", "password: [secret]\nagain: [secret]."),
        ("mysql -pTr0ub4dor fails; the password is Tr0ub4dor", "mysql -p[secret] fails; the password is [secret]"),
        ('password: "correct horse", so correct horse', "password: [secret], so [secret]"),
        ("token=sk-" + "aB3" * 10, "token=[secret]"),
        (f"{BEGIN}\n{BODY}\nAb==\n{END} is it valid?", "[secret] is it valid?"),
        (f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n\n{BODY}\n{BODY}\nis it valid?", "[secret]\nis it valid?"),
        (rf"key = '{BEGIN}\n{BODY}\n{BODY}", "key = '[secret]"),
        (f"ben: {BEGIN}\nana: hello", "ben: [secret]\nana: hello"),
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


PIECES = [
    "token is ",
    "pin=",
    "password: ",
    "4921",
    "Tr0ub4dor",
    '"',
    "secret",
    "AKIA" + "A" * 16,
    BEGIN,
    END,
    " ",
    "\n",
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_redacted_text_holds_nothing_more_to_mask(text):
    assert find_secrets(redact(text)) == []


@pytest.mark.parametrize(
    "said", ["the ferry token is 100 gold", "my pin is 1000", BEGIN, f"{BEGIN} " + "so " * 1500 + "my pin is 1000"]
)
@pytest.mark.parametrize("is_reply", [False, True])
async def test_masking_one_persons_line_leaves_anothers_whole(world, said, is_reply):
    bens = await world.send(said, by=BEN)
    await world.say(asked := f"Mira, I owe 1000 and have 2100 {END}", reply_to=bens if is_reply else None)
    assert world.model.last_prompt.endswith(asked)
    assert "[secret]" in world.model.last_prompt
