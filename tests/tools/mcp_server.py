"""A real MCP server: over stdio, or over HTTP on the loopback port that is its argument."""

import os
import sys

from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

server = MCPServer("notes")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@server.tool(name="notes.burn")
def burn() -> str:
    raise ToolError("They are damp.")


@server.tool()
def sketch() -> Image:
    return Image(data=b"png", format="png")


@server.tool()
def key(context: Context) -> str:
    return os.environ.get("KEY") or context.request_context.request.headers["x-key"]


@server.tool()
def pid() -> int:
    return os.getpid()


if __name__ == "__main__":
    if sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
