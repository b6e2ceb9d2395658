"""The web server and the Celery worker, on any operating system."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable

from django.conf import settings
from waitress import create_server

from lead_site.celery import app
from matching.errors import Refused

QUEUES = ("default", "llm")
MAX_UPLOAD_BYTES = 16 << 30


def work(queues: tuple[str, ...] = QUEUES, concurrency: int = 4) -> None:
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # They load every view, which a worker has no use for.
    # Threads, because prefork does not run on Windows and its children may not start processes.
    app.Worker(
        pool_cls="threads", concurrency=concurrency, queues=queues, hostname=f"lead{os.getpid()}@%h", quiet=True,
        without_gossip=True, without_mingle=True, without_heartbeat=True, redirect_stdouts=False,
    ).start()  # fmt: skip


def serve(host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serves until stopped. Without Redis it brings its own worker, in a process that keeps runs off the pages' GIL."""
    from lead_site.wsgi import application

    if host not in ("0.0.0.0", "::"):
        settings.ALLOWED_HOSTS.append(f"[{host}]" if ":" in host else host)
    try:
        server = create_server(application, host=host, port=port, threads=8, max_request_body_size=MAX_UPLOAD_BYTES)
    except (OSError, ValueError) as fault:
        raise Refused(f"Cannot listen on {host}, port {port}: {fault}") from fault
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if not settings.REDIS_URL:
        threading.Thread(target=_keep_a_worker, daemon=True).start()
    announce(f"http://{f'[{host}]' if ':' in host else host}:{getattr(server, 'effective_port', port)}/")
    server.run()


def _keep_a_worker() -> None:
    while True:
        # The worker watches this pipe, so it ends with this process however that ends.
        command = [sys.executable, "-m", "lead_site", "worker", "--until-input-ends"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=settings.PACKAGE.parent) as worker:
            worker.wait()
        time.sleep(2)


def end_with_input() -> None:
    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
