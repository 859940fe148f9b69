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
TAB, SHIFT, DOWN = "\ue004", "\ue008", "\ue015"
PATIENCE_SECONDS = 60

Point = tuple[int, int]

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

# The driver aims first and presses later, and the server's answer may move the element in between.
# Such a click is kept from whatever it would hit, and can be tried again.
GUARD_CLICK = """
    const [aimedAt, guard] = [arguments[0], new AbortController()];
    window.guardedClick = { guard, hasMissed: false };
    const check = (event) => {
        if (!event.isTrusted) return;
        if (event.type === "mousedown") guardedClick.hasMissed = !aimedAt.contains(event.target);
        if (!guardedClick.hasMissed) return;
        event.preventDefault();
        event.stopImmediatePropagation();
    };
    for (const type of ["mousedown", "mouseup", "click"]) {
        addEventListener(type, check, { capture: true, signal: guard.signal });
    }"""
END_GUARD = "window.guardedClick?.guard.abort(); return window.guardedClick?.hasMissed"


def until(probe: Callable[[], T | None], what: str) -> T:
    """The first true result of `probe`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.05)
    return result


class Moved(AssertionError):
    """The page changed between the finding of an element and its use."""


class Browser:
    def __init__(self, port: int) -> None:
        self.port, self.session = port, "/session"
        # Chromium does not start as root with its sandbox.
        flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
        options = {
            "goog:chromeOptions": {"binary": shutil.which("chromium"), "args": flags},
            "goog:loggingPrefs": {"browser": "ALL"},
            "unhandledPromptBehavior": "accept",
        }
        self.session += "/" + self.call("", capabilities={"alwaysMatch": options})["sessionId"]

    def call(self, command: str, verb: str = "POST", **body: object) -> Any:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=2 * PATIENCE_SECONDS)
        connection.request(verb, self.session + command, json.dumps(body) if verb == "POST" else None)
        response = connection.getresponse()
        value = json.load(response)["value"]
        if response.status != 200 and value["error"] in ("stale element reference", "element click intercepted"):
            raise Moved(value["message"])
        assert response.status == 200, f"{command}: {value['message']}"
        return value

    def run(self, script: str, *arguments: object) -> Any:
        return self.call("/execute/sync", script=script, args=arguments)

    def visit(self, address: str) -> None:
        """Loads the page anew, even if only the fragment differs."""
        self.call("/url", url="about:blank")
        self.call("/url", url=address)

    @contextmanager
    def other_tab(self) -> Iterator[None]:
        first = self.call("/window", "GET")
        self.call("/window", handle=self.call("/window/new", type="tab")["handle"])
        try:
            yield
        finally:
            self.call("/window", "DELETE")
            self.call("/window", handle=first)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((it) => it.textContent)"
        return list(self.run(script, selector))

    def find(self, selector: str, text: str = "") -> dict[str, str]:
        """Waits for an element that holds `text`, on a view that takes input."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .find((it) => it.textContent.includes(arguments[1]) && !it.closest("[inert], [aria-busy]"))"""
        return dict(until(lambda: self.run(script, selector, text), f"{selector} with {text!r}"))

    def click(self, selector: str, text: str = "") -> None:
        def attempt() -> bool:
            element = self.find(selector, text)
            [reference] = element.values()
            try:
                self.run(GUARD_CLICK, element)
                self.call(f"/element/{reference}/click")
            except Moved:
                self.run(END_GUARD)
                return False
            return not self.run(END_GUARD)

        until(attempt, f"a click on {selector}")

    def type(self, text: str) -> None:
        self.keys([(motion, key) for key in text for motion in ("keyDown", "keyUp")])

    def press(self, *chord: str) -> None:
        self.keys([("keyDown", key) for key in chord] + [("keyUp", key) for key in reversed(chord)])

    def keys(self, strokes: list[tuple[str, str]]) -> None:
        actions = [{"type": motion, "value": key} for motion, key in strokes]
        self.call("/actions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def drag(self, start: Point, end: Point) -> None:
        self.mouse("mousePressed", start, clickCount=1)
        self.mouse("mouseMoved", end, buttons=1)
        self.mouse("mouseReleased", end, clickCount=1)

    def double_click(self, point: Point) -> None:
        """The count of clicks is given, since on a slow machine the browser would see two single ones."""
        for count in (1, 2):
            self.click_at(point, count)

    def click_at(self, point: Point, count: int = 1) -> None:
        for motion in ("mousePressed", "mouseReleased"):
            self.mouse(motion, point, clickCount=count)

    def mouse(self, motion: str, point: Point, **more: int) -> None:
        params = {"type": motion, "x": point[0], "y": point[1], "button": "left", **more}
        self.call("/goog/cdp/execute", cmd="Input.dispatchMouseEvent", params=params)

    def middle_of(self, selector: str, text: str = "") -> Point:
        script = """arguments[0].scrollIntoView({ block: "nearest" });
            const { x, y, width, height } = arguments[0].getBoundingClientRect();
            return [x + width / 2, y + height / 2].map(Math.round)"""
        x, y = self.run(script, self.find(selector, text))
        return x, y

    def emulate(self, setting: str, **params: object) -> None:
        self.call("/goog/cdp/execute", cmd=f"Emulation.{setting}", params=params)

    def resize(self, width: int, height: int) -> None:
        self.emulate("setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def set_offline(self, is_offline: bool) -> None:
        self.call("/chromium/network_conditions", network_conditions={"offline": is_offline, "latency": 0, "throughput": -1})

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
                browser.resize(1360, 900)
                yield browser
            finally:
                browser.call("", "DELETE")
        finally:
            driver.terminate()
