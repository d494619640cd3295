"""Users, for administrators, and one's own password and tokens."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Request
from pydantic import Field

from browserwatch.actions.snapshots import MAX_ID
from browserwatch.model.users import MAX_PASSWORD
from browserwatch.web.access import Caller, TheDesk, address_of, session_of
from browserwatch.web.api.shapes import Body, CountedPage, Paged, ResponseModel, Time

router = APIRouter(tags=["users"])
_Password = Annotated[str, Field(max_length=MAX_PASSWORD)]


class User(ResponseModel):
    name: str
    admin: bool
    created_at: Time


class NewUser(Body):
    name: str = Field(max_length=100, examples=["second"])
    password: _Password
    admin: bool = False


class UserEdit(Body):
    password: _Password | None = Field(None, description="A new one ends the user's sessions and tokens.")
    admin: bool | None = None


class NewPassword(Body):
    current: _Password
    new: _Password


class NewToken(Body):
    name: str = Field(pattern=r"^[^\x00-\x1f]+$", max_length=100, description="What it is for.")


class Token(ResponseModel):
    id: int
    name: str
    created_at: Time
    used_at: Time | None = Field(description="To within an hour.")


class IssuedToken(Token):
    token: str = Field(description="It is shown this once.")


@router.get("/users", response_model=CountedPage[User])
async def list_users(user: Caller, actions: TheDesk, paging: Paged) -> Any:
    return paging.of(await actions.users.list_all(user))


@router.post("/users", status_code=201, response_model=User)
async def create_user(body: NewUser, user: Caller, actions: TheDesk) -> Any:
    return await actions.users.add(user, body.name, body.password, body.admin)


@router.get("/users/{name}", response_model=User)
async def read_user(name: str, user: Caller, actions: TheDesk) -> Any:
    return await actions.users.find(user, name)


@router.patch("/users/{name}", response_model=User)
async def edit_user(name: str, body: UserEdit, user: Caller, actions: TheDesk) -> Any:
    return await actions.users.edit(user, name, body.password, body.admin)


@router.delete("/users/{name}", status_code=204)
async def delete_user(name: str, user: Caller, actions: TheDesk) -> None:
    """The user's monitors, history and receivers go too."""
    await actions.users.delete(user, name)


@router.get("/me", response_model=User)
async def read_own_account(user: Caller) -> Any:
    return user


@router.put("/me/password", status_code=204)
async def change_password(body: NewPassword, request: Request, user: Caller, actions: TheDesk) -> None:
    """Other sessions end. Tokens stay."""
    await actions.accounts.change_password(user, body.current, body.new, address_of(request), session_of(request))


@router.get("/me/tokens", response_model=CountedPage[Token])
async def list_tokens(user: Caller, actions: TheDesk, paging: Paged) -> Any:
    return paging.of(await actions.accounts.tokens(user))


@router.post("/me/tokens", status_code=201)
async def create_token(body: NewToken, user: Caller, actions: TheDesk) -> IssuedToken:
    token, secret = await actions.accounts.add_token(user, body.name)
    return IssuedToken.model_construct(**dict(Token.model_validate(token)), token=secret)


@router.delete("/me/tokens/{token_id}", status_code=204)
async def revoke_token(token_id: Annotated[int, Path(ge=1, le=MAX_ID)], user: Caller, actions: TheDesk) -> None:
    await actions.accounts.revoke_token(user, token_id)
