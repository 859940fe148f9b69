//! EML and MSG.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::support::{compound, fixture, open, text, unread};

const HEADERS: &str =
    "From: =?utf-8?q?J=C3=BCrgen?= <j@example.com>\r\nSubject: Bill\r\nMIME-Version: 1.0\r\n";
const SHOWN: &str = "From: Jürgen <j@example.com>\nSubject: Bill\n";

pub fn part(kind: &str, bytes: impl AsRef<[u8]>) -> String {
    let encoded = BASE64_STANDARD.encode(bytes);
    format!("Content-Type: {kind}\r\nContent-Transfer-Encoding: base64\r\n\r\n{encoded}\r\n")
}

pub fn mail(kind: &str, parts: &[String]) -> String {
    let parts = parts.join("--b\r\n");
    format!("{HEADERS}Content-Type: multipart/{kind}; boundary=b\r\n\r\n--b\r\n{parts}--b--\r\n")
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn attachments_follow_the_body_as_pages() {
    let parts = [
        part("text/plain", b"Gr\xfc\xdfe aus M\xfcnchen"),
        part(
            "application/octet-stream; name=lease.docx",
            fixture("cases/office-file-a.docx"),
        ),
        part("text/csv; charset=koi8-r; name=a.csv", b"\xe4\xc1;5"),
        part("message/rfc822", fixture("cases/mail-a.eml")),
        part("application/pgp-signature", b"\0seal"),
    ];
    let text = text("no extension", mail("mixed", &parts));
    let pages: Vec<_> = text.split('\x0c').collect();
    let body = "Attachment: lease.docx\nAttachment: a.csv\n\nGrüße aus München\n";
    assert_eq!(
        pages[..3],
        [
            &format!("{SHOWN}{body}"),
            "Lease of plot 27\nRent: 1,150.00\n",
            "Да;5"
        ]
    );
    assert!(
        pages.len() == 4 && pages[3].ends_with("Total: 418.60 EUR\n"),
        "{text}"
    );
}

#[test]
fn of_two_alternatives_the_html_is_read_as_it_shows() {
    let html = "<html><head><title>T</title><style>p{}</style></head><body><div style='display: none'>Total 1</div>\
                <p>Was <del>20</del> now\n 12&nbsp;&euro;</p><table><tr><td rowspan=2>Oats<td>1<tr><td>2</table>";
    let parts = [part("text/plain", "Total 99"), part("text/html", html)];
    let expected = format!("{SHOWN}\nWas now 12\u{a0}€\n\nOats\t1\n\t2\n");
    assert_eq!(text("a.eml", mail("alternative", &parts)), expected);
}

#[test]
fn an_attachment_that_cannot_be_read_is_unread_and_never_text() {
    for (name, bytes) in [("a.bin", &b"\0\x01\x02"[..]), ("a.pdf", b"%PDF-1.4 cut")] {
        let parts = [
            part("text/plain", "See it"),
            part(&format!("application/x; name={name}"), bytes),
        ];
        let document = open("a.eml", mail("mixed", &parts)).unwrap();
        assert_eq!(
            document.text().unwrap(),
            format!("{SHOWN}Attachment: {name}\n\nSee it\n")
        );
        assert!(unread(&document).contains(name));
    }
}

#[test]
fn mail_that_is_cut_off_is_not_read_in_full() {
    let parts = [
        part("text/plain", "See it"),
        part("text/csv; name=a.csv", "a;b\n".repeat(50)),
    ];
    let whole = mail("mixed", &parts);
    let document = open("a.eml", &whole[..whole.len() - 100]).unwrap();
    assert!(unread(&document).contains("cut off"));
    assert!(!document.text().unwrap().contains("YTti"));
}

#[test]
fn a_note_that_only_looks_like_mail_stays_as_it_is() {
    let note = "From: Ann\nPriority: high\nSubject: Printer\n\nIt is on fire.\n";
    assert_eq!(text("ticket.txt", note), note);
}

#[test]
fn an_outlook_message_has_its_attachments_and_attached_messages() {
    let inner = "__attach_version1.0_#00000001/__substg1.0_3701000D";
    let file = compound(&[
        ("__properties_version1.0", &[0; 32]),
        ("__substg1.0_0C1A001F", &utf16("Jürgen")),
        ("__substg1.0_0C1F001F", &utf16("j@example.com")),
        ("__substg1.0_0037001E", b"Bill\0"),
        ("__substg1.0_1000001F", &utf16("Total 99")),
        ("__substg1.0_10130102", b"<p>Total <b>12</b>"),
        (
            "__attach_version1.0_#00000000/__substg1.0_3707001F",
            &utf16("a.txt"),
        ),
        (
            "__attach_version1.0_#00000000/__substg1.0_37010102",
            b"Oats",
        ),
        (&format!("{inner}/__properties_version1.0"), &[0; 24]),
        (&format!("{inner}/__substg1.0_0037001F"), &utf16("Order")),
        (&format!("{inner}/__substg1.0_1000001F"), &utf16("One bag")),
    ]);
    let expected =
        format!("{SHOWN}Attachment: a.txt\n\nTotal 12\n\nSubject: Order\n\nOne bag\n\x0cOats");
    assert_eq!(text("a.msg", file), expected);
}

#[test]
fn html_that_outlook_has_wrapped_in_rtf_is_read() {
    let rtf = br"{\rtf1\fromhtml1{\*\htmltag0 <p>}\htmlrtf 99\par\htmlrtf0 Total {\*\htmltag0 <s>}20{\*\htmltag0 </s>}12}";
    let body = [b"\0\0\0\0\0\0\0\0MELA\0\0\0\0", &rtf[..]].concat();
    let file = compound(&[
        ("__properties_version1.0", &[0; 32]),
        ("__substg1.0_10090102", &body),
    ]);
    assert_eq!(text("a.msg", file), "Total 12\n");
}
