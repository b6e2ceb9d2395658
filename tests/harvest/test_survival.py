"""Harvests through spent quotas, lost networks, failing servers and killed processes."""

import json
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import msgspec
import pytest
from django.core.management import CommandError
from django.db import connection
from django.utils import timezone

from matching.errors import Refused
from matching.harvest import papers as paper_stage
from matching.harvest.asking import REQUESTS_AT_ONCE
from matching.harvest.clients import connected
from matching.harvest.job import harvest_arguments, start_harvest
from matching.harvest.keys import save_keys
from matching.jobs import cancel
from matching.jobs.work import perform
from matching.links import refresh_links
from matching.models import Academic, Job, Quota, RegistryId, Run, Search
from matching.sources.paper import pack
from tests.harvest.cast import academic, nominated, stored
from tests.invented import profile
from tests.processes import lead, wait_for
from tests.sources.papers import author, paper
from tests.sources.stand_ins import Reply, as_openalex, scopus_error

PEOPLE = [author(100 + n, "Ugo", f"Ner{'abcdef'[n % 6]}{'aeiou'[n // 6]}") for n in range(30)]


@pytest.fixture
def country(services):
    """Thirty academics in two fields, a third of them seeds, with 300 papers that cite their own field's works."""
    dice = random.Random(0)
    papers = [
        paper(
            1000 + n,
            *dice.sample(PEOPLE[n % 2 :: 2], 2),
            references=tuple(str(n % 2 * 1000 + work) for work in dice.sample(range(900), 5)),
        )
        for n in range(300)
    ]
    services.load(papers)
    for n, person in enumerate(PEOPLE):
        # Every seventh is in the other field than the profile of that name.
        field = ("02/A1", "06/B1")[(n + (n % 7 == 6)) % 2]
        academic(person.given, person.surname, *[person.id][: n % 3 == 0], field=field)
    return papers


def step(job):
    """Lets the job's time come, and does it until it ends or parks."""
    Job.objects.update(not_before=timezone.now())
    perform(job.pk)
    job.refresh_from_db()
    return job


def repeated(server):
    """How many answers were asked for again, leaving out the check of the key with which each job begins."""
    asked = [url for url in server.answered() if not re.search(r"(count|per_page)=1\b|view=(FULL|ENHANCED)", url)]
    return len(asked) - len(set(asked))


def test_a_spent_quota_parks_the_harvest_and_nobody_is_taken_to_have_no_profile(services, country, monkeypatch):
    monkeypatch.setattr(paper_stage, "WAVE", 5)
    services.scopus.quotas["search/scopus"] = 12
    job = step(start_harvest(harvest_arguments("scopus")))
    assert job.state == "waiting" and "quota of Scopus Search is spent" in job.activity
    assert job.not_before.timestamp() == int(services.scopus.resets)
    assert 0 < len(stored()) < 300 and not Search.objects.exists()
    with pytest.raises(Refused, match="already under way"):
        start_harvest(harvest_arguments("scopus"))

    asked = len(services.scopus.requests)
    assert step(job).state == "waiting" and len(services.scopus.requests) == asked
    services.scopus.quotas["search/scopus"] = 1000
    Quota.objects.update(resets=time.time())
    assert (step(job).state, job.result["papers_added"], Search.objects.count()) == ("done", 300, 30)
    assert repeated(services.scopus) == 0


def test_a_spent_openalex_budget_parks_the_references_with_the_papers_already_in(services, country):
    services.openalex.credits = 2
    job = step(start_harvest(harvest_arguments("scopus")))
    assert "quota of OpenAlex" in job.activity and len(stored()) == 300
    services.openalex.credits = 100
    Quota.objects.update(resets=time.time())
    assert (step(job).result["papers_given_references"], repeated(services.openalex)) == (300, 0)


def test_a_newly_saved_key_ends_the_wait_for_the_old_ones_quota(services, country, monkeypatch):
    services.scopus.quotas["search/author"] = 1
    job = step(start_harvest(harvest_arguments("scopus")))
    monkeypatch.delenv("LEAD_SCOPUS_KEY")
    services.scopus.key, services.scopus.quotas["search/author"] = "a-second-key", 100
    assert not perform(job.pk)
    save_keys(scopus="a-second-key")
    assert perform(job.pk) and len(stored()) == 300


@pytest.mark.parametrize(
    ("reply", "reason"), [(scopus_error(401, "AUTHORIZATION_ERROR"), "campus network"), (Reply(503, ""), "503")]
)
def test_a_harvest_waits_for_the_campus_network_or_the_service_to_come_back(services, country, reply, reason):
    services.scopus.fault = lambda request: reply if len(services.scopus.requests) > 11 else None
    job = step(start_harvest(harvest_arguments("scopus")))
    assert job.state == "waiting" and reason in job.activity
    assert job.not_before < timezone.now() + timedelta(hours=1)
    services.scopus.fault = lambda request: None
    assert (step(job).result["papers"], job.result["not_fetched"], repeated(services.scopus)) == (300, 0, 0)


def test_a_name_or_profile_that_fails_is_reported_and_asked_for_again_next_time(services, harvest):
    services.load([paper(n, one) for n, one in enumerate(PEOPLE[:3])])
    fine, unsearched, unfetched = (academic(one.given, one.surname) for one in PEOPLE[:3])
    poison = (PEOPLE[1].surname.lower(), f"AU-ID({PEOPLE[2].id})")
    services.scopus.fault = lambda request: (
        Reply(500, "") if any(word in request.params.get("query", "") for word in poison) else None
    )
    assert {failure["kind"] for failure in harvest()["failures"]} == {"name", "profile"}
    assert [search.academic for search in Search.objects.all()] == [fine]
    assert (nominated(unsearched), nominated(unfetched)) == (set(), {PEOPLE[2].id})
    services.scopus.fault = lambda request: None
    assert (harvest()["not_fetched"], Search.objects.count(), len(stored())) == (0, 3, 3)


def test_a_service_that_refuses_every_query_does_not_cost_the_whole_quota(services, country, harvest):
    services.scopus.fault = lambda request: scopus_error(400, "INVALID_INPUT") if "EID" in request.url else None
    with pytest.raises(CommandError, match=r"in a row failed.*Invalid input"):
        harvest()
    assert len(services.scopus.requests) < 60


def test_a_cancelled_refresh_is_continued_and_not_begun_again(services, country, harvest):
    harvest()
    services.scopus.requests.clear()
    services.scopus.fault = lambda request: Reply(403, "") if len(services.scopus.requests) > 14 else None
    cancel(step(start_harvest(harvest_arguments("scopus", refresh=True))))
    services.scopus.fault = lambda request: None
    assert harvest("--refresh")["profiles"] == 30
    assert repeated(services.scopus) == 0


def test_separate_clients_share_one_rate_limit(services, settings):
    settings.LEAD_API_LIMITS = {"abstract": {"per_second": 20}}

    def ask(worker):
        with connected("scopus") as clients:
            for n in range(3):
                clients.scopus.whole_paper(f"{worker}{n}")
        connection.close()

    started = time.time()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(ask, range(3)))
    assert Quota.objects.get().next_turn >= started + 9 / 20


@pytest.mark.parametrize(("source", "kill_at"), [("scopus", 16), ("openalex", 6)])
def test_through_faults_and_a_killed_worker_a_harvest_stores_what_the_source_holds(
    services, country, installation, settings, source, kill_at
):
    server, workers = getattr(services, source), []

    def fault(request):
        if len(server.requests) == kill_at:
            workers[0].kill()
        return Reply((429, 500, 503)[len(server.requests) % 3], "") if len(server.requests) % 5 == 0 else None

    server.fault = fault
    environment = {name: getattr(settings, name) for name in ("LEAD_SCOPUS_URL", "LEAD_OPENALEX_URL", "LEAD_ORCID_URL")}
    environment |= {"LEAD_API_LIMITS": json.dumps(settings.LEAD_API_LIMITS), "LEAD_LEASE_SECONDS": "3"}
    environment |= {"LEAD_SCOPUS_KEY": services.scopus.key, "LEAD_OPENALEX_KEY": services.openalex.key}
    workers.append(installation.start("worker", **environment))
    job = start_harvest(harvest_arguments(source))
    wait_for(lambda: workers[0].poll() is not None)
    assert Job.objects.get(pk=job.pk).state == "running"
    installation.start("worker", **environment)
    assert wait_for(lambda: Job.objects.filter(pk=job.pk).exclude(state__in=Job.OPEN).first()).state == "done"

    cited = [list(pack(as_openalex(original)).references) for original in country]
    assert sorted(list(packed.references) for packed in stored(source).values()) == sorted(cited)
    assert repeated(server) <= REQUESTS_AT_ONCE and Search.objects.count() == Academic.objects.count()
    assert services.scopus.key not in installation.log.read_text()


def test_a_harvest_leads_to_the_decisions_of_the_file_with_a_tenth_of_the_requests(
    services, country, harvest, tmp_path
):
    def decisions(source):
        lead("link", "--method", "coupling", "--source", source)
        rows = Run.objects.current(source).candidates.values_list("academic", "profile__author_id", "decision")
        return sorted((academic, id.removeprefix("A"), decision) for academic, id, decision in rows)

    harvest("--source", "scopus")
    harvested = decisions("scopus")
    # The file's version of the same papers, as another source so that nothing is merged.
    (tmp_path / "papers").write_bytes(msgspec.json.Encoder().encode_lines(map(as_openalex, country)))
    lead("import_papers", tmp_path / "papers")
    for given in RegistryId.objects.all():
        RegistryId.objects.create(academic=given.academic, profile=profile(f"A{given.profile}", "openalex"))
    refresh_links("openalex")
    assert decisions("openalex") == harvested and {decision for *_, decision in harvested} == {"match", "no_match"}
    assert len(services.scopus.requests) * 10 < len(country)
