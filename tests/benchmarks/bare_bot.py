"""The floor for speed.py: one model call and one post per mention, with no gate, routing or storage."""

import os

import discord
from openai import AsyncOpenAI

client = discord.Client(intents=discord.Intents.default() | discord.Intents(message_content=True))
model = AsyncOpenAI(base_url=os.environ["OPENAI_BASE_URL"])


@client.event
async def on_ready():
    print("discord.ready", flush=True)  # noqa: T201


@client.event
async def on_message(message):
    if not message.author.bot and "Mira" in message.content:
        turn = await model.chat.completions.create(model="any", messages=[{"role": "user", "content": message.content}])
        await message.channel.send(turn.choices[0].message.content)


client.run(os.environ["DISCORD_TOKEN"])
