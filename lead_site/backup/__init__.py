"""Everything in the database as one file, which opens on either database and in every later release."""

from lead_site.backup.restoring import restore
from lead_site.backup.saving import back_up

__all__ = ["back_up", "restore"]
