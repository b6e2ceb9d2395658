"""A page that watches a job: it includes parts/progress.html, and answers that part's polling with `polled`."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh

from matching.models import Job


def polled(request: HttpRequest, job: Job) -> HttpResponse:
    return render(request, "parts/progress.html", {"job": job}) if job.is_open else HttpResponseClientRefresh()
