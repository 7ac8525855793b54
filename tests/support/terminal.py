# SPDX-License-Identifier: GPL-2.0
"""Runs a program in a terminal of tmux's, types into it, and reads its screen."""

import re
import shlex
import tempfile
import time
from pathlib import Path

from support import run


class Terminal:
    def __init__(self, folder, *argv, columns=200):
        self.socket = Path(tempfile.mkdtemp(dir=folder)) / "tmux"
        command = shlex.join(map(str, argv)) + "; echo ended with $?; exec cat"
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", columns, "-y", 50, "-c", folder,
                  "sh", "-c", command)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")

    def tmux(self, *words):
        return run("tmux", "-u", "-S", self.socket, *words, check=True,
                   env={"LC_ALL": "C.UTF-8"}).stdout

    def press(self, *keys):
        """Each is the name of a key, such as Enter or C-u, or else text to type."""
        self.tmux("send-keys", "--", *keys)

    def wait_for(self, pattern, without=None):
        """The screen, once it has `pattern` and not `without`."""
        deadline = time.monotonic() + 30
        while True:
            screen = self.tmux("capture-pane", "-p")
            if re.search(pattern, screen) and not (without and re.search(without, screen)):
                return screen
            assert time.monotonic() < deadline and "ended with" not in screen, \
                f"waited for {pattern!r}:\n{screen}"
            time.sleep(0.01)
