"""Each login's session."""

from peewee import Database
from pydantic import TypeAdapter

from browserwatch.model.readings import SignIn
from browserwatch.storage.tables import SignInRow

_SIGN_IN = TypeAdapter(SignIn)


def load(db: Database, login: str) -> SignIn | None:
    state = SignInRow.select(SignInRow.state).where(SignInRow.login == login).scalar(db)
    return _SIGN_IN.validate_json(state) if state else None


def store(db: Database, login: str, sign_in: SignIn) -> None:
    row = SignInRow.insert(login=login, state=_SIGN_IN.dump_json(sign_in).decode())
    row.on_conflict(conflict_target=[SignInRow.login], preserve=[SignInRow.state]).execute(db)
