import pytest

from browserwatch.model.identity import FILE, Identity
from browserwatch.model.users import RequestError, User


@pytest.mark.parametrize(("identity", "qualified"), [(Identity(FILE, "a"), "a"), (Identity("first", "a"), "first/a")])
def test_a_qualified_name_leads_back_to_its_identity(identity, qualified):
    assert (identity.qualified, Identity.parse(qualified)) == (qualified, identity)


def test_a_users_monitor_is_not_found_under_the_file():
    with pytest.raises(RequestError, match="no such monitor"):
        User(1, "admin", True, 0).must_see("monitor", Identity(FILE, "first/a"), Identity("first", "a"))
