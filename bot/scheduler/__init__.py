"""Work that nobody waits for: jobs that end with the process, and a stored queue for work that was promised."""

from bot.scheduler.jobs import Job
from bot.scheduler.queue import Scheduler

__all__ = ["Job", "Scheduler"]
