//! DOCX, ODT and RTF.

use super::support::{collapsed, docx, fixture, odf, open, text, unread, xml};

fn run(text: &str) -> String {
    format!("<w:r><w:t>{text}</w:t></w:r>")
}

fn paragraph(text: &str) -> String {
    format!("<w:p>{}</w:p>", run(text))
}

fn word(content: &str) -> String {
    text("a.docx", docx(&format!("<w:p>{content}</w:p>"), &[]))
}

fn rtf(content: &str) -> String {
    text("a.rtf", format!("{{\\rtf1\\ansi {content}}}"))
}

#[test]
fn a_letter_reads_the_same_in_each_format() {
    let table = "\nItem\tQty\tAmount\nOats  rolled\t\t12.40\nTotal\t\t12.40\n";
    let expected =
        format!("Acme & Co Day rate 590.00 1 1. Käse 2. Привет 日本 {table} Paid Thank you");
    for name in ["letter.docx", "letter.odt", "letter.rtf"] {
        let text = text("misnamed.txt", fixture(&format!("samples/{name}")));
        assert_eq!(collapsed(&text), collapsed(&expected), "{name}");
        assert!(text.contains(table), "{name}: {text}");
    }
}

#[test]
fn tracked_changes_are_accepted() {
    let content = format!(
        "<w:del><w:r><w:delText>1</w:delText></w:r></w:del><w:moveFrom>{}</w:moveFrom><w:ins>{}</w:ins>",
        run("2"),
        run("Due 30")
    );
    assert_eq!(word(&content), "Due 30\n");
    let cell = |text| format!("<w:tc>{}</w:tc>", paragraph(text));
    let table = format!(
        "<w:tbl><w:tr><w:trPr><w:del/></w:trPr>{}</w:tr><w:sdt><w:sdtContent><w:tr>{}</w:tr></w:sdtContent></w:sdt></w:tbl>",
        cell("Gone"),
        cell("Due 30")
    );
    assert_eq!(text("a.docx", docx(&table, &[])), "Due 30\n");
    assert_eq!(rtf(r"Due {\deleted 20}{\revised 30}"), "Due 30\n");
    let changes = "<text:tracked-changes><text:p>20</text:p></text:tracked-changes>\
                   <text:p>Due <office:annotation><text:p>10?</text:p></office:annotation>30</text:p>";
    assert_eq!(text("a.odt", odf("", "text", changes)), "Due 30\n");
}

#[test]
fn a_style_hides_text_unless_a_run_shows_it() {
    let styles = xml(
        "w:styles",
        "<w:style w:styleId='A'><w:basedOn w:val='B'/></w:style>\
         <w:style w:styleId='B'><w:basedOn w:val='A'/><w:rPr><w:vanish/></w:rPr></w:style>",
    );
    let body = format!(
        "<w:p><w:pPr><w:pStyle w:val='A'/></w:pPr>{}<w:r><w:rPr><w:vanish w:val='0'/></w:rPr><w:t>Shown</w:t></w:r></w:p>",
        run("Hidden")
    );
    assert_eq!(
        text("a.docx", docx(&body, &[("styles", styles.as_bytes())])),
        "Shown\n"
    );
}

#[test]
fn white_text_is_read_only_where_something_may_lie_behind_it() {
    let white = format!(
        "{}<w:r><w:rPr><w:color w:val='FFFFFF'/></w:rPr><w:t>9</w:t></w:r>",
        run("1")
    );
    assert_eq!(word(&white), "1\n");
    assert_eq!(
        word(&format!("<w:pPr><w:shd w:fill='000080'/></w:pPr>{white}")),
        "19\n"
    );
    assert_eq!(word(&format!("<w:r><wp:anchor/></w:r>{white}")), "19\n");
    let colors = r"{\colortbl;\red255\green255\blue255;\red0\green0\blue128;}";
    assert_eq!(rtf(&format!(r"{colors}1{{\cf1 9}}")), "1\n");
    assert_eq!(rtf(&format!(r"{colors}\cbpat2 1{{\cf1 9}}")), "19\n");
}

#[test]
fn ticks_and_choices_are_read() {
    let field = |data: &str| {
        format!(
            "<w:r><w:fldChar w:fldCharType='begin'><w:ffData>{data}</w:ffData></w:fldChar></w:r>\
             <w:r><w:instrText>FORM</w:instrText></w:r><w:r><w:fldChar w:fldCharType='end'/></w:r>"
        )
    };
    let content = [
        &field("<w:checkBox><w:default w:val='0'/><w:checked/></w:checkBox>"),
        &field("<w:checkBox><w:default w:val='1'/><w:checked w:val='0'/></w:checkBox>"),
        "<w:r><w:sym w:font='Wingdings' w:char='F0FE'/></w:r>",
        &field(
            "<w:ddList><w:result w:val='1'/><w:listEntry w:val='Cash'/><w:listEntry w:val='Card'/></w:ddList>",
        ),
    ];
    assert_eq!(word(&content.concat()), "☒☐☑Card\n");

    let field = |data: &str| {
        format!(r"{{\field{{\*\fldinst FORM{{\*\formfield{{{data}}}}}}}{{\fldrslt}}}}")
    };
    let content = [
        field(r"\fftype1\ffres25\ffdefres1"),
        field(r"\fftype1\ffres0\ffdefres1"),
        r"{\fonttbl{\f1\fcharset2 Wingdings;}}{\f1\'fe}".to_owned(),
        field(r"\fftype2\ffres1{\*\ffl Cash}{\*\ffl Card}"),
    ];
    assert_eq!(rtf(&content.concat()), "☒☐☑Card\n");

    let form = "<office:forms><form:form><form:checkbox form:id='a' form:label='Card' form:current-state='checked'/>\
                <form:checkbox form:id='b' form:label='Cash'/></form:form></office:forms>\
                <text:p><draw:control draw:control='a'/><draw:control draw:control='b'/></text:p>";
    assert_eq!(text("a.odt", odf("", "text", form)), "☒ Card ☐ Cash\n");
}

#[test]
fn a_text_box_is_read_once_after_its_paragraph() {
    let text_box = format!("<w:txbxContent>{}</w:txbxContent>", paragraph("Box"));
    let content = format!(
        "{}<w:r><mc:AlternateContent><mc:Choice Requires='wps'>{text_box}</mc:Choice>\
         <mc:Fallback>{text_box}</mc:Fallback></mc:AlternateContent></w:r>{}",
        run("Total 1"),
        run("2")
    );
    assert_eq!(word(&content), "Total 12\nBox\n");
    let shape = r"Total 1{\shp{\*\shpinst{\sp{\sn fill}{\sv 7}}{\shptxt Box\par}}{\shprslt Box}}2";
    assert_eq!(rtf(shape), "Total 12\nBox\n");
    let frame = "<text:p>Total 1<draw:frame><draw:text-box><text:p>Box</text:p></draw:text-box></draw:frame>2</text:p>";
    assert_eq!(text("a.odt", odf("", "text", frame)), "Total 12\nBox\n");
}

#[test]
fn only_the_headers_and_notes_that_are_shown_are_read() {
    let body = format!(
        "<w:p>{}<w:r><w:footnoteReference w:id='7'/></w:r></w:p><w:sectPr>\
         <w:headerReference w:type='first' r:id='header-1'/><w:headerReference w:type='default' r:id='header-2'/></w:sectPr>",
        run("Total 5")
    );
    let notes = format!(
        "<w:footnote w:id='6'>{}</w:footnote><w:footnote w:id='7'>{}</w:footnote>",
        paragraph("Orphan"),
        paragraph("Net")
    );
    let parts = [
        ("header-1", xml("w:hdr", &paragraph("Old firm"))),
        ("header-2", xml("w:hdr", &paragraph("Acme"))),
        ("footnotes", xml("w:footnotes", &notes)),
    ];
    let parts = parts.each_ref().map(|(name, xml)| (*name, xml.as_bytes()));
    assert_eq!(
        text("a.docx", docx(&body, &parts)),
        "Acme\n\nTotal 5[1]\n\n[1] Net\n"
    );
}

#[test]
fn clauses_have_their_numbers() {
    let numbering = xml(
        "w:numbering",
        "<w:abstractNum w:abstractNumId='0'>\
         <w:lvl w:ilvl='0'><w:start w:val='4'/><w:numFmt w:val='upperRoman'/><w:lvlText w:val='%1.'/></w:lvl>\
         <w:lvl w:ilvl='1'><w:start w:val='1'/><w:numFmt w:val='lowerLetter'/><w:lvlText w:val='%1(%2)'/></w:lvl>\
         </w:abstractNum><w:num w:numId='1'><w:abstractNumId w:val='0'/></w:num>",
    );
    let item = |level| {
        format!(
            "<w:p><w:pPr><w:numPr><w:ilvl w:val='{level}'/><w:numId w:val='1'/></w:numPr></w:pPr></w:p>"
        )
    };
    let file = docx(
        &[0, 1, 1, 0, 1].map(item).concat(),
        &[("numbering", numbering.as_bytes())],
    );
    assert_eq!(text("a.docx", file), "IV.\nIV(a)\nIV(b)\nV.\nV(a)\n");
}

#[test]
fn a_table_inside_another_keeps_its_rows() {
    let row = |cells: [&str; 2]| {
        format!(
            "<w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr>",
            cells[0], cells[1]
        )
    };
    let line = |name, amount| row([&paragraph(name), &paragraph(amount)]);
    let inner = format!("<w:tbl>{}{}</w:tbl>", line("Oats", "1"), line("Rye", "2"));
    let outer = format!("<w:tbl>{}</w:tbl>", row([&paragraph("Bill"), &inner]));
    assert_eq!(text("a.docx", docx(&outer, &[])), "Bill\nOats\t1\nRye\t2\n");
}

#[test]
fn rtf_follows_its_code_pages_and_its_unicode() {
    assert_eq!(rtf(r"\ansicpg1251 \'c4\'e0"), "Да\n");
    assert_eq!(
        rtf(r"{\fonttbl{\f1\fcharset128 A;}}\f1\'93\'fa\'96\'7b"),
        "日本\n"
    );
    assert_eq!(
        rtf(r"\u8364\'3f5 \uc2\u-10179??\u-8704??\{\}{\*\unknown 7}"),
        "€5 😀{}\n"
    );
}

#[test]
fn a_drawing_that_ocr_cannot_read_is_unread() {
    let body = format!(
        "{}<w:p><w:r><a:blip r:embed='image'/></w:r></w:p>",
        paragraph("Bill")
    );
    let documents = [
        open("a.docx", docx(&body, &[("image", b"\x01\0\0\0 EMF")])),
        open("a.rtf", r"{\rtf1 Bill{\pict\emfblip 01000000}}"),
    ];
    for document in documents {
        assert!(unread(&document.unwrap()).contains("EMF"));
    }
}
