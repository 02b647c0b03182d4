"""The doctor's look at the database, the tools and the MCP servers. Each may raise ConfigError."""

from collections.abc import AsyncIterator

from bot.operations.checks import CheckResult
from bot.settings import Settings
from bot.store import open_database
from bot.tools.configured import configured_names
from bot.tools.mcp import Server, load_servers
from bot.tools.mcp.connections import cause_of


async def examine_database(settings: Settings) -> AsyncIterator[CheckResult]:
    async with open_database(settings.database_address, settings.data_dir) as database:
        yield CheckResult("ok", "Database", f"{database.engine.dialect.name} opens, and its schema is up to date")


async def examine_tools(settings: Settings) -> AsyncIterator[CheckResult]:
    yield CheckResult("ok", "Tools", f"{', '.join(configured_names(settings))} are set up (none was called)")


async def examine_mcp(settings: Settings) -> AsyncIterator[CheckResult]:
    for name, server in load_servers(settings.data_dir).items():
        yield await _mcp_server(name, server)


async def _mcp_server(name: str, server: Server) -> CheckResult:
    from bot.tools.mcp.session import open_session  # the SDK is slow to import

    try:
        async with open_session(name, server, lambda: None) as session:
            tools = await session.fetch_tools()
    except Exception as error:  # the SDK passes on whatever its transports raise
        remedy = (
            "Check its url and headers in mcp.yaml or mcp.json, and that it is running."
            if server.url
            else "Run its command yourself, with the args and env in mcp.yaml or mcp.json, to see what it says."
        )
        return CheckResult("FAIL", f"MCP {name}", f"It did not list its tools ({cause_of(error, server)}). {remedy}")
    return CheckResult("ok", f"MCP {name}", f"tools offered: {len(tools)}")
