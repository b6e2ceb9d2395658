"""The web server and the Celery worker, on any operating system."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from waitress import create_server

from lead_site.celery import app
from matching.errors import Refused
from matching.jobs import board

QUEUES = ("default", "llm")
logger = logging.getLogger(__name__)


def work(queues: tuple[str, ...] = QUEUES, concurrency: int = 4, pulse: Path | None = None) -> None:
    def sweep() -> None:
        board.sweep()
        if pulse:
            pulse.touch()

    _keep_doing(sweep)
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # They load every view, which a worker has no use for.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")  # It names an option of Celery's.
    # Threads, because prefork does not run on Windows and its children may not start processes.
    app.Worker(
        pool_cls="threads", concurrency=concurrency, queues=queues, hostname=f"lead{os.getpid()}@%h", quiet=True,
        without_gossip=True, without_mingle=True, without_heartbeat=True, redirect_stdouts=False,
    ).start()  # fmt: skip


def serve(host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serves until stopped. Without Redis it brings its own worker, in a process that keeps runs off the pages' GIL."""
    from lead_site.uploads import MAX_BODY_BYTES, Channel
    from lead_site.wsgi import application

    if host not in ("0.0.0.0", "::"):
        settings.ALLOWED_HOSTS.append(f"[{host}]" if ":" in host else host)
    listeners: dict[int, Any] = {}
    options = {"host": host, "port": port, "threads": 8, "max_request_body_size": MAX_BODY_BYTES, **_proxy_options()}
    try:
        server = create_server(application, listeners, **options)
    except (OSError, ValueError) as fault:
        raise Refused(f"Cannot listen on {host}, port {port}: {fault}. Choose another --port or --host.") from fault
    for listener in listeners.values():
        listener.channel_class = Channel
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if settings.REDIS_URL:
        _keep_doing(board.reclaim_lapsed)  # Even with every worker gone, no job is shown as running for ever.
    else:
        threading.Thread(target=_keep_a_worker, daemon=True).start()
    announce(f"http://{f'[{host}]' if ':' in host else host}:{getattr(server, 'effective_port', port)}/")
    server.run()


def _proxy_options() -> dict[str, Any]:
    """Without these, waitress drops the forwarded headers, which any client can write."""
    if not settings.LEAD_PUBLIC_URL:
        return {}
    headers = {"x-forwarded-for", "x-forwarded-proto"}
    return {"url_scheme": "https", "trusted_proxy": settings.LEAD_PROXY, "trusted_proxy_headers": headers}


def _keep_doing(chore: Callable[[], None]) -> None:
    def repeat() -> None:
        while True:
            try:
                chore()
            except Exception as fault:  # Whatever it was, jobs would be stranded if this thread ended.
                logger.warning("The sweep for forgotten jobs failed: %s", fault)
                connection.close()
            time.sleep(board.lease().total_seconds() / 10)

    threading.Thread(target=repeat, daemon=True).start()


def _keep_a_worker() -> None:
    while True:
        # The worker watches this pipe, so it ends with this process however that ends. Ctrl+C need not reach it.
        command = [sys.executable, "-m", "lead_site", "worker", "--until-input-ends"]
        folder = settings.PACKAGE.parent
        with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=folder, start_new_session=True) as worker:
            worker.wait()
        time.sleep(2)


def end_with_input() -> None:
    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
