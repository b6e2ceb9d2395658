import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from matching.harvest.keys import key
from matching.models import Job
from matching.papers.reading import paper_counts
from tests.harvest.conftest import services  # noqa: F401
from tests.invented import academic, author, paper
from tests.office.conftest import finish, job_at

PAGE = "/imports/harvests/"
SCOPUS = {"source": "scopus", "references": "none"}


@pytest.fixture
def scopus(services, monkeypatch):  # noqa: F811
    """It knows Ada Inventata, and LEAD has no key to it yet."""
    monkeypatch.delenv("LEAD_SCOPUS_KEY")
    academic()
    services.load([paper(author("7000000001"), id="85000000001")])
    return services.scopus


def test_a_key_is_saved_checked_used_and_never_shown(office, scopus, caplog):
    assert "There is no Scopus key" in office.post(PAGE, SCOPUS).text
    saved = office.post(PAGE + "keys/", {"scopus": f" {scopus.key} ", "scopus_token": ""}, follow=True)
    checked = office.post(PAGE + "entitlement/", {"source": "scopus"})
    assert "With this access LEAD can" in checked.text
    started = office.post(PAGE, SCOPUS)
    assert "already under way" in office.post(PAGE, SCOPUS).text
    harvested = office.get(finish(started))
    assert harvested.context["result"]["papers_added"] == paper_counts()["scopus"] == 1
    seen = [page.text for page in (saved, checked, harvested, office.get(PAGE))]
    assert scopus.key not in repr([seen, saved.redirect_chain, office.cookies, caplog.text, list(Job.objects.values())])


def test_an_empty_box_keeps_a_key_and_a_bad_one_is_not_repeated(office):
    office.post(PAGE + "keys/", {"scopus": "first", "openalex": "second"})
    page = office.post(PAGE + "keys/", {"scopus": "", "openalex": "two wörds"}, follow=True).text
    assert "That is not a key" in page
    assert "wörds" not in page
    assert (key("scopus"), key("openalex")) == ("first", "second")
    office.post(PAGE + "keys/", {"remove": "scopus"})
    assert (key("scopus"), key("openalex")) == ("", "second")


def test_a_harvest_with_a_wrong_key_fails_and_resumes_with_the_right_one(office, scopus):
    office.post(PAGE + "keys/", {"scopus": "wrong"})
    assert "message error" in office.post(PAGE + "entitlement/", {"source": "scopus"}).text
    job = job_at(finish(office.post(PAGE, SCOPUS)))
    assert job.state == "failed"
    office.post(PAGE + "keys/", {"scopus": scopus.key})
    assert job_at(finish(office.post(f"/jobs/{job.pk}/resume/"))).state == "done"


def test_the_estimate_needs_no_key_and_starts_nothing(office):
    assert "import a registry first" in office.post(PAGE + "estimate/", SCOPUS).text
    academic()
    page = office.post(PAGE + "estimate/", SCOPUS)
    assert page.context["estimate"]["names"] == 1
    assert "With complete Scopus references" in page.text
    assert "With complete" not in office.post(PAGE + "estimate/", {"source": "openalex"}).text
    assert not Job.objects.exists()


def test_a_file_of_pairs_limits_the_harvest_and_its_bad_rows_are_reported(office, scopus):
    def with_pairs():
        rows = "Name,Surname,RF,AUID\nAda,Inventata,09/E3,7000000001\nAda,Inventata,09/E3,5.72E+10\n"
        return SCOPUS | {"pairs": SimpleUploadedFile("gold.csv", rows.encode())}

    office.post(PAGE + "keys/", {"scopus": scopus.key})
    assert "5.72E+10" in office.post(PAGE + "estimate/", with_pairs()).text
    page = office.post(PAGE, with_pairs(), follow=True)
    assert page.context["job"].arguments["pairs"] == ["7000000001"]
    assert "The first is row 3" in page.text
