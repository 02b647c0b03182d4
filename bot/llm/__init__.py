"""Language models behind one gateway, in no vendor's terms."""

from bot.llm.breaker import Breaker
from bot.llm.budget import Budget
from bot.llm.errors import MalformedError, ModelError, OverBudgetError, OverRationError, RefusedError, TransientError
from bot.llm.gateway import Gateway, open_gateway
from bot.llm.messages import (
    Attempts,
    Bill,
    Completion,
    Image,
    Message,
    OnText,
    Request,
    Tag,
    ToolCall,
    ToolResult,
    ToolSpec,
    Usage,
    estimate_tokens,
)
from bot.llm.models import Model, Models, choose_models, find_model
from bot.llm.providers import Provider

__all__ = [
    "Attempts",
    "Bill",
    "Breaker",
    "Budget",
    "Completion",
    "Gateway",
    "Image",
    "MalformedError",
    "Message",
    "Model",
    "ModelError",
    "Models",
    "OnText",
    "OverBudgetError",
    "OverRationError",
    "Provider",
    "RefusedError",
    "Request",
    "Tag",
    "ToolCall",
    "ToolResult",
    "ToolSpec",
    "TransientError",
    "Usage",
    "choose_models",
    "estimate_tokens",
    "find_model",
    "open_gateway",
]
