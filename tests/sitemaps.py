"""Sitemaps and their pages for a test's site."""

from tests.site import Page, text


def sitemap_of(site, paths, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{site.url}/{path}</loc></{entry}>" for path in paths)
    return f"<?xml version='1.0'?><{root} xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>{entries}</{root}>"


def publish(site, *paths):
    """Serves a page for each path, and a sitemap that lists them."""
    site["/sitemap.xml"] = Page(sitemap_of(site, paths), "application/xml")
    for path in paths:
        site[f"/{path}"] = text(f"Page {path}")


def following(site, **for_each):
    """Returns the keys of a monitor that follows that sitemap."""
    return {"engine": "http", "for_each": {"sitemap": f"{site.url}/sitemap.xml", **for_each}}
