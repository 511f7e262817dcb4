"""Headless Chromium, driven through its DevTools pipe, so that no port is opened."""

import itertools
import json
import os
import subprocess
from contextlib import contextmanager

_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]


class Tab:
    """One page of a running browser."""

    def __init__(self, process):
        self._process = process
        self._numbers = itertools.count()
        self._unread = b""
        self._session = {}
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Network.enable")
        # The page's own policy would hide a failure to escape, so the tests go without it.
        self.call("Page.setBypassCSP", enabled=True)

    def open(self, path, width=1100, media=""):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=800,
            deviceScaleFactor=1,
            mobile=False,
        )
        self.call("Emulation.setEmulatedMedia", media=media)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self._receive()
        return self

    def evaluate(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"[...{found}].map(each => each.textContent)")

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def call(self, method, **parameters):
        number = next(self._numbers)
        message = {"id": number, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self._receive()).get("id") != number:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read(1 << 20)
            assert chunk, "Chromium has stopped"
            self._unread += chunk
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
            # An open dialog would block the page for ever.
            assert message["method"] != "Page.javascriptDialogOpening", "a script ran"
        return message


@contextmanager
def chromium(executable, profile):
    """Yield a tab of a new browser, whose settings are kept in the folder `profile`."""
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    command = [executable, *_FLAGS, *as_root, f"--user-data-dir={profile}"]
    # Chromium reads commands on descriptor 3 and answers on 4. It quits when 3 is closed.
    redirected = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command]
    with subprocess.Popen(redirected, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Tab(process)
        finally:
            process.terminate()
