//! A job that is run again: every input has one row, and at most one letter.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use repair_tests::server::Response;
use serde_json::json;

use crate::support::{BILL, Desk, asked, read_bill, reply, rows};

const OAK: &str = "Shop Oak wants 9.50";
const ELM: &str = "Shop Elm wants 2.25";
const ASH: &str = "Shop Ash wants nothing";
const JOB: &str = "extract -s bill.json in -o out -d letters";

fn with_files(desk: Desk, texts: &[&str]) -> Desk {
    for (name, text) in ('a'..).zip(texts) {
        desk.write(&format!("in/{name}"), text);
    }
    desk
}

/// A model that refuses the bills of Elm until the flag is set.
fn refusing_elm() -> (Desk, Arc<AtomicBool>) {
    let is_mended = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_mended);
    let desk = Desk::with(move |request| {
        if asked(request).contains("Elm") && !flag.load(Ordering::SeqCst) {
            return Response::json(400, json!({"error": {"message": "not now"}}));
        }
        reply(&read_bill(request))
    });
    (desk, is_mended)
}

fn statuses(desk: &Desk) -> Vec<String> {
    let rows = rows(&desk.read("out"));
    let shown = rows
        .iter()
        .map(|row| format!("{} {}", row["id"], row["status"]));
    shown.map(|row| row.replace('"', "")).collect()
}

#[test]
fn a_path_is_only_a_label() {
    let desk = with_files(Desk::new(), &[OAK, ASH]);
    desk.run(JOB).exits(3);
    let (whole, calls) = (desk.read("out"), desk.server.calls());
    for folder in ["in", "./in", desk.path("in").to_str().unwrap()] {
        desk.run(&format!("extract -s bill.json {folder} -o out -d letters"))
            .exits(3)
            .says("1 valid, 1 information_absent; 240 tokens; 2 done earlier");
    }
    assert_eq!((desk.read("out"), desk.server.calls()), (whole, calls));
    assert_eq!(desk.waiting_letters("letters"), ["in/b information_absent"]);
}

#[test]
fn a_copy_gets_one_row_that_names_the_first() {
    let desk = with_files(Desk::new(), &[OAK, OAK]);
    desk.run(JOB).exits(0).says("1 valid, 1 duplicate");
    desk.write("in/0", OAK);
    for _ in 0..2 {
        desk.run(JOB).exits(0).says("1 valid, 2 duplicate");
    }
    let expected = ["in/a valid", "in/b duplicate", "in/0 duplicate"];
    assert_eq!(statuses(&desk), expected);
    assert_eq!(rows(&desk.read("out"))[2]["duplicate_of"], "in/a");
    assert_eq!(desk.server.calls(), 1);
}

#[test]
fn a_new_document_under_an_old_name_is_read() {
    let desk = Desk::new();
    let line = |text| json!({"text": text}).to_string();
    for text in [OAK, ELM, OAK] {
        desk.pipe(&line(text), "extract -s bill.json --jsonl -o out --resume")
            .exits(0);
    }
    for text in [OAK, "Shop Fir wants 1", "Shop Yew wants 1"] {
        desk.write("a", text);
        desk.run("extract -s bill.json a -o out --resume").exits(0);
    }
    desk.write(
        "other.json",
        BILL.replace("\"minimum\": 0", "\"minimum\": 1"),
    );
    desk.run("extract -s other.json a -o out")
        .exits(1)
        .says("--resume");
    desk.run("extract -s other.json a -o out --resume").exits(0);
    let rows = rows(&desk.read("out"));
    let shops = rows.iter().filter_map(|row| row["record"]["shop"].as_str());
    assert_eq!(
        shops.collect::<Vec<_>>(),
        ["Oak", "Elm", "Fir", "Yew", "Yew"]
    );
}

#[test]
fn the_next_run_replaces_an_error_and_settles_its_letter() {
    let (desk, is_mended) = refusing_elm();
    let desk = with_files(desk, &[OAK, ELM, "", ELM]);
    for _ in 0..2 {
        desk.run(JOB).exits(1).says("1 valid, 3 failed");
        let expected = ["in/a valid", "in/b error", "in/c error", "in/d error"];
        assert_eq!(statuses(&desk), expected);
        let mut letters = desk.waiting_letters("letters");
        letters.sort();
        assert_eq!(letters, ["in/b error", "in/c error"]);
    }
    is_mended.store(true, Ordering::SeqCst);
    desk.write("in/c", ASH);
    desk.run(JOB).exits(3);
    let expected = [
        "in/a valid",
        "in/b valid",
        "in/c information_absent",
        "in/d duplicate",
    ];
    assert_eq!(statuses(&desk), expected);
    assert_eq!(desk.waiting_letters("letters"), ["in/c information_absent"]);
}

#[test]
fn each_damaged_file_at_one_path_gets_its_letter() {
    let desk = Desk::new();
    for (content, letters) in [
        ("%PDF-1.4 x", 1),
        (OAK, 0),
        ("%PDF-1.4 y", 1),
        ("%PDF-1.4 z", 1),
    ] {
        desk.write("in/a", content);
        desk.run("extract -s bill.json in -d letters");
        assert_eq!(desk.waiting_letters("letters").len(), letters, "{content}");
    }
}

#[test]
fn an_error_stays_until_its_input_is_tried_or_its_row_is_removed() {
    let desk = with_files(refusing_elm().0, &[OAK, ELM]);
    desk.run(JOB).exits(1);
    fs::remove_file(desk.path("in/b")).unwrap();
    desk.write("in/c", "Shop Fir wants 1");
    desk.run(JOB).exits(0);
    assert_eq!(statuses(&desk), ["in/a valid", "in/c valid", "in/b error"]);

    let rows = desk.read("out");
    desk.write(
        "out",
        rows.split_inclusive('\n').take(2).collect::<String>(),
    );
    desk.run(JOB).exits(0);
    assert_eq!(statuses(&desk), ["in/a valid", "in/c valid"]);
}

#[test]
fn a_corrected_row_stays_and_a_removed_output_starts_the_job_anew() {
    let desk = with_files(Desk::new(), &[OAK, ASH]);
    desk.run(JOB).exits(3);
    let corrected = desk.read("out").replace("Oak", "Oak Ltd");
    desk.write("out", &corrected);
    desk.run(JOB).exits(3);
    assert_eq!((desk.read("out"), desk.server.calls()), (corrected, 2));

    fs::remove_file(desk.path("out")).unwrap();
    desk.run(JOB).exits(3);
    assert_eq!((statuses(&desk).len(), desk.server.calls()), (2, 4));
    assert_eq!(desk.read("letters").lines().count(), 1);
}

#[test]
fn an_output_that_is_cut_anywhere_is_made_whole_without_a_call() {
    let record = json!({"note": "a\n\"b\"", "lines": [{"qty": 120}, {"qty": 345}]});
    let desk = with_files(Desk::with(move |_| reply(&record)), &["one", "two"]);
    let lines = json!({"items": {"properties": {"qty": {"type": "integer"}}}});
    let schema = json!({"properties": {"note": {"type": "string"}, "lines": lines}});
    desk.write("a.json", schema.to_string());
    for (name, options) in [("out.csv", " --rows lines"), ("out.jsonl", "")] {
        let job = format!("extract -s a.json in -o {name}{options}");
        desk.run(&job).exits(0);
        let (whole, calls) = (desk.read(name), desk.server.calls());
        for length in (0..whole.len())
            .rev()
            .step_by(whole.len() / 14)
            .chain([whole.len() - 3])
        {
            desk.write(name, &whole.as_bytes()[..length]);
            desk.run(&job).exits(0).says("2 valid");
            assert_eq!(desk.read(name), whole, "cut at {length}");
        }
        assert_eq!(desk.server.calls(), calls);
    }
}

#[test]
fn an_output_without_a_journal_is_resumed_by_its_ids() {
    let json_lines = r#"{"id":"in/a","status":"valid","record":{"shop":"Oak","amount":9.5}}
{"id":"in/b","status":"stalled","reason":"x"}
{"id":"in/c","status":"error","reason":"x"}
{"id":"in/d","sta"#;
    let csv = r#""_id","_status","_reason","shop","amount"
"in/a","valid",,"Oak",9.5
"in/b","stalled","x",,
"in/c","error","x",,
"in/d","valid",,"Fir",1"#;
    for (name, earlier) in [("out.jsonl", json_lines), ("out.csv", csv)] {
        let desk = with_files(Desk::new(), &[OAK, ASH, ELM, "Shop Fir wants 12"]);
        desk.write(name, earlier);
        let job = format!("extract -s bill.json ./in -o {name}");
        desk.run(&job).exits(1).says("--resume");
        assert_eq!(desk.read(name), earlier);
        for _ in 0..2 {
            desk.run(&format!("{job} --resume"))
                .exits(4)
                .says("3 valid, 1 stalled");
            assert_eq!(desk.server.calls(), 2);
        }
        let rows = desk.read(name);
        assert!(!rows.contains("error") && !rows.contains('\r'), "{rows}");
        assert_eq!(rows.matches("in/").count(), 4, "{rows}");

        desk.write("in/a", "Shop Yew wants 3");
        desk.run(&job).exits(4);
        assert!(desk.read(name).contains("Yew"));
    }
}

#[test]
fn version_1_of_the_journal_is_resumed() {
    let desk = with_files(Desk::new(), &[OAK, ASH, OAK, ELM, "Shop Fir wants 1"]);
    // The last row is lost, and is made again from its reply.
    let rows = include_str!("fixtures/run-v1.jsonl").split_inclusive('\n');
    desk.write("out", rows.take(4).collect::<String>());
    desk.write("out.journal", include_str!("fixtures/run-v1.jsonl.journal"));
    desk.run("extract -s bill.json in -o out")
        .exits(3)
        .says("3 valid, 1 duplicate, 1 information_absent; 480 tokens; 3 done earlier");
    assert_eq!(statuses(&desk)[3..], ["in/d valid", "in/e valid"]);
    assert_eq!(desk.server.calls(), 1);
}

#[test]
fn a_run_to_standard_output_keeps_no_journal_and_one_letter() {
    let desk = with_files(Desk::new(), &[ASH]);
    for calls in [1, 2] {
        let ran = desk.run("extract -s bill.json in -d letters").exits(3);
        assert_eq!((ran.column("id").len(), desk.server.calls()), (1, calls));
    }
    assert_eq!(desk.read("letters").lines().count(), 1);
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 3);
}

#[test]
fn a_list_has_a_row_if_it_is_empty_and_a_letter_for_a_page_that_was_not_read() {
    let desk = Desk::with(|_| reply(&json!([])));
    desk.write("a.txt", "Nothing was bought");
    desk.write("b.rtf", r"{\rtf1 See the picture{\pict\emfblip 0100}}");
    let ran = desk.run("extract -s bill.json --list a.txt b.rtf -d letters");
    assert_eq!(ran.exits(3).column("status"), ["empty", "missed"]);
    assert_eq!(desk.waiting_letters("letters"), ["b.rtf unreadable"]);
}

#[test]
fn a_replay_warns_if_a_description_has_changed() {
    let desk = Desk::new();
    desk.pipe(OAK, "extract -s bill.json --record replies");
    let replay = || desk.pipe(OAK, "extract -q -s bill.json --replay replies");
    assert_eq!(replay().exits(0).err, "");
    let described = BILL.replace("\"minimum\"", "\"description\": \"Net\", \"minimum\"");
    desk.write("bill.json", described);
    replay().exits(0).says("the prompt has changed");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::PermissionsExt;
    use std::process::Command;
    use std::time::Duration;

    use super::*;
    use crate::support::{Ran, signal};

    /// Runs the command from a shell that has done something first.
    fn run_after(desk: &Desk, first: &str, arguments: &str) -> Ran {
        let inner = desk.command(arguments);
        let variables = inner.get_envs().filter_map(|(key, it)| Some((key, it?)));
        let output = Command::new("/bin/sh")
            .args(["-c", &format!("{first}; exec \"$0\" \"$@\"")])
            .arg(inner.get_program())
            .args(inner.get_args())
            .env_clear()
            .envs(variables)
            .current_dir(desk.path(""))
            .output();
        output.unwrap().into()
    }

    #[test]
    fn sigterm_lets_the_documents_under_way_finish() {
        let slow = Desk::with(|it| reply(&read_bill(it)).after(Duration::from_millis(700)));
        let desk = with_files(slow, &[OAK, ELM]);
        let child = desk.command(&format!("{JOB} -j 1")).spawn().unwrap();
        while desk.server.calls() == 0 {
            std::thread::sleep(Duration::from_millis(2));
        }
        signal(&child, "TERM");
        Ran::of(child).exits(130).says("has stopped");
        assert_eq!(statuses(&desk), ["in/a valid"]);
    }

    #[test]
    fn what_holds_documents_is_for_its_owner_alone() {
        let desk = with_files(Desk::new(), &[OAK]);
        run_after(&desk, "umask 022", &format!("{JOB} --record replies")).exits(0);
        run_after(&desk, "umask 022", "extract -s bill.json in -o out.xlsx").exits(0);
        for name in ["out", "out.journal", "letters", "replies", "out.xlsx"] {
            let mode = fs::metadata(desk.path(name)).unwrap().permissions().mode();
            assert_eq!(mode & 0o777, 0o600, "{name}");
        }
    }

    #[test]
    fn a_full_disk_leaves_whole_lines_and_the_next_run_finishes() {
        let texts = (0..12).map(|it| format!("Shop {} wants {it}", "Oak".repeat(40)));
        let texts: Vec<_> = texts.collect();
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        for (options, full) in [
            ("--record replies", "replies"),
            ("-o out.csv", "out.csv.journal"),
        ] {
            let desk = with_files(Desk::new(), &texts);
            let job = format!("extract -s bill.json in {options}");
            run_after(&desk, "trap '' XFSZ; ulimit -f 4", &job)
                .exits(1)
                .says("too large");
            assert!(desk.read(full).ends_with("}\n"), "{full}");
            desk.run(&job).exits(0).says("12 valid");
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_list_of_too_many_lines_is_refused_in_little_memory() {
        let desk = Desk::new();
        desk.write("a", "1\n".repeat(10 << 20));
        // The cap is on data, since threads reserve address space that they never use.
        let cap = "ulimit -d 700000; export TOKIO_WORKER_THREADS=2";
        let ran = run_after(&desk, cap, "extract -s bill.json --list a");
        let ran = ran.exits(1).says("a list may have 1000000");
        assert_eq!(ran.column("status"), ["error"]);
    }
}
