"""What a persona's `tools` may name besides MCP servers, whether or not it is configured."""

GROUPS = {
    "memory": ("memorize", "recall", "forget", "relationship", "read_earlier", "return_secrets"),
    "reminders": ("remind", "reminders"),
    "web": ("search_web", "read_page"),
    "pictures": ("draw", "draw_self"),
    "voice": ("speak",),
    "mcp": (),
}
BUILT_IN_NAMES = frozenset({"calculate", "current_time", "roll_dice"}).union(GROUPS, *GROUPS.values())
