"""Where a model thinks aloud in the text of its answer."""

import re

_THOUGHT = r"(?i:think|thinking|thought|reasoning|scratchpad)"
# For re.VERBOSE. Matches a thought up to its closing tag or the end of the text, or a closing tag that is `unopened`.
# Some templates write the opening tag themselves, and then everything before the closing one was reasoning.
REASONING = rf"""
      <(?P<tag>{_THOUGHT}) (?:\s[^<>\n]*=[^<>\n]*+)? > (?s:.*?) (?: </(?i:(?P=tag))\s*> | \Z )
    | \[THINK\] (?s:.*?) (?: \[/THINK\] | \Z )
    | <\|channel\|>(?:analysis|commentary) (?s:.*?) (?: <\|end\|> | <\|call\|> | (?=<\|channel\|>) | \Z )
    | (?P<unopened> </{_THOUGHT}\s*> | \[/THINK\] )
"""
_REASONING = re.compile(REASONING, re.VERBOSE)


def without_reasoning(text: str) -> str:
    start = max((match.end() for match in _REASONING.finditer(text) if match["unopened"]), default=0)
    return _REASONING.sub("", text[start:])
