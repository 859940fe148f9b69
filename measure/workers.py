"""Compares four `repair worker` processes with one, on a loopback model with latency.

    cargo build --release --bin repair
    tests/system/services --with postgres,rabbitmq python3 measure/workers.py target/release/repair
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

LATENCY_SECONDS = 0.2
CONCURRENCY = 4
SCHEMA = {
    "title": "Parcel",
    "type": "object",
    "properties": {"number": {"type": "integer", "x-extract": "grounded"}},
    "required": ["number"],
}


class SlowModel(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["content-length"])).decode()
        number = int(re.findall(r"Parcel number (\d+)", request)[-1])
        message = {"role": "assistant", "content": json.dumps({"number": number})}
        body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
        time.sleep(LATENCY_SECONDS)
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 128


def sql(statement: str) -> str:
    path = os.environ["SERVICES_PATH"] + os.pathsep + os.environ["PATH"]
    command = ["psql", os.environ["POSTGRES_URL"], "-Atc", statement]
    return subprocess.check_output(command, env={"PATH": path}, text=True).strip()


def documents_a_second(repair: Path, model_url: str, workers: int, documents: int) -> float:
    """From the start of the workers to the end of the last."""
    environment = {
        "REPAIR_MODEL": "openai/slow",
        "OPENAI_BASE_URL": model_url,
        "REPAIR_QUEUE": os.environ["AMQP_URL"],
        "REPAIR_DATABASE": os.environ["POSTGRES_URL"],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "schema.json").write_text(json.dumps(SCHEMA))
        Path(folder, "in").mkdir()
        for number in range(documents):
            Path(folder, "in", f"{number}.txt").write_text(f"Parcel number {number}")

        def start(*arguments: str) -> "subprocess.Popen[bytes]":
            command = [repair, *arguments, "--schema", "schema.json", "--quiet"]
            return subprocess.Popen(command, cwd=folder, env=environment)

        assert start("enqueue", "in").wait() == 0
        began = time.monotonic()
        running = [start("worker", "--until-empty", f"-j{CONCURRENCY}") for _ in range(workers)]
        codes = [worker.wait() for worker in running]
        seconds = time.monotonic() - began
    assert codes == [0] * workers
    assert sql("SELECT status, count(*) FROM repair_results GROUP BY 1") == f"valid|{documents}"
    sql("TRUNCATE repair_results")
    return documents / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repair", type=Path, help="the command")
    parser.add_argument("--documents", type=int, default=1000)
    arguments = parser.parse_args()
    server = ModelServer(("127.0.0.1", 0), SlowModel)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/v1"
    rates = {}
    for workers in (1, 4):
        rates[workers] = documents_a_second(arguments.repair.resolve(), url, workers, arguments.documents)
        ideal = workers * CONCURRENCY / LATENCY_SECONDS
        print(f"{workers} x {CONCURRENCY} at once: {rates[workers]:.1f} documents a second, of {ideal:.0f} at most")
    print(f"four workers over one: {rates[4] / rates[1]:.2f}")


if __name__ == "__main__":
    main()
