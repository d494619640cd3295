"""A loopback site whose pages a test can rewrite."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


def drawn_by_script(html: str) -> str:
    """A page that only a browser can read."""
    return f"<!doctype html><meta charset=utf-8><body><script>document.body.innerHTML = `{html}`</script>"


@contextmanager
def site(page_at: Callable[[str], str | None], content_type: str = "text/html") -> Iterator[str]:
    """Yields its host and port. A path without a page gets a 503."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            page = page_at(self.path)
            body = (page or "Out of order").encode()
            self.send_response(200 if page else 503)
            self.send_header("Content-Type", f"{content_type}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            """Keeps the tests' output clean."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
