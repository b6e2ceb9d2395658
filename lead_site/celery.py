"""The Celery app. A message only wakes a worker: what is to be done stands in a job's row."""

from celery import Celery

app = Celery("lead", include=["matching.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
