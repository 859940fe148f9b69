use std::fs;
use std::io::Write;
use std::time::Duration;

use repair_core::dead_letter::{Error, ErrorKind, Filter, Jsonl, Letter, Store};

use crate::support::{SETTLEMENT_1, assert_says, letter, pending_ids, scratch_store};

pub fn append(store: &Jsonl, bytes: impl AsRef<[u8]>) {
    let mut file = fs::File::options().append(true).open(store.path()).unwrap();
    file.write_all(bytes.as_ref()).unwrap();
}

/// The id of each letter, or the number of each line that is not one.
fn read(store: &Jsonl) -> Vec<Result<String, u64>> {
    let brief =
        |read: Result<Letter, Error>| read.map(|it| it.event_id).map_err(|e| e.line().unwrap());
    Jsonl::read(store.path()).unwrap().map(brief).collect()
}

#[test]
fn a_path_that_cannot_be_written_fails_at_once() {
    let (folder, store) = scratch_store();
    let in_no_folder = folder.path().join("missing/dlq.jsonl");
    for path in [&in_no_folder, folder.path(), &store.path().join("below")] {
        let error = Jsonl::open(path).unwrap_err();
        assert_says(error, &[path.to_str().unwrap(), "os error"]);
    }
}

#[tokio::test]
async fn a_bare_file_name_is_in_the_current_folder() {
    let file = tempfile::NamedTempFile::new_in(".").unwrap();
    let store = Jsonl::open(file.path().file_name().unwrap()).unwrap();
    store.write(&letter("a")).await.unwrap();
    assert_eq!(read(&store), [Ok("a".into())]);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_fails_the_write() {
    let store = Jsonl::open("/dev/full").unwrap();
    let error = store.write(&letter("a")).await.unwrap_err();
    assert_says(error, &["/dev/full", "No space left"]);
}

#[cfg(unix)]
#[tokio::test]
async fn files_are_for_their_owner_alone() {
    use std::os::unix::fs::PermissionsExt;

    let (folder, store) = scratch_store();
    pending_ids(&store).await;
    let files = fs::read_dir(&folder).unwrap();
    let mode = |file: std::io::Result<fs::DirEntry>| {
        file.unwrap().metadata().unwrap().permissions().mode() & 0o777
    };
    assert_eq!(files.map(mode).collect::<Vec<_>>(), [0o600, 0o600]);
}

#[tokio::test]
async fn a_line_torn_anywhere_costs_no_other_letter() {
    let mut torn = letter("torn");
    torn.event_id = "😀".into();
    let line = torn.to_json().into_bytes();
    for length in (1..40).chain([line.len() / 2, line.len() - 1]) {
        let (_folder, store) = scratch_store();
        store.write(&letter("before")).await.unwrap();
        append(&store, &line[..length]);
        store.write(&letter("after")).await.unwrap();
        assert_eq!(
            read(&store),
            [Ok("before".into()), Err(2), Ok("after".into())]
        );
    }
}

#[tokio::test]
async fn a_file_that_an_editor_saved_keeps_its_letters() {
    let (_folder, store) = scratch_store();
    let [a, b] = ["a", "b"].map(|id| letter(id).to_json());
    append(&store, format!("\u{feff}{a}\r\n\r\n  \r\nnotes\r\n{b}"));
    store.write(&letter("c")).await.unwrap();
    assert_eq!(
        read(&store),
        [Ok("a".into()), Err(4), Ok("b".into()), Ok("c".into())]
    );
}

#[test]
fn a_damaged_line_is_named_and_cannot_steer_a_terminal() {
    let (_folder, store) = scratch_store();
    append(&store, "\n{\"version\":1,\"status\":\"\\u001b[2J\"}\n");
    let error = Jsonl::read(store.path())
        .unwrap()
        .next()
        .unwrap()
        .unwrap_err();
    assert_says(&error, &["dlq_events.jsonl, line 2: not a letter"]);
    assert!(!error.to_string().contains('\x1b'));
}

#[test]
fn utf16_is_refused_by_name() {
    let (_folder, store) = scratch_store();
    append(&store, b"\xff\xfe{\0}\0");
    assert_says(Jsonl::read(store.path()).unwrap_err(), &["UTF-16"]);
}

#[tokio::test]
async fn settling_leaves_the_letters_and_later_writes_alone() {
    let (_folder, store) = scratch_store();
    store.write(&letter("a")).await.unwrap();
    let mut pass = store.pending(Filter::all()).await.unwrap();
    pass.next().await.unwrap();
    let other_process = Jsonl::open(store.path()).unwrap();
    other_process.write(&letter("b")).await.unwrap();
    let before = fs::read(store.path()).unwrap();
    pass.settle().await.unwrap();
    drop(pass);

    assert_eq!(fs::read(store.path()).unwrap(), before);
    assert_eq!(pending_ids(&other_process).await, ["b"]);
    let unsettled = Jsonl::read(store.path()).unwrap().unsettled().unwrap();
    assert_eq!(
        unsettled.map(Result::unwrap).collect::<Vec<_>>(),
        [letter("b")]
    );
}

#[tokio::test]
async fn a_version_1_settlement_holds_and_a_torn_one_does_not() {
    let (folder, store) = scratch_store();
    for id in ["a", "b", "c"] {
        store.write(&letter(id)).await.unwrap();
    }
    let settled = format!("{SETTLEMENT_1}\n{{\"version\":1,\"event_id\":\"b");
    fs::write(folder.path().join("dlq_events.jsonl.settled"), settled).unwrap();
    let mut pass = store.pending(Filter::all()).await.unwrap();
    assert_eq!(pass.next().await.unwrap(), Some(letter("b")));
    pass.settle().await.unwrap();
    drop(pass);
    assert_eq!(pending_ids(&store).await, ["c"]);
}

#[tokio::test]
async fn a_newer_settlement_stops_the_pass() {
    let (folder, store) = scratch_store();
    store.write(&letter("a")).await.unwrap();
    let settled = folder.path().join("dlq_events.jsonl.settled");
    fs::write(settled, "{\"event_ids\":[\"a\"],\"version\":2}\n").unwrap();
    let error = store.pending(Filter::all()).await.err().unwrap();
    assert_says(error, &["settled, line 1: version 2 needs a later release"]);
}

#[tokio::test]
async fn two_passes_do_not_run_at_once() {
    let (_folder, store) = scratch_store();
    let _first = store.pending(Filter::all()).await.unwrap();
    let error = store.pending(Filter::all()).await.err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    assert_says(error, &["another pass"]);
}

#[tokio::test]
async fn the_file_can_be_rotated_by_renaming() {
    let (folder, store) = scratch_store();
    store.write(&letter("old")).await.unwrap();
    fs::rename(store.path(), folder.path().join("old.jsonl")).unwrap();
    assert!(pending_ids(&store).await.is_empty());
    store.write(&letter("new")).await.unwrap();
    assert_eq!(read(&store), [Ok("new".into())]);
}

#[cfg(unix)]
#[tokio::test]
async fn a_letter_settled_through_a_link_is_settled() {
    let (folder, store) = scratch_store();
    store.write(&letter("a")).await.unwrap();
    let link = folder.path().join("link.jsonl");
    std::os::unix::fs::symlink(store.path(), &link).unwrap();
    let linked = Jsonl::open(link).unwrap();
    let mut pass = linked.pending(Filter::all()).await.unwrap();
    pass.next().await.unwrap();
    pass.settle().await.unwrap();
    drop(pass);
    assert!(pending_ids(&store).await.is_empty());
}

#[tokio::test]
async fn a_lock_is_waited_for_but_not_without_end() {
    let (_folder, store) = scratch_store();
    let holder = fs::File::open(store.path()).unwrap();
    holder.lock().unwrap();
    let hasty = store.clone().timeout(Duration::from_millis(20));
    let write = hasty.write(&letter("a")).await.unwrap_err();
    for error in [write, hasty.pending(Filter::all()).await.err().unwrap()] {
        assert_eq!(error.kind(), ErrorKind::Unavailable);
        assert_says(error, &["dlq_events.jsonl", "held its lock for 20ms"]);
    }

    let release = async {
        tokio::time::sleep(Duration::from_millis(20)).await;
        drop(holder);
    };
    let later = letter("b");
    tokio::join!(store.write(&later), release).0.unwrap();
    assert_eq!(pending_ids(&store).await, ["b"]);
}
