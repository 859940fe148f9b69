//! `--dead-letters` and `replay` with a URL.

use super::support::Servers;
use crate::stores::{check_replay, leave_letters};
use crate::support::Desk;

#[test]
#[ignore = "run by tests/system/services"]
fn letters_on_a_server_are_replayed_once_and_do_not_come_back() {
    let desk = Desk::new();
    let servers = Servers::new(&desk);
    for url in [&servers.database, &servers.queue] {
        leave_letters(&desk, url);
        leave_letters(&desk, url);
        check_replay(&desk, url);

        leave_letters(&desk, url);
        let again = desk.run(&format!("replay {url} -s refunds.json")).exits(3);
        assert_eq!(again.says("1 unsettled").out, "");
        std::fs::remove_file(desk.path("out.jsonl")).unwrap();
    }
}

#[test]
#[ignore = "run by tests/system/services"]
fn a_wrong_password_stops_the_command_before_a_call_and_is_not_shown() {
    let desk = Desk::new();
    let servers = Servers::new(&desk);
    desk.write("bill.txt", "Shop Kiosk wants 4");
    let [database, queue] =
        [&servers.database, &servers.queue].map(|url| url.replace("repair-password", "s3cret"));
    for arguments in [
        format!("extract bill.txt -d {database}"),
        format!("extract bill.txt -d {queue}"),
        format!("review {database} --folder review"),
        format!("replay {queue}"),
        format!("enqueue bill.txt --queue {queue}"),
        format!("worker --database {database}"),
    ] {
        let ran = servers.run(&format!("{arguments} -s bill.json"));
        let ran = ran.exits(1).says("cannot connect");
        assert!(!ran.err.contains("s3cret"), "{ran:#?}");
    }
    assert_eq!(desk.server.calls(), 0);
}
