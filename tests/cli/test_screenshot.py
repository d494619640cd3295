from tests.engines.browser.test_redaction import SECRET, SHOWN, STYLE, coloured


def test_a_secret_that_the_page_shows_is_covered(project, site):
    site["/"] = STYLE + SHOWN
    project.write({"page": {"url": site.url, "cookies": {"sid": SECRET}, "values": {"key": "p"}}})
    project.run("screenshot", "page", "-o", "page.png")
    picture = (project.folder / "page.png").read_bytes()
    assert coloured(picture, 1) and not coloured(picture, 0)
