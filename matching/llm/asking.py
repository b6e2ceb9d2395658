"""From briefs to answers: steps on the `llm` queue, which ask the server only what the cache does not know."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from django.conf import settings
from django.utils import timezone
from xxhash import xxh3_128_hexdigest

from matching.database import chunks
from matching.errors import Refused
from matching.jobs import Work
from matching.llm.answers import Answer, Cause, Form
from matching.llm.client import Client
from matching.llm.prompt import Metadata, Prompt
from matching.llm.server import Server, read_settings
from matching.methods.llm import Brief
from matching.models import Job, LlmAnswer
from matching.papers.reading import papers_of

QUEUE = "llm"
ACTIVITY = "Asking the LLM"
BRIEFS_PER_STEP = 400
# Once a step has found the server dead, the other steps of its job leave it alone for this long.
RESPITE = timedelta(minutes=5)
USAGE = ("cached", "calls", "prompt_tokens", "generated_tokens")


class Manner(msgspec.Struct, frozen=True, kw_only=True):
    """What the model is shown of a profile, and how it answers."""

    metadata: Metadata = "titles"
    sample: Annotated[int, msgspec.Meta(ge=1)] | None = None
    answers: Literal["token", "generated"] = "token"


class Replies(NamedTuple):
    answers: list[Answer | Cause]
    usage: dict[str, int]
    outage: str


class Consultant:
    """The model as one run's judge, keeping the account of what that cost."""

    def __init__(self, work: Work, source: str, manner: Manner) -> None:
        self._work, self._model = work, read_settings().model
        chosen = {name: getattr(manner, name) for name in Manner.__struct_fields__}
        self._step = {"source": source, "model": self._model, "manner": chosen}
        self._usage = Counter(dict.fromkeys(("questions", *USAGE), 0))
        self._failures: Counter[str] = Counter()
        self._seconds, self._outage = 0.0, ""

    def __call__(self, briefs: Sequence[Brief]) -> list[float | str]:
        started = time.monotonic()
        steps = [self._step | {"briefs": msgspec.to_builtins(chunk)} for chunk in chunks(briefs, BRIEFS_PER_STEP)]
        verdicts: list[float | str] = []
        for result in self._work.gather(ACTIVITY, ask, steps, queue=QUEUE):
            verdicts += result["verdicts"]
            self._usage.update(result["usage"])
            self._outage = self._outage or result["outage"]
        self._usage["questions"] += len(briefs)
        self._failures.update(verdict for verdict in verdicts if isinstance(verdict, str))
        self._seconds += time.monotonic() - started
        self._work.progress("Deciding")
        return verdicts

    def summary(self) -> dict[str, Any]:
        failed = {"failed": self._failures.total(), "failures": dict(self._failures), "outage": self._outage}
        return {"model": self._model, **self._usage, **failed, "seconds": round(self._seconds, 2)}

    def warning(self) -> str:
        if not self._failures:
            return ""
        causes = ", ".join(f"{cause.replace('_', ' ')}: {count}" for cause, count in self._failures.most_common())
        count = f"{self._failures.total()} of {self._usage['questions']} questions to the LLM got no answer ({causes})."
        return f"{self._outage} {count} Another run asks only those again.".strip()


def ask(work: Work, source: str, model: str, manner: dict[str, Any], briefs: list[Any]) -> dict[str, Any]:
    """The step that gets some verdicts."""
    if read_settings().model != model:
        raise Refused(
            f"The run asks for the model {model}, but the worker on the llm queue has another LEAD_LLM_MODEL."
        )
    chosen = msgspec.convert(manner, Manner)
    lately = Job.objects.filter(parent=work.job.parent_id, queue=QUEUE, finished_at__gt=timezone.now() - RESPITE)
    outage = next(filter(None, lately.filter(state=Job.State.DONE).values_list("result__outage", flat=True)), "")
    replies = answer(work, source, msgspec.convert(briefs, list[Brief]), chosen, chosen.answers, outage)
    verdicts = [reply.probability if isinstance(reply, Answer) else str(reply) for reply in replies.answers]
    return {"verdicts": verdicts, "usage": replies.usage, "outage": replies.outage}


def answer(work: Work, source: str, briefs: Sequence[Brief], manner: Manner, form: Form, outage: str = "") -> Replies:
    """Each answer is stored as it arrives, so an interrupted run does not pay for it again."""
    papers = papers_of(source, {brief.profile for brief in briefs})
    prompts = [Prompt(brief, papers[brief.profile], manner.metadata, manner.sample) for brief in briefs]
    with Server(read_settings()) as server:
        model = server.settings.model
        keys = [xxh3_128_hexdigest(msgspec.json.encode([model, prompt.messages(form)])) for prompt in prompts]
        known = _recall(keys, None if outage else server)
        cached = sum(key in known for key in keys)
        wanted = {key: prompt for key, prompt in zip(keys, prompts, strict=True) if key not in known}
        if wanted and not outage:
            client = Client(server, form, settings.LEAD_RETRY_SECONDS)
            for arrived in client.answers(wanted):
                _keep(model, arrived)
                known |= arrived
                work.progress(ACTIVITY, len(known), len(keys))
            outage = client.outage and f"The LLM server at LEAD_LLM_URL is not answering: {client.outage}."
        return Replies([known.get(key, Cause.UNREACHABLE) for key in keys], {"cached": cached, **server.usage}, outage)


def _recall(keys: Sequence[str], server: Server | None) -> dict[str, Answer | Cause]:
    """An answer to a shortened prompt serves until the server has room for more."""
    rows = LlmAnswer.objects.filter(key__in=keys).values_list("key", *Answer._fields)
    stored = {key: Answer(*values) for key, *values in rows}
    return {key: old for key, old in stored.items() if not (server and old.cut_for and old.cut_for < server.context)}


def _keep(model: str, arrived: Mapping[str, Answer | Cause]) -> None:
    rows = [LlmAnswer(key, model, **new._asdict()) for key, new in sorted(arrived.items()) if isinstance(new, Answer)]
    LlmAnswer.objects.bulk_create(rows, update_conflicts=True, unique_fields=["key"], update_fields=Answer._fields)
