import io
import os
from datetime import timedelta

import msgspec
import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from matching import uploads
from matching.models import Academic, Job, Position
from matching.papers.reading import paper_counts
from tests.invented import author, paper
from tests.office.conftest import HEADER, REGISTRY, finish, job_at, upload
from tests.processes import lead

PAPERS = "".join(msgspec.json.encode(paper(author(str(number)))).decode() + "\n" for number in range(3))


def bare(name):
    return f"Cognome;Nome;S.C.\n{name};Ada;09/E3\n"


def test_a_registry_is_previewed_and_only_then_imported(office):
    preview = upload(office, ("staff.csv", REGISTRY))
    assert "INVENTATA" in office.get(preview).text
    assert not Academic.objects.exists()
    result = office.get(finish(office.post(preview)))
    assert result.context["result"]["academics"] == Academic.objects.count() == 2
    assert "staff.csv" in office.get("/imports/").text


def test_a_doubled_click_imports_once(office):
    preview = upload(office, ("staff.csv", REGISTRY))
    assert office.post(preview).url == office.post(preview).url == office.get(preview).url


def test_each_file_is_asked_for_its_own_university_and_year(office):
    preview = upload(office, ("list.csv", bare("PRIMA")), ("list.csv", bare("SECONDA")), ("whole.csv", REGISTRY))
    assert office.get(preview).context["form"].tables == ["list.csv", "list.csv (2)"]
    assert office.post(preview, {"university-0": "Pisa", "year-1": "23"}).context["form"].errors.keys() == {
        "university-1",
        "year-1",
    }
    finish(office.post(preview, {"university-0": "Pisa", "year-0": "2021", "university-1": "Università di Siena"}))
    assert set(Position.objects.values_list("surname", "university", "year")) == {
        ("PRIMA", "pisa", 2021),
        ("SECONDA", "siena", None),
        ("INVENTATA", "bologna", 2023),
        ("FINTO", "parma", 2023),
    }


def test_answers_can_be_previewed_and_corrected(office):
    preview = upload(office, ("list.csv", bare("PRIMA")))
    again = finish(office.post(preview, {"university-0": "Atlantide", "year-0": "2021", "again": ""}))
    page = office.get(again).text
    assert "Unknown universities" in page
    assert 'value="Atlantide"' in page
    finish(office.post(again, {"university-0": "Pisa", "year-0": "2021"}))
    assert Academic.objects.get().university == "pisa"


def test_an_unknown_university_is_imported_only_when_it_has_been_seen_to_be_unknown(office):
    typed = {"university-0": "Atlantide"}
    again = finish(office.post(upload(office, ("list.csv", bare("PRIMA"))), typed))
    assert "LEAD does not know this name" in office.get(again).text
    assert not Academic.objects.exists()
    finish(office.post(again, typed))
    assert Academic.objects.get().university == "Atlantide"


def test_rejected_rows_come_back_as_text_with_their_cells_and_can_be_mended(office):
    preview = upload(office, ("=<b>.csv", REGISTRY + "=1+1;TERZA Carla;Pisa;09/E3;soon\n"))
    page = office.get(preview).text
    assert "is not a year" in page
    assert "<b>" not in page
    download = office.get(finish(office.post(preview)) + "rejected/")
    book = openpyxl.load_workbook(io.BytesIO(download.getvalue()))
    header, row = book.active.rows
    assert [cell.value for cell in header[3:]] == HEADER.strip().split(";")
    assert [(cell.value, cell.data_type) for cell in (row[0], row[1], row[3])] == [
        ("=<b>.csv", "s"),
        (4, "n"),
        ("=1+1", "s"),
    ]
    row[3].value, row[-1].value = "Associato", "2023"
    book.save(mended := io.BytesIO())
    file = SimpleUploadedFile("mended.xlsx", mended.getvalue())
    finish(office.post(finish(office.post("/imports/upload/", {"kind": "registry", "files": file}))))
    assert Academic.objects.count() == 3


def test_papers_are_streamed_to_disk_and_removed_once_imported(office, settings):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 10
    preview = upload(office, ("papers.jsonl", PAPERS + "{broken\n"), kind="papers")
    found = office.get(preview).context["result"]
    assert (found["sources"], len(found["rejected"]), paper_counts()) == ({"scopus": 3}, 1, {})
    imported = finish(office.post(preview))
    assert office.get(imported).context["result"]["added"] == 3
    assert not uploads.folders()
    assert openpyxl.load_workbook(io.BytesIO(office.get(imported + "rejected/").getvalue())).active.max_row == 2


@pytest.mark.parametrize(
    ("kind", "text", "cause"), [("registry", PAPERS, "header"), ("papers", "", "empty"), ("papers", "<html>", "XML")]
)
def test_a_file_that_cannot_be_read_is_named_and_cannot_be_imported(office, kind, text, cause):
    preview = upload(office, ("odd.txt", text), kind=kind)
    page = office.post(preview).text
    assert "odd.txt: " in page
    assert cause in page
    assert Job.objects.count() == 1


def test_odd_text_in_a_paper_is_previewed_as_text(office):
    odd = msgspec.json.encode(paper(author("1", "A\0da"), title="<script>\0", venue="\0")).decode()
    assert "&lt;script&gt;" in office.get(upload(office, ("papers.jsonl", odd), kind="papers")).text


def test_an_upload_without_files_is_refused(office):
    assert "Choose at least one file" in office.post("/imports/upload/", {"kind": "papers"}, follow=True).text


def test_a_full_disk_is_reported_and_leaves_nothing(office, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("django.core.files.storage.filesystem.locks.lock", fail)
    file = SimpleUploadedFile("staff.csv", b"x")
    page = office.post("/imports/upload/", {"kind": "registry", "files": file}, follow=True)
    assert "No space left" in page.text
    assert not uploads.folders()


def test_an_upload_is_discarded_on_request_or_when_stale_but_not_under_a_job(office):
    unwanted, stale, in_use, fresh = (upload(office, ("staff.csv", REGISTRY)) for _ in range(4))
    _, *old, fresh_folder = (
        uploads.folder_of(job_at(address).arguments["files"]) for address in (unwanted, stale, in_use, fresh)
    )
    office.post(in_use)
    for folder in old:
        os.utime(folder, (0, (timezone.now() - timedelta(days=8)).timestamp()))
    office.post(unwanted + "discard/")
    assert office.get("/imports/").context["unfinished"] == [job_at(fresh)]
    assert set(uploads.folders()) == {old[1], fresh_folder}
    assert "no longer kept" in office.get(stale, follow=True).text


def test_a_commands_import_is_shown_and_its_file_left_alone(office, tmp_path):
    (file := tmp_path / "papers.jsonl").write_text(PAPERS)
    lead("import_papers", file)
    assert "command line" in office.get(f"/imports/{Job.objects.get().pk}/").text
    assert file.exists()
