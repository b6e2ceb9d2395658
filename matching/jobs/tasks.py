"""What a Celery worker does: perform the jobs that it is woken for, and sweep for forgotten ones."""

import logging
import threading
import time
from typing import Any

from celery import shared_task
from celery.signals import worker_ready
from django.db import Error as DatabaseError
from django.db import connection

from matching.jobs import board, work

logger = logging.getLogger(__name__)


@shared_task(name="perform")  # type: ignore[untyped-decorator]
def perform(job_id: int) -> None:
    try:
        work.perform(job_id)
    finally:
        connection.close()


@worker_ready.connect  # type: ignore[untyped-decorator]
def start_sweeping(**_: Any) -> None:
    threading.Thread(target=_sweep_for_ever, daemon=True).start()


def _sweep_for_ever() -> None:
    while True:
        try:
            board.sweep()
        except DatabaseError:
            logger.warning("The sweep could not reach the database.")
            connection.close()
        time.sleep(board.lease().total_seconds() / 10)
