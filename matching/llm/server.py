"""The wire to an OpenAI-compatible server: vLLM, llama.cpp or Ollama."""

import re
import threading
from collections import Counter
from functools import cached_property
from typing import Annotated, Any, Self

import httpx
import msgspec
from django.conf import settings

from matching.errors import Refused
from matching.llm.answers import Cause, Choice, NoAnswer

# Ollama's default. It does not say what its context is, and cuts a longer prompt in silence.
ASSUMED_CONTEXT = 4096
LONGEST_PAUSE = 30
_OVERFLOW = re.compile(r"exceed_context_size|context.(length|size|window)|maximum model length")


class Settings(msgspec.Struct, frozen=True, rename=lambda name: f"LEAD_LLM_{name.upper()}"):
    url: Annotated[str, msgspec.Meta(pattern=r"^https?://[^\s/]\S*$")]
    model: str
    key: Annotated[str, msgspec.Meta(pattern=r"^[!-~]*$")] = ""
    concurrency: Annotated[int, msgspec.Meta(ge=1, le=512)] = 32
    timeout: Annotated[float, msgspec.Meta(gt=0, le=3600)] = 60
    context: Annotated[int, msgspec.Meta(ge=512)] | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: Annotated[list[Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None


def is_configured() -> bool:
    return "LEAD_LLM_URL" in settings.LEAD_LLM


def read_settings() -> Settings:
    try:
        return msgspec.convert(settings.LEAD_LLM, Settings, strict=False)
    except msgspec.ValidationError as fault:
        raise Refused(f"A bad setting for the LLM: {str(fault).replace('`$.', '`')}") from None


class Server:
    """Safe to share between threads. It counts its calls and their tokens in `usage`."""

    def __init__(self, given: Settings) -> None:
        self.settings = given
        self.usage: Counter[str] = Counter()
        self._counting = threading.Lock()
        self._url = given.url.rstrip("/")
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {given.key}"} if given.key else {},
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=given.concurrency),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    @cached_property
    def context(self) -> int:
        """How many tokens a prompt and its answer may have."""
        return self.settings.context or self._stated_context() or ASSUMED_CONTEXT

    def complete(self, request: dict[str, Any], timeout: float) -> Choice:
        self._count(calls=1)
        body = {"model": self.settings.model, "temperature": 0, **request}
        try:
            response = self._http.post(f"{self._url}/chat/completions", json=body, timeout=timeout)
        except httpx.TimeoutException:
            raise NoAnswer(Cause.TIMEOUT, f"no answer within {timeout:g} seconds") from None
        except (httpx.HTTPError, httpx.InvalidURL) as fault:
            raise NoAnswer(Cause.UNREACHABLE, self._tidy(str(fault))) from None
        if not response.is_success:
            raise self._refusal(response)
        try:
            completion = msgspec.json.decode(response.content, type=_Completion)
        except ValueError:
            raise NoAnswer(Cause.SERVER_ERROR, "its answer is not a chat completion") from None
        usage = completion.usage or _Usage()
        self._count(prompt_tokens=usage.prompt_tokens or 0, generated_tokens=usage.completion_tokens or 0)
        if (usage.prompt_tokens or 0) + request["max_tokens"] >= self.context:
            raise NoAnswer(Cause.TOO_LONG)  # The server may have cut the prompt without a word.
        return completion.choices[0]

    def _refusal(self, response: httpx.Response) -> NoAnswer:
        status, pause = response.status_code, response.headers.get("Retry-After", "")
        if status == 413 or (status == 400 and _OVERFLOW.search(response.text)):
            return NoAnswer(Cause.TOO_LONG)
        return NoAnswer(
            Cause.BUSY if status in (429, 503) else Cause.SERVER_ERROR,
            self._tidy(f"HTTP {status} {response.text}"),
            status=status,
            pause=min(float(pause), LONGEST_PAUSE) if pause.isdecimal() else 0,
        )

    def _stated_context(self) -> int | None:
        match self._get(f"{self._url}/models"):
            case {"data": [{"owned_by": "llamacpp"}, *_]}:
                match self._get(f"{self._url.removesuffix('/v1')}/props"):
                    case {"default_generation_settings": {"n_ctx": int(context)}}:
                        return context
            case {"data": list(models)}:
                for model in models:
                    match model:
                        case {"id": self.settings.model, "max_model_len": int(context)}:
                            return context
        return None

    def _get(self, url: str) -> Any:
        try:
            return self._http.get(url, timeout=self.settings.timeout / 4).json()
        except (httpx.HTTPError, httpx.InvalidURL, ValueError):
            return None

    def _count(self, **amounts: int) -> None:
        with self._counting:
            self.usage.update(amounts)

    def _tidy(self, text: str) -> str:
        """A server's words, fit to be stored and shown."""
        if self.settings.key:
            text = text.replace(self.settings.key, "…")
        return " ".join(text.replace("\0", "").split())[:200]
