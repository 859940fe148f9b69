//! Fields, ticks and annotations.

use repair_files::{File, FileOptions};

use super::{Pdf, at, collapsed, shown};

/// A page with a label and one annotation, whose appearance, if it names one, shows `120`.
fn form(catalog_entries: &'static str, annotation: &str) -> Pdf {
    let page_entries = format!("/Annots [<< /Rect [100 695 300 711] {annotation} >>]");
    let appearance = "BT /F 10 Tf 2 5 Td (120) Tj ET";
    Pdf {
        catalog_entries,
        page_entries: page_entries.leak(),
        part: Some(super::stream("/BBox [0 0 200 16]", appearance.as_bytes())),
        ..Pdf::of(&[&at(50, 700, "Crates")])
    }
}

const REDRAW: &str = "/AcroForm << /NeedAppearances true >>";

#[test]
fn a_field_is_read_as_a_viewer_shows_it() {
    for (catalog, field, expected) in [
        ("", "/FT /Tx /V (845) /AP << /N 3 0 R >>", "Crates 120"),
        (REDRAW, "/FT /Tx /V (845) /AP << /N 3 0 R >>", "Crates 845"),
        (REDRAW, "/FT /Tx /AP << /N 3 0 R >>", "Crates"),
        ("", "/FT /Tx /V <FEFF0141006F0064017A> /Q 2", "Crates Łodź"),
        ("", "/Parent << /FT /Tx /V (845) >>", "Crates 845"),
        (
            "",
            r"/FT /Tx /Ff 4096 /V (ten\rof oak)",
            "Crates ten of oak",
        ),
        (
            "",
            "/FT /Ch /V (2) /Opt [[(1) (Oak)] [(2) (Larch)]]",
            "Crates Larch",
        ),
        ("", "/FT /Tx /V (845) /F 2", "Crates"),
        ("", "/FT /Tx /V (secret) /Ff 8192", "Crates"),
        ("", "/FT /Btn /V /Yes", "Crates ☒"),
        (
            "",
            "/FT /Btn /AS /Yes /AP << /N << /Yes 3 0 R >> >>",
            "Crates ☒",
        ),
        (
            "",
            "/FT /Btn /AS /Off /AP << /N << /Yes 3 0 R >> >>",
            "Crates ☐",
        ),
        (
            "",
            "/Parent << /FT /Btn /V /B >> /AP << /N << /A 3 0 R >> >>",
            "Crates ☐",
        ),
    ] {
        let pdf = form(catalog, &format!("/Subtype /Widget {field}"));
        assert_eq!(collapsed(&pdf.text()), expected, "{field}");
    }
}

#[test]
fn a_field_whose_appearance_lacks_its_font_is_read_from_its_value() {
    let mut pdf = form(
        "",
        r"/Subtype /Widget /FT /Tx /V (M\374ller) /AP << /N 3 0 R >>",
    );
    let appearance = br"BT /Helv 10 Tf 2 5 Td (M\374ller) Tj ET";
    pdf.part = Some(super::stream("/BBox [0 0 200 16]", appearance));
    assert_eq!(collapsed(&pdf.text()), "Crates Müller");
}

#[test]
fn the_picture_of_a_page_has_the_value_that_its_text_has() {
    let picture = |field: &str| {
        let mut pdf = form(REDRAW, &format!("/Subtype /Widget /FT /Tx {field}"));
        pdf.page_entries = format!("/CropBox [40 690 160 720] {}", pdf.page_entries).leak();
        let file = File::open(pdf.bytes(), &FileOptions::new()).unwrap();
        file.picture(0).unwrap().unwrap()
    };
    let stale = picture("/V (845) /AP << /N 3 0 R >>");
    assert!(stale == picture("/V (845)"));
    assert!(stale != picture("/V (846)"));
}

#[test]
fn an_annotation_without_an_appearance_is_read_as_a_viewer_draws_it() {
    for (annotation, expected) in [
        ("/Subtype /FreeText /Contents (two more)", "Crates two more"),
        ("/Subtype /Text /Contents (a note that is closed)", "Crates"),
        (
            "/Subtype /StrikeOut /QuadPoints [50 709 80 709 50 698 80 698]",
            "",
        ),
    ] {
        assert_eq!(collapsed(&form("", annotation).text()), expected);
    }
}

#[test]
fn a_drawn_tick_is_read() {
    let choices = at(70, 700, "Cash") + &at(70, 680, "Card") + "50 699 10 10 re 50 679 10 10 re S ";
    assert_eq!(shown(&choices), "Cash Card");
    for tick in [
        "50 679 m 60 689 l 50 689 m 60 679 l S",
        "52 684 m 55 680 l 62 692 l S",
        "52 681 6 6 re f",
    ] {
        assert_eq!(shown(&(choices.clone() + tick)), "☐ Cash ☒ Card", "{tick}");
    }
    assert_eq!(shown(&(choices + "1 g 52 681 6 6 re f")), "Cash Card");
}
