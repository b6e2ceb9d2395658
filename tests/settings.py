"""The real settings, in a home that is thrown away."""

import atexit
import os
import shutil
import tempfile

os.environ["LEAD_HOME"] = tempfile.mkdtemp(prefix="lead-test-")
atexit.register(shutil.rmtree, os.environ["LEAD_HOME"], ignore_errors=True)
for name in ("LEAD_SCOPUS_KEY", "LEAD_SCOPUS_INSTTOKEN", "LEAD_OPENALEX_KEY", "LEAD_LLM_URL", "LEAD_LLM_KEY"):
    os.environ.pop(name, None)
# A test that forgets its stand-in must not reach the real service.
os.environ.update(
    LEAD_SCOPUS_URL="none:", LEAD_OPENALEX_URL="none:", LEAD_ORCID_URL="none:", LEAD_RETRY_SECONDS="0.001"
)

from lead_site.settings import *  # noqa: E402, F403
from lead_site.settings import SQLITE  # noqa: E402

# A file, at the usual place, so that workers and servers started by a test open the same database.
SQLITE["TEST"] = {"NAME": SQLITE["NAME"]}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
