from enum import StrEnum

import pytest
from pydantic import BaseModel, Field

from bot.llm import MalformedError
from bot.llm.forms import read_form, strict_schema
from tests.llm.fakes import Verdict

ANSWER = '{"speaker": "Mira", "confidence": 0.5}'
DRAFT = '{"speaker": "Rook", "confidence": 1}'


@pytest.mark.parametrize(
    "text",
    [
        ANSWER,
        f"```json\n{ANSWER}\n```",
        f"Sure [1]! Here it is: {ANSWER} Hope that helps.",
        f"<think>Maybe {DRAFT}?</think>{ANSWER}",
        f"Maybe {DRAFT}?</think>\n{ANSWER}",
        f"{ANSWER}<think>Or {DRAFT}",
        f"The form is {{speaker, confidence}}, so:\n{ANSWER}",
        "{speaker: 'Mira', confidence: 0.5,}",
        ANSWER[:-1],
        "speaker: Mira\nconfidence: 0.5",
        "Here it is:\n```yaml\nspeaker: Mira  # surely\nconfidence: 0.5\n```\nHope that helps.",
        "<think>\nspeaker: Rook\nconfidence: 1\n</think>\n---\nspeaker: >-\n  Mira\nconfidence: 0.5\n\nThat is all.",
    ],
)
def test_an_answer_is_found_however_it_is_wrapped(text):
    assert read_form(Verdict, text) == Verdict(speaker="Mira", confidence=0.5)


@pytest.mark.parametrize("text", ["", "Mira, I think.", "[1, 2]", f"<think>{DRAFT}", '{"confidence": 7}', "[" * 5000])
def test_anything_else_is_malformed(text):
    with pytest.raises(MalformedError):
        read_form(Verdict, text)


def test_yaml_with_aliases_is_not_read():
    with pytest.raises(MalformedError):
        read_form(Verdict, "other: &one 1\nconfidence: *one")


def test_the_error_names_the_field_but_does_not_quote_the_answer():
    with pytest.raises(MalformedError, match="speaker") as raised:
        read_form(Verdict, '{"speaker": "my diary", "confidence": 1}')
    assert "diary" not in str(raised.value)


def test_the_schema_is_strict_at_every_level():
    class Mood(StrEnum):
        GLAD = "glad"

    class Outer(BaseModel):
        mood: Mood = Field(description="How it feels")
        verdicts: list[Verdict] = []

    schema = strict_schema(Outer)
    for node in (schema, schema["$defs"]["Verdict"]):
        assert node["required"] == list(node["properties"]) and node["additionalProperties"] is False
    assert schema["properties"]["mood"] == {"description": "How it feels", "anyOf": [{"$ref": "#/$defs/Mood"}]}
