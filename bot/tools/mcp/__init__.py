"""Tools that are borrowed from MCP servers."""

from bot.tools.mcp.connections import McpTools
from bot.tools.mcp.servers import McpFile, Server, load_servers

__all__ = ["McpFile", "McpTools", "Server", "load_servers"]
