import msgspec
import pytest

pytest.importorskip("playwright")

from playwright.sync_api import expect

from annotation.models import Judgement
from matching.models import Link
from tests.invented import author, paper
from tests.workspace.browsing import Desk, serious_findings

pytestmark = pytest.mark.browser
REGISTRY = """Cognome e Nome;S.C.;AU_ID
SEME Niccolò;09/E3;7000000100
INVENTATA Ada;09/E3;
FITTIZIO Ugo;09/E3;
de luca maria rosa;09/E3;
"""
CIRCUITS = ("c1", "c2", "c3")


def test_from_an_empty_installation_to_a_judgement_without_a_terminal(admin, worker, log_in, tmp_path):
    (registry := tmp_path / "staff.csv").write_text(REGISTRY, "cp1252")
    papers = [
        paper(author("7000000100", "Niccolò", "Seme"), references=CIRCUITS),
        paper(author("7000000001", "Ugo", "Fittizio"), references=CIRCUITS),
        paper(author("7000000002"), references=("elsewhere",)),
    ]
    for number, one in enumerate(papers):
        (tmp_path / f"{number}.jsonl").write_bytes(msgspec.json.encode(one))
    desk = Desk(log_in(admin), "/")
    page = desk.page
    page.set_default_timeout(90_000)

    def click(name, role="button"):
        page.get_by_role(role, name=name, exact=True).click()

    def upload(label, files):
        page.get_by_label(label).set_input_files(files)
        page.locator("form", has=page.get_by_label(label)).get_by_text("Upload and preview").click()

    click("Upload a registry", "link")
    upload("Registry files", registry)
    page.get_by_label("University").fill("Università di Bologna")
    page.get_by_label("Year").fill("2023")
    desk.notices("Niccolò")
    assert not serious_findings(page)
    with page.expect_download() as download:
        click("Download them", "link")
    assert download.value.suggested_filename.endswith(".xlsx")
    click("Import")

    click("Upload papers", "link")
    upload("Paper files", sorted(tmp_path.glob("*.jsonl")))
    click("Import")

    click("Start a run", "link")
    page.get_by_label("Method").select_option("lead")
    expect(page.get_by_label("Accepted error")).to_be_hidden()
    click("Start the run")
    page.get_by_role("link", name="Open the queue").wait_for()
    assert not serious_findings(page)

    click("Dashboard", "link")
    desk.notices("Coverage by university")
    assert not serious_findings(page)
    click("Start reviewing", "link")
    desk.reads("Ada INVENTATA")
    desk.presses("1", "Enter")
    desk.sees("Nothing is left for you in this queue")
    assert Judgement.objects.get().curator == admin
    assert set(Link.objects.values_list("academic__given", "origin")) == {
        ("Niccolò", "registry"),
        ("Ugo", "run"),
        ("Ada", "verdict"),
    }
    assert not desk.faults
