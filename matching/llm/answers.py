"""The forms in which a model is asked to answer, and how each is read. What is unclear is never a yes or a no."""

import math
from enum import StrEnum
from typing import Any, Literal, NamedTuple

import msgspec

Form = Literal["token", "schema", "generated", "reason"]
MOST_TOKENS = 700  # as in the paper
ALTERNATIVES = 20  # the most that vLLM and Ollama give
# If yes and no together are less likely than this, the model was about to say something else.
LEAST_MASS = 0.25

_MATCH = {"type": "string", "enum": ["yes", "no", "unsure"]}
_PROPERTIES: dict[Form, dict[str, Any]] = {
    "schema": {"match": _MATCH},
    "generated": {"explanation": {"type": "string"}, "match": _MATCH},
    "reason": {"explanation": {"type": "string"}},
}
_PROBABILITIES = {"yes": 1.0, "no": 0.0, "unsure": 0.5}


class Cause(StrEnum):
    """Why there is no answer."""

    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    BUSY = "busy"
    SERVER_ERROR = "server_error"
    REFUSED = "refused"
    CUT_OFF = "cut_off"
    UNREADABLE = "unreadable"
    TOO_LONG = "too_long"


class NoAnswer(Exception):
    def __init__(self, cause: Cause, detail: str = "", *, status: int = 0, pause: float = 0) -> None:
        super().__init__(detail or cause)
        self.cause, self.status, self.pause = cause, status, pause

    @property
    def is_the_servers(self) -> bool:
        return self.cause in (Cause.TIMEOUT, Cause.UNREACHABLE, Cause.BUSY, Cause.SERVER_ERROR)


class Answer(NamedTuple):
    probability: float | None  # of yes; a reason has none
    text: str = ""
    cut_for: int | None = None  # the context for which papers were dropped


class Token(msgspec.Struct):
    token: str
    logprob: float | None = None
    top_logprobs: list["Token"] | None = None


class Logprobs(msgspec.Struct):
    content: list[Token] | None = None


class Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class Choice(msgspec.Struct):
    message: Message
    finish_reason: str | None = None
    logprobs: Logprobs | None = None

    @property
    def first_token(self) -> Token | None:
        return self.logprobs.content[0] if self.logprobs and self.logprobs.content else None


class _Written(msgspec.Struct):
    match: str = ""
    explanation: str = ""


def request_for(form: Form, context: int) -> dict[str, Any]:
    if form == "token":
        return {"max_tokens": 1, "logprobs": True, "top_logprobs": ALTERNATIVES}
    properties = _PROPERTIES[form]
    schema = {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
    return {
        "max_tokens": min(MOST_TOKENS, context // 3),
        "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}},
    }


def read(choice: Choice, form: Form) -> Answer:
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise NoAnswer(Cause.REFUSED)
    if form == "token":
        return Answer(_probability(choice.first_token))
    if choice.finish_reason in ("length", "abort", "error"):
        raise NoAnswer(Cause.CUT_OFF)
    try:
        written = msgspec.json.decode(choice.message.content or "", type=_Written)
    except msgspec.DecodeError:
        raise NoAnswer(Cause.UNREADABLE) from None
    text = " ".join(written.explanation.replace("\0", "").split())
    probability = _PROBABILITIES.get(written.match.strip().lower())
    if not text if form == "reason" else probability is None:
        raise NoAnswer(Cause.UNREADABLE)
    return Answer(probability, text)


def _probability(first: Token | None) -> float:
    """Yes against no, each in all its spellings."""
    if first is None or _label(first) not in ("yes", "no"):
        raise NoAnswer(Cause.UNREADABLE)
    tokens = first.top_logprobs or [first]
    chances = [(_label(token), math.exp(min(token.logprob, 0))) for token in tokens if token.logprob is not None]
    yes, no = (sum(chance for label, chance in chances if label == wanted) for wanted in ("yes", "no"))
    if yes + no < LEAST_MASS:
        raise NoAnswer(Cause.UNREADABLE)
    # A label that is not listed is given the most that it could have had.
    listed = [chance for _, chance in chances]
    unlisted = max(min(*listed, 1 - sum(listed)), 0)
    yes, no = yes or unlisted, no or unlisted
    return yes / (yes + no)


def _label(token: Token) -> str:
    return token.token.strip(" \n\"'*.▁Ġ").lower()
