"""What a person does on the review page, and what they see."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from programs import ROOT
from webdriver import BACKSPACE, CONTROL, ENTER, TAB, Browser, Point, until

AXE = ROOT / "tests/system/page-tools/node_modules/axe-core/axe.min.js"

# The rectangle of some words on the screen. On a picture it comes from the words' boxes, turned as the page is.
FIND_WORDS = """
    const [sought, pages] = [arguments[0], document.querySelector(".pages:not([hidden])")];
    const texts = document.createTreeWalker(pages, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const [range, start] = [new Range(), texts.currentNode.data.indexOf(sought)];
        if (start < 0) continue;
        range.setStart(texts.currentNode, start);
        range.setEnd(texts.currentNode, start + sought.length);
        return range.getBoundingClientRect().toJSON();
    }
    for (const image of pages.querySelectorAll(".leaf img")) {
        const { words } = await (await fetch(image.src.replace("/picture?", "/page?"))).json();
        const parts = sought.split(" ");
        const first = words.findIndex((_, at) => parts.every((part, by) => words[at + by]?.text === part));
        if (first < 0) continue;
        const [[left, top], [, , right, bottom]] = [words[first].box, words[first + parts.length - 1].box];
        const probe = image.parentElement.appendChild(document.createElement("div"));
        probe.style.position = "absolute";
        probe.style.inset = [top, 1 - right, 1 - bottom, left].map((edge) => `${edge * 100}%`).join(" ");
        const rectangle = probe.getBoundingClientRect().toJSON();
        probe.remove();
        return rectangle;
    }"""

IS_IN_VIEW = """(element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const pane = element.closest(".pages, .form, body").getBoundingClientRect();
    const [across, down] = [x + width / 2, y + height / 2];
    return width > 0 && across > pane.left && across < pane.right && down > pane.top && down < pane.bottom;
}"""

HAS_BOX = f"""
    const [kind, words] = arguments;
    const isAround = (box) => ["left", "top", "right", "bottom"]
        .every((edge) => Math.abs(box.getBoundingClientRect()[edge] - words[edge]) < 8);
    return [...document.querySelectorAll(`.box.${{kind}}`)].filter(isAround).some({IS_IN_VIEW});"""


def field(label: str) -> str:
    return f':is(input, select, textarea)[aria-label="{label}"]'


def expect(actual: object, expected: object) -> None:
    assert actual == expected, f"{actual!r} is not {expected!r}"


@dataclass
class Clerk:
    browser: Browser
    address: str = ""

    def sit_down(self, address: str, name: str | None = None) -> None:
        self.address = address
        self.browser.visit(address)
        self.browser.find(".queue")
        if name:
            self.browser.click("#reviewer button")
            self.answer(name)
            self.browser.find("#reviewer", name)

    def queue(self) -> None:
        self.browser.call("/url", url=self.address + "#")
        self.browser.find(".queue")

    def open(self, title: str) -> None:
        self.queue()
        self.browser.click("td a", title)
        self.sees(title)

    def sees(self, title: str) -> None:
        self.browser.find(".letter h1", title)

    def title(self) -> str:
        self.browser.find(".letter h1")
        return self.browser.texts(".letter h1")[0]

    def fill(self, label: str, text: str) -> None:
        self.browser.click(field(label))
        self.browser.press(CONTROL, "a")
        self.browser.type(BACKSPACE + text)

    def choose(self, label: str, option: str) -> None:
        self.browser.click(f"{field(label)} option", option)

    def value(self, label: str) -> str:
        self.browser.find(field(label))
        return str(self.browser.run("return document.querySelector(arguments[0]).value", field(label)))

    def sees_value(self, label: str, text: str) -> None:
        until(lambda: self.value(label) == text, f"{text!r} in {label}")

    def column(self, label: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((it) => it.value)"
        return list(self.browser.run(script, f'.line input[aria-label$="{label}"]'))

    def focused(self) -> str:
        return str(self.browser.run("const it = document.activeElement; return it.ariaLabel ?? it.textContent"))

    def tab_to(self, name: str) -> None:
        for _ in range(80):
            if name in self.focused() and self.browser.run("return document.activeElement.tabIndex >= 0"):
                return
            self.browser.press(TAB)
        raise AssertionError(f"the Tab key does not reach {name}")

    def rectangle_of(self, words: str) -> Any:
        return until(lambda: self.browser.run(FIND_WORDS, words), f"{words!r} in the document")

    def point_at(self, words: str) -> Point:
        box = self.rectangle_of(words)
        return round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)

    def drag_over(self, words: str) -> None:
        box, (_, middle) = self.rectangle_of(words), self.point_at(words)
        self.browser.drag((round(box["left"] + 1), middle), (round(box["right"] - 1), middle))

    def sees_box(self, kind: str, words: str) -> None:
        """Waits until a box of this kind lies closely around the words, and is in view."""
        until(lambda: self.browser.run(HAS_BOX, kind, self.rectangle_of(words)), f"a {kind} box on {words!r}")

    def is_in_view(self, selector: str) -> bool:
        return bool(self.browser.run(f"return ({IS_IN_VIEW})(arguments[0])", self.browser.find(selector)))

    def answer(self, text: str) -> None:
        self.browser.find("dialog[open] input")
        self.browser.press(CONTROL, "a")
        self.browser.type(text + ENTER)

    def saved(self) -> None:
        self.browser.find(".saved", "Saved")

    def approve(self) -> None:
        title = self.title()
        self.browser.find(".state .badge", "No issues left")
        self.browser.press(CONTROL, ENTER)
        self.has_decided(title)

    def has_decided(self, title: str) -> None:
        self.browser.find("#undo button", title)
        self.browser.find("h1")

    def passes_axe(self, name: str) -> None:
        """Also that nothing overflows the window. With SCREENSHOTS set to a folder, a picture is saved there."""
        if not self.browser.run("return 'axe' in window"):
            self.browser.run(AXE.read_text())
        if folder := os.environ.get("SCREENSHOTS"):
            self.browser.screenshot(Path(folder, f"{name}.png"))
        script = """const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
            return violations.flatMap(({ id, nodes }) => nodes.map((it) => `${id}: ${it.html} ${it.failureSummary}`))"""
        expect(self.browser.run(script), [])
        script = """return [...document.querySelectorAll("html, .bar, main, .pane, .pane > :is(header, footer), .form")]
            .filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => `${it.tagName}.${it.className}`)"""
        expect(self.browser.run(script), [])
