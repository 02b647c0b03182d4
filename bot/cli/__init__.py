"""The `hearthside` command. Each command imports what it needs when it runs, so that none pays for another's."""

import typer

from bot.cli import (
    cards,
    checking,
    database,
    decisions,
    doctor,
    eval,
    knowledge,
    memory,
    replaying,
    route,
    running,
    setup,
    traits,
)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(running.default)
app.command()(setup.init)
app.command()(doctor.doctor)
app.command()(running.run)
app.command()(running.chat)
app.command()(running.web)
app.command()(decisions.decisions)
app.command()(replaying.replay)
app.command()(route.route)
app.command("eval")(eval.evaluate)
app.command()(checking.check)
app.command()(checking.schemas)
checking.persona.command("add")(cards.add_template)
checking.persona.command("import")(cards.import_cards)
checking.persona.command("export")(cards.export_card)
app.add_typer(checking.persona, name="persona")
app.add_typer(database.db, name="db")
app.add_typer(traits.traits, name="traits")
app.add_typer(memory.memory, name="memory")
app.add_typer(knowledge.knowledge, name="knowledge")
