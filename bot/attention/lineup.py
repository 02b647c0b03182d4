"""Turn-taking: who of the willing speaks, in what order, and who may answer another persona."""

from collections.abc import Sequence

from bot.events import Event
from bot.personas import Cast
from bot.scenes import Decision, Trace, Verdict

MAX_NAMED = 4


def take_turns(decisions: Sequence[Decision], called: Sequence[str]) -> list[Decision]:
    """One speaker to a message, unless several were called: those speak in the order of the call."""
    willing = [decision for decision in decisions if decision.verdict is Verdict.SPEAK]
    if not willing:
        return sorted(decisions, key=lambda one: (not one.is_likely, not one.is_prompted, -one.temperature))
    named = [decision for key in called for decision in willing if decision.persona == key]
    speakers = named[:MAX_NAMED] or [max(willing, key=lambda decision: decision.temperature)]
    others = (
        one if one.verdict is Verdict.SILENT else one._replace(verdict=Verdict.SILENT, reason="another speaks instead")
        for one in decisions
        if one not in speakers
    )
    return [*speakers, *others]


def invite(lineup: list[str], position: int, post: Event, cast: Cast, trace: Trace, limit: int) -> None:
    """Add to the line-up those whom the post of the persona at `position` calls on."""
    for other in cast.named_in(post):
        index, decision = next(((i, one) for i, one in enumerate(trace.decisions) if one.persona == other), (0, None))
        is_barred = not decision or (decision.adapter == "rules" and decision.verdict is Verdict.SILENT)
        # Thanking the last speaker by name must not start a rally; a question may.
        is_due = other not in lineup[position:] and (other not in lineup or "?" in post.text)
        if decision and is_due and not is_barred and len(lineup) < limit:
            lineup.append(other)
            if decision.verdict is Verdict.SILENT:
                why = f"named by {post.author.name}"
                trace.decisions[index] = decision._replace(verdict=Verdict.SPEAK, adapter="mention", reason=why)
