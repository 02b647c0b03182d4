"""Every structured model call. Each builds its request from plain data, and can be asked with no engine around it."""

from typing import Any

from bot.judgements.attention import GATE
from bot.judgements.checkup import CHECKUP
from bot.judgements.deliberation import COMMON_SENSE, DOMAIN, ETHICAL, SELECTION
from bot.judgements.judgement import Judgement
from bot.judgements.memory import FACTS, FORGETTING, SUMMARY
from bot.judgements.mind import BLIND_JUDGE, THOUGHT
from bot.judgements.routing import CLASSIFIER, SEARCH_QUERY
from bot.judgements.screen import SCREEN
from bot.judgements.traits import TIER_1, TIER_2, TIER_3

JUDGEMENTS: tuple[Judgement[Any, Any], ...] = (
    *(GATE, CLASSIFIER, SEARCH_QUERY, SCREEN),
    *(ETHICAL, COMMON_SENSE, DOMAIN, SELECTION),
    *(TIER_1, TIER_2, TIER_3),
    *(FACTS, SUMMARY, FORGETTING),
    *(THOUGHT, BLIND_JUDGE),
    CHECKUP,
)
"""The built-in judgements, which `hearthside eval` scores."""
