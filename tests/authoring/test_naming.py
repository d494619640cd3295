import pytest

from browserwatch.authoring.naming import name_for


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://www.shop.example/p/Espresso_Mill.html?x=1", "shop-espresso-mill"),
        ("https://shop.example/index.php", "shop-2"),
        ("http://127.0.0.1:8000/", "page"),
        (f"https://feeds.example/mine/{'a1' * 20}", "feeds-mine"),
    ],
)
def test_a_name_comes_from_the_address_and_is_free(url, name):
    assert name_for(url, taken={"shop"}) == name
