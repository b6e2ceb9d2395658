from matching.models.academics import Academic, Position, RegistryId
from matching.models.jobs import Job
from matching.models.links import Doubt, HeldOut, Link, Verdict
from matching.models.papers import Batch, Byline, StoredPaper
from matching.models.profiles import Nomination, Profile, Search, Source
from matching.models.runs import Candidate, Run

__all__ = [
    "Academic",
    "Batch",
    "Byline",
    "Candidate",
    "Doubt",
    "HeldOut",
    "Job",
    "Link",
    "Nomination",
    "Position",
    "Profile",
    "RegistryId",
    "Run",
    "Search",
    "Source",
    "StoredPaper",
    "Verdict",
]
