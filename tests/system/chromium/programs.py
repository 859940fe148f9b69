"""The programs behind the page: the `review` example, and the command with a scripted model."""

import json
import os
import re
import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from webdriver import until

ROOT = Path(__file__).resolve().parents[3]
SAMPLES = ROOT / "examples/samples/review"
BUILT = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug"
EXAMPLE, COMMAND = BUILT / "review", BUILT / "repair"

# However slow the machine, no decision is handed over before a test has had its chance to undo it.
LONG_UNDO = ["--undo", "3600"]

Arguments = Sequence[str | Path]


class Server:
    """A program that serves the page, and prints what it receives as lines of JSON."""

    def __init__(self, command: Arguments) -> None:
        self.received: list[Any] = []
        self.said: list[str] = []
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")
        self.readers = [
            threading.Thread(target=self.received.extend, args=[map(json.loads, self.process.stdout or [])]),
            threading.Thread(target=self.said.extend, args=[self.process.stderr or []]),
        ]
        for reader in self.readers:
            reader.start()

    @property
    def address(self) -> str:
        def printed() -> str | None:
            found = re.search(r"http://\S+", "".join(self.said))
            assert found or self.process.poll() is None, "".join(self.said)
            return found[0] if found else None

        return until(printed, "the server's address")

    def delivery(self, **wanted: str) -> Any:
        return until(lambda: [row for row in self.received if wanted.items() <= row.items()], f"{wanted}")[0]

    def stop(self, how: signal.Signals = signal.SIGINT) -> None:
        self.process.send_signal(how)
        self.process.wait()
        for reader in self.readers:
            reader.join()


@contextmanager
def serving(*command: str | Path) -> Iterator[Server]:
    server = Server(command)
    try:
        yield server
    finally:
        server.stop(signal.SIGKILL)


def extract(arguments: Arguments, replies: dict[str, list[Any]], item_words: Sequence[str] = ()) -> None:
    """Runs `repair extract`. A document that holds a key of `replies` gets its replies in turn, the last for good."""

    def reply_to(messages: list[Any]) -> str:
        parts = [turn["content"] for turn in messages]
        texts = [part if isinstance(part, str) else "".join(it.get("text", "") for it in part) for part in parts]
        if lines := re.findall(r"^(L\d+): (.*)", texts[-1], re.MULTILINE):
            return json.dumps({name: any(word in line for word in item_words) for name, line in lines})
        script = next(script for marker, script in replies.items() if marker in "".join(texts))
        reply = script.pop(0) if len(script) > 1 else script[0]
        return reply if isinstance(reply, str) else json.dumps(reply)

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            message = {"role": "assistant", "content": reply_to(request["messages"])}
            body = json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).encode()
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        environment = {"PATH": os.environ["PATH"], "OPENAI_BASE_URL": f"http://127.0.0.1:{model.server_port}/v1"}
        command = [COMMAND, "extract", "--model", "openai/scripted", "--mode", "prompt", "-j", "1", *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        model.shutdown()
    statuses = [json.loads(row)["status"] for row in done.stdout.splitlines()]
    assert len(statuses) == len(replies) and not {"valid", "error"} & {*statuses}, done.stdout + done.stderr
