from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer", _("Viewer")
    CURATOR = "curator", _("Curator")
    ADJUDICATOR = "adjudicator", _("Adjudicator")
    ADMIN = "admin", _("Admin")


class User(AbstractUser):
    role = models.CharField(_("role"), max_length=16, choices=Role, default=Role.VIEWER)

    def acts_as(self, role: Role) -> bool:
        return self.is_superuser or Role.values.index(self.role) >= Role.values.index(role)

    @property
    def is_curator(self) -> bool:
        return self.acts_as(Role.CURATOR)

    @property
    def is_adjudicator(self) -> bool:
        return self.acts_as(Role.ADJUDICATOR)

    @property
    def is_admin(self) -> bool:
        return self.acts_as(Role.ADMIN)


class LoginAttempt(models.Model):
    """A failed login, or one that is being checked. lead_site/logins.py keeps it for a few minutes."""

    counter = models.CharField(max_length=64, db_index=True, help_text="A keyed hash of who tried, or of the account.")
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return str(self.at)
