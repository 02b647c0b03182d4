"""Point discord.py at the loopback Discord, so that the bot itself needs no switch for tests."""

import os
from importlib.util import find_spec

if (address := os.environ.get("LOOPBACK_DISCORD")) and find_spec("discord"):
    import discord.gateway
    import discord.http
    import yarl

    discord.http.Route.BASE = f"http://{address}/api/v10"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://{address}/gateway")
