//! What jobs do on real Hive. These tests share one sandbox.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use drover_protocol::StepState::{Cancelled, Failed, Skipped, Succeeded};
use drover_protocol::{Event, Origin, Outcome, Purpose, Role, Statement, Step};
use drover_testkit::Gateway;
use tempfile::TempDir;
use tokio::sync::{Mutex, MutexGuard};

use crate::support::*;
use crate::uploads::{adding, upload, with_files};

const LOCKED: &str = "hive.cli.print.header";
const RESTRICTED: &str = "hive.cli.print.current.db";

/// One test at a time, so that each knows what is in the queue.
async fn sandbox() -> MutexGuard<'static, Gateway> {
    static SANDBOX: LazyLock<Mutex<Gateway>> = LazyLock::new(|| {
        let (locked, restricted) =
            (format!("hive.conf.locked.list={LOCKED}"), format!("hive.conf.restricted.list={RESTRICTED}"));
        Mutex::new(Gateway::start(PROGRAM, ["--sandbox", "--hive-conf", &locked, "--hive-conf", &restricted]))
    });
    SANDBOX.lock().await
}

/// Defines the temporary table `sales (id, amount)` over a folder.
fn sales(folder: &Path) -> Step {
    let text = format!(
        "CREATE TEMPORARY EXTERNAL TABLE sales (id INT, amount STRING) \
         ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{}'",
        folder.display()
    );
    step(Role::Prepare, "define", [work(&text)])
}

fn folder_with(rows: &str) -> TempDir {
    // The default name starts with a dot, and Hadoop does not see such a folder.
    let folder = TempDir::with_prefix("drover-").unwrap();
    fs::write(folder.path().join("000000_0"), rows).unwrap();
    folder
}

/// The name and text of each file, hidden ones too.
fn files(folder: &TempDir) -> Vec<(String, String)> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file());
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())).collect()
}

#[tokio::test]
async fn a_job_writes_files_and_reports_each_step() {
    let folder = folder_with("1,a\n2,b\n3,a\n");
    let insert = work("INSERT OVERWRITE TABLE sales SELECT sum(id), amount FROM sales GROUP BY amount ORDER BY amount");
    let steps = [sales(folder.path()), step(Role::Publish, "totals", [insert]), show("SELECT * FROM sales")];
    let run = run(&*sandbox().await, steps).await;

    assert_eq!(run.rows(), ["4|a", "2|b"]);
    assert_eq!(run.states(), [Succeeded; 3]);
    assert_eq!(run.published(), ["totals"]);
    let counts = run.select(|event| matches!(event, Event::Written { .. }).then_some(event));
    assert_eq!(counts, [&Event::Written { step: 1, rows: 2 }]);
    let columns = run.select(|event| if let Event::Rows { columns, .. } = event { Some(columns) } else { None });
    assert_eq!(columns, [&["id", "amount"]]);
    assert_eq!(files(&folder), [("000000_0".to_owned(), "4,a\n2,b\n".to_owned())], "no checksum file is left");
}

#[tokio::test]
async fn values_are_shown_as_hive_spells_them() {
    let doubles = "explode(array(0D, -1.5D, 100D, 1e7, 12345678.9D, 0.001D, 1e-4, 1e300 * 1e300, sqrt(2D), NULL))";
    let steps = [
        show(
            "SELECT true, -1Y, 2S, 3, 9007199254740993L, 1.50BD * 1.01BD, DATE '2024-02-29', array(1), '名😀', '', NULL",
        ),
        show(&format!("SELECT d, CAST(d AS STRING) FROM (SELECT {doubles} AS d) s")),
    ];
    let rows = run(&*sandbox().await, steps).await.rows();

    assert_eq!(rows[0], "true|-1|2|3|9007199254740993|1.515|2024-02-29|[1]|名😀||<null>");
    assert_eq!(rows.len(), 11);
    for (ours, hives) in rows[1..].iter().map(|row| row.split_once('|').unwrap()) {
        assert_eq!(ours, hives);
    }
}

#[tokio::test]
async fn rows_come_in_order_up_to_the_limit() {
    let query = "SELECT if(n % 7 = 0, NULL, n) FROM (SELECT posexplode(split(space(5000), ' ')) AS (n, blank)) s";
    let expected = (0..1000).map(|n| if n % 7 == 0 { "<null>".to_owned() } else { n.to_string() });
    assert_eq!(run(&*sandbox().await, [show(query)]).await.rows(), expected.collect::<Vec<_>>());
}

#[tokio::test]
async fn variables_are_not_substituted() {
    let text = "${system:user.name} ${env:PATH}";
    let steps = [
        step(Role::Prepare, "set", [statement(Purpose::NeededSetting, &format!("-- Why\nSET my.key = {text}"))]),
        show("SET my.key"),
        step(Role::Prepare, "reset", [work("RESET")]),
        show(&format!("SELECT '{text}'")),
    ];
    assert_eq!(run(&*sandbox().await, steps).await.rows(), [format!("my.key={text}"), text.to_owned()]);
}

#[tokio::test]
async fn a_guard_names_its_node_and_the_value() {
    let value = "line 9:9 Permission denied * [x] \"名\" ^";
    let rows = format!("1,7\n2,{value}\n");
    let folder = folder_with(&rows);
    let guard = |fine, value| format!("'' RLIKE if({fine}, '^', concat('* [my sales] amount holds ', {value}))");
    let never = "'' RLIKE if(id > 0, '^', concat('* [other] never ', amount))";
    let gateway = sandbox().await;
    for text in [
        format!("SELECT {} FROM sales WHERE id = 2", guard("count(*) = 0", "max(amount)")),
        format!("SELECT {never} AND {} FROM sales", guard("id = 1", "amount")),
        format!("INSERT OVERWRITE TABLE sales SELECT * FROM sales WHERE {never} AND {}", guard("id = 1", "amount")),
    ] {
        let guarded = Statement { on_failure: Some("something else".to_owned()), ..work(&text) };
        let run = run(&gateway, [sales(folder.path()), step(Role::Publish, "store", [guarded])]).await;
        assert_eq!(run.failure(), ("my sales", format!("amount holds {value}").as_str()), "{text}");
        assert!(run.published().is_empty());
    }
    assert_eq!(files(&folder), [("000000_0".to_owned(), rows)]);
}

#[tokio::test]
async fn a_compile_error_goes_to_the_node_of_its_line() {
    let origins =
        [(1, "first"), (3, "second"), (5, "third")].map(|(line, node)| Origin { line, node: node.to_owned() });
    let gateway = sandbox().await;
    for (fourth_line, words) in
        [("  SELECT nope FROM a)", "reference 'nope'"), ("  SELECT FROM a)", "cannot recognize")]
    {
        let text = format!("-- A note\nWITH a AS (SELECT 1 AS n),\nb AS (\n{fourth_line}\nSELECT * FROM b");
        let query = Statement { origins: origins.to_vec(), ..work(&text) };
        let run = run(&gateway, [step(Role::Stage, "store", [query])]).await;
        let (node, message) = run.failure();
        assert_eq!(node, "second", "{message}");
        assert!(message.contains(words) && !message.contains("FAILED"), "{message}");
    }
}

#[tokio::test]
async fn an_engine_error_is_cut_to_its_cause() {
    let folder = folder_with("1,a\n");
    let missing = format!("DFS -test -d {}/missing", folder.path().display());
    let explained = |text: &str| Statement { on_failure: Some("no such folder".to_owned()), ..work(text) };
    let gateway = sandbox().await;
    for (statement, expected) in [
        (work("INSERT INTO sales SELECT id DIV (id - 1), amount FROM sales"), "ArithmeticException: / by zero"),
        (work("SELECT assert_true(id = 2) FROM sales"), "ASSERT_TRUE(): assertion failed."),
        (work("CREATE TEMPORARY FUNCTION f AS 'no.Such'"), "Class no.Such not found"),
        (work("CREATE DATABASE `default`"), "Database default already exists"),
        (work("SELECT * FROM nowhere"), "Table not found 'nowhere'"),
        (explained(&missing), &format!("no such folder (`{missing}` failed)")),
    ] {
        let run = run(&gateway, [sales(folder.path()), step(Role::Check, "node", [statement])]).await;
        assert_eq!(run.failure(), ("node", expected));
    }
    let forbidden = explained(&format!("SET {RESTRICTED}=true"));
    let run = run(&gateway, [step(Role::Check, "node", [forbidden])]).await;
    assert!(run.failure().1.starts_with("Cannot modify"), "{:?}", run.failure());
}

#[tokio::test]
async fn a_failure_skips_all_but_the_clean_up() {
    let needing = |need, step| Step { needs: vec![need], ..step };
    let gateway = sandbox().await;
    let steps = [
        step(Role::Publish, "first", [work("CREATE TABLE left_over (n INT)")]),
        step(Role::Publish, "second", [work("SELECT 1")]),
        step(Role::Publish, "second", [work("SELECT nope")]),
        step(Role::Publish, "third", [work("SELECT 1")]),
        step(Role::CleanUp, "broken", [work("SELECT * FROM nowhere")]),
        needing(0, step(Role::CleanUp, "first", [work("DROP TABLE left_over")])),
        needing(3, step(Role::CleanUp, "third", [work("SELECT 1")])),
    ];
    let failed = run(&gateway, steps).await;

    assert_eq!(failed.states(), [Succeeded, Succeeded, Failed, Skipped, Failed, Succeeded, Skipped]);
    assert_eq!(failed.failure().0, "second");
    assert_eq!(failed.published(), ["first"]);
    assert_eq!(failed.warnings(), ["broken failed: Table not found 'nowhere'"]);
    assert!(run(&gateway, [show("SHOW TABLES LIKE 'left_over'")]).await.rows().is_empty());
}

#[tokio::test]
async fn warnings_do_not_fail_a_job() {
    let notes = [statement(Purpose::Hint, "SET hive.nope=1"), statement(Purpose::Warnings, "SELECT 'odd header'")];
    let run = run(&*sandbox().await, [show("SELECT * FROM nowhere"), step(Role::Check, "node", notes)]).await;

    assert_eq!((run.outcome(), run.states()), (&Outcome::Succeeded, vec![Failed, Succeeded]));
    let hint = "Hive refused a setting that only helps: hive configuration hive.nope does not exists.";
    assert_eq!(run.warnings(), ["show failed: Table not found 'nowhere'", hint, "odd header"]);
}

#[tokio::test]
async fn a_needed_setting_must_take_effect() {
    let gateway = sandbox().await;
    let need = async |setting: String| {
        let set = statement(Purpose::NeededSetting, &format!("SET {setting}"));
        run(&gateway, [step(Role::Prepare, "set", [set])]).await
    };
    let expected = format!("this job needs {LOCKED}=true, which Hive does not allow: it stays at false");
    assert_eq!(need(format!("{LOCKED}=true")).await.failure().1, expected);
    assert!(need(format!("{RESTRICTED}=true")).await.failure().1.contains("Cannot modify"));
    assert_eq!(need(format!("{RESTRICTED}=false")).await.outcome(), &Outcome::Succeeded);
}

#[tokio::test]
async fn jobs_take_turns_and_a_waiting_one_can_be_cancelled() {
    let gateway = sandbox().await;
    let slow = [step(Role::Stage, "slow", [work(&sleep_on_tez(2500)), work("CREATE TABLE in_turn (n INT)")])];
    let first = Run::start(&gateway, slow).await;
    let second = Run::start(&gateway, [step(Role::CleanUp, "never", [work("DROP TABLE in_turn")])]).await;
    let third = Run::start(&gateway, [show("SHOW TABLES LIKE 'in_turn'")]).await;
    gateway.client().cancel(&second.id).await.unwrap();

    let second = second.finish().await;
    assert_eq!((second.outcome(), second.states()), (&Outcome::Cancelled, vec![Skipped]));
    let third = third.finish().await;
    assert!(matches!(third.events[0], Event::Waiting { .. }));
    assert_eq!(third.rows(), ["in_turn"]);
    assert!(first.finish().await.events.iter().any(|event| matches!(event, Event::Progress { step: 0, .. })));
}

#[tokio::test]
async fn a_publishing_step_that_has_moved_files_is_completed() {
    let folder = folder_with("1,old\n");
    let refill = format!("INSERT INTO sales SELECT 2, s.* FROM ({}) s", sleep_on_tez(2500));
    let replace = [work("INSERT OVERWRITE TABLE sales SELECT * FROM sales WHERE id < 0"), work(&refill)];
    let gateway = sandbox().await;
    let steps = [sales(folder.path()), step(Role::Publish, "store", replace), show("SELECT 1")];
    let mut run = Run::start(&gateway, steps).await;
    run.until_dag_runs(1).await;
    run.until_dag_runs(1).await;
    gateway.client().cancel(&run.id).await.unwrap();
    let run = run.finish().await;

    assert_eq!((run.outcome(), run.states()), (&Outcome::Cancelled, vec![Succeeded, Succeeded, Skipped]));
    assert_eq!(run.published(), ["store"]);
    assert!(files(&folder).iter().any(|(_, text)| text.starts_with("2,")));
}

#[tokio::test]
async fn a_publishing_step_that_fails_halfway_says_so() {
    let folder = folder_with("1,old\n");
    let halfway = [work("INSERT OVERWRITE TABLE sales SELECT 2, 'new'"), work("SELECT * FROM nowhere")];
    let run = run(&*sandbox().await, [sales(folder.path()), step(Role::Publish, "store", halfway)]).await;
    assert!(run.published().is_empty());
    assert_eq!(run.warnings(), ["this step had begun to move files into place, so its output may have changed"]);
}

#[tokio::test]
async fn a_sites_server_runs_and_cancels_jobs() {
    let sandbox = sandbox().await;
    run(&sandbox, []).await;
    let site = Gateway::start(PROGRAM, ["--config", &sandbox.as_site("alice")]);
    assert_eq!(run(&site, [show("SELECT logged_in_user()")]).await.rows(), ["alice"]);

    let folder = folder_with("1,old\n");
    let insert = work(&format!("INSERT OVERWRITE TABLE sales SELECT 2, s.* FROM ({}) s", sleep_on_tez(4000)));
    let clean_up = step(Role::CleanUp, "define", [work("SELECT id FROM sales")]);
    let mut run = Run::start(&site, [sales(folder.path()), step(Role::Publish, "store", [insert]), clean_up]).await;
    run.until_dag_runs(1).await;
    site.client().cancel(&run.id).await.unwrap();
    let run = run.finish().await;

    assert_eq!((run.outcome(), run.states()), (&Outcome::Cancelled, vec![Succeeded, Cancelled, Succeeded]));
    assert_eq!(files(&folder), [("000000_0".to_owned(), "1,old\n".to_owned())]);
}

#[tokio::test]
async fn only_one_who_can_read_its_password_gets_into_the_sandboxs_hive() {
    let sandbox = sandbox().await;
    run(&sandbox, [show("SELECT 1")]).await;
    let home = sandbox.home();
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(home.password_file()).unwrap()) & 0o777, 0o600);
    let stranger = Gateway::start(PROGRAM, ["--hive", &format!("127.0.0.1:{}", home.running().unwrap().hive_port)]);
    let refused = run(&stranger, [step(Role::Stage, "node", [work("SELECT 1")])]).await;
    assert!(refused.failure().1.contains("refused the login"), "{:?}", refused.failure());
}

#[tokio::test]
async fn beeline_sees_the_sandboxs_tables() {
    let gateway = sandbox().await;
    run(&gateway, [step(Role::Publish, "store", [work("CREATE TABLE for_beeline AS SELECT 'né' AS word")])]).await;
    let arguments = ["--silent=true", "--outputformat=tsv2", "-e", "SELECT word FROM for_beeline"];
    let output = gateway.beeline().args(arguments).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "word\nné\n", "{}", String::from_utf8_lossy(&output.stderr));
}

#[tokio::test]
async fn hive_reads_the_examples_data() {
    let gateway = sandbox().await;
    let status = gateway.client().status().await.unwrap();
    let names = |folder: &Path| {
        let mut names: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names
    };
    let data = Path::new(&status.parameters["examples"]).join("data");
    assert_eq!(names(&data), names(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/data")));
    assert_eq!(run(&gateway, [sales(&data), show("SELECT * FROM sales LIMIT 3")]).await.rows().len(), 3);
}

#[tokio::test]
async fn an_uploaded_file_is_found_by_its_name_and_a_site_that_cannot_see_it_says_so() {
    let gateway = sandbox().await;
    let job = |id: &str, before: &[Statement]| {
        let prepare = step(Role::Prepare, "own", [before, &[adding("ADD FILE", "lists/colours.txt")]].concat());
        with_files(
            [prepare, show("SELECT TRANSFORM(1) USING 'cat colours.txt -' AS colour")],
            &[("lists/colours.txt", id)],
        )
    };
    for text in ["red", "blue"] {
        let run = Run::submit(&gateway, &job(&upload(&gateway, &format!("{text}\n")).await, &[])).await.finish().await;
        assert_eq!(run.rows(), [text, "1"]);
    }

    let site = Gateway::start(PROGRAM, ["--config", &gateway.as_site("drover")]);
    let hide = work(&format!("DFS -rm -r -f {}/drover-uploads-*", site.home().path().display()));
    let run = Run::submit(&site, &job(&upload(&site, "red\n").await, &[hide])).await.finish().await;
    let (node, message) = run.failure();
    assert!(node == "own" && message.contains("`lists/colours.txt`") && message.contains("--uploads"), "{message}");
}

#[tokio::test]
async fn files_can_be_moved_and_a_command_that_fails_is_quoted() {
    let (gateway, folder) = (sandbox().await, folder_with("1\n"));
    let dfs = |command: &str| work(&format!("DFS {}", command.replace('@', folder.path().to_str().unwrap())));
    let commands =
        ["-mkdir -p @/a/b", "-cp -f @/000000_0 @/a/b/copy", "-mv @/a/b/copy @/moved", "-rm -r -f @/a @/none"];
    let failing = dfs("-mv @/a @/b");
    let run =
        run(&gateway, [step(Role::Stage, "node", [&commands.map(dfs)[..], std::slice::from_ref(&failing)].concat())])
            .await;
    assert!(run.failure().1.starts_with(&format!("`{}` failed", failing.text)), "{:?}", run.failure());
    let mut names: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["000000_0", "moved"]);
}
