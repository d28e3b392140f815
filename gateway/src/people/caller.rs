//! Who a call, and so a job, is from.

use drover_protocol::{Action, Job};

/// The name that stands for whoever started a gateway that has no users. No user can have it.
const OWNER: &str = "";

pub const NAME_RULE: &str = "a name has up to 64 letters, digits and . _ - in ASCII, and does not begin with . or -";

/// Such a name is safe in a path, an ACL, an argument and a directory's query.
pub fn is_name(text: &str) -> bool {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    is_plain && (1..=64).contains(&text.len()) && !text.starts_with(['.', '-'])
}

#[derive(Clone, Debug, PartialEq)]
pub struct Caller {
    name: String,
    may_run_code: bool,
}

impl Caller {
    pub fn owner() -> Self {
        Self { name: OWNER.to_owned(), may_run_code: true }
    }

    pub(super) fn user(name: &str, may_run_code: bool) -> Self {
        Self { name: name.to_owned(), may_run_code }
    }

    /// For a job that was admitted earlier, from its stored [`Self::name`]. It can admit no more code.
    pub fn recalled(name: &str) -> Self {
        Self::user(name, name == OWNER)
    }

    /// What jobs and uploads are kept under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whom the gateway acts for on the cluster. For its owner it acts as itself.
    pub fn proxy_user(&self) -> Option<&str> {
        Some(self.name()).filter(|&name| name != OWNER)
    }

    /// Refuses a job that would run code which the caller has not been granted.
    pub fn admit(&self, job: &Job) -> Result<(), String> {
        job.steps.iter().find_map(|step| code_in(&step.action)).map_or(Ok(()), |code| self.admit_code(code))
    }

    pub fn admit_code(&self, code: &str) -> Result<(), String> {
        if self.may_run_code {
            return Ok(());
        }
        Err(format!(
            "{code} is code, which `{}` may not run: an administrator grants that with `code = true` in the \
             gateway's file of users",
            self.name
        ))
    }
}

/// A compiled script cannot be told from one that was written by hand, and Pig Latin can call any Java.
fn code_in(action: &Action) -> Option<&'static str> {
    match action {
        Action::Pig { .. } => Some("a Pig script"),
        Action::Build(_) | Action::MapReduce(_) => Some("a MapReduce program"),
        Action::Hive { statements, .. } => statements.iter().any(|it| it.upload.is_some()).then_some("an upload"),
    }
}
