"""Serves the web export of the `phone` model to this machine alone."""

from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from locutor.cli.terminal import say
from locutor.device import LocutorError, Model
from locutor.export.destination import write_export
from locutor.export.web_project import web_project

PORT = 8470  # A browser keeps a page's people by its port, so this does not move aside when it is taken.


class _Files(SimpleHTTPRequestHandler):
    def guess_type(self, path: object) -> str:
        """Windows's registry often calls scripts plain text, and browsers then refuse them."""
        return "text/javascript" if str(path).endswith(".js") else super().guess_type(str(path))

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # Or an upgrade could meet the scripts of the release before.
        super().end_headers()

    def log_message(self, *_: object) -> None:
        pass


def serve_page(folder: Path, port: int) -> None:
    """Until Ctrl-C."""
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), partial(_Files, directory=str(folder)))
    except (OSError, OverflowError) as error:
        cause = getattr(error, "strerror", "there is no such port")
        raise LocutorError(f"cannot serve on port {port}: {cause}; choose another with --port") from None
    with server, suppress(KeyboardInterrupt):
        write_export(folder, web_project(Model.built_in("phone")), source=folder, replace=False)
        say(f"Open http://127.0.0.1:{server.server_port}/ in a browser. Ctrl-C stops this.")
        server.serve_forever()
