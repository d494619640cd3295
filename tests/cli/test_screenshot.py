import io

from PIL import Image

from tests.engines.browser.test_redaction import SECRET, SHOWN, STYLE, coloured


def test_a_secret_that_the_page_shows_is_covered(project, site):
    site["/"] = STYLE + SHOWN
    project.write({"page": {"url": site.url, "cookies": {"sid": SECRET}, "values": {"key": "p"}}})
    project.run("screenshot", "page", "-o", "page.png")
    picture = (project.folder / "page.png").read_bytes()
    assert coloured(picture, 1) and not coloured(picture, 0)


def test_it_shows_the_page_on_which_a_login_failed_without_trying_again(project, site):
    site["/login"] = "<form action=/refused method=post><input name=p type=password><button>Go</button></form>"
    site["/refused"] = STYLE + SHOWN
    steps = [{"fill": {"select": "input", "text": SECRET}}, {"click": "button"}]
    login = {"url": f"{site.url}/login", "steps": steps, "signed_in": "#account"}
    project.write({"page": {"url": site.url, "login": "shop"}}, logins={"shop": login})
    project.run("check", status=1)
    done = project.run("screenshot", "page", "-o", "page.png", status=1)
    assert "Signing in to `shop` failed" in done.stderr
    assert site.hits("/refused") == 1
    picture = Image.open(project.folder / "page.png")
    below_the_legend = io.BytesIO()
    picture.crop((0, picture.height - 720, picture.width, picture.height)).save(below_the_legend, "png")
    assert coloured(below_the_legend.getvalue(), 1) and not coloured(below_the_legend.getvalue(), 0)
