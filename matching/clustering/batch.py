"""Clustering every name of a WhoIsWho file: the use case behind `lead cluster`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from joblib import Parallel, cpu_count, delayed, parallel_config
from msgspec import Raw

from matching.clustering import auto, scores, whoiswho
from matching.clustering.records import Labels, Record, grouped
from matching.clustering.settings import Settings
from matching.errors import Refused, Rejected

# BOND holds several paper × paper tables; `auto` only takes time.
MAX_PAPERS = {"auto": 50_000, "bond": 8_000, "bond+": 8_000}
# Below this, `auto` is done before other processes have started.
PAPERS_WORTH_PROCESSES = 5_000
Task = Callable[[], Labels]
Clusters = dict[str, list[list[str]]]


def cluster_files(
    names_path: Path,
    papers_path: Path,
    out: Path,
    method: str = "auto",
    settings: Settings | None = None,
    truth_path: Path | None = None,
    jobs: int | None = None,
    progress: Callable[[str, int, int | None], None] = lambda activity, done, total: None,
) -> dict[str, Any]:
    """A paper that is missing or malformed is listed as rejected, and stays in the output as a cluster of its own."""
    if method != "auto" and not (find_spec("torch") and find_spec("gensim")):
        raise Refused(f"--method {method} needs PyTorch and gensim: install LEAD with its extra `bond`.")
    if out.is_dir() or not out.parent.is_dir():
        raise Refused(f"{out} cannot be written: it must be a file in a folder that exists.")
    if out.resolve() in [path.resolve() for path in (names_path, papers_path, truth_path) if path]:
        raise Refused(f"{out} is one of the input files; write the clusters elsewhere.")
    names = whoiswho.read_names(names_path)
    truth = whoiswho.read_groups(truth_path) if truth_path else {}
    if truth_path and truth.keys().isdisjoint(names):
        raise Refused(f"{truth_path} has none of the names of {names_path}.")
    for name, ids in names.items():
        if len(ids) > MAX_PAPERS[method]:
            raise Refused(f"{name!r} has {len(ids):,} papers; --method {method} takes {MAX_PAPERS[method]:,} a name.")
    papers = whoiswho.read_papers(papers_path)
    usable, rejected = _usable(names, papers, str(names_path))
    if rejected and not any(usable.values()):
        raise Refused(f"{papers_path} has no usable paper of {names_path}. {rejected[0]['reason']}.")

    prepare: Callable[[list[Record]], Task] = auto_task
    if method == "auto":
        jobs = jobs or (cpu_count() if sum(map(len, names.values())) >= PAPERS_WORTH_PROCESSES else 1)
    else:
        progress("Training word vectors", 0, None)
        prepare, jobs = bond_tasks(papers, method, settings or Settings()), jobs or _bond_jobs()
    clusters: Clusters = {name: [] for name in names}
    for done, (name, groups) in enumerate(cluster_names(usable, papers, prepare, jobs), 1):
        clusters[name] = groups
        progress("Clustering names", done, len(names))
    for name, ids in names.items():
        clusters[name] += [[paper] for paper in sorted(set(ids).difference(usable[name]))]
    whoiswho.write_clusters(out, clusters)

    result = {
        "names": len(names),
        "papers": sum(map(len, names.values())),
        "clusters": sum(map(len, clusters.values())),
    }
    return {"method": method, **result, **(_scored(clusters, truth) if truth else {}), "rejected": rejected}


def cluster_names(
    names: Mapping[str, list[str]], papers: Mapping[str, Raw], prepare: Callable[[list[Record]], Task], jobs: int = 1
) -> Iterator[tuple[str, list[list[str]]]]:
    """The largest names go first, so that no core is left with a long one at the end."""
    order = sorted((name for name in names if names[name]), key=lambda name: -len(names[name]))
    blocks = ([whoiswho.record(whoiswho.decode(papers, paper), name) for paper in names[name]] for name in order)
    with parallel_config("loky", inner_max_num_threads=1):
        pool = Parallel(max(1, min(jobs, len(order))), return_as="generator", max_nbytes=None)
        for name, labels in zip(order, pool(delayed(prepare(records))() for records in blocks), strict=True):
            yield name, grouped(names[name], labels)


def auto_task(records: list[Record]) -> Task:
    return partial(auto.cluster, records)


def bond_tasks(papers: Mapping[str, Raw], method: str, settings: Settings) -> Callable[[list[Record]], Task]:
    """Trains the word vectors, on all the papers and not only the names'."""
    from matching.clustering import bond, vectors

    def texts() -> Iterator[str]:
        for paper in sorted(papers):
            with suppress(Refused):
                yield whoiswho.decode(papers, paper).text

    words = vectors.WordVectors(texts(), settings.seed)
    members = settings.ensemble() if method == "bond+" else [settings]
    return lambda records: partial(bond.cluster, records, words.features(records), members)


def _bond_jobs() -> int:
    from matching.clustering.bond import device

    return int(cpu_count()) if device().type == "cpu" else 1


def _usable(
    names: Mapping[str, Sequence[str]], papers: Mapping[str, Raw], file: str
) -> tuple[dict[str, list[str]], list[Rejected]]:
    """A name's row is its place in the names file."""
    usable: dict[str, list[str]] = {name: [] for name in names}
    rejected = []
    for row, (name, ids) in enumerate(names.items(), 1):
        for paper in ids:
            try:
                whoiswho.decode(papers, paper)
                usable[name].append(paper)
            except Refused as refusal:
                rejected.append(Rejected(file=file, row=row, reason=str(refusal)))
    return usable, rejected


def _scored(clusters: Clusters, truth: Clusters) -> dict[str, Any]:
    by_name = {name: scores.score(groups, truth[name]) for name, groups in clusters.items() if name in truth}
    means = scores.mean(list(by_name.values()))
    return {"scores": {name: score._asdict() for name, score in by_name.items()}, "mean": means._asdict()}
