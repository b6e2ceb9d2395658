"""Long work as rows in the database, done by Celery workers or by the command that asked for it."""

from matching.jobs.board import cancel, retry, submit
from matching.jobs.work import Postpone, Work, run_here

__all__ = ["Postpone", "Work", "cancel", "retry", "run_here", "submit"]
