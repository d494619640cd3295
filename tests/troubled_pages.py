"""Pages whose checks have something to explain."""

from itertools import count

from tests.site import Page

SLOTS = {"slots": {"select": "li", "type": "count"}}
HOME = "<nav><a>Sale</a></nav><section class=hero><h2>Welcome to the shop</h2><b class=price>$9.99</b></section>"
PRODUCT = "<main class=product><h1>Espresso machine</h1><p>Two boilers.</p><span class=price>$389.00</span></main>"


def booking(site):
    """Serves a page that lists the slots which `/api/slots` on another host gives, and throws its `error`."""
    site["/"] = f"""<h1>Appointments</h1><ul></ul><script>
        fetch("{site.other_url}/api/slots").then(answer => answer.json()).then(data => {{
          for (const slot of data.slots ?? []) document.querySelector("ul").innerHTML += `<li>${{slot}}`;
          if (data.error) throw new Error(data.error);
        }})</script>"""


def api(body, status=200):
    return Page(body, "application/json", status, {"Access-Control-Allow-Origin": "*"})


class NoisyShop:
    """A page with a new number at each visit, both beside its price and on a line of its own, and with an age."""

    def __init__(self, site, path="/"):
        self.price, self.days, self._numbers = 389, 3, count(7001, 13)
        site[path] = self._answer

    async def _answer(self, _):
        return (
            f"<h1>Espresso machine</h1><p>Price {self.price} euros, offer number {next(self._numbers)}</p>"
            f"<p>Two boilers.</p><p>You are visitor {next(self._numbers)}</p><p>Reviewed {self.days} days ago</p>"
        )
