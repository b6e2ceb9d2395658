"""Many prompts at once: as fast as the server bears, with bounded retries, and no longer than it lives."""

import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

from matching.llm.answers import Answer, Cause, Form, NoAnswer, read, request_for
from matching.llm.prompt import Prompt
from matching.llm.server import Server

ATTEMPTS = 3
# After this many faults in a row the server is put to a trivial question, up to CHECKS times.
SUSPICIOUS, CHECKS = 3, 4
# English has over four; a prompt that overflows all the same is tried again with half of its papers.
BYTES_PER_TOKEN = 3
WRITING_TIME = 3  # how much longer than a verdict a written answer may take
_TRIVIAL = {"messages": [{"role": "user", "content": "Say yes."}], "max_tokens": 1}


class _Turn(NamedTuple):
    key: str
    attempt: int = 1
    due: float = 0


class _Window:
    """How many calls may be under way. It starts at one, so that a dead or slow server is not flooded."""

    def __init__(self, widest: int) -> None:
        self.size = 1.0
        self.faults = 0  # in a row
        self._widest, self._has_been_busy = widest, False

    def answered(self, promptly: bool) -> None:
        growth = 1 / self.size if self._has_been_busy else 3
        self.size = min(self.size + growth, self._widest) if promptly else max(self.size - 1, 1)
        self.faults = 0

    def failed(self, cause: Cause) -> None:
        self.size = max(self.size / 2, 1)
        self.faults += SUSPICIOUS if cause == Cause.TIMEOUT else 1
        self._has_been_busy |= cause == Cause.BUSY


class Client:
    def __init__(self, server: Server, form: Form, first_pause: float) -> None:
        self.outage = ""  # why the server was given up
        self._server, self._form, self._first_pause = server, form, first_pause
        self._timeout = server.settings.timeout * (1 if form == "token" else WRITING_TIME)
        self._gives_logprobs: bool | None = None

    def answers(self, prompts: Mapping[str, Prompt]) -> Iterator[dict[str, Answer | Cause]]:
        """Yields what has come in, by key, as it comes and at least once a second."""
        waiting = deque(map(_Turn, prompts))
        running: dict[Future[Answer], tuple[_Turn, float]] = {}
        window = _Window(self._server.settings.concurrency)
        while waiting or running:
            while waiting and len(running) < int(window.size) and window.faults < SUSPICIOUS:
                turn = waiting.popleft()
                running[self._start(prompts[turn.key], turn.due)] = turn, max(time.monotonic(), turn.due)
            ended: dict[str, Answer | Cause] = {}
            for call in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                turn, started = running.pop(call)
                try:
                    ended[turn.key] = call.result()
                    window.answered(promptly=time.monotonic() - started < self._timeout / 8)
                except NoAnswer as fault:
                    if fault.is_the_servers:
                        window.failed(fault.cause)
                    if turn.attempt < ATTEMPTS and fault.cause != Cause.TOO_LONG:
                        due = time.monotonic() + self._pause(fault, turn.attempt)
                        waiting.append(_Turn(turn.key, turn.attempt + 1, due))
                    else:
                        ended[turn.key] = fault.cause
            yield ended
            if window.faults >= SUSPICIOUS and not running:
                if last := self._check():
                    self.outage = str(last)
                    yield {turn.key: last.cause for turn in waiting}
                    return
                window.faults = 0

    def _start(self, prompt: Prompt, due: float) -> Future[Answer]:
        call: Future[Answer] = Future()

        def make() -> None:
            time.sleep(max(due - time.monotonic(), 0))
            try:
                call.set_result(self._answer(prompt))
            except Exception as fault:
                call.set_exception(fault)

        # Not a pool's thread, which would keep a stopped command waiting for the server.
        threading.Thread(target=make, daemon=True).start()
        return call

    def _answer(self, prompt: Prompt) -> Answer:
        if self._form != "token":
            return self._ask(prompt, self._form)
        if self._gives_logprobs is not False:
            try:
                return self._ask(prompt, "token")
            except NoAnswer as fault:
                if fault.cause != Cause.UNREADABLE and fault.status not in (400, 422, 501):
                    raise
        answer = self._ask(prompt, "schema")
        if self._gives_logprobs is None:
            self._gives_logprobs = False
        return answer

    def _ask(self, prompt: Prompt, form: Form) -> Answer:
        context = self._server.context
        request = request_for(form, context)
        papers = prompt.papers_within((context - request["max_tokens"]) * BYTES_PER_TOKEN, form)
        while True:
            try:
                choice = self._server.complete(request | {"messages": prompt.messages(form, papers)}, self._timeout)
            except NoAnswer as fault:
                if fault.cause != Cause.TOO_LONG or papers <= 1:
                    raise
                papers //= 2
            else:
                if choice.first_token:
                    self._gives_logprobs = True
                return read(choice, form)._replace(cut_for=context if papers < prompt.papers else None)

    def _check(self) -> NoAnswer | None:
        """Tells a dead server from one that chokes on a few prompts."""
        attempt = 1
        while True:
            try:
                self._server.complete(_TRIVIAL, self._server.settings.timeout / 4)
                return None
            except NoAnswer as fault:
                if attempt == CHECKS:
                    return fault
                time.sleep(self._pause(fault, attempt))
                attempt += 1

    def _pause(self, fault: NoAnswer, attempt: int) -> float:
        return max(fault.pause, self._first_pause * 2.0**attempt) if fault.is_the_servers else 0
