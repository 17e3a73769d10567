"""A headless Chromium, driven through its DevTools pipe. It opens local files only."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome")


class Browser:
    def __init__(self, process):
        self.process, self.session, self.calls = process, None, 0
        page = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **page, flatten=True)["sessionId"]
        self.call("Page.enable")

    def open(self, path, width):
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **screen)
        assert "errorText" not in self.call("Page.navigate", url=path.resolve().as_uri()), path
        self.evaluate(
            "document.readyState == 'complete' || new Promise(done => onload = () => done(true))"
        )

    def evaluate(self, code):
        answer = self.call(
            "Runtime.evaluate", expression=code, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params}
        message |= {"sessionId": self.session} if self.session else {}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self._read()).get("id") != self.calls:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def _read(self):
        pipe, message = self.process.stdout, bytearray()
        while not message.endswith(b"\0"):
            waiting = pipe.peek()
            assert waiting, "Chromium has stopped"
            message += pipe.read(waiting.find(b"\0") + 1 or len(waiting))
        return json.loads(message[:-1])


@contextmanager
def open_browser(profile):
    if os.name != "posix" or not (program := next(filter(None, map(shutil.which, NAMES)), None)):
        pytest.skip("the pages are checked in Chromium, on Linux or macOS; install `chromium`")
    options = ["--headless", "--remote-debugging-pipe", f"--user-data-dir={profile}"]
    options += ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    options += ["--no-first-run", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
    options += ["--no-sandbox"] * (os.geteuid() == 0)  # Its sandbox refuses to start as root.
    # It listens on descriptor 3 and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()
