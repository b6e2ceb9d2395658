import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import resolve

from matching.jobs.work import perform
from matching.models import Job

HEADER = "Fascia;Cognome e Nome;Ateneo;S.C.;Anno\n"
REGISTRY = HEADER + "Ordinario;INVENTATA Ada;Bologna;09/E3;2023\nAssociato;FINTO Bruno;Parma;06/D1;2023\n"


@pytest.fixture
def office(client, admin, settings):
    """An admin's browser."""
    client.force_login(admin)
    yield client
    shutil.rmtree(settings.LEAD_HOME / "uploads", ignore_errors=True)


def job_at(address):
    return Job.objects.get(pk=resolve(address).kwargs["pk"])


def finish(response):
    """Does what a worker would with the job that a response leads to, and gives that page's address."""
    assert perform(job_at(response.url).pk)
    return response.url


def upload(office, *files, kind="registry"):
    """Files are pairs of name and text. Gives the address of their finished preview."""
    sent = [SimpleUploadedFile(name, text.encode()) for name, text in files]
    return finish(office.post("/imports/upload/", {"kind": kind, "files": sent}))
