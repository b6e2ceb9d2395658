"""Who may call the API, and what their writes were answered."""

import hashlib
import secrets

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from lead_site.models import User


def _digest(secret: str) -> str:
    # A secret is random and long, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class TokenQuerySet(models.QuerySet["Token"]):
    def live(self) -> "TokenQuerySet":
        return self.filter(revoked_at=None)

    def issue(self, user: User, name: str, kind: str) -> tuple["Token", str]:
        """The token and its secret, which is stored nowhere."""
        secret = f"lead_{secrets.token_hex(24)}"  # lead_site/logs.py hides this shape.
        return self.create(user=user, name=name, kind=kind, digest=_digest(secret), ending=secret[-4:]), secret

    def use(self, secret: str) -> "Token | None":
        token = self.live().filter(digest=_digest(secret), user__is_active=True).select_related("user").first()
        # Once a day, so that reading does not queue behind those who write.
        if token and token.last_used_on != (today := timezone.localdate()):
            self.filter(pk=token.pk).update(last_used_on=today)
        return token

    def revoke(self) -> int:
        return self.live().update(revoked_at=timezone.now())


class Token(models.Model):
    """It has no role of its own: it acts with its user's present one."""

    class Kind(models.TextChoices):
        READ = "read", _("Read only")
        WRITE = "write", _("Read and write")
        RECONCILE = "reconcile", _("OpenRefine")

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80)
    kind = models.CharField(max_length=16, choices=Kind)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4, help_text="The secret's last characters, to tell tokens apart.")
    created_at = models.DateTimeField(default=timezone.now)
    last_used_on = models.DateField(null=True)
    revoked_at = models.DateTimeField(null=True)

    objects = TokenQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class Receipt(models.Model):
    """The answer to a write that came with an Idempotency-Key, stored in that write's transaction."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, help_text="Of the request's address and body.")
    status = models.SmallIntegerField()
    body = models.TextField(help_text="JSON.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_receipt_per_key")]

    def __str__(self) -> str:
        return self.key
