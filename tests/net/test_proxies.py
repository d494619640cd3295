from browserwatch.net.proxies import system_proxy


def test_the_proxy_follows_the_scheme_and_spares_localhost_and_no_proxy(monkeypatch):
    monkeypatch.setenv("http_proxy", "http://plain.example")
    monkeypatch.setenv("https_proxy", "http://secure.example")
    monkeypatch.setenv("no_proxy", "wiki.example")
    assert system_proxy("http://shop.example/") == "http://plain.example"
    assert system_proxy("https://shop.example/") == "http://secure.example"
    assert [system_proxy(f"http://{host}:81/") for host in ("wiki.example", "localhost", "[::1]")] == [None] * 3
