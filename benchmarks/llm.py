"""What the LLM stage costs and gains on the benchmark, against a local stand-in with known answers and delays.

usage: python -m benchmarks.llm [SHARED]
"""

import argparse
import csv
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zlib import crc32

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from tests.llm.stand_in import LlmStandIn

DELAY = 0.25  # seconds a call
TIMED_PAIRS = 400


def knowing(folder: Path) -> Callable[[str], bool]:
    """The right answer to any prompt about a pair or a seed, found by its field and its profile's text."""
    from matching.llm.prompt import Prompt
    from matching.methods.llm import Brief
    from matching.methods.problem import Person
    from matching.papers.reading import papers_of

    right = [(row["RF"], row["AUID"]) for row in table(folder / "pairs.tsv", "\t") if row["class"] == "1"]
    right += [(row["S.C."], row["AU_ID"]) for row in table(folder / "registry.csv", ",") if row["AU_ID"]]
    papers = papers_of("scopus", {profile for _, profile in right})
    prompts = (Prompt(Brief(Person("", "", field), id), papers[id], "titles", None) for field, id in right)

    def gist(prompt: str) -> tuple[str, ...]:
        return tuple(re.findall(r"^(?:Recruitment field|Names|\d{4}): .*", prompt, re.MULTILINE))

    known = {gist(prompt.messages("token")[1]["content"]) for prompt in prompts}
    return lambda prompt: gist(prompt) in known


def erring(truth: Callable[[str], bool], share_wrong: float) -> Callable[[str], float]:
    """Its errors are independent of everything else, which a real model's are not."""
    return lambda prompt: 0.95 if truth(prompt) != (crc32(prompt.encode()) / 2**32 < share_wrong) else 0.05


def table(path: Path, delimiter: str) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def link(title: str, pairs: Path, server: LlmStandIn | None, concurrency: int = 32, **options: str) -> dict[str, Any]:
    """Prints one row, and gives the run's account of the LLM. Each run starts with an empty cache."""
    from matching.jobs import run_here
    from matching.linking import link_pairs
    from matching.models import LlmAnswer

    LlmAnswer.objects.all().delete()
    settings.LEAD_LLM = server.settings | {"LEAD_LLM_CONCURRENCY": str(concurrency)} if server else {}
    out = settings.LEAD_HOME / "out.tsv"
    arguments = {"source": "scopus", "options": options, "pairs": [str(pairs), pairs.name], "out": str(out)}
    cost: dict[str, Any] = run_here(link_pairs, arguments).get("llm", {})
    rows = table(out, "\t")
    decided = [row["predicted"] != row["class"] for row in rows if row["decision"] != "review"]
    costs = " | ".join(str(cost.get(name, 0)) for name in ("questions", "generated_tokens", "seconds"))
    print(f"| {title} | {len(decided) / len(rows):.1%} | {sum(decided) / len(decided):.2%} | {costs} |", flush=True)
    return cost


def compare(folder: Path) -> None:
    pairs, truth = folder / "pairs.tsv", knowing(folder)
    print("| Run | Automatic | Wrong among them | Questions | Generated tokens | LLM seconds |\n" + "|---" * 6 + "|")
    link("auto, no model", pairs, None)
    with LlmStandIn(erring(truth, 0.5)) as server:
        link("auto, a model that guesses", pairs, server)
    with LlmStandIn(erring(truth, 0.05)) as server:
        auto = link("auto, a model 95% right", pairs, server)
        lead = link("lead, the same model", pairs, server, method="lead")
        written = link("lead, generated answers", pairs, server, method="lead", answers="generated")
        few = settings.LEAD_HOME / "few.tsv"
        few.write_text("\n".join(pairs.read_text("utf-8").splitlines()[: TIMED_PAIRS + 1]), "utf-8")
        server.delay = DELAY
        singly = link(f"llm, {TIMED_PAIRS} pairs, one at a time", few, server, concurrency=1, method="llm")
        together = link(f"llm, {TIMED_PAIRS} pairs, 32 at once", few, server, method="llm")
    print(f"\nQuestions, auto to lead: {auto['questions'] / lead['questions']:.2f}")
    tokens = auto["generated_tokens"] / written["generated_tokens"]
    print(f"Generated tokens, auto to lead's generated answers: {tokens:.3f}")
    print(f"Throughput at {DELAY} s a call: {singly['seconds'] / together['seconds']:.1f} times one at a time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"))
    folder = parser.parse_args().shared.resolve() / "data/link-benchmark"
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(LEAD_HOME=home, DATABASE_URL="", REDIS_URL="", DJANGO_SETTINGS_MODULE="lead_site.settings")
        django.setup()
        call_command("import_registry", folder / "registry.csv")
        call_command("import_papers", folder / "papers.jsonl.gz")
        compare(folder)
        connection.close()


if __name__ == "__main__":
    main()
