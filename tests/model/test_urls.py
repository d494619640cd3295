import pytest

from browserwatch.model.urls import origin, same_site


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("https://www.shop.co.uk/", "http://api.shop.co.uk:8080/x", True),
        ("https://shop.co.uk/", "https://other.co.uk/", False),
        ("https://a.github.io/", "https://b.github.io/", False),
        ("http://127.0.0.1/", "http://127.1.0.1/", False),
    ],
)
def test_same_site(one, other, same):
    assert same_site(one, other) is same


def test_an_origin_is_written_as_a_browser_would():
    assert [origin("HTTPS://Bücher.example:443/x"), origin("http://[::1]:81")] == [
        "https://xn--bcher-kva.example",
        "http://[::1]:81",
    ]
