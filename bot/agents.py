"""An agent is a program that a member has let in. It is an account of its own, for which that member answers."""

_MARK = "agent:"


def agent_of(member: str, key: str = "") -> str:
    """The key has no colon. Without one, this is how all of that member's agents begin."""
    return f"{_MARK}{member}:{key}"


def is_agent(account: str) -> bool:
    return account.startswith(_MARK)


def answerable_for(account: str) -> str:
    """Whose allowance it spends, and with whom it is shut out."""
    return account.removeprefix(_MARK).rpartition(":")[0] if is_agent(account) else account
