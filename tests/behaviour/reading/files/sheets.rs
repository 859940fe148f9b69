//! XLSX, XLS and ODS.

use std::fmt::Write;

use repair_files::{File, FileOptions};

use super::support::{fixture, links, odf, open, package, text, unread, xml};

fn xlsx(sheet: &str, others: &[(&str, &[u8])]) -> Vec<u8> {
    let workbook = xml(
        "workbook",
        "<sheets><sheet name='A' r:id='sheet'/></sheets><calcPr fullCalcOnLoad='1'/>",
    );
    let sheet = xml("worksheet", sheet);
    let links = links(others.iter().map(|(name, _)| name));
    let own = [
        ("sheet", sheet.as_bytes()),
        ("_rels/sheet.rels", links.as_bytes()),
    ];
    package(&workbook, &[&own, others].concat())
}

#[test]
fn as_data_a_workbook_gives_what_its_cells_store_in_each_format() {
    for name in ["workbook.xlsx", "workbook.xls", "workbook.ods"] {
        let bytes = fixture(&format!("samples/{name}"));
        let file = File::open(bytes, &FileOptions::new().with_cells()).unwrap();
        let cells = file.pages().unwrap().remove(0).cells;
        let texts: Vec<_> = cells.iter().map(|cell| cell.text.as_str()).collect();
        for stored in ["Oats\nrolled", "2026-03-04", "1234.5", "-5", "19.5%"] {
            assert!(texts.contains(&stored), "{name}: no {stored} in {texts:?}");
        }
    }
}

#[test]
fn a_workbook_reads_the_same_in_each_format() {
    let mut expected = "Bill\n\nAcme & Co\n\n\
                        Item\tDay\tAmount\n\
                        Oats  rolled\t04.03.2026\t1,234.50 €\n\
                        Refund\t\t-5.00\n\
                        Rate 590\t\t19.5%\n\
                        White on dark\t\t1,229.50\n\
                        Käse 日本\n\nThank you\n\x0cLong\n\nLong list\n\n"
        .to_owned();
    for row in 0..100 {
        let letters = ["é", "日"][row % 2].repeat(60);
        writeln!(expected, "{row} {letters}\t{row}\t{row}.25").unwrap();
    }
    expected += "\nEnd\n";
    for name in ["workbook.xlsx", "workbook.xls", "workbook.ods"] {
        assert_eq!(
            text(name, fixture(&format!("samples/{name}"))),
            expected,
            "{name}"
        );
    }
}

#[test]
fn a_number_is_shown_as_its_format_says() {
    for (value, id, code, expected) in [
        ("1.005", 200, "0.00", "1.01"),
        ("999.995", 4, "", "1,000.00"),
        ("1234567", 200, "#,##0,", "1,235"),
        ("-1234.5", 200, "#,##0.00;(#,##0.00)", "(1,234.50)"),
        ("42", 200, "00000", "00042"),
        ("4000001234561", 0, "", "4000001234561"),
        ("0.30000000000000004", 0, "", "0.3"),
        ("1e20", 4, "", "100000000000000000000"),
        ("46085", 14, "", "2026-03-04"),
        ("46085.4271", 200, "d mmm yyyy h:mm", "4 Mar 2026 10:15"),
    ] {
        let defined = format!("<numFmts><numFmt numFmtId='200' formatCode='{code}'/></numFmts>");
        let styles = xml(
            "styleSheet",
            &format!("{defined}<cellXfs><xf numFmtId='{id}'/></cellXfs>"),
        );
        let sheet = format!("<sheetData><row><c><v>{value}</v></c></row></sheetData>");
        let file = xlsx(&sheet, &[("styles", styles.as_bytes())]);
        assert_eq!(text("a.xlsx", file), format!("A\n\n{expected}\n"));
    }
}

#[test]
fn far_cells_take_no_room_and_merged_ones_show_the_first() {
    let sheet = "<sheetData><row r='1'><c r='A1'><v>1</v></c><c r='B1'><v>2</v></c></row>\
                 <row r='1048576'><c r='XFD1048576' t='inlineStr'><is><t>a_x000D_b</t></is></c></row></sheetData>\
                 <mergeCells><mergeCell ref='A1:C9'/></mergeCells>";
    assert_eq!(text("a.xlsx", xlsx(sheet, &[])), "A\n\n1\n\tab\n");
    let table = "<table:table table:name='A'><table:table-row>\
                 <table:table-cell table:number-columns-repeated='2' office:value='7'/></table:table-row>\
                 <table:table-row table:number-rows-repeated='1048575'>\
                 <table:table-cell table:number-columns-repeated='16384'/></table:table-row></table:table>";
    assert_eq!(text("a.ods", odf("", "spreadsheet", table)), "A\n\n7\t7\n");
}

#[test]
fn text_boxes_and_checkboxes_are_read() {
    let drawing = xml(
        "wsDr",
        "<sp><txBody><a:p><a:r><a:t>Due in May</a:t></a:r></a:p></txBody></sp>",
    );
    let controls = xml(
        "xml",
        "<shape><textbox><div>Paid<br></div></textbox><x:ClientData ObjectType='Checkbox'>\
         <x:Anchor>1, 0, 0, 0, 2, 0, 1, 0</x:Anchor><x:Checked>1</x:Checked></x:ClientData></shape>",
    );
    let sheet = "<sheetData><row><c><v>5</v></c></row></sheetData><drawing r:id='drawing'/><legacyDrawing r:id='vml'/>";
    let file = xlsx(
        sheet,
        &[
            ("drawing", drawing.as_bytes()),
            ("vml", controls.as_bytes()),
        ],
    );
    assert_eq!(text("a.xlsx", file), "A\n\n5\t☒ Paid\n\nDue in May\n");
}

#[test]
fn a_formula_without_its_result_is_unread() {
    for result in ["", "0"] {
        let cells = format!("<c><v>5</v></c><c><f>A1*2</f><v>{result}</v></c>");
        let file = xlsx(&format!("<sheetData><row>{cells}</row></sheetData>"), &[]);
        assert!(unread(&open("a.xlsx", file).unwrap()).contains("formula"));
    }
    let blank_result =
        "<sheetData><row><c><v>5</v></c><c t='str'><f>T(A1)</f><v/></c></row></sheetData>";
    assert_eq!(text("a.xlsx", xlsx(blank_result, &[])), "A\n\n5\n");
}
