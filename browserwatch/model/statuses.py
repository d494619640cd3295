"""The names of HTTP statuses."""

from http import HTTPStatus


def status_name(status: int) -> str:
    """Returns the status with its name, such as "503 Service Unavailable"."""
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return str(status)
