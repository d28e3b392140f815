//! Hand-written jobs, and a record of how one went.

use std::fs;
use std::time::{Duration, Instant};

use drover_client::Events;
use drover_protocol::*;
use drover_testkit::Gateway;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_drover-gateway");

pub fn statement(purpose: Purpose, text: &str) -> Statement {
    Statement { text: text.to_owned(), purpose, ..Statement::default() }
}

pub fn work(text: &str) -> Statement {
    statement(Purpose::Work, text)
}

pub fn step(role: Role, node: &str, statements: impl Into<Vec<Statement>>) -> Step {
    let action = Action::Hive { connection: 0, statements: statements.into() };
    Step { title: node.to_owned(), node: Some(node.to_owned()), role, lane: 0, needs: Vec::new(), action }
}

pub fn pig(role: Role, statements: impl Into<Vec<Statement>>) -> Step {
    let action = Action::Pig { statements: statements.into(), columns: Vec::new(), staged: None };
    Step { action, ..step(role, "step", []) }
}

/// A step of Pig's whose statements each come from a node of their own: `n1`, `n2` and so on.
pub fn pig_script(role: Role, texts: &[&str]) -> Step {
    let origins = |number| vec![Origin { line: 1, node: format!("n{number}") }];
    let statements = texts.iter().zip(1..).map(|(text, number)| Statement { origins: origins(number), ..work(text) });
    pig(role, statements.collect::<Vec<_>>())
}

/// A step that shows the chararray `expressions` for each row of `source`, which is a `LOAD`.
pub fn pig_show(source: &str, expressions: &[&str]) -> Step {
    let cells: Vec<_> =
        expressions.iter().map(|it| format!("({it} IS NULL ? '' : CONCAT('=', Encode({it}, 'UTF-8')))")).collect();
    let statements = [
        "DEFINE Encode InvokeForString('java.net.URLEncoder.encode', 'String String')",
        &format!("source = {source}"),
        &format!("cells = FOREACH source GENERATE {}", cells.join(", ")),
        "DUMP cells",
    ];
    let columns = expressions.iter().map(|&name| name.to_owned()).collect();
    Step { action: Action::Pig { statements: statements.map(work).into(), columns, staged: None }, ..show("") }
}

/// Stops a script with `words`, an expression, at the first row of `a` where `condition` holds.
pub fn pig_guard(condition: &str, words: &str) -> String {
    format!("a = FILTER a BY ({condition} ? REGEX_EXTRACT('', {words}, 0) : '') == ''")
}

/// A folder of a test's own, which starts with `numbers`, a file of 1 to 3.
pub struct Files(TempDir);

impl Files {
    pub fn new() -> Self {
        let files = Self(TempDir::new().unwrap());
        files.write("numbers", "1\n2\n3\n");
        files
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    pub fn write(&self, name: &str, text: &str) -> String {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    pub fn has(&self, name: &str) -> bool {
        fs::exists(self.path(name)).unwrap()
    }

    pub fn load_numbers(&self, alias: &str) -> String {
        format!("{alias} = LOAD '{}' AS (n:long)", self.path("numbers"))
    }

    pub fn store(&self, alias: &str, name: &str) -> String {
        format!("STORE {alias} INTO '{}'", self.path(name))
    }
}

pub fn show(query: &str) -> Step {
    step(Role::Show, "show", [statement(Purpose::Rows, query)])
}

pub fn job(steps: impl Into<Vec<Step>>) -> Job {
    Job { version: JOB_VERSION, name: "test".to_owned(), steps: steps.into(), ..Job::default() }
}

/// A query that takes `millis` on Tez, without load.
pub fn sleep_on_tez(millis: u32) -> String {
    format!(
        "SELECT max(reflect('java.lang.Thread', 'sleep', CAST(n AS BIGINT))) FROM (SELECT explode(array({millis})) AS n) s"
    )
}

pub async fn run(gateway: &Gateway, steps: impl Into<Vec<Step>>) -> Run {
    Run::start(gateway, steps).await.finish().await
}

pub async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "timed out waiting until {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

pub struct Run {
    pub id: String,
    pub events: Vec<Event>,
    stream: Events,
}

impl Run {
    pub async fn start(gateway: &Gateway, steps: impl Into<Vec<Step>>) -> Self {
        Self::submit(gateway, &job(steps)).await
    }

    pub async fn submit(gateway: &Gateway, job: &Job) -> Self {
        Self::submit_by(&gateway.client(), job).await
    }

    pub async fn submit_by(client: &drover_client::Client, job: &Job) -> Self {
        let id = client.submit(job).await.unwrap();
        Self { stream: client.events(&id), id, events: Vec::new() }
    }

    pub async fn until(&mut self, wanted: impl Fn(&Event) -> bool) {
        loop {
            let event = self.stream.next().await.unwrap();
            let (found, last) = (wanted(&event), matches!(event, Event::Finished { .. }));
            self.events.push(event);
            if found {
                return;
            }
            assert!(!last, "the job ended first: {:?}", self.outcome());
        }
    }

    pub async fn until_dag_runs(&mut self, index: usize) {
        self.until(
            |event| matches!(event, Event::Log { step, line } if *step == index && line.contains("Status: Running")),
        )
        .await;
    }

    pub async fn until_logged(&mut self, words: &str) {
        self.until(|event| matches!(event, Event::Log { line, .. } if line.contains(words))).await;
    }

    pub async fn finish(mut self) -> Self {
        self.until(|event| matches!(event, Event::Finished { .. })).await;
        self
    }

    fn end(&self) -> (&Outcome, &[String]) {
        let Some(Event::Finished { outcome, published }) = self.events.last() else { panic!("not finished") };
        (outcome, published)
    }

    pub fn outcome(&self) -> &Outcome {
        self.end().0
    }

    pub fn published(&self) -> &[String] {
        self.end().1
    }

    /// The node and the message.
    #[track_caller]
    pub fn failure(&self) -> (&str, &str) {
        let Outcome::Failed(failure) = self.outcome() else { panic!("did not fail: {:?}", self.outcome()) };
        (failure.node.as_deref().unwrap_or_default(), &failure.message)
    }

    /// The last state of each step.
    pub fn states(&self) -> Vec<StepState> {
        let states = self.select(|event| if let Event::Step { state, .. } = event { Some(*state) } else { None });
        states.into_iter().filter(|&state| state != StepState::Running).collect()
    }

    pub fn warnings(&self) -> Vec<&str> {
        self.select(|event| if let Event::Warning { message, .. } = event { Some(message.as_str()) } else { None })
    }

    pub fn log(&self) -> Vec<&str> {
        self.select(|event| if let Event::Log { line, .. } = event { Some(line.as_str()) } else { None })
    }

    /// The step and the count of each `Written`.
    pub fn counts(&self) -> Vec<(usize, u64)> {
        self.select(|event| if let Event::Written { step, rows } = *event { Some((step, rows)) } else { None })
    }

    /// All shown rows of a job that succeeded, with `|` between values.
    #[track_caller]
    pub fn rows(&self) -> Vec<String> {
        assert_eq!((self.outcome(), self.warnings()), (&Outcome::Succeeded, Vec::new()));
        let rows = self.select(|event| if let Event::Rows { rows, .. } = event { Some(rows) } else { None });
        let line = |row: &Vec<Option<String>>| {
            row.iter().map(|value| value.as_deref().unwrap_or("<null>")).collect::<Vec<_>>().join("|")
        };
        rows.into_iter().flatten().map(line).collect()
    }

    pub fn select<'a, T>(&'a self, pick: impl Fn(&'a Event) -> Option<T>) -> Vec<T> {
        self.events.iter().filter_map(pick).collect()
    }
}
