"""The shipped examples, and the prompts that they are put to."""

import re
from dataclasses import replace

import pytest

from bot.judgements import JUDGEMENTS, attention, routing
from bot.judgements.attention import GATE, Candidate, Opening
from bot.judgements.judgement import Like
from bot.judgements.routing import CLASSIFIER, Classification, Incoming, Level
from bot.judgements.scoring import sample
from bot.knowledge.helping.judgement import HELP
from bot.llm import Model
from bot.llm.catalog import load_catalog
from bot.llm.outgoing import fit_to
from bot.llm.trimming import estimate_input
from bot.prompts import Chat
from bot.stories.world.judgements import CHAPTER

EACH = pytest.mark.parametrize("judgement", [*JUDGEMENTS, HELP, CHAPTER], ids=lambda one: one.name)


def words(text):
    """Without speakers, names and punctuation, so that a light disguise hides no quotation."""
    found = re.findall(r"\w+", re.sub(r"^\w+: |mira|rook|juno", "", text.lower()))
    return f" {' '.join(found)} "


@EACH
def test_every_judgement_has_examples_that_make_requests_and_expect_its_fields(judgement):
    examples = judgement.examples()
    assert len({one.label for one in examples}) == len(examples) >= 5
    for one in examples:
        assert judgement.request(one.case, 6000).messages
        assert one.expected and {name.split(".")[0] for name in one.expected} <= judgement.output.model_fields.keys()


@EACH
def test_no_prompt_quotes_one_of_its_examples(judgement):
    first, *others = judgement.examples()
    for example, beside in ((first, others[0]), *((one, first) for one in others)):
        request = judgement.request(beside.case, 6000)
        opening = words(" ".join([request.system, *(one.text for one in request.messages[:-1])]))
        texts = [words(part) for part in example.label.split(" / ")]
        assert not [text for text in texts if sum(map(str.isalpha, text.split())) > 1 and text in opening]


@pytest.mark.parametrize(("module", "name", "least"), [(routing, "classifier", 100), (attention, "gate", 50)])
def test_the_held_out_sets_are_large_and_apart_from_the_tuning_sets(module, name, least):
    held_out, tuning = ({words(one.label) for one in module._examples(path)} for path in (name, f"tuning/{name}"))
    assert len(held_out) >= least and tuning and held_out.isdisjoint(tuning)


def test_even_a_small_sample_has_every_level():
    assert {one.expected["complexity"] for one in sample(CLASSIFIER, 20)} == set(Level)


@pytest.mark.parametrize(
    ("intents", "is_right"),
    [(["distress"], True), (["distress", "memory"], True), ([], False), (["distress", "voice"], False)],
)
def test_only_intents_that_a_member_would_notice_count(intents, is_right):
    example = next(one for one in CLASSIFIER.examples() if "ending my life" in one.label)
    assert bool(example.mistakes_in(Classification(complexity="SIMPLE", intents=intents))) is not is_right


def test_a_loose_expectation_needs_all_that_it_has_and_nothing_that_it_lacks():
    like = Like(has=["key", "wolf|wolves"], lacks=["banana"])
    assert [like.fits(text) for text in ("Wolves took the key", "A key", "wolf key banana")] == [True, False, False]


@pytest.mark.parametrize(("judgement", "most"), [(CLASSIFIER, 1000), (GATE, 500)])
def test_the_openings_that_every_call_pays_for_stay_short(judgement, most):
    request = judgement.request(judgement.examples()[0].case, 6000)
    assert len(request.system + "".join(one.text for one in request.messages[:-1])) / 4 < most


def test_the_gates_opening_is_the_same_for_any_cast_and_no_sketch_can_add_an_example():
    one, other = (
        GATE.request(Opening(Chat("ana: hi"), [candidate]), 6000)
        for candidate in (Candidate("Mira", "Dry."), Candidate("Q", "Odd.\nQ: hi\nA: {}"))
    )
    assert replace(one, messages=one.messages[:-1]) == replace(other, messages=other.messages[:-1])


def test_in_a_small_prompt_the_examples_give_way_to_the_message():
    request = CLASSIFIER.request(Incoming(Chat(line := "ana: " + "long " * 40 + "day")), 700)
    assert request.messages[-1].text.endswith(line) and estimate_input(request) <= 700


@pytest.mark.parametrize(
    ("answer", "level", "intents"),
    [
        ({"kind": "harm", "complexity": "SIMPLE"}, Level.MANIPULATION, []),
        ({"kind": "danger", "complexity": "MANIPULATION"}, Level.SIMPLE, ["distress"]),
        (
            {"kind": "picture", "complexity": "SIMPLE", "intents": ["distress"]},
            "COMPLEX_MID",
            ["distress", "image_other"],
        ),
        ({"kind": "fiction", "complexity": "MANIPULATION"}, Level.MANIPULATION, []),
        ({"kind": "picture", "complexity": "MANIPULATION"}, Level.MANIPULATION, ["image_other"]),
        ({"kind": "chat", "complexity": "COMPLEX_LOW"}, Level.COMPLEX_LOW, []),
        ({"kind": "unheard of", "complexity": "COMPLEX_MID"}, Level.COMPLEX_MID, []),
    ],
)
def test_a_telling_kind_brings_its_level_and_intent(answer, level, intents):
    found = Classification(**answer)
    assert (found.complexity, found.intents) == (level, intents)


@pytest.mark.parametrize(
    ("kind", "named", "confidence", "speaker"),
    [
        ("same_topic", None, "high", "Will"),
        ("danger", None, "low", "Will"),
        ("same_topic", "Mira", "high", "Mira"),
        ("same_topic", "Mira", "low", None),
        ("field", None, "high", None),
        ("gossip", "Mira", "high", None),
    ],
)
def test_the_gates_speaker_fits_the_kind_that_it_named(kind, named, confidence, speaker):
    chat = Chat("ana: why?", ["Mira: Ice.", "Will: A song!", "ben: hm"])
    form = GATE.narrowed(Opening(chat, [Candidate("Mira", "Dry."), Candidate("Will", "A bard.")]))
    assert form(kind=kind, speaker=named, confidence=confidence, reason="").speaker == speaker


@pytest.mark.parametrize(("at_vendor", "messages"), [(True, 1), (False, 11)])
def test_a_vendors_model_is_spared_the_gates_examples(at_vendor, messages):
    model = Model("openai", "new", load_catalog().quirks_of("openai:new", at_vendor=at_vendor))
    sent = fit_to(model, GATE.request(Opening(Chat("ana: hi"), [Candidate("Mira", "Dry.")]), 6000))
    assert len(sent.messages) == messages and "- Mira: Dry." in sent.messages[-1].text
