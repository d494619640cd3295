"""Loads and stores each login's session."""

from peewee import Database

from browserwatch.model.readings import SignIn
from browserwatch.storage.documents import SIGN_IN
from browserwatch.storage.tables import SignInRow


def load(db: Database, login: str) -> SignIn | None:
    state = SignInRow.select(SignInRow.state).where(SignInRow.login == login).scalar(db)
    return SIGN_IN.load(state) if state else None


def store(db: Database, login: str, sign_in: SignIn) -> None:
    row = SignInRow.insert(login=login, state=SIGN_IN.dump(sign_in))
    row.on_conflict(conflict_target=[SignInRow.login], preserve=[SignInRow.state]).execute(db)
