//! A gateway for the cluster, and a view of the cluster that does not go through it.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;
use std::time::Duration;

use drover_client::{Events, Upload};
use drover_engine_tests::flow::Flow;
use drover_protocol::*;
use drover_testkit::Gateway;
use reqwest::Method;
use serde_json::Value;

/// For any one thing to happen, on a machine that is loaded.
pub const PATIENCE: Duration = Duration::from_secs(600);

/// Held while a job stages in the default folder, where another test would take its folder for its own.
pub static DEFAULT_STAGING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

pub fn program() -> std::path::PathBuf {
    env::current_exe().unwrap().ancestors().nth(2).unwrap().join("drover-gateway")
}

/// Those that name the cluster, and then these.
pub fn options(more: &[&str]) -> Vec<String> {
    let launchers = env::var("DROVER_CLUSTER").expect("run this with ./x test cluster");
    let (hadoop, pig) = (format!("{launchers}/hadoop.sh"), format!("{launchers}/pig.sh"));
    let site =
        ["--hive", "127.0.0.1:10000", "--hadoop", &hadoop, "--pig", &pig, "--pig-conf", "pig.jobcontrol.sleep=100"];
    site.iter().chain(more).map(|&word| word.to_owned()).collect()
}

pub fn gateway(more: &[&str]) -> Gateway {
    Gateway::start(program(), options(more))
}

async fn call(method: Method, url: String, body: Vec<u8>) -> reqwest::Response {
    reqwest::Client::builder().no_proxy().build().unwrap().request(method, url).body(body).send().await.unwrap()
}

async fn json(url: String) -> Value {
    serde_json::from_str(&call(Method::GET, url, Vec::new()).await.text().await.unwrap()).unwrap()
}

/// The state of each application with this tag, by id.
pub async fn applications(tag: &str) -> BTreeMap<String, String> {
    let answer = json(format!("http://127.0.0.1:8088/ws/v1/cluster/apps?applicationTags={tag}")).await;
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    answer["apps"]["app"].as_array().into_iter().flatten().map(|it| (text(&it["id"]), text(&it["state"]))).collect()
}

pub async fn state_of(id: &str) -> String {
    json(format!("http://127.0.0.1:8088/ws/v1/cluster/apps/{id}")).await["app"]["state"].as_str().unwrap().to_owned()
}

pub async fn user_of(id: &str) -> String {
    json(format!("http://127.0.0.1:8088/ws/v1/cluster/apps/{id}")).await["app"]["user"].as_str().unwrap().to_owned()
}

pub mod hdfs {
    use std::fs;

    use super::*;

    fn url(path: &Path, operation: &str) -> String {
        // A URL may hold brackets, but Java's may not.
        let path = path.display().to_string().replace('[', "%5B").replace(']', "%5D");
        format!("http://127.0.0.1:9870/webhdfs/v1{path}?user.name=alice&op={operation}")
    }

    /// To the same path. Hive, which is another user, may write in the folders.
    pub async fn copy(path: &Path) {
        let (operation, body) = match fs::read(path) {
            Ok(content) => ("CREATE&overwrite=true", content),
            Err(_) => ("MKDIRS&permission=777", Vec::new()),
        };
        call(Method::PUT, url(path, operation), body).await.error_for_status().unwrap();
        for entry in fs::read_dir(path).into_iter().flatten() {
            Box::pin(copy(&entry.unwrap().path())).await;
        }
    }

    pub async fn may_list(user: &str, folder: &Path) -> bool {
        call(Method::GET, url(folder, "LISTSTATUS").replace("alice&", &format!("{user}&")), Vec::new())
            .await
            .status()
            .is_success()
    }

    pub async fn owner(path: &Path) -> String {
        json(url(path, "GETFILESTATUS")).await["FileStatus"]["owner"].as_str().unwrap().to_owned()
    }

    pub async fn names(folder: &Path) -> Vec<String> {
        let listing = json(url(folder, "LISTSTATUS")).await;
        let entries = listing["FileStatuses"]["FileStatus"].as_array().into_iter().flatten();
        entries.map(|entry| entry["pathSuffix"].as_str().unwrap().to_owned()).collect()
    }

    /// The sorted lines of a folder's files, with `|` for tabs.
    pub async fn rows(folder: &Path) -> Vec<String> {
        let mut rows = Vec::new();
        for name in names(folder).await.iter().filter(|name| !name.starts_with(['.', '_'])) {
            let file = call(Method::GET, url(&folder.join(name), "OPEN"), Vec::new()).await.error_for_status();
            rows.extend(file.unwrap().text().await.unwrap().split_terminator('\n').map(|row| row.replace('\t', "|")));
        }
        rows.sort();
        rows
    }
}

pub struct Run {
    pub id: String,
    job: Job,
    events: Vec<Event>,
    stream: Events,
}

impl Run {
    /// Copies the workflow's files to HDFS first.
    pub async fn start(gateway: &Gateway, flow: &Flow) -> Self {
        hdfs::copy(&flow.path("")).await;
        Self::submit(gateway, flow.checked().job(false).unwrap()).await
    }

    pub async fn submit(gateway: &Gateway, mut job: Job) -> Self {
        let client = gateway.client();
        for path in job.clone().uploads() {
            let upload = Upload::read(path.as_ref()).unwrap();
            client.upload(&upload).await.unwrap();
            job.files.insert(path.to_owned(), upload.id);
        }
        let id = client.submit(&job).await.unwrap();
        Self { stream: client.events(&id), id, job, events: Vec::new() }
    }

    pub async fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            assert!(!self.has_finished(), "the job ended first: {:?}", self.outcome());
            let event = tokio::time::timeout(PATIENCE, self.stream.next()).await;
            self.events.push(event.unwrap_or_else(|_| panic!("stuck after {:?}", self.events.last())).unwrap());
        }
    }

    pub async fn finish(mut self) -> Self {
        self.until(Self::has_finished).await;
        self
    }

    fn has_finished(&self) -> bool {
        matches!(self.events.last(), Some(Event::Finished { .. }))
    }

    pub fn outcome(&self) -> &Outcome {
        let Some(Event::Finished { outcome, .. }) = self.events.last() else { panic!("not finished") };
        outcome
    }

    /// The node and the message.
    #[track_caller]
    pub fn failure(&self) -> (&str, &str) {
        let Outcome::Failed(failure) = self.outcome() else { panic!("did not fail: {:?}", self.outcome()) };
        (failure.node.as_deref().unwrap_or_default(), &failure.message)
    }

    pub fn tag(&self) -> String {
        format!("drover-{}", self.id)
    }

    pub fn engine_of(&self, step: usize) -> String {
        serde_json::to_value(&self.job.steps[step].action).unwrap()["kind"].as_str().unwrap().to_owned()
    }

    /// The latest word of each, by step and id.
    pub fn applications(&self) -> BTreeMap<(usize, &str), &Application> {
        self.select(|event| match event {
            Event::Application { step, application } => Some(((*step, application.id.as_str()), application)),
            _ => None,
        })
    }

    pub fn warnings(&self) -> Vec<&str> {
        self.select(|event| if let Event::Warning { message, .. } = event { Some(message.as_str()) } else { None })
    }

    /// Each task and its log.
    pub fn task_logs(&self) -> Vec<(&str, &str)> {
        self.select(|event| if let Event::TaskLog { task, text, .. } = event { Some((&**task, &**text)) } else { None })
    }

    fn select<'a, T, C: FromIterator<T>>(&'a self, pick: impl Fn(&'a Event) -> Option<T>) -> C {
        self.events.iter().filter_map(pick).collect()
    }
}
