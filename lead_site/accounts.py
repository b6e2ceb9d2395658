import secrets

from django.db.models import Q

from lead_site.models import Role, User


def has_admin() -> bool:
    return User.objects.filter(Q(role=Role.ADMIN) | Q(is_superuser=True), is_active=True).exists()


def one_off_login() -> dict[str, str]:
    """Gives the account `admin` a new random password, which is shown once and stored only as a hash."""
    user = User.objects.update_or_create(username="admin", defaults={"role": Role.ADMIN, "is_active": True})[0]
    password = secrets.token_hex(8)
    user.set_password(password)
    user.save()
    return {"username": user.username, "password": password}
