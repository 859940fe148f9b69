"""Two clerks in two browsers, on two servers that share one PostgreSQL."""

import os
from collections.abc import Iterator
from pathlib import Path

from clerk import Clerk, expect, field
from programs import COMMAND, LONG_UNDO, extract, serving
from run_time_schema import BILL, bill
from webdriver import ALT, ENTER, ESCAPE, chromium, until

NOTES = ["one", "two", "three", "four"]


def write_letters(database: str, folder: Path) -> None:
    for name in NOTES:
        (folder / f"{name}.txt").write_text(f"Bill B-{name} of 3 March 2026\n\nTea  1  4.50\n\nTo pay: 4.50\n")
    replies = {f"B-{name}": [bill(None, 4.5, ("Tea", 1, 4.5))] for name in NOTES}
    files = [folder / f"{name}.txt" for name in NOTES]
    extract(["--schema", BILL, "--dead-letters", database, *files], replies, ["Tea"])


def number_and_approve(clerk: Clerk) -> None:
    clerk.fill("The bill's number", "B-" + clerk.title().removesuffix(".txt"))
    clerk.approve()


def two_clerks_get_different_letters(first: Clerk, second: Clerk) -> None:
    for clerk in (first, second):
        clerk.browser.type(ESCAPE + ENTER)
    expect({first.title(), second.title()}, {"one.txt", "two.txt"})
    second.queue()
    second.browser.find("td", "clerk-1 has it open")


def a_letter_is_taken_over_with_its_draft(first: Clerk, second: Clerk) -> None:
    title = first.title()
    first.fill("The bill's number", "B-")
    first.saved()
    second.open(title)
    second.browser.find(".closed", "clerk-1 is working on this letter")
    second.browser.find(field("The bill's number") + "[readonly]")
    second.passes_axe("claimed")
    second.browser.click("button", "Take over")
    second.browser.find("button", "Approve")
    expect(second.value("The bill's number"), "B-")
    first.browser.find(".closed", "clerk-2 is working on this letter")
    number_and_approve(second)
    first.browser.find(".closed", "Approved by clerk-2")
    first.browser.press(ALT, ENTER)
    until(lambda: first.title() != title, "the next letter")
    assert first.title() != second.title()
    expect(first.browser.texts(".closed, #toast p"), [])


def edits_that_cross_are_both_kept(first: Clerk, second: Clerk) -> None:
    """The first clerk is cut off while the second adds a row, so neither sees the other's edits."""
    title = first.title()
    first.browser.set_offline(True)
    first.fill("Lines, row 1, Quantity", "3")
    first.fill("The bill's number", "from the first")
    second.open(title)
    second.browser.click("button", "Take over")
    second.browser.click('[aria-label="Add a row above Lines, row 1"]')
    second.browser.type(f"Cake{ENTER}1{ENTER}0")
    second.fill("The bill's number", "from the second")
    second.saved()
    first.browser.set_offline(False)
    until(lambda: second.column("Quantity") == ["1", "3"], "the first clerk's edit, in its own row")
    expect(sorted(second.browser.texts(".options.clash bdi")), ["from the first", "from the second"])
    second.browser.click(".options.clash button", "from the second")
    until(lambda: not second.browser.texts(".options.clash"), "the clash to go")
    expect(second.value("The bill's number"), "from the second")


def a_claim_lapses(first: Clerk, second: Clerk, address: str) -> None:
    """The second clerk opens a letter on a server whose claims are short, and is then cut off."""
    title = second.title()
    second.queue()
    second.sit_down(address, "clerk-2")
    second.open(title)
    second.browser.set_offline(True)
    first.open(title)
    first.browser.find("button", "Approve")
    number_and_approve(first)


def steps(first: Clerk, folder: Path) -> Iterator[str]:
    database = os.environ["POSTGRES_URL"]
    write_letters(database, folder)
    review = [COMMAND, "review", database, "--schema", BILL, *LONG_UNDO, "--folder"]
    with (
        serving(*review, folder / "one", "--claim", "3600") as one,
        serving(*review, folder / "two", "--claim", "3600") as two,
        chromium() as browser,
    ):
        second = Clerk(browser)
        first.sit_down(one.address, "clerk-1")
        second.sit_down(two.address, "clerk-2")
        for step in [two_clerks_get_different_letters, a_letter_is_taken_over_with_its_draft, edits_that_cross_are_both_kept]:
            step(first, second)
            yield step.__name__
        with serving(*review, folder / "three", "--claim", "2") as three:
            a_claim_lapses(first, second, three.address)
            yield a_claim_lapses.__name__
        for server in (one, two):
            server.stop()
    received = one.received + two.received
    expect(sorted(row["who"] for row in received), ["clerk-1", "clerk-2"])
    yield "each decision is received once"
