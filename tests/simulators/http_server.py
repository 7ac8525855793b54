# SPDX-License-Identifier: GPL-2.0
"""A folder on a web server of the test's own."""

import contextlib
import functools
import http.server
import threading


@contextlib.contextmanager
def serving(folder):
    """The server's URL, on the loopback interface."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
