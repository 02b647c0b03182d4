"""Running the bot: logs, health, metrics, the doctor's results, and replaying a log."""
