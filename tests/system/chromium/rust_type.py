"""One clerk on the letters of the `review` example, which is mounted under a prefix in another app."""

from collections.abc import Iterator
from pathlib import Path

from clerk import Clerk, expect, field
from programs import EXAMPLE, LONG_UNDO, Server, serving
from webdriver import ALT, CONTROL, DOWN, ENTER, ESCAPE, SHIFT, Browser, until

MAIL = "mail from <b>Oak & Ash</b>"


def the_queue_is_filtered_and_searched(clerk: Clerk, browser: Browser) -> None:
    assert "/admin/review/" in clerk.address, clerk.address
    expect(browser.texts("#reviewer bdi"), ["clerk-1"])
    clerk.passes_axe("queue")
    browser.type("/TIDEW")
    browser.find("h1", "1 letter")
    until(lambda: browser.texts("td a") == ["tidewater.xlsx"], "the search")
    browser.click("a", "Clear filters")
    browser.click("nav a", "Two readings")
    until(lambda: browser.texts("td a") == ["harbour.pdf"], "the filter")


def a_pdf_shows_both_readings_and_plain_reasons(clerk: Clerk, browser: Browser) -> None:
    clerk.open("harbour.pdf")
    clerk.sees_box("current", "1,420.00")
    clerk.sees_box("option", "1,294.00")
    [reason] = browser.texts(".note.problem > span")
    expect(reason, "The sum of the lines (1,294.00) plus the tax comes to 1,294.00, but the total is 1,420.00.")
    expect(browser.texts("label").count("Invoice number"), 1)
    clerk.passes_axe("dispute")
    browser.click(".note.problem .place", "1,294.00")
    clerk.sees_box("current", "240.00")
    browser.type("2")
    clerk.sees_value("Total", "1294.00")
    browser.find(".state .badge", "No issues left")
    browser.type("1")
    browser.find(".note.problem", "but the total is")


def field_and_evidence_are_in_view_at_any_width(clerk: Clerk, browser: Browser) -> None:
    for width, height, scheme in [(760, 800, "dark"), (390, 760, "light")]:
        browser.resize(width, height)
        browser.emulate("setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        clerk.queue()
        clerk.passes_axe(f"queue-{width}")
        clerk.open("harbour.pdf")
        for label, words in [("Payment, Account", "DE89 3704 0044 0532 0130 00"), ("Total", "1,420.00")]:
            browser.click(field(label))
            clerk.sees_box("current", words)
            assert clerk.is_in_view(field(label)) and clerk.is_in_view("button.primary")
        clerk.passes_axe(f"letter-{width}")
    browser.resize(1360, 900)


def the_picture_fills_a_field_however_it_is_turned(clerk: Clerk, browser: Browser) -> None:
    clerk.open("harbour.pdf")
    clerk.fill("Issued", "")
    clerk.drag_over("3 March 2026")
    clerk.sees_value("Issued", "2026-03-03")
    browser.click(field("Supplier"))
    browser.double_click(clerk.point_at("Larkspur"))
    browser.click(field("Order number"))
    for tool in ["Zoom in", "Turn the pages"]:
        browser.click(f'[aria-label="{tool}"]')
    clerk.sees_box("current", "58213")
    clerk.fill("Order number", "")
    browser.click_at(clerk.point_at("58213"))
    clerk.sees_value("Order number", "58213")
    clerk.sees_value("Supplier", "Harbour Office Supplies")
    browser.click('[aria-label="Zoom out"]')


def rows_keep_their_history_when_others_come_and_go(clerk: Clerk, browser: Browser) -> None:
    clerk.fill("Lines, row 3, Quantity", "7")
    browser.find(".note.edited", "Was 6")
    browser.double_click(browser.middle_of('[aria-label="Remove Lines, row 1"]'))
    browser.find(".note.edited", "Removed: Standing desk")
    expect(clerk.column("Quantity"), ["4", "7"])
    browser.click('[aria-label="Restore: Lines, row 2, Quantity"]')
    clerk.sees_value("Lines, row 2, Quantity", "6")
    browser.click("button", "Put back")
    clerk.sees_value("Lines, row 1, Description", "Standing desk, oak")
    browser.click('[aria-label="Add a row above Lines, row 3"]')
    browser.type(f"Delivery{ENTER}1{ENTER}126")


def a_default_is_seen_before_it_is_approved(clerk: Clerk, browser: Browser) -> None:
    clerk.fill("Days to pay", "")
    browser.find(".note.result", "default: 30")
    clerk.passes_axe("rows")
    clerk.approve()


def no_key_reaches_the_next_record(clerk: Clerk, browser: Browser) -> None:
    clerk.sees("corner-hardware.png")
    browser.type("u")
    clerk.sees("harbour.pdf")
    expect(clerk.column("Amount"), ["1000.00", "240.00", "126", "54.00"])
    clerk.approve()
    clerk.sees("corner-hardware.png")
    browser.type("Kassel")
    browser.click_at(browser.middle_of(".pages"))
    browser.type("Ulm, Kassel")
    clerk.sees("corner-hardware.png")
    browser.find("#undo button", "harbour.pdf")


def a_scan_has_boxes(clerk: Clerk, browser: Browser) -> None:
    clerk.open("corner-hardware.png")
    expect(browser.texts(".note.edited"), [])
    browser.find(".note.doubt", "hard to read")
    clerk.sees_box("current", "CH-77%)")
    clerk.passes_axe("scan")
    browser.type(f"{ENTER}CH-7731")
    clerk.approve()


def a_missed_line_of_a_sheet_becomes_a_row_with_one_key(clerk: Clerk, browser: Browser) -> None:
    clerk.sees("tidewater.xlsx")
    browser.find(".flow td.amount", "-25.00")
    expect(len(browser.texts(".options.missed button")), 2)
    browser.find(".box.option")
    clerk.passes_axe("sheet")
    browser.type("11")
    expect(clerk.column("Description"), ["Business cards", "Posters, A2", "Rush fee", "Rush fee refunded", "Letterheads"])
    clerk.approve()


def html_is_shown_as_a_reader_sees_it(clerk: Clerk, browser: Browser) -> None:
    clerk.sees("mill-lane.html")
    browser.find(".flow td", "Fruit & nut basket")
    expect(browser.texts(".flow :is(script, img, a, link, style)"), [])
    assert "taken" not in browser.texts(".flow")[0] + browser.run("return document.title")
    browser.click(field("Lines, row 1, Amount"))
    clerk.sees_box("current", "96.00")
    clerk.passes_axe("html")
    browser.press(CONTROL, SHIFT, ENTER)
    clerk.answer("Sent back")
    clerk.has_decided("mill-lane.html")


def dates_are_refused_in_plain_words_and_selected(clerk: Clerk, browser: Browser) -> None:
    clerk.sees("fernhill.txt")
    browser.press(CONTROL, ENTER)
    browser.find("#toast", "Not approved: 2 issues left")
    browser.find(field("Invoice number") + '[aria-invalid="true"]:focus')
    clerk.drag_over("FW/77")
    clerk.sees_value("Invoice number", "FW/77")
    browser.double_click(clerk.point_at("Skylights"))
    clerk.fill("Issued", "2026-02-30")
    browser.find(".field:has(:focus) .note.problem", "no day of the calendar")
    clerk.fill("Issued", "03/04/2026")
    browser.find(".field:has(:focus) .note.problem", "April")
    clerk.drag_over("11 March 2026")
    clerk.sees_value("Issued", "2026-03-11")
    clerk.approve()


def wide_text_keeps_its_columns_and_is_read_in_its_locale(clerk: Clerk, browser: Browser) -> None:
    clerk.sees("eschenau.txt")
    expect(clerk.point_at("Seifenspender")[1], clerk.point_at("566,50")[1])
    picks = [("1, Quantity", "1.000", 1000), ("1, Amount", "1.500 €", 1500), ("3, Amount", "12,50-", -12.5)]
    for label, words, number in [(f"Lines, row {at}", *rest) for at, *rest in picks] + [("Total", "2.054,-", 2054)]:
        browser.click(field(label))
        clerk.drag_over(str(words))
        expect(float(until(lambda: clerk.value(label), label)), number)
    clerk.passes_axe("wide")
    clerk.approve()


def the_keyboard_alone_waives_a_rule_and_approves(clerk: Clerk, browser: Browser) -> None:
    clerk.sees("northlight.pdf")
    expect(clerk.focused(), "Lines, row 2, Quantity")
    clerk.tab_to("Waive")
    browser.type(ENTER)
    browser.find("dialog[open] input")
    clerk.passes_axe("waiver")
    clerk.answer("The hire was free")
    browser.find(".note.waived", "The hire was free")
    browser.press(SHIFT, ENTER)
    browser.type(ESCAPE + DOWN)
    clerk.tab_to("Add a row above Lines, row 1")
    browser.type(f"{ENTER}Retouching{ENTER}1{ENTER}0")
    clerk.saved()
    expect(clerk.column("Quantity"), ["1", "12", "0"])
    clerk.tab_to("Note")
    browser.type("uct?1")
    clerk.approve()


def a_long_pdf_loads_only_the_pages_in_view(clerk: Clerk, browser: Browser) -> None:
    clerk.sees("meridian.pdf")
    expect(len(browser.texts(".pages:not([hidden]) .page")), 200)
    browser.click(field("Lines, row 1, Amount"))
    clerk.sees_box("current", "891.00")
    browser.find('img[alt="Page 200"]')
    clerk.fill("Page", "120" + ENTER)
    until(lambda: clerk.is_in_view('img[alt="Page 120"]'), "page 120")
    assert len(browser.texts(".leaf img")) <= 10
    browser.press(ALT, ENTER)


def hostile_text_stays_text(clerk: Clerk, browser: Browser) -> None:
    clerk.sees(MAIL)
    browser.find(".flow", "</pre><script>document.title")
    browser.find(".flow", "Deposit ‹U+202E›89,90")
    expect(clerk.value("Order number"), "9007199254740993")
    for label, words in [("Supplier", "Oak & Ash"), ("Lines, row 1, Description", "מדף אלון")]:
        browser.click(field(label))
        clerk.sees_box("current", words)
    browser.type(ESCAPE + "c")
    browser.find(".conversation:not([hidden]) .reply", "<img src=x onerror=alert(1)>")
    assert "\u202e" not in browser.run("return document.body.textContent")
    expect(browser.texts("main :is(script, img)"), [])
    clerk.passes_axe("conversation")
    clerk.choose("Currency", "EUR")
    clerk.approve()


def a_record_is_written_from_nothing(clerk: Clerk, browser: Browser) -> None:
    clerk.sees("copperpot.txt")
    browser.type(f"{ENTER}Copperpot{ENTER}CK-902{ENTER}17 March 2026")
    browser.find(".note.result", "2026-03-17")
    clerk.fill("Total", "64")
    browser.click("button", "Add a row")
    browser.type(f"Carving knife{ENTER}2{ENTER}64")
    clerk.choose("Currency", "EUR")
    clerk.choose("Payment: kind", "Card")
    clerk.fill("Payment, Last digits", "12")
    browser.find(".field:has(:focus) .note.problem", "digits")
    browser.type("34")
    clerk.approve()


def a_sample_shows_its_warning_and_stays_unchanged(clerk: Clerk, browser: Browser) -> None:
    clerk.sees("greenway.md")
    browser.find(".flow th", "Amount")
    browser.find(".note.doubt", "Warning")
    clerk.passes_axe("markdown")
    clerk.fill("Lines, row 1, Amount", "60")
    clerk.approve()


def a_decided_letter_has_no_live_buttons(clerk: Clerk, browser: Browser) -> None:
    clerk.queue()
    browser.find(".tally", "10 decided")
    browser.click(".latest a", "fernhill.txt")
    browser.find(".closed", "Approved by clerk-1")
    expect(clerk.value("Invoice number"), "FW/77")
    expect(browser.texts(".deciding :is(button:not(.place), input:not([readonly], .picker))"), [])
    clerk.passes_axe("decided")


def the_program_receives_each_decision_once(clerk: Clerk, server: Server) -> None:
    def record(title: str) -> dict[str, object]:
        return dict(server.delivery(document=title)["record"])

    harbour = server.delivery(document="harbour.pdf")["record"]
    expect(([line["amount"] for line in harbour["lines"]], harbour["term"]), ([1000, 240, 126, 54], 30))
    expect(record("corner-hardware.png")["number"], "CH-7731")
    expect(server.delivery(document="mill-lane.html")["verdict"], "rejected")
    expect((record("fernhill.txt")["number"], record("fernhill.txt")["issued"]), ("FW/77", "2026-03-11"))
    expect(record("eschenau.txt")["total"], 2054)
    waived = server.delivery(document="northlight.pdf")
    expect((waived["waived"], waived["why"], waived["who"]), (["The hire was free"], "uct?1", "clerk-1"))
    expect(record(MAIL)["order"], 9007199254740993)
    expect(record("copperpot.txt")["payment"], {"by": "card", "last_digits": "1234"})
    # The program has had the sample already, and nothing in it changed.
    until(lambda: len(server.received) == 9, "nine decisions")
    assert all(row["document"] != "greenway.md" for row in server.received)
    clerk.sit_down(server.address)
    clerk.browser.find("#progress", "Ready to train")


STEPS = [
    the_queue_is_filtered_and_searched,
    a_pdf_shows_both_readings_and_plain_reasons,
    field_and_evidence_are_in_view_at_any_width,
    the_picture_fills_a_field_however_it_is_turned,
    rows_keep_their_history_when_others_come_and_go,
    a_default_is_seen_before_it_is_approved,
    no_key_reaches_the_next_record,
    a_scan_has_boxes,
    a_missed_line_of_a_sheet_becomes_a_row_with_one_key,
    html_is_shown_as_a_reader_sees_it,
    dates_are_refused_in_plain_words_and_selected,
    wide_text_keeps_its_columns_and_is_read_in_its_locale,
    the_keyboard_alone_waives_a_rule_and_approves,
    a_long_pdf_loads_only_the_pages_in_view,
    hostile_text_stays_text,
    a_record_is_written_from_nothing,
    a_sample_shows_its_warning_and_stays_unchanged,
    a_decided_letter_has_no_live_buttons,
]


def steps(clerk: Clerk, folder: Path) -> Iterator[str]:
    with serving(EXAMPLE, "--folder", folder, "--signed-in", "clerk-1", *LONG_UNDO) as server:
        clerk.sit_down(server.address)
        for step in STEPS:
            step(clerk, clerk.browser)
            yield step.__name__
    with serving(EXAMPLE, "--folder", folder, "--undo", "0") as server:
        the_program_receives_each_decision_once(clerk, server)
        yield the_program_receives_each_decision_once.__name__
