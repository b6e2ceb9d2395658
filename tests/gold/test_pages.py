import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.agreement import set_second_share
from annotation.gold.exports import FORMATS
from annotation.gold.importing import gold_imports
from annotation.gold.releases import find_release
from annotation.judging import undo
from annotation.models import Release
from matching.jobs.work import perform
from matching.links import Settled
from matching.models import HeldOut
from tests.gold.helpers import ADA, HEADER, PAIRS, answer, content, imported, read_rows, registered
from tests.invented import academic
from tests.processes import lead


@pytest.fixture
def office(client, admin):
    client.force_login(admin)
    return client


def upload(office, rows, **form):
    text = "\r\n".join(";".join(row) for row in [HEADER, *rows])
    file = SimpleUploadedFile("ufficio.csv", text.encode("cp1252"))
    address = office.post("/releases/import/", {"file": file, "name": "first", **form}).url
    assert "<progress" in office.get(address).text
    perform(gold_imports().get().pk)
    return office.get(address, follow=True)


def test_an_admin_imports_extends_compares_and_downloads(office, curator):
    assert "No release yet" in office.get("/releases/").text
    assert "UNIVERSITÀ DI BARI" in upload(office, PAIRS).text
    first = find_release("first")
    answer(curator, registered(*ADA), {"9002": Settled("some", ("paper-7",))})
    page = office.post("/releases/new/", {"name": "<i>v2</i>", "parent": first.pk, "creators": "A\r\nB"}, follow=True)
    second = find_release("<i>v2</i>")
    assert (second.creators, second.created_by) == (["A", "B"], "admin")
    assert second.sha256 in page.text
    assert "paper-7" in page.text
    assert "<i>" not in page.text + office.get("/releases/").text
    for address in (f"{second.pk}/?show=overrides", f"compare/?first={first.pk}&second={second.pk}"):
        text = office.get(f"/releases/{address}").text
        assert [part in text for part in ("9001", "9002", "paper-7")] == [False, True, True]
    for extension in FORMATS:
        download = office.get(f"/releases/{second.pk}/download/", {"format": extension[1:]})
        assert download["Content-Disposition"] == f'attachment; filename="iv2i{extension}"'
        assert b"".join(download.streaming_content) == content(second.name, extension)


def test_a_refusal_stays_on_the_form_and_stores_nothing(office, tmp_path):
    assert "ufficio.csv: the file holds no labelled pair" in upload(office, []).text
    imported(tmp_path)
    assert "choose another name" in office.post("/releases/new/", {"name": "first"}).text
    assert Release.objects.count() == 1
    assert office.get(f"/releases/{find_release('first').pk}/download/?format=pdf").status_code == 404


def test_rejected_rows_are_shown_and_can_be_downloaded(office):
    assert "has lost digits" in upload(office, [*PAIRS, (*ADA, "5,72E+10", "1")]).text
    download = office.get(f"/releases/import/{gold_imports().get().pk}/rejected/")
    sheet = openpyxl.load_workbook(io.BytesIO(download.getvalue())).active
    assert [row[:2] for row in sheet.values][1:] == [("ufficio.csv", 5)]


def test_a_release_is_kept_for_evaluation_and_links_are_downloaded(office, curator):
    answer(curator, academic(), {"1": "yes"})
    lead("release", "v1")
    page = office.post(f"/releases/{find_release('v1').pk}/evaluation-only/", follow=True)
    assert "For evaluation only" in page.text
    assert HeldOut.objects.get().author_id == "1"
    [row] = read_rows(office.get("/releases/links/").getvalue())
    assert (row["linked_profile"], row["origin"]) == ("1", "verdict")


def test_a_release_does_not_give_away_an_answer_that_awaits_a_second_curator(client, admin, curator, colleague):
    lead("release", "v0")
    set_second_share(1, admin)
    answer(curator, academic(), {"1": "yes"})
    lead("release", "v1")
    first, second = find_release("v0").pk, find_release("v1").pk
    for user, sees in ((curator, True), (colleague, False)):
        client.force_login(user)
        for address in (f"{second}/", f"compare/?first={first}&second={second}"):
            assert (">Yes</span>" in client.get(f"/releases/{address}").text) == sees


def test_only_an_admin_makes_or_downloads(client, adjudicator, tmp_path):
    imported(tmp_path)
    client.force_login(adjudicator)
    pk = find_release("first").pk
    assert client.get(f"/releases/{pk}/").status_code == 200
    for address in ("new/", "import/", "links/", f"{pk}/download/", "import/1/rejected/", f"{pk}/evaluation-only/"):
        assert client.get(f"/releases/{address}").status_code == 403


def test_an_override_does_not_say_who_took_a_profile_before_the_second_review(client, admin, curator, colleague):
    ada, other = academic(), academic("Bruno", "Fittizio")
    first = answer(curator, ada, {"1": "yes"})
    lead("release", "v0")
    undo(curator, first.batch)
    set_second_share(1, admin)
    answer(curator, other, {"1": "yes"})
    lead("release", "v1", "--extends", "v0")
    for user, sees in ((curator, True), (colleague, False)):
        client.force_login(user)
        assert ("Left out" in client.get(f"/releases/{find_release('v1').pk}/?show=overrides").text) == sees


def test_an_upload_that_the_server_cannot_keep_says_so(office, settings, tmp_path):
    settings.LEAD_HOME = tmp_path
    (tmp_path / "uploads").touch()
    file = SimpleUploadedFile("gold.csv", b"name")
    assert "could not keep the files" in office.post("/releases/import/", {"name": "x", "file": file}).text
