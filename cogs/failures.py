"""The ways in which a request to Discord fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from http import HTTPStatus

import aiohttp
import discord

from bot.venue import VenueDownError, VenueError

FAILURES = (discord.DiscordException, aiohttp.ClientError, OSError)


class Code(IntEnum):
    UNKNOWN_CHANNEL = 10003
    UNKNOWN_GUILD = 10004
    UNKNOWN_MEMBER = 10007
    UNKNOWN_MESSAGE = 10008
    UNKNOWN_USER = 10013
    UNKNOWN_WEBHOOK = 10015
    NO_ACCESS = 50001
    BAD_WEBHOOK_TOKEN = 50027
    BAD_FIELD = 50035


@contextmanager
def as_venue_error(client: discord.Client, *, unless: tuple[Code, ...] = ()) -> Iterator[None]:
    """A refusal with one of those codes only ends the block."""
    if client.is_closed():
        raise VenueDownError("The connection to Discord is closed.")
    try:
        yield
    except FAILURES as failure:
        if not (isinstance(failure, discord.HTTPException) and failure.code in unless):
            raise (VenueDownError if is_outage(failure) else VenueError)(describe(failure)) from None


def is_outage(failure: BaseException) -> bool:
    """And not a refusal, which asking again would not change."""
    if isinstance(failure, discord.HTTPException):
        return failure.status == HTTPStatus.TOO_MANY_REQUESTS or failure.status >= HTTPStatus.INTERNAL_SERVER_ERROR
    return isinstance(failure, discord.RateLimited | aiohttp.ClientError | OSError)


def describe(failure: BaseException) -> str:
    """Safe to log: aiohttp's own wording may hold the URL, and a webhook's URL is its password."""
    return str(failure) if isinstance(failure, discord.DiscordException) else type(failure).__name__
