"""`repair review` on the letters of `repair extract`, with tabs, reloads and a server that is killed."""

import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clerk import Clerk, expect, field
from programs import COMMAND, LONG_UNDO, SAMPLES, Server, extract, serving
from webdriver import Browser, until

BILL = Path(__file__).with_name("bill.schema.json")
SHAPES = Path(__file__).with_name("shapes.schema.json")


def bill(number: str | None, total: float, *lines: tuple[str, int, float]) -> dict[str, Any]:
    rows = [{"item": item, "quantity": quantity, "amount": amount} for item, quantity, amount in lines]
    return {"number": number, "issued": "2026-03-03", "lines": rows, "total": total}


def write_letters(store: Path) -> None:
    desks = [("Standing desk, oak", 2, 1000), ("Desk lamp", 4, 240), ("Cable tray", 6, 54)]
    cards = [("Business cards", 500, 42), ("Posters, A2", 20, 88), ("Letterheads", 250, 61.5)]
    replies = {
        "Harbour": [bill("INV-2041", 1420, *desks), bill("INV-2041", 1294, *desks), "Either could be meant."],
        "CORNER": [bill(None, 15.2, ("Wood screws", 2, 11.8), ("Wall plugs", 1, 3.4))],
        "Tidewater": [bill("TP-1177", 191.5, *cards)],
    }
    files = [SAMPLES / name for name in ("harbour.pdf", "corner-hardware.png", "tidewater.xlsx")]
    items = ["desk", "Desk", "tray", "Wood", "Wall", "cards", "Posters", "Rush", "Letterheads"]
    extract(["--schema", BILL, "--dead-letters", store, *files], replies, items)


def a_date_that_is_none_cannot_be_waived(clerk: Clerk, browser: Browser) -> None:
    clerk.open("harbour.pdf")
    clerk.sees_box("current", "1,420.00")
    clerk.sees_box("option", "1,294.00")
    browser.type("2")
    clerk.fill("Issued", "morgen")
    browser.find(".field:has(:focus) .note.problem")
    expect(browser.texts(".field:has(:focus) button[data-problem]"), [])
    browser.click_at(clerk.point_at("March"))
    clerk.sees_value("Issued", "2026-03-03")


def two_tabs_edit_one_record(clerk: Clerk, browser: Browser) -> None:
    clerk.saved()
    letter = browser.call("/url", "GET")
    with browser.other_tab():
        browser.visit(letter)
        clerk.sees_value("Total", "1294")
        browser.click('[aria-label="Add a row above Lines, row 1"]')
        clerk.fill("Lines, row 1, Item", "Delivery")
        clerk.fill("Lines, row 1, Quantity", "1")
        clerk.fill("Lines, row 1, Amount", "0")
        clerk.saved()
    until(lambda: clerk.column("Item")[0] == "Delivery", "the other tab's row")
    clerk.fill("Lines, row 4, Quantity", "60")
    browser.call("/refresh")
    until(lambda: clerk.column("Quantity") == ["1", "2", "4", "60"], "both tabs' edits")


def undo_names_its_decision(clerk: Clerk, browser: Browser) -> None:
    clerk.approve()
    with browser.other_tab():
        clerk.sit_down(clerk.address)
        clerk.open("tidewater.xlsx")
        browser.find(".flow td", "Rush fee")
        browser.type("11")
        clerk.approve()
    browser.double_click(browser.middle_of("#undo button", "harbour.pdf"))
    clerk.sees("harbour.pdf")
    expect(clerk.column("Quantity"), ["1", "2", "4", "60"])
    clerk.queue()
    expect(browser.texts(".latest a"), ["tidewater.xlsx"])
    clerk.open("harbour.pdf")
    clerk.approve()


def the_server_is_killed_in_the_middle_of_an_edit(clerk: Clerk, server: Server) -> None:
    browser = clerk.browser
    clerk.sees("corner-hardware.png")
    browser.click(field("Total"))
    clerk.sees_box("current", "15.20")
    clerk.fill("The bill's number", "CH-")
    clerk.saved()
    server.stop(signal.SIGKILL)
    browser.type("7731")
    browser.find("#trouble", "does not answer")
    browser.find(".state", "Not saved yet")
    expect(browser.texts(".state .badge"), ["Not checked"])
    clerk.passes_axe("no-answer")


def the_edit_is_saved_once_the_server_is_back(clerk: Clerk, server: Server) -> None:
    expect(server.address, clerk.address)
    clerk.saved()
    expect(clerk.browser.texts("#trouble"), [""])


def another_port_has_the_draft(clerk: Clerk, server: Server) -> None:
    clerk.sit_down(server.address, "clerk-1")
    clerk.open("corner-hardware.png")
    expect(clerk.value("The bill's number"), "CH-7731")
    clerk.approve()
    clerk.browser.find(".nothing", "All done")
    server.stop()
    records = {Path(row["id"]).name: row["record"] for row in server.received}
    expect((len(server.received), records["corner-hardware.png"]["number"]), (3, "CH-7731"))
    expect([line["quantity"] for line in records["harbour.pdf"]["lines"]], [1, 2, 4, 60])
    expect([line["amount"] for line in records["tidewater.xlsx"]["lines"]], [42, 88, 25, -25, 61.5])


def other_shapes_have_a_form_too(clerk: Clerk, folder: Path) -> None:
    browser, store = clerk.browser, folder / "parcels.jsonl"
    note = folder / "a-folder-with-a-long-name" / "and-another-with-a-longer-name-still" / "parcel.txt"
    note.parent.mkdir(parents=True)
    note.write_text("Parcel for N1")
    reply = """{"postcode": null, "sender": "\\u202e89,90", "point": [1, 2.50], "rates": {"10": 3, "2": 1.10},
        "size": "tube", "stops": [{"day": "2026-03-03", "depot": "North", "van": 7, "hours": 1.5, "scanned": true}]}"""
    extract(["--schema", SHAPES, "--dead-letters", store, note], {"Parcel for": [reply]})

    with serving(COMMAND, "review", store, "--schema", BILL, "--folder", folder / "other") as server:
        clerk.sit_down(server.address)
        browser.find(".banner", "Passed over: 1 letter")
        assert "All done" not in browser.texts("main")[0]

    with serving(COMMAND, "review", store, "--schema", SHAPES, "--undo", "0") as server:
        clerk.sit_down(server.address, "clerk-1")
        expect(browser.texts("td a"), ["parcel.txt"])
        clerk.open("parcel.txt")
        expect([clerk.value(it) for it in ("Sender", "Point, row 2", "Rates, 2")], ["‹U+202E›89,90", "2.50", "1.10"])
        clerk.fill("Postcode", "N1")
        browser.click('[aria-label="Remove Rates, 10"]')
        browser.click('[aria-label="Rates: Add an entry"]')
        clerk.answer("__proto__")
        clerk.fill("Rates, __proto__", "7")
        clerk.choose("Fragile", "Yes")
        clerk.choose("Size: kind", "Box")
        clerk.fill("Size, Box", "30")
        clerk.fill("Extra", "[1.5]")
        browser.click('[aria-label="Inner: Fill in"]')
        clerk.fill("Inner, Postcode", "N1")
        browser.resize(390, 760)
        browser.click(field("Stops, row 1, Hours"))
        clerk.passes_axe("shapes")
        browser.resize(1360, 900)
        browser.find(".state .badge", "No issues left")
        browser.click("button", "Approve")
        record = server.delivery(status="approved")["record"]
    edited = [record[key] for key in ("sender", "rates", "fragile", "size", "extra")] + [record["inner"]["postcode"]]
    expect(edited, ["\u202e89,90", {"2": 1.1, "__proto__": 7}, True, {"box": 30}, [1.5], "N1"])


def steps(clerk: Clerk, folder: Path) -> Iterator[str]:
    store = folder / "letters.jsonl"
    write_letters(store)
    review = [COMMAND, "review", store, "--schema", BILL, *LONG_UNDO]
    with serving(*review) as server:
        clerk.sit_down(server.address, "clerk-1")
        for step in [a_date_that_is_none_cannot_be_waived, two_tabs_edit_one_record, undo_names_its_decision]:
            step(clerk, clerk.browser)
            yield step.__name__
        the_server_is_killed_in_the_middle_of_an_edit(clerk, server)
        yield the_server_is_killed_in_the_middle_of_an_edit.__name__
    for restart, port in [(the_edit_is_saved_once_the_server_is_back, []), (another_port_has_the_draft, ["--port", "0"])]:
        with serving(*review, *port) as server:
            restart(clerk, server)
            yield restart.__name__
    other_shapes_have_a_form_too(clerk, folder)
    yield other_shapes_have_a_form_too.__name__
