"""Run the bot once to warm up, then fork a run for each line of input. Prints each one's pid, and then its status."""

import os
import ssl
import sys
import traceback
from functools import partialmethod

from discord.state import ConnectionState

from bot.cli import app


def run() -> None:
    app(["run"], standalone_mode=False)


if __name__ == "__main__":
    # discord.py waits two seconds for more servers.
    ConnectionState.__init__ = partialmethod(ConnectionState.__init__, guild_ready_timeout=0.1)
    # Reading the certificates is slow, and loopback needs none.
    ssl.SSLContext.load_verify_locations = ssl.SSLContext.set_default_verify_paths = lambda *_, **__: None
    run()
    while os.read(sys.stdin.fileno(), 1):
        if not (pid := os.fork()):
            try:
                run()
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)
        print(pid, flush=True)  # noqa: T201
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)  # noqa: T201
