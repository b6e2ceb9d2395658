import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Q
from django.utils.translation import gettext as _

from lead_site.models import Role, User
from matching.database import exclusively
from matching.errors import Refused


def has_admin() -> bool:
    return User.objects.filter(Q(role=Role.ADMIN) | Q(is_superuser=True), is_active=True).exists()


def one_off_login() -> dict[str, str]:
    """Gives the account `admin` a new random password, which is shown once and stored only as a hash."""
    user = User.objects.update_or_create(username="admin", defaults={"role": Role.ADMIN, "is_active": True})[0]
    return {"username": user.username, "password": new_password(user)}


def new_password(user: User) -> str:
    """A random one, which ends the user's sessions."""
    password = secrets.token_hex(8)
    user.set_password(password)
    user.save(update_fields=["password"])
    return password


def add_user(username: str, role: str) -> User:
    """They cannot log in until they have a `new_password`."""
    with exclusively("users"):
        if User.objects.filter(username__iexact=username).exists():
            raise Refused(_("Someone has this username already."))
        return User.objects.create_user(username, role=role)


def set_role(user: User, role: str) -> None:
    if role not in Role.values:
        raise Refused(_("There is no such role."))
    user.role, user.is_superuser = role, False
    with _keeping_an_admin():
        user.save(update_fields=["role", "is_superuser"])


def set_active(user: User, active: bool) -> None:
    user.is_active = active
    with _keeping_an_admin():
        user.save(update_fields=["is_active"])


def delete_user(user: User) -> None:
    with _keeping_an_admin():
        user.delete()


@contextmanager
def _keeping_an_admin() -> Iterator[None]:
    """Undoes a change that leaves none, even when two admins remove each other at once."""
    with exclusively("users"):
        yield
        if not has_admin():
            raise Refused(_("This is the last admin. Make someone else an admin first."))
