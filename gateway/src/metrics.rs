//! What the gateway counts, in Prometheus's text format. No label holds a caller's words, so none needs escaping.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;

use crate::lock;

macro_rules! metrics {
    ($($constant:ident: $kind:ident $name:literal $(by $label:ident)?, $help:literal;)*) => {
        $(pub static $constant: Metric = Metric {
            name: $name,
            kind: stringify!($kind),
            label: concat!($(stringify!($label))?),
            help: $help,
            values: Mutex::new(BTreeMap::new()),
        };)*
        static ALL: &[&Metric] = &[$(&$constant),*];
    };
}

metrics! {
    REQUESTS: counter "drover_http_requests_total" by status, "Calls that were answered.";
    CONNECTIONS: gauge "drover_http_connections", "Connections that are open.";
    SIGN_INS: counter "drover_sign_ins_total" by result, "Tries to sign in with a password.";
    JOBS_ACCEPTED: counter "drover_jobs_accepted_total", "Jobs that were queued.";
    JOBS_UNFINISHED: gauge "drover_jobs_unfinished", "Jobs that wait or run.";
    JOBS_FINISHED: counter "drover_jobs_finished_total" by outcome, "Jobs that have ended.";
    UPLOADED_BYTES: counter "drover_uploaded_bytes_total", "Bytes of the files that were taken.";
    AUDIT_FAILURES: counter "drover_audit_failures_total", "Entries that the audit log did not take.";
}

pub struct Metric {
    name: &'static str,
    kind: &'static str,
    label: &'static str,
    help: &'static str,
    values: Mutex<BTreeMap<String, i64>>,
}

impl Metric {
    pub fn add(&self, amount: i64) {
        *lock(&self.values).entry(String::new()).or_default() += amount;
    }

    /// Adds one under this value of its label.
    pub fn count(&self, value: &str) {
        *lock(&self.values).entry(format!("{{{}=\"{value}\"}}", self.label)).or_default() += 1;
    }
}

pub fn text() -> String {
    let mut text = String::new();
    for metric @ Metric { name, kind, label, help, values } in ALL {
        if label.is_empty() {
            metric.add(0);
        }
        let _ = writeln!(text, "# HELP {name} {help}\n# TYPE {name} {kind}");
        for (labels, value) in lock(values).iter() {
            let _ = writeln!(text, "{name}{labels} {value}");
        }
    }
    text
}
