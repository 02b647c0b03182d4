"""What can be wrong with an answer that a server gave without a word of complaint."""

import re
from dataclasses import replace

from bot.llm.errors import Complaint, MalformedError
from bot.llm.layout import said_without_block
from bot.llm.messages import USUAL_REPLY_TOKENS, Completion, Message, Request, Usage
from bot.llm.models import Model
from bot.text.reasoning import without_reasoning

CHARACTERS_A_TOKEN = 6  # more than any prose has, so only a server that ignores the output limit is cut off
SMALLEST_CONTEXT = 250  # a lower count is no cut, but a count of something else

_CLOSING_MARK = re.compile(r"\w[.,:;!?]\s")


def vetted(model: Model, request: Request, completion: Completion) -> Message:
    """Its message, cut to length, or a MalformedError whose complaint says what to change."""
    message, ran_out = said_without_block(_message_in(model, request, completion)), completion.ran_out
    if (kept := cut_to_length(message.text, model, request)) != message.text:
        message, ran_out = replace(message, text=kept), True
    if message.tool_calls or (without_reasoning(message.text) if ran_out else message.text).strip():
        return replace(message, ran_out=ran_out)
    if ran_out:
        raise _fault("the answer is all reasoning", Complaint(("reasoning_room",)))
    raise MalformedError("the answer is empty")


def _message_in(model: Model, request: Request, completion: Completion) -> Message:
    message, thought = completion.message, completion.thought.strip()
    if model.quirks.cuts_prompts and _was_cut(request, completion.usage):
        read = completion.usage.input_tokens
        raise _fault(
            f"the server cut the prompt to {read} tokens. "
            "Raise its context (for Ollama, OLLAMA_CONTEXT_LENGTH), or lower PROMPT_TOKENS",
            Complaint(("cut",), context=read),
        )
    if message.text.strip():
        return message
    if message.tool_calls and request.tools and not request.may_call_tools:
        raise _fault("it called a tool when told to call none", Complaint(("tool_choice",)))
    # LM Studio holds a thinking model to the schema from its first token, and then files the answer as thought.
    if request.form and thought.startswith("{") and not completion.ran_out:
        return replace(message, text=thought)
    return message


def cut_to_length(text: str, model: Model, request: Request) -> str:
    """What is to be seen may not run past its limit. The room for reasoning is not for that."""
    visible = max(request.max_tokens - model.quirks.reasoning_tokens, min(request.max_tokens, USUAL_REPLY_TOKENS))
    if request.form or len(text) <= (most := visible * CHARACTERS_A_TOKEN):
        return text
    return text[: len(text) - len(without_reasoning(text)) + most]


def _was_cut(request: Request, usage: Usage) -> bool:
    """No tokenizer makes fewer tokens than there are words and stops. Our estimate could be thrice the true count.

    So a cut of under about a fifth goes unnoticed, and so does one in a script without spaces.
    """
    if usage.input_tokens < max(SMALLEST_CONTEXT, usage.cached_tokens):
        return False
    text = " ".join(request.texts())
    return usage.input_tokens < 0.9 * (len(text.split()) + len(_CLOSING_MARK.findall(text)))


def _fault(cause: str, complaint: Complaint) -> MalformedError:
    error = MalformedError(cause)
    error.complaint = complaint
    return error
