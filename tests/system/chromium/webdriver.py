"""As much of WebDriver as the test needs, on the standard library."""

import base64
import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

ENTER, CONTROL, ALT, ESCAPE, BACKSPACE = "\ue007", "\ue009", "\ue00a", "\ue00c", "\ue003"
PATIENCE_SECONDS = 60

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def until(probe: Callable[[], T | None], what: str) -> T:
    """The first true result of `probe`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.05)
    return result


class Browser:
    def __init__(self, port: int) -> None:
        self.port, self.session = port, "/session"
        # Chromium does not start as root with its sandbox.
        flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
        options = {
            "goog:chromeOptions": {"binary": shutil.which("chromium"), "args": flags},
            "goog:loggingPrefs": {"browser": "ALL"},
        }
        self.session += "/" + self.call("", capabilities={"alwaysMatch": options})["sessionId"]

    def call(self, command: str, verb: str = "POST", **body: object) -> Any:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=2 * PATIENCE_SECONDS)
        connection.request(verb, self.session + command, json.dumps(body) if verb == "POST" else None)
        response = connection.getresponse()
        value = json.load(response)["value"]
        assert response.status == 200, f"{command}: {value['message']}"
        return value

    def run(self, script: str, *arguments: object) -> Any:
        return self.call("/execute/sync", script=script, args=arguments)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((it) => it.textContent)"
        return list(self.run(script, selector))

    def find(self, selector: str, text: str = "") -> dict[str, str]:
        """Waits for an element that holds `text`, on a view that has loaded."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .find((it) => it.textContent.includes(arguments[1]) && !it.closest("[inert]"))"""
        return dict(until(lambda: self.run(script, selector, text), f"{selector} with {text!r}"))

    def click(self, selector: str, text: str = "") -> None:
        [element] = self.find(selector, text).values()
        self.call(f"/element/{element}/click")

    def type(self, text: str) -> None:
        self.keys([(motion, key) for key in text for motion in ("keyDown", "keyUp")])

    def press(self, *chord: str) -> None:
        self.keys([("keyDown", key) for key in chord] + [("keyUp", key) for key in reversed(chord)])

    def keys(self, strokes: list[tuple[str, str]]) -> None:
        actions = [{"type": motion, "value": key} for motion, key in strokes]
        self.call("/actions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def drag(self, start: list[int], end: list[int]) -> None:
        moves = [{"type": "pointerMove", "x": x, "y": y} for x, y in (start, end)]
        actions = [moves[0], {"type": "pointerDown", "button": 0}, moves[1], {"type": "pointerUp", "button": 0}]
        self.call("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])

    def emulate(self, setting: str, **params: object) -> None:
        self.call("/goog/cdp/execute", cmd=f"Emulation.{setting}", params=params)

    def errors(self) -> list[str]:
        """What the console has shown since the last call, breaches of the content policy among it."""
        return [entry["message"] for entry in self.call("/se/log", type="browser") if entry["level"] == "SEVERE"]

    def screenshot(self, file: Path) -> None:
        file.write_bytes(base64.b64decode(self.call("/screenshot", "GET")))


@contextmanager
def chromium() -> Iterator[Browser]:
    with subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        try:
            ports = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout or [])
            browser = Browser(next(int(port[1]) for port in ports if port))
            try:
                browser.emulate("setDeviceMetricsOverride", width=1360, height=900, deviceScaleFactor=1, mobile=False)
                yield browser
            finally:
                browser.call("", "DELETE")
        finally:
            driver.terminate()
