"""Works on the review page as clerks would. Usage: main.py [SUITE...], with POSTGRES_URL set for `team`."""

import sys
import tempfile
import time
from pathlib import Path

import run_time_schema
import rust_type
import team
from clerk import Clerk, expect
from webdriver import chromium

SUITES = {"rust_type": rust_type.steps, "run_time_schema": run_time_schema.steps, "team": team.steps}


def main(names: list[str]) -> None:
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        clerk = Clerk(browser)
        for name in names or SUITES:
            folder = Path(scratch, name)
            folder.mkdir()
            try:
                for passed in SUITES[name](clerk, folder):
                    # Each refusal of the server is logged too, and the steps look for those on the page.
                    expect([error for error in browser.errors() if "/api/" not in error], [])
                    print(f"{time.monotonic() - started:4.0f} s  {name}: {passed.replace('_', ' ')}", flush=True)
            except AssertionError:
                # The reasons come last, since a long log is read from its end.
                page = browser.run("return document.body.innerText")
                print(page, *browser.errors(), *browser.texts(".state, .note"), sep="\n", flush=True)
                raise


if __name__ == "__main__":
    main(sys.argv[1:])
