"""All that an extension, or a program that embeds Hearthside, should import. docs/extending.md explains it."""

from bot.app import Config, Hearth, load_config, open_hearth
from bot.app.extensions import Extension, FrontEnd
from bot.app.parts import Parts
from bot.attention.adapters import Adapter, Cue, Opinion
from bot.attention.directors import Direction, Director, Settlement
from bot.audience import PRIVATE, PUBLIC, Audience, Grant
from bot.clock import Clock, ManualClock
from bot.controls import Answer, Caller, Done, Failure, Option, Question, Refusal, RefusalError, Result, command, render
from bot.controls.commands import RoomId
from bot.controls.conversation import message_id
from bot.controls.deferred import Keeper
from bot.controls.members import KnowsMembers, Member
from bot.errors import ConfigError, OutdatedError
from bot.events import Attachment, Author, Echo, Event, Room
from bot.judgements import JUDGEMENTS
from bot.judgements.judgement import Example, Judgement
from bot.judgements.labelled import labelled
from bot.judgements.routing import DISTRESS, Level
from bot.llm import (
    Completion,
    Gateway,
    Image,
    Message,
    Model,
    ModelError,
    OnText,
    OverBudgetError,
    Provider,
    Request,
    Tag,
    ToolCall,
    ToolResult,
    ToolSpec,
    TransientError,
    Usage,
    estimate_tokens,
)
from bot.llm.gateway import ModelFailed
from bot.llm.standalone import open_models
from bot.memory import Reach, Visibility
from bot.notifications import Notification
from bot.operations.logs import configure_logs
from bot.personas import Casts, Persona
from bot.personas.style import Style
from bot.prompts import clip, label, plain_name
from bot.prompts.templates import render_from
from bot.routing.briefing import ContextSource
from bot.routing.classifier import Sampler
from bot.scenes import Learner, Scenes, Veil
from bot.scenes.activity import Archive, Connected, HasArchive, Heard, RoomChanged, Stretch, Unheard, Written
from bot.settings import Settings, load_settings
from bot.speech.amending import Amending
from bot.store import WHOLE_SERVER, Kind, Record, Records, Source, where
from bot.store.kinds import Deferral
from bot.text.redaction import redact
from bot.tools import Tool, ToolError, Use, tool
from bot.turns import Decision, Prelude, Reading, Reply, Route, Turn, Verdict
from bot.turns.notifications import Answered, Cancelled, Decided, Dropped, Edited, Erased, Failed, Posted, Routed
from bot.venue import Button, Face, File, FindsMessages, Post, Venue, VenueDownError, VenueError, bytes_of
from bot.wording import Catalogue

__all__ = [
    "DISTRESS",
    "JUDGEMENTS",
    "PRIVATE",
    "PUBLIC",
    "WHOLE_SERVER",
    "Adapter",
    "Amending",
    "Answer",
    "Answered",
    "Archive",
    "Attachment",
    "Audience",
    "Author",
    "Button",
    "Caller",
    "Cancelled",
    "Casts",
    "Catalogue",
    "Clock",
    "Completion",
    "Config",
    "ConfigError",
    "Connected",
    "ContextSource",
    "Cue",
    "Decided",
    "Decision",
    "Deferral",
    "Direction",
    "Director",
    "Done",
    "Dropped",
    "Echo",
    "Edited",
    "Erased",
    "Event",
    "Example",
    "Extension",
    "Face",
    "Failed",
    "Failure",
    "File",
    "FindsMessages",
    "FrontEnd",
    "Gateway",
    "Grant",
    "HasArchive",
    "Heard",
    "Hearth",
    "Image",
    "Judgement",
    "Keeper",
    "Kind",
    "KnowsMembers",
    "Learner",
    "Level",
    "ManualClock",
    "Member",
    "Message",
    "Model",
    "ModelError",
    "ModelFailed",
    "Notification",
    "OnText",
    "Opinion",
    "Option",
    "OutdatedError",
    "OverBudgetError",
    "Parts",
    "Persona",
    "Post",
    "Posted",
    "Prelude",
    "Provider",
    "Question",
    "Reach",
    "Reading",
    "Record",
    "Records",
    "Refusal",
    "RefusalError",
    "Reply",
    "Request",
    "Result",
    "Room",
    "RoomChanged",
    "RoomId",
    "Route",
    "Routed",
    "Sampler",
    "Scenes",
    "Settings",
    "Settlement",
    "Source",
    "Stretch",
    "Style",
    "Tag",
    "Tool",
    "ToolCall",
    "ToolError",
    "ToolResult",
    "ToolSpec",
    "TransientError",
    "Turn",
    "Unheard",
    "Usage",
    "Use",
    "Veil",
    "Venue",
    "VenueDownError",
    "VenueError",
    "Verdict",
    "Visibility",
    "Written",
    "bytes_of",
    "clip",
    "command",
    "configure_logs",
    "estimate_tokens",
    "label",
    "labelled",
    "load_config",
    "load_settings",
    "message_id",
    "open_hearth",
    "open_models",
    "plain_name",
    "redact",
    "render",
    "render_from",
    "tool",
    "where",
]
