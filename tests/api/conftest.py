from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.core.cache import cache
from django.test import Client

from annotation.cases import case_for
from annotation.gold.releases import About, freeze
from annotation.models import Token
from tests.annotation.helpers import answer
from tests.invented import academic, author, paper, published_run, store

REFERENCES = {"kind": "references", "stance": "for", "values": {"shared": 1200, "total": 2400, "field": "09/E3"}}


class Api(Client):
    """A script with a token. It has no CSRF cookie, and needs none."""

    def __init__(self, user, kind="write"):
        self.token, self.secret = Token.objects.issue(user, "script", kind)
        super().__init__(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {self.secret}"})

    def read(self, address, **query):
        response = self.get(f"/api/{address}/", query)
        assert response.status_code == 200, response.content
        return response.json()

    def rows(self, address, column=None, **query):
        return [row[column] if column else row for row in self.read(address, **query)["results"]]

    def send(self, address, key=None, **body):
        return self.post(f"/api/{address}/", body, "application/json", headers={"Idempotency-Key": key or uuid4().hex})

    def judge(self, person, answers, **more):
        given = [{"author_id": author_id, "answer": value} for author_id, value in answers.items()]
        return self.send("judgements", academic=person.uid, answers=given, **more)


def refusal(response):
    return response.status_code, response.json()["code"]


@pytest.fixture(autouse=True)
def _fresh_throttle():
    cache.clear()


@pytest.fixture
def world(db, colleague):
    """Ada is in doubt, Ugo is linked by the run, and a colleague has confirmed Eva, who is in a release."""
    ada = academic("Ada", "Inventata", year=2023)
    ugo = academic("Ugo", "Fittizio", field="05/E1", university="bari")
    eva = academic("Eva", "Dal Sogno", field="05/E1")
    store([paper(author("9001"), id="p-one"), paper(author("9001"), id="p-two", year=2020), paper(author("9003"))])
    run = published_run(
        (ada, "9001", "review", {"evidence": [REFERENCES]}),
        (ada, "9002", "no_match"),
        (ugo, "9003", "match"),
        (eva, "9004", "review"),
    )
    run.job.arguments = {"source": "scopus", "options": {"method": "auto"}}
    run.job.save()
    judgement = answer(colleague, eva, {"9004": "yes"})
    case = case_for(ada, "scopus")
    return SimpleNamespace(
        ada=ada, ugo=ugo, eva=eva, run=run, judgement=judgement, case=case, release=freeze(About("v1"))
    )
