"""What a Celery worker does: perform the jobs that it is woken for."""

import logging

from celery import shared_task
from django.db import Error as DatabaseError
from django.db import connection

from matching.jobs import work

logger = logging.getLogger(__name__)


@shared_task(name="perform")  # type: ignore[untyped-decorator]
def perform(job_id: int) -> None:
    try:
        work.perform(job_id)
    except DatabaseError as fault:
        logger.warning("Job %s lost the database, and will be taken up again: %s", job_id, fault)
    finally:
        connection.close()
