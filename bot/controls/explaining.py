"""Decisions and temperatures in plain words."""

from collections.abc import Mapping

from bot.attention import feel
from bot.personas import Cast
from bot.routing import Level
from bot.scenes import Trace, Verdict

_VERBS = {Verdict.SPEAK: "chose to speak", Verdict.SILENT: "kept quiet", Verdict.ASK: "was put to the gate"}
_PATHS = {
    Level.SIMPLE: "a fast reply",
    Level.COMPLEX_LOW: "character agency, with up to two look-ups",
    Level.COMPLEX_MID: "the reflective tool loop",
    Level.COMPLEX_HIGH: "deliberation",
    Level.MANIPULATION: "a canned rejection",
}


def explain_trace(trace: Trace, names: Mapping[str, str]) -> str:
    lines = [
        f"{names.get(one.persona, one.persona)} {_VERBS[one.verdict]}: {one.reason.rstrip('.')} "
        f"({one.adapter} adapter). Temperature {one.temperature:.2f}, threshold {one.threshold:.2f}."
        for one in trace.decisions
    ]
    if trace.route:
        lines.append(
            f"Route: {_PATHS[Level(trace.route)]} ({trace.route}{', by the reflex' if trace.is_small_talk else ''})."
        )
    lines += map(str, trace.findings)
    if trace.actions:
        rounds = trace.actions.count("ponder") + 1
        lines.append(f"Actions: {', '.join(trace.actions)} ({rounds} {'round' if rounds == 1 else 'rounds'}).")
    if trace.tools:
        lines.append(f"Tools: {', '.join(trace.tools)}.")
    if trace.mishap:
        lines.append(f"It came to nothing: {trace.mishap.rstrip('.')}.")
    if trace.usage.total:
        lines.append(f"Took {trace.seconds:.1f} s and {trace.usage.total:,} tokens.")
    return "\n".join(lines)


def explain_heat(temperatures: Mapping[str, float], cast: Cast) -> str:
    return "\n".join(
        f"{number}. {cast.personas[key].name}: {value:.2f}, {feel(value)} "
        f"(may join in from {cast.profiles[key].activation_threshold:.2f}, {cast.profiles[key].name} profile)"
        for number, (key, value) in enumerate(temperatures.items(), 1)
    )
