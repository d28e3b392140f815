use drover_protocol::Outcome;
use hyper::body::Bytes;

use super::cells::Cells;
use super::*;

const DAY: u64 = 24 * 3600 * 1000;

fn open(folder: &Path) -> Result<History> {
    History::open(&Options { history: Some(folder.to_owned()), keep_days: 30, keep_mib: 3 }, "")
}

fn add(database: &mut Database, id: &str, is_listed: bool, bytes: usize, ended: Option<u64>) -> i64 {
    let mut record = Record { id: id.to_owned(), is_listed, ..Record::default() };
    database.add_run(&mut record, &vec![b' '; bytes], Some(id)).unwrap();
    if let Some(time) = ended {
        database.end_run(record.number, &Ending { time, ..Ending::of(Outcome::Succeeded) }).unwrap();
    }
    record.number
}

#[test]
fn old_runs_go_by_age_and_by_size_and_give_their_room_back() {
    let folder = tempfile::tempdir().unwrap();
    let history = open(folder.path()).unwrap();
    let mut database = history.now();
    let runs = [
        ("unended", true, 10, None),
        ("old", true, 10, Some(9 * DAY)),
        ("large", true, 2 << 20, Some(20 * DAY)),
        ("build", false, 10, Some(38 * DAY)),
        ("small", true, 10, Some(38 * DAY)),
    ];
    runs.iter().for_each(|&(id, is_listed, bytes, ended)| _ = add(&mut database, id, is_listed, bytes, ended));
    let kept = |database: &mut Database| {
        database.prune(40 * DAY).unwrap();
        let ids = runs.iter().map(|run| run.0).chain(["larger", "huge"]);
        Vec::from_iter(ids.filter(|id| database.run_with_key("", id).unwrap().is_some()))
    };
    assert_eq!(kept(&mut database), ["unended", "large", "small"]);
    add(&mut database, "huge", true, 9 << 20, Some(39 * DAY));
    assert_eq!(kept(&mut database), ["unended", "huge"]);
    add(&mut database, "larger", true, 10, Some(40 * DAY));
    assert_eq!(kept(&mut database), ["unended", "larger"]);
    drop(database);
    drop(history);
    assert!(folder.path().join(DATABASE).metadata().unwrap().len() < 1 << 20);
}

#[test]
fn events_and_rows_are_read_from_any_place() {
    let folder = tempfile::tempdir().unwrap();
    let history = open(folder.path()).unwrap();
    let mut database = history.now();
    let run = add(&mut database, "a", true, 1, None);
    let lines = Vec::from_iter((0..700).map(|n| Bytes::from(format!("{n}\n"))));
    for count in [1, 1, 600, 700] {
        database.add_events(run, |stored| lines[stored..count].to_vec()).unwrap();
    }
    assert_eq!(database.all_events(run).unwrap(), lines);
    (0..=700).for_each(|from| assert_eq!(database.events(run, from).unwrap().first(), lines.get(from)));

    let result = database.add_result(run, 0, None, &["a".to_owned()]).unwrap();
    for batch in [&[None, Some("")][..], &[], &[Some("þÿ")]] {
        let mut cells = Cells::default();
        batch.iter().for_each(|value| cells.push(&[value.map(str::to_owned)]));
        database.add_rows(result, &cells, false).unwrap();
    }
    let [(0, first), (2, second)] = [1, 2].map(|from| database.rows(result, from).unwrap()) else { panic!() };
    assert_eq!(Vec::from_iter(first.values().chain(second.values())), [None, Some(""), Some("þÿ")]);
}

#[test]
fn a_later_format_and_a_broken_file_are_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = || format!("{:#}", open(folder.path()).err().unwrap());
    open(folder.path()).unwrap().now().connection.pragma_update(None, "user_version", 99).unwrap();
    assert!(refusal().contains("format 99, from a later release"), "{}", refusal());
    let junk = "no database ".repeat(100);
    fs::write(folder.path().join(DATABASE), &junk).unwrap();
    assert!(refusal().contains("not a database"), "{}", refusal());
    assert_eq!(fs::read_to_string(folder.path().join(DATABASE)).unwrap(), junk);
}
