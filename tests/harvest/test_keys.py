import logging

import pytest
from django.core.management import CommandError

from matching.errors import Refused
from matching.harvest.entitlement import describe_entitlement
from matching.harvest.keys import key, key_origins, save_keys
from matching.models import Job, Quota
from tests.harvest.cast import academic
from tests.sources.papers import author, paper
from tests.sources.stand_ins import Reply


def test_the_environment_outranks_a_saved_key_and_an_empty_one_removes_it(db, monkeypatch):
    save_keys(scopus=" saved-key\n", openalex="another")
    save_keys(scopus=None, openalex="")
    assert (key("scopus"), key_origins()) == ("saved-key", {"scopus": "saved", "scopus_token": "", "openalex": ""})
    monkeypatch.setenv("LEAD_SCOPUS_KEY", "from-outside")
    assert (key("scopus"), key_origins()["scopus"]) == ("from-outside", "environment")


def test_what_cannot_be_a_key_is_refused_without_repeating_it_or_saving_the_rest(db):
    with pytest.raises(Refused, match="not a key") as refusal:
        save_keys(openalex="fine", scopus="secret\r\nX-Other: 1")
    assert "secret" not in str(refusal.value) and not key("openalex")


def test_the_entitlement_is_told_in_plain_words(services, monkeypatch):
    def told(source="scopus"):
        entitlement = describe_entitlement(source)
        return entitlement["usable"], " ".join(entitlement["sentences"])

    usable, words = told()
    assert usable and "search for names" in words and "Scopus Search 19,998" in words
    services.scopus.entitled = False
    usable, words = told()
    assert not usable and "cannot read papers" in words and "campus network" in words
    save_keys(scopus_token="a-token-of-ours")
    assert told()[0]
    monkeypatch.setenv("LEAD_SCOPUS_KEY", "a-wrong-key")
    assert told() == (False, "Scopus rejects the key. Check it, and the institutional token that belongs to it.")
    monkeypatch.delenv("LEAD_OPENALEX_KEY")
    usable, words = told("openalex")
    assert usable and "no OpenAlex key" in words


def test_a_harvest_does_not_start_without_a_key_or_a_subscription(services, harvest, monkeypatch):
    academic("Ugo", "NERI")
    services.openalex.key = "another"
    with pytest.raises(CommandError, match=r"OpenAlex rejects the key.*or none"):
        harvest()
    services.scopus.entitled = False
    with pytest.raises(CommandError, match="campus network"):
        harvest()
    monkeypatch.delenv("LEAD_SCOPUS_KEY")
    with pytest.raises(CommandError, match=r"no Scopus key.*OpenAlex"):
        harvest()


def test_keys_reach_no_url_log_result_or_row_and_no_other_service(services, harvest, caplog):
    caplog.set_level(logging.DEBUG)
    services.load([paper(10, author(1)), paper(11, author(1))])
    echo = Reply(400, {"error-response": {"error-message": f"Bad input from {services.scopus.key}"}})
    services.scopus.fault = lambda request: echo if "2-s2.0-11" in request.params.get("query", "") else None
    academic("Alba", "FONTANESI", orcid="0000-0002-1825-0097")
    result = harvest()
    assert "Bad input from [key]" in result["failures"][0]["reason"]
    urls = [request.url for server in (services.scopus, services.openalex) for request in server.requests]
    seen = repr([result, caplog.text, urls, list(Job.objects.values()), list(Quota.objects.values())])
    assert services.scopus.key not in seen + repr(services.openalex.requests + services.orcid.requests)
    assert services.openalex.key not in seen + repr(services.scopus.requests + services.orcid.requests)
