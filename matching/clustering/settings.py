"""BOND's settings. Each ablation of the paper is a change to one of them."""

from dataclasses import dataclass, replace
from itertools import product

from matching.errors import Refused

METHODS = ("auto", "bond", "bond+")
RELATIONS = ("coauthor", "organisation", "venue")
CLUSTERERS = ("dbscan", "hdbscan", "optics")


@dataclass(frozen=True)
class Settings:
    relations: tuple[str, ...] = RELATIONS
    coauthor_threshold: int = 0  # an edge needs more shared co-authors than this
    organisation_threshold: float = 0.6  # or this Jaccard index of the organisations' words
    venue_threshold: int = 2  # or more shared venue words than this
    venue_share: float = 0.1  # of the venue edges are kept
    cluster_weight: float = 0.5  # λ
    clusterer: str = "dbscan"
    eps: float = 0.15  # the paper's 0.1 is for features that are not centred
    min_samples: int = 5
    epochs: int = 50
    heads: int = 1
    compression: float = 1.0  # the cluster layer's width over the number of papers
    post_match: bool = True
    post_match_threshold: float = 1.5
    seed: int = 0

    def __post_init__(self) -> None:
        rules = {
            f"Relations are among {', '.join(RELATIONS)}": set(self.relations) <= set(RELATIONS),
            f"The clusterer is one of {', '.join(CLUSTERERS)}": self.clusterer in CLUSTERERS,
            "Lambda lies between 0 and 1": 0 <= self.cluster_weight <= 1,
            "The organisation threshold lies above 0, up to 1": 0 < self.organisation_threshold <= 1,
            "The venue share lies between 0 and 1": 0 <= self.venue_share <= 1,
            "Thresholds cannot be negative": self.coauthor_threshold >= 0 and self.venue_threshold >= 0,
            "The post-match threshold lies above 0": self.post_match_threshold > 0,
            "Eps lies above 0, up to 2": 0 < self.eps <= 2,
            "Min-samples is at least 1": self.min_samples >= 1,
            "Epochs lie between 0 and 10,000": 0 <= self.epochs <= 10_000,
            "Heads are 1, 2, 4, 8 or 16": self.heads in (1, 2, 4, 8, 16),
            "Compression lies above 0, up to 4": 0 < self.compression <= 4,
            "The seed lies between 0 and 2,000,000,000": 0 <= self.seed <= 2_000_000_000,
        }
        for rule, holds in rules.items():
            if not holds:
                raise Refused(f"{rule}.")

    def ensemble(self) -> list["Settings"]:
        """BOND+'s eight graphs: each threshold as it is, and one step away."""
        thresholds = product(
            (self.coauthor_threshold, self.coauthor_threshold + 1),
            (self.organisation_threshold, max(self.organisation_threshold - 0.1, 0.01)),
            (self.venue_threshold, max(self.venue_threshold - 1, 0)),
        )
        return [
            replace(self, coauthor_threshold=a, organisation_threshold=o, venue_threshold=v, seed=self.seed + member)
            for member, (a, o, v) in enumerate(thresholds)
        ]
