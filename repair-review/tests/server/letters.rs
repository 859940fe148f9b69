use std::fs;
use std::path::Path;
use std::time::Duration;

use repair_core::{Document, Part};
use serde_json::json;

use crate::{NO_BOXES, NOTE, Site, TOKEN, add_letter, page_of, review_of, site_of};

#[tokio::test]
async fn every_file_of_the_page_is_served() {
    let (site, _folder) = site_of(NOTE).await;
    let page = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/page"));
    let mut pending = vec![page.to_owned()];
    while let Some(file) = pending.pop() {
        if file.is_dir() {
            pending.extend(fs::read_dir(file).unwrap().map(|it| it.unwrap().path()));
        // Only the type checker reads the declarations.
        } else if !file.ends_with("wire.d.ts") {
            let name = file.strip_prefix(page).unwrap().to_str().unwrap();
            let name = name.replace('\\', "/").replace("index.html", "");
            let served = site.visit(&format!("/{TOKEN}/{name}")).await.text;
            assert_eq!(served, fs::read_to_string(&file).unwrap(), "{name}");
        }
    }
}

#[tokio::test]
async fn the_queue_is_counted_and_filtered() {
    let (site, _folder) = site_of(NOTE).await;
    let counts =
        json!({"status": {"stalled": 1}, "path": {"boxes": 1}, "code": {"out_of_range": 1}});
    assert_eq!(site.get("queue").await.json()["counts"], counts);
    for (filter, letters) in [
        ("status=stalled&path=boxes&code=out_of_range&after=0", 1),
        ("status=refused", 0),
        ("path=kg", 0),
        ("code=absent", 0),
        ("after=z", 0),
        ("search=OAK", 1),
        ("search=elm", 0),
        ("skip=1", 0),
        ("limit=0", 0),
    ] {
        let queue = site.get(&format!("queue?{filter}")).await.json();
        assert_eq!(
            queue["letters"].as_array().unwrap().len(),
            letters,
            "{filter}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_new_letter_appears_at_the_next_refresh() {
    let (review, folder) = review_of(NOTE).await;
    let page = page_of(review).0.refresh_every(Duration::from_hours(1));
    let site = Site(page.into_router());
    assert_eq!(site.get("queue").await.json()["progress"]["waiting"], 1);
    add_letter(&folder, NOTE.into()).await;
    for waiting in [1, 2] {
        tokio::time::sleep(Duration::from_mins(40)).await;
        assert_eq!(
            site.get("queue").await.json()["progress"]["waiting"],
            waiting
        );
    }
}

#[tokio::test]
async fn numbers_travel_as_text() {
    let (site, _folder) = site_of(NOTE).await;
    assert_eq!(site.only_letter().await["work"]["record"], NO_BOXES);
}

#[tokio::test]
async fn places_count_as_a_browser_does() {
    let text = format!("🧾🧾 שלום\r\n<script>\r\n{NOTE}");
    let (site, _folder) = site_of(&text).await;
    let start = text[..text.find("Oak").unwrap()].encode_utf16().count();
    let place = json!({"page": 0, "start": start, "end": start + 7, "boxes": []});
    let letter = site.only_letter().await;
    assert_eq!(
        letter["work"]["places"][1],
        json!({"path": ["to"], "places": [place]})
    );
    let selection = json!({"id": letter["id"], "path": ["to"], "start": start, "end": start + 3});
    assert_eq!(
        site.post("read", &selection).await.json()["json"],
        r#""Oak""#
    );
}

#[tokio::test]
async fn an_open_letter_is_kept_from_other_tabs_until_it_is_released() {
    let (site, _folder) = site_of(NOTE).await;
    let id = site.only_id().await;
    let one = json!({"id": id, "who": "clerk-1", "tab": "one"});
    let two = json!({"id": id, "who": "clerk-2", "tab": "two"});
    assert_eq!(site.post("next", &one).await.json()["id"], id);
    let none = site.post("next", &two).await.json();
    assert_eq!(
        [&none["id"], &none["progress"]["claimed"]],
        [&json!(null), &json!(1)]
    );
    let claim = json!({"who": "clerk-1", "is_mine": false});
    assert_eq!(site.post("claim", &two).await.json()["claim"], claim);
    site.post("release", &one).await.json();
    assert_eq!(site.post("next", &two).await.json()["id"], id);
}

#[tokio::test]
async fn only_files_that_hold_no_script_for_the_page_are_shown() {
    let document = Document::from(NOTE)
        .with_part(Part::image("image/png", *b"png"))
        .with_part(Part::pdf(*b"<script>"))
        .with_part(Part::image("image/svg+xml", *b"<svg onload=x>"))
        .with_part(Part::image("text/html", *b"<script>"));
    let (site, _folder) = site_of(document).await;
    let id = site.only_id().await;
    for (part, media_type, disposition) in [
        (1, "image/png", "inline"),
        (2, "application/pdf", "inline"),
        (3, "application/octet-stream", "attachment"),
        (4, "application/octet-stream", "attachment"),
    ] {
        let headers = site.get(&format!("part?id={id}&part={part}")).await.headers;
        assert_eq!(headers["content-type"], media_type);
        assert_eq!(headers["content-disposition"], disposition);
    }
    assert_eq!(site.get(&format!("part?id={id}&part=1")).await.text, "png");
    for part in [0, 5] {
        let answer = site.get(&format!("part?id={id}&part={part}")).await;
        assert_eq!(answer.status, 404);
    }
}
