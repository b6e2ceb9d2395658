from matching.models.academics import Academic, CareerQuestion, Position, RegistryId
from matching.models.harvest import Coverage, FetchedPaper, Move, Quota, ServiceKey, Sighting, StoredAnswer
from matching.models.jobs import Job
from matching.models.links import Doubt, HeldOut, Link, Verdict
from matching.models.llm import LlmAnswer
from matching.models.papers import Batch, Byline, StoredPaper
from matching.models.profiles import Nomination, Profile, Search, Source
from matching.models.runs import Candidate, Run

__all__ = [
    "Academic",
    "Batch",
    "Byline",
    "Candidate",
    "CareerQuestion",
    "Coverage",
    "Doubt",
    "FetchedPaper",
    "HeldOut",
    "Job",
    "Link",
    "LlmAnswer",
    "Move",
    "Nomination",
    "Position",
    "Profile",
    "Quota",
    "RegistryId",
    "Run",
    "Search",
    "ServiceKey",
    "Sighting",
    "Source",
    "StoredAnswer",
    "StoredPaper",
    "Verdict",
]
