import pytest

from browserwatch.net.exact_urls import exact_url


@pytest.mark.parametrize(
    "rest", ["/a%2Fb/%7e%41?sig=a%2Fb%3D%3a&x=a+b%20c", "/a|b[1]?q={x}&y='", "//a//b", "/100%?p=%zz", "/a;b=c?d?e"]
)
def test_the_path_and_query_stay_as_written(rest):
    assert exact_url(f"https://shop.example{rest}").raw_path_qs == rest


def test_what_a_request_line_cannot_hold_is_escaped():
    url = exact_url("http://me:p%2Fw@Bücher.example:8080/x/../é b?q=é <#top")
    assert (url.raw_host, url.port, url.password) == ("xn--bcher-kva.example", 8080, "p/w")
    assert url.raw_path_qs == "/%C3%A9%20b?q=%C3%A9%20%3C"


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("c%2Fd?s=%2F", "https://shop.example/a%7e/c%2Fd?s=%2F"),
        ("?s=%2F", "https://shop.example/a%7e/b?s=%2F"),
        ("/", "https://shop.example/"),
        ("//cdn.example/%41", "https://cdn.example/%41"),
        ("http://cdn.example?s=%2F", "http://cdn.example/?s=%2F"),
        ("mailto:buyer@example.com", "mailto:buyer@example.com"),
    ],
)
def test_a_redirect_is_resolved_against_its_base(location, expected):
    assert str(exact_url(location, exact_url("https://shop.example/a%7e/b?old=1"))) == expected
