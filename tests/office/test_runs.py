from datetime import timedelta

import pytest
from django.utils import timezone

from matching.jobs.work import perform
from matching.models import Job, Run
from tests.llm.conftest import country, server  # noqa: F401
from tests.office.conftest import finish, job_at

pytestmark = pytest.mark.usefixtures("country")
HTMX = {"HX-Request": "true"}


def start(office, **options):
    return office.post("/runs/", {"source": "scopus", "method": "coupling", **options})


def test_a_runs_page_shows_parameters_timings_decisions_and_seeds(office):
    address = finish(start(office, threshold="12,5 %", first_year=2016, last_year=2023, error="ignored by coupling"))
    run = Run.objects.current("scopus")
    assert (run.parameters["threshold"], run.parameters["years"], run.job.requested_by) == (
        0.125,
        [2016, 2023],
        "admin",
    )
    page = office.get(address)
    assert page.context["seeds"] == [("06/D1", 1, False), ("09/E3", 1, False)]
    assert (page.context["summary"]["match"], page.context["summary"]["no_match"]) == (1, 3)
    for text in ("12.5", "2016–2023", "Finding candidates", "Open the queue"):
        assert text in page.text
    finish(start(office))
    assert "A later run has taken its place" in office.get(address).text
    assert office.get("/runs/").text.count("In use") == 1


def test_the_accepted_error_is_a_percentage(office):
    assert job_at(start(office, method="auto", error="0.5").url).arguments["options"]["error"] == 0.005


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"source": "openalex"}, "source"),
        ({"method": "llm"}, "method"),
        ({"method": "auto", "error": "0"}, "error"),
        ({"method": "auto", "error": "nan"}, "error"),
        ({"first_year": 2020}, "last_year"),
        ({"first_year": 2020, "last_year": 2019}, "last_year"),
    ],
)
def test_a_run_that_cannot_work_is_refused_at_once(office, options, field):
    assert list(start(office, **options).context["form"].errors) == [field]
    assert not Job.objects.filter(lane="link").exists()


def test_a_run_is_watched_cancelled_and_resumed(office):
    address = start(office).url
    job = job_at(address)
    assert start(office).url == address
    assert "<progress" in office.get(address, headers=HTMX).text
    office.post(f"/jobs/{job.pk}/cancel/")
    assert not perform(job.pk)
    assert office.get(address, headers=HTMX)["HX-Refresh"] == "true"
    assert "Resume" in office.get(address).text
    finish(office.post(f"/jobs/{job.pk}/resume/"))
    assert Run.objects.current("scopus").job == job


def test_a_failed_run_says_why_and_resumes(office, server, settings):  # noqa: F811
    started = start(office, method="llm")
    settings.LEAD_LLM = {}
    assert "needs an LLM" in office.get(finish(started)).text
    settings.LEAD_LLM = server.settings
    office.post(f"/jobs/{job_at(started.url).pk}/resume/")
    perform(job_at(started.url).pk, in_command=True)
    page = office.get(started.url)
    assert page.context["is_current"]


def test_the_page_says_why_a_job_does_not_move(office):
    address = start(office).url
    job, now = Job.objects.filter(pk=job_at(address).pk), timezone.now()
    before, later = now - timedelta(minutes=2), now + timedelta(minutes=2)
    assert "No worker" not in office.get(address).text
    job.update(not_before=later)
    assert "goes on by itself" in office.get(address).text
    job.update(not_before=before)
    assert "No worker is picking this up" in office.get(address).text
    assert "No worker" in office.get("/runs/").text
    earlier = Job.objects.create(function="other", lane="link", state="running", lease_until=later)
    assert "Waiting for an earlier job" in office.get(address).text
    earlier.delete()
    job.update(state="running", lease_until=later, activity="Deciding", done=1200, total=2400)
    assert "1,200 of 2,400" in office.get(address).text
    Job.objects.create(function="ask", parent=job.get(), queue="llm", not_before=before)
    assert "--queues llm" in office.get(address).text
    job.update(lease_until=before)
    assert "No worker is picking this up" in office.get(address).text


def test_a_runs_page_shows_what_the_llm_cost_and_its_warning(office, server):  # noqa: F811
    def page_of_a_run(**options):
        address = start(office, method="llm", **options).url
        perform(job_at(address).pk, in_command=True)
        return " ".join(office.get(address).text.split()), Run.objects.current("scopus").summary

    page, summary = page_of_a_run()
    assert summary["llm"]["calls"] >= 4
    for label, name in (
        ("Calls", "calls"),
        ("Prompt tokens", "prompt_tokens"),
        ("Generated tokens", "generated_tokens"),
    ):
        assert f"<dt>{label}</dt><dd>{summary['llm'][name]:,}</dd>" in page
    server.__exit__(None, None, None)
    page, summary = page_of_a_run(metadata="abstracts")
    assert "got no answer" in summary["warning"]
    assert "got no answer" in page
