"""Local servers that answer as the services are documented to, from any list of papers, and enforce their limits.

They are synthetic: built from documentation and recorded answers, never compared with the live services.
"""

from tests.sources.stand_ins.openalex import OpenAlexStandIn, as_openalex
from tests.sources.stand_ins.scopus import ScopusStandIn, scopus_error
from tests.sources.stand_ins.server import OrcidStandIn, Reply, Request, StandIn

__all__ = [
    "OpenAlexStandIn",
    "OrcidStandIn",
    "Reply",
    "Request",
    "ScopusStandIn",
    "StandIn",
    "as_openalex",
    "scopus_error",
]
