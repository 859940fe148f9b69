"""Works through the sample letters as a clerk would. Usage: review.py PROGRAM [FOLDER FOR SCREENSHOTS]"""

import json
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from webdriver import ALT, BACKSPACE, CONTROL, ENTER, ESCAPE, Browser, chromium, until

MAIL = "mail from <b>Oak & Ash</b>"


@dataclass
class Desk:
    """The page in a browser, and what the program behind it has received."""

    browser: Browser
    address: str
    received: list[Any]
    screenshots: Path | None

    def queue(self) -> None:
        self.browser.call("/url", url=self.address + "#")
        self.browser.find(".queue")

    def open(self, title: str) -> None:
        self.queue()
        self.browser.click("td a", title)
        self.browser.find(".letter h1", title)

    def fill(self, label: str, text: str) -> None:
        self.browser.click(field(label))
        self.browser.press(CONTROL, "a")
        self.browser.type(BACKSPACE + text)

    def choose(self, label: str, option: str) -> None:
        self.browser.click(f"{field(label)} option", option)

    def value(self, label: str) -> str:
        return str(self.browser.run("return arguments[0].value", self.browser.find(field(label))))

    def focused(self) -> str:
        return str(self.browser.run("return document.activeElement.ariaLabel"))

    def select(self, words: str) -> None:
        """Drags the mouse over words of the document."""
        script = """
            const nodes = document.createTreeWalker(document.querySelector(".text"), NodeFilter.SHOW_TEXT);
            while (nodes.nextNode() && !nodes.currentNode.data.includes(arguments[0]));
            const [range, start] = [new Range(), nodes.currentNode.data.indexOf(arguments[0])];
            range.setStart(nodes.currentNode, start);
            range.setEnd(nodes.currentNode, start + arguments[0].length);
            const { left, right, top, height } = range.getBoundingClientRect();
            return [left + 1, right - 1].map((x) => [x, top + height / 2].map(Math.round));"""
        self.browser.drag(*self.browser.run(script, words))

    def answer(self, text: str) -> None:
        self.browser.find("dialog[open] input")
        self.browser.type(text + ENTER)

    def approve(self, title: str) -> None:
        self.browser.find(".deciding .badge", "No issues left")
        self.browser.press(CONTROL, ENTER)
        self.decided(title)

    def decided(self, title: str) -> None:
        self.browser.find("#toast:has(button)", title)
        until(lambda: title not in self.browser.texts("h1"), "the next letter")
        self.browser.find("h1")

    def shoot(self, name: str) -> None:
        for scheme in ("dark", "light") if self.screenshots else ():
            self.browser.emulate("setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
            self.browser.screenshot(Path(f"{self.screenshots}/{name}-{scheme}.png"))

    def delivery(self, title: str) -> Any:
        return until(lambda: [it for it in self.received if it["document"] == title], f"the decision on {title}")[0]


def field(label: str) -> str:
    return f':is(input, select, textarea)[aria-label="{label}"]'


def expect(actual: object, expected: object) -> None:
    assert actual == expected, f"{actual!r} is not {expected!r}"


def the_queue_is_filtered(desk: Desk, browser: Browser) -> None:
    desk.queue()
    expect(len(browser.texts("tbody tr")), 10)
    desk.shoot("queue")
    browser.click("nav a", "Two readings")
    browser.find("h1", "1 letter")
    expect(browser.texts("td a"), ["harbour.txt"])
    browser.press(ENTER)
    browser.find(".letter h1", "harbour.txt")
    browser.click("#reviewer")
    desk.answer("clerk-1")
    browser.find("#reviewer", "clerk-1")


def a_dispute_shows_both_readings_and_rows_are_edited(desk: Desk, browser: Browser) -> None:
    desk.open("harbour.txt")
    expect((desk.focused(), browser.texts("mark.current")), ("Total", ["1,420.00"]))
    expect(browser.texts(".readings bdi"), ["1420.00", "1294.00"])
    desk.shoot("dispute")
    browser.click(".readings button", "1294.00")
    browser.find(".deciding .badge", "No issues left")
    browser.find("mark.current", "1,294.00")
    browser.click(".readings button", "1420.00")
    browser.find(".note.problem", "add up")

    browser.click('[aria-label="Remove Lines, row 2"]')
    expect(desk.value("Lines, row 2, Description"), "Cable tray")
    expect(browser.texts(".note.edited"), [])
    browser.click("button", "Add a row")
    browser.type(f"Lamps and delivery{ENTER}1{ENTER}366")
    desk.shoot("rows")
    desk.approve("harbour.txt")


def hostile_text_stays_text(desk: Desk, browser: Browser) -> None:
    desk.open(MAIL)
    [text] = browser.texts(".text")
    assert text.startswith("From: 🧾 Oak & Ash <b>Ltd</b>\r\n</pre><script>document.title"), text
    expect(desk.value("Order"), "9007199254740993")
    for label, evidence in [("Supplier", "Oak & Ash"), ("Lines, row 1, Description", "מדף אלון"), ("Total", "1,180.10")]:
        browser.click(field(label))
        expect(browser.texts("mark.current"), [evidence])
    desk.shoot("hostile")

    browser.type(ESCAPE + "c")
    browser.find(".conversation:not([hidden]) .reply", "<img src=x onerror=alert(1)>")
    desk.shoot("conversation")
    expect(browser.texts("main :is(script, img, b)"), [])
    expect(browser.run("return document.title"), f"{MAIL} · Review")

    # These letters are all shortcuts outside a field.
    desk.fill("Note", "sruqc?")
    desk.choose("Currency", "EUR")
    desk.approve(MAIL)


def a_selection_fills_the_field_and_a_reload_keeps_it(desk: Desk, browser: Browser) -> None:
    desk.open("fernhill.txt")
    browser.press(CONTROL, ENTER)
    browser.find("#toast", "Not approved: 2 issues left")
    expect([error for error in browser.errors() if "422" not in error], [])
    browser.find(field("Number") + '[aria-invalid="true"]:focus')
    desk.select("FW/77")
    browser.press(ENTER)
    expect(desk.focused(), "Issued")
    desk.select("11 March 2026")
    browser.find(".note .mended", "2026-03-11")
    desk.shoot("selection")
    browser.call("/refresh")
    expect((desk.value("Number"), desk.value("Issued")), ("FW/77", "11 March 2026"))
    desk.approve("fernhill.txt")


def an_undo_brings_back_the_letter_and_its_edits(desk: Desk, browser: Browser) -> None:
    desk.open("mill-lane.txt")
    desk.fill("Total", "1.340")
    browser.find(".note.doubt", "If you mean 1340")
    desk.fill("Total", "134")
    desk.approve("mill-lane.txt")
    browser.type(ESCAPE + "u")
    browser.find(".letter h1", "mill-lane.txt")
    expect(desk.value("Total"), "134")
    browser.type(ESCAPE + "r")
    desk.answer("Sent back")
    desk.decided("mill-lane.txt")


def an_image_is_shown_and_a_letter_is_skipped(desk: Desk, browser: Browser) -> None:
    desk.open("corner-hardware.png")
    until(lambda: browser.run("return document.querySelector('.files img').naturalWidth"), "the image")
    expect(len(browser.texts(".first .note.doubt")), 2)
    desk.shoot("image")
    browser.press(ALT, ENTER)
    browser.find(".letter h1", "northlight.pdf")


def a_pdf_is_shown_and_a_rule_is_waived(desk: Desk, browser: Browser) -> None:
    desk.open("northlight.pdf")
    shown = "return document.querySelector('iframe').contentDocument?.contentType === 'application/pdf'"
    until(lambda: browser.run(shown), "the PDF")
    browser.click("button", "Waive")
    desk.answer("The hire was free")
    browser.find(".note.waived", "The hire was free")
    desk.shoot("pdf")
    desk.approve("northlight.pdf")


def a_record_is_written_from_nothing(desk: Desk, browser: Browser) -> None:
    desk.open("copperpot.txt")
    desk.shoot("empty")
    for label, text in [("Supplier", "Copperpot"), ("Number", "CK-902"), ("Issued", "2026-03-17"), ("Total", "64")]:
        desk.fill(label, text)
    browser.click("button", "Add a row")
    browser.type(f"Carving knife{ENTER}2{ENTER}64")
    desk.choose("Currency", "EUR")
    desk.choose("Payment: kind", "Card")
    desk.fill("Payment, Last digits", "12")
    browser.find(".field:has(:focus) .note.problem", "match")
    browser.type("34")
    desk.approve("copperpot.txt")


def a_sample_is_amended(desk: Desk, browser: Browser) -> None:
    desk.open("greenway.txt")
    desk.fill("Due", "2026-04-19")
    desk.approve("greenway.txt")
    browser.find(".queue h1", "3 letters")


def other_shapes_have_a_form_too(desk: Desk, browser: Browser) -> None:
    desk.queue()
    browser.run(Path(__file__).with_name("shapes.js").read_text())
    expect([desk.value(it) for it in ("Zip", "Point, row 2", "Rates, 2", "Names")], ["0150", "2.50", "1.10", '"a"'])
    desk.shoot("shapes")
    browser.click('[aria-label="Remove Rates, 10"]')
    browser.click('[aria-label="Rates: Add an entry"]')
    desk.answer("__proto__")
    desk.fill("Rates, __proto__", "7")
    desk.choose("Fragile", "Yes")
    desk.choose("Size: kind", "Box")
    desk.fill("Size, Box, Cm", "30")
    desk.fill("Extra", "[1.0]")
    browser.click('[aria-label="Part: Fill in"]')
    desk.fill("Part, Postcode", "N1")
    edits = {".".join(it["path"]): it["json"] for it in browser.run("return draft.changes().edits")}
    expected = {
        "rates": '{"2":1.10,"__proto__":7}',
        "fragile": "true",
        "size": '{"box":{"cm":30}}',
        "extra": "[1.0]",
        "part": '{"postcode":"N1"}',
    }
    expect(edits, expected)


def the_program_receives_each_decision_once(desk: Desk, _: Browser) -> None:
    mail = desk.delivery(MAIL)
    expect((mail["verdict"], mail["who"], mail["why"]), ("approved", "clerk-1", "sruqc?"))
    expect((mail["record"]["order"], mail["record"]["currency"]), (9007199254740993, "EUR"))
    expect([line["amount"] for line in desk.delivery("harbour.txt")["record"]["lines"]], [1000, 54, 366])
    expect(desk.delivery("fernhill.txt")["record"]["issued"], "2026-03-11")
    expect(desk.delivery("mill-lane.txt")["verdict"], "rejected")
    expect(desk.delivery("northlight.pdf")["waived"], ["The hire was free"])
    expect(desk.delivery("copperpot.txt")["record"]["payment"], {"by": "card", "last_digits": "1234"})
    expect(desk.delivery("greenway.txt")["verdict"], "amended")
    expect(len(desk.received), 7)


STEPS = [
    the_queue_is_filtered,
    a_dispute_shows_both_readings_and_rows_are_edited,
    hostile_text_stays_text,
    a_selection_fills_the_field_and_a_reload_keeps_it,
    an_undo_brings_back_the_letter_and_its_edits,
    an_image_is_shown_and_a_letter_is_skipped,
    a_pdf_is_shown_and_a_rule_is_waived,
    a_record_is_written_from_nothing,
    a_sample_is_amended,
    other_shapes_have_a_form_too,
    the_program_receives_each_decision_once,
]


@contextmanager
def example(program: str) -> Iterator[tuple[str, list[Any]]]:
    """The address that the program prints, and a list that grows by what it receives."""
    command = [program, "--undo", "20"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as running:
        try:
            received: list[Any] = []
            threading.Thread(target=lambda: received.extend(map(json.loads, running.stdout or []))).start()
            yield next(line.split()[-1] for line in running.stderr or [] if "http://" in line), received
        finally:
            running.send_signal(signal.SIGINT)


def main(program: str, screenshots: str | None = None) -> None:
    with example(program) as (address, received), chromium() as browser:
        desk = Desk(browser, address, received, Path(screenshots) if screenshots else None)
        for step in STEPS:
            print(step.__name__.replace("_", " "), flush=True)
            try:
                step(desk, browser)
            except AssertionError:
                print(*browser.errors(), browser.run("return document.body.innerText"), sep="\n")
                raise
            expect(browser.errors(), [])


if __name__ == "__main__":
    main(*sys.argv[1:])
