"""An LLM server with known answers and delays, in the dialect of vLLM, llama.cpp or Ollama."""

import json
import math
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

Reply = tuple[int, Any]
MODEL = "stand-in"
EXPLANATION = "The papers are on subjects of that discipline, and the affiliations name that university. " * 3


def completion(
    content: str | None, finish: str = "stop", logprobs: dict[str, float] | None = None, **more: Any
) -> Reply:
    choice: dict[str, Any] = {"message": {"role": "assistant", "content": content, **more}, "finish_reason": finish}
    if logprobs:
        top = [{"token": token, "logprob": math.log(p) if p else -9999} for token, p in logprobs.items()]
        choice["logprobs"] = {"content": [{**max(top, key=lambda token: token["logprob"]), "top_logprobs": top}]}
    return 200, {"choices": [choice], "usage": {"completion_tokens": len((content or "").split())}}


class LlmStandIn:
    """Serves within a `with` block. `opinion` gives a prompt's probability of yes; `fault` may answer in its place."""

    def __init__(self, opinion: Callable[[str], float] = lambda prompt: 0.99) -> None:
        self.opinion = opinion
        self.fault: Callable[[str, dict[str, Any]], Reply | None] = lambda prompt, request: None
        self.dialect, self.context, self.bytes_per_token, self.delay = "vllm", 131_072, 4.0, 0.0
        self.requests: list[dict[str, Any]] = []
        self.most_at_once = self._at_once = 0
        self._lock = threading.Lock()

    @property
    def prompts(self) -> list[str]:
        return [request["messages"][-1]["content"] for request in self.requests]

    def __enter__(self) -> Self:
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.settings = {"LEAD_LLM_URL": f"http://127.0.0.1:{self._server.server_port}/v1", "LEAD_LLM_MODEL": MODEL}
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def get(self, path: str) -> Reply:
        if path == "/v1/models":
            stated = {"max_model_len": self.context} if self.dialect == "vllm" else {}
            return 200, {"data": [{"id": MODEL, "owned_by": self.dialect, **stated}]}
        if path == "/props" and self.dialect == "llamacpp":
            return 200, {"default_generation_settings": {"n_ctx": self.context}}
        return 404, {}

    def post(self, request: dict[str, Any]) -> Reply:
        with self._lock:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        time.sleep(self.delay)
        with self._lock:
            self._at_once -= 1
        prompt = request["messages"][-1]["content"]
        if reply := self.fault(prompt, request):
            return reply
        tokens = int(sum(len(message["content"].encode()) for message in request["messages"]) / self.bytes_per_token)
        if tokens + request["max_tokens"] > self.context and self.dialect != "ollama":
            words = "exceed_context_size_error" if self.dialect == "llamacpp" else "maximum context length"
            return 400, {"error": {"message": words}}
        status, body = self._answer(prompt, request)
        body["usage"]["prompt_tokens"] = min(tokens, self.context)
        return status, body

    def _answer(self, prompt: str, request: dict[str, Any]) -> Reply:
        yes = self.opinion(prompt) if "PROFILE" in prompt else 1
        word = "yes" if yes > 0.5 else "no" if yes < 0.5 else "unsure"
        if "response_format" in request:
            known = {"explanation": EXPLANATION, "match": word}
            wanted = request["response_format"]["json_schema"]["schema"]["required"]
            return completion(json.dumps({name: known[name] for name in wanted}))
        chances = {"Yes": 0.6 * yes, " yes": 0.3 * yes, "No": 0.9 * (1 - yes), "The": 0.1}
        return completion(word, "length", None if self.dialect == "ollama" else chances)


class _Server(ThreadingHTTPServer):
    stand_in: LlmStandIn
    request_queue_size = 256

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Clients hang up: they time out, or are killed."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_GET(self) -> None:
        self._send(*self.server.stand_in.get(self.path))

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._send(*self.server.stand_in.post(request | {"authorization": self.headers["Authorization"]}))

    def _send(self, status: int, body: Any) -> None:
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        pass
