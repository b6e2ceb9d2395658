import threading
import time
from collections import Counter

import pytest

from matching.llm import asking
from matching.llm.client import ATTEMPTS
from matching.models import LlmAnswer
from tests.invented import author, paper, store
from tests.llm.conftest import crowd, decisions, finding, run
from tests.llm.stand_in import completion
from tests.processes import free_port, wait_for

pytestmark = pytest.mark.usefixtures("country")
SOUND = {"1": "match", "2": "match", "3": "no_match", "4": "review"}
FAULTS = {
    "timeout": lambda: time.sleep(1.5),
    "busy": lambda: (429, {}),
    "server_error": lambda: (200, "<html>Log in to the network</html>"),
    "refused": lambda: completion(None, refusal="I cannot identify people."),
    "cut_off": lambda: completion('{"match": "yes"}', "length"),
    "unreadable": lambda: completion("Yes and no."),
    "too_long": lambda: (400, {"error": {"type": "exceed_context_size_error"}}),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_failure_goes_to_review_with_its_cause_and_is_asked_again_next_time(server, settings, cause):
    settings.LEAD_LLM = server.settings | {"LEAD_LLM_TIMEOUT": "1" if cause == "timeout" else "60"}
    server.fault = lambda prompt, request: FAULTS[cause]() if "Rare circuits" in prompt else None
    summary, candidates = run("lead")
    assert decisions(candidates) == SOUND | {"2": "review"}
    assert (candidates["2"].reason, finding(candidates["2"], "llm_failure")) == ("llm_failed", {"cause": cause})
    assert (summary["llm"]["failures"], summary["llm"]["outage"]) == ({cause: 1}, "")
    assert "1 of 3 questions" in summary["warning"]
    assert sum("Rare circuits" in prompt for prompt in server.prompts) <= 2 * ATTEMPTS
    server.fault = lambda prompt, request: None
    summary, candidates = run("lead")
    assert (summary["llm"]["cached"], decisions(candidates)) == (2, SOUND)


def test_a_server_that_stumbles_on_every_first_try_still_answers_everything(server):
    crowd(30)
    tries = Counter()

    def stumble(prompt, request):
        tries[prompt] += 1
        return (500, {}) if tries[prompt] == 1 else None

    server.fault = stumble
    assert run()[0]["llm"]["failed"] == 0


@pytest.mark.parametrize("status", [401, 500, None])
def test_a_dead_server_is_noticed_after_a_few_calls_and_its_key_is_not_repeated(server, settings, monkeypatch, status):
    crowd(60)
    monkeypatch.setattr(asking, "BRIEFS_PER_STEP", 10)
    closed = {} if status else {"LEAD_LLM_URL": f"http://127.0.0.1:{free_port()}/v1"}
    settings.LEAD_LLM = server.settings | {"LEAD_LLM_KEY": "invented-key"} | closed
    server.fault = lambda prompt, request: (status, {"error": f"Not for {request['authorization']}"})
    summary, candidates = run()
    assert {(candidate.decision, candidate.reason) for candidate in candidates.values()} == {("review", "llm_failed")}
    assert (summary["llm"]["calls"], summary["llm"]["failed"]) == (7, 64)
    assert "is not answering" in summary["warning"]
    assert not status or f"HTTP {status}" in summary["warning"]
    assert "invented-key" not in str(summary)


def test_what_was_answered_before_the_server_died_is_kept(server):
    crowd(150)
    server.fault = lambda prompt, request: (502, "") if len(server.requests) > 20 else None
    summary, _ = run()
    answered = 154 - summary["llm"]["failed"]
    assert 0 < answered <= 20
    assert summary["llm"]["calls"] < 100
    assert run()[0]["llm"]["cached"] == answered


def test_a_killed_run_does_not_pay_twice(server, installation):
    crowd(20)
    killed = threading.Event()

    def hang_after_ten(prompt, request):
        if len(server.requests) > 10:
            killed.wait(60)

    server.fault = hang_after_ten
    process = installation.start("link", "--method", "llm", LEAD_LLM_CONCURRENCY="1", **server.settings)
    wait_for(lambda: LlmAnswer.objects.count() == 10)
    process.kill()
    killed.set()
    assert run()[0]["llm"]["calls"] == 14


def test_calls_run_at_once_up_to_the_limit(server, settings):
    crowd(30)
    settings.LEAD_LLM = server.settings | {"LEAD_LLM_CONCURRENCY": "6"}
    server.delay = 0.1
    run()
    assert 1 < server.most_at_once <= 6


@pytest.mark.parametrize("rejects", [False, True])
def test_a_server_without_logprobs_is_asked_for_json(server, rejects):
    server.dialect = "ollama"
    server.fault = lambda prompt, request: (400, {}) if rejects and "logprobs" in request else None
    summary, candidates = run()
    assert (decisions(candidates), summary["llm"]["calls"]) == (SOUND, 5)


def long_career():
    papers = (paper(author("1"), title=f"On circuits, {'and so on ' * 20}", year=2010 + n % 10) for n in range(200))
    store(list(papers))


@pytest.mark.parametrize("bytes_per_token", [4, 1])
@pytest.mark.parametrize("dialect", ["vllm", "llamacpp", "ollama"])
def test_papers_are_dropped_to_fit_the_context(server, dialect, bytes_per_token):
    long_career()
    server.dialect, server.bytes_per_token = dialect, bytes_per_token
    server.context = 4096 if dialect == "ollama" else 2500
    assert decisions(run()[1]) == SOUND
    sent = [prompt for prompt in server.prompts if "of 201)" in prompt]
    assert len(sent[-1]) / bytes_per_token < server.context
    assert sum(prompt.endswith("yes or no.") for prompt in sent) == 1 or bytes_per_token == 1


def test_a_shortened_prompt_is_asked_again_once_there_is_more_room(server):
    long_career()
    server.context = 2500
    assert [run()[0]["llm"]["calls"] for _ in range(2)] == [4, 0]
    server.context = 100_000
    assert run()[0]["llm"]["calls"] == 1
    assert "(201 of 201)" in server.prompts[-1]
