"""What can be wrong with an answer that a server gave without a word of complaint."""

import re
from dataclasses import replace

from bot.llm.errors import Complaint, MalformedError
from bot.llm.messages import Completion, Message, Request, Usage
from bot.llm.models import Model

SMALLEST_CONTEXT = 250  # a lower count is no cut, but a count of something else

_CLOSING_MARK = re.compile(r"\w[.,:;!?]\s")


def vetted(model: Model, request: Request, completion: Completion) -> Message:
    """Its message, or a MalformedError whose complaint says what to change."""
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


def _was_cut(request: Request, usage: Usage) -> bool:
    """No tokenizer makes fewer tokens than there are words and stops. Our estimate could be thrice the true count."""
    if usage.input_tokens < max(SMALLEST_CONTEXT, usage.cached_tokens):
        return False
    text = " ".join(request.texts())
    return usage.input_tokens < 0.9 * (len(text.split()) + len(_CLOSING_MARK.findall(text)))


def _fault(cause: str, complaint: Complaint) -> MalformedError:
    error = MalformedError(cause)
    error.complaint = complaint
    return error
