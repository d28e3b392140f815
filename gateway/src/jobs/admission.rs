//! Takes a job into the queue, unless the gateway has it already. A job is accepted once the history holds it.

use std::sync::Arc;

use drover_protocol::{Doubt, Job, Outcome, Purpose, Submitted};
use sha2::{Digest, Sha256};

use super::{Entry, Jobs, Journal, Rejection, resume, validate};
use crate::engines::Engine;
use crate::history::{self, Record};
use crate::people::Caller;
use crate::{audit, limits, lock, metrics, uploads};

/// How a job is sent.
pub struct Sending<'a> {
    pub cluster: Option<&'a str>,
    pub key: Option<&'a str>,
    /// Whether the same job, if it still waits or runs, stands for this one.
    pub once: bool,
}

impl Jobs {
    pub fn submit(self: &Arc<Self>, caller: &Caller, json: &[u8], sending: &Sending) -> Result<Submitted, Rejection> {
        let job = validate::parse(json).map_err(Rejection::Invalid)?;
        let cluster = self.site(sending.cluster).map_err(Rejection::Invalid)?.name.clone();
        let digest = format!("{:x}", Sha256::new_with_prefix(&cluster).chain_update(json).finalize());
        let known = sending.key.map(|key| self.history.now().run_with_key(caller.name(), key)).transpose()?;
        match known.flatten() {
            Some(known) if known.digest == digest => return Ok(Submitted { id: known.id, is_known: true }),
            Some(known) => {
                return Err(Rejection::Conflict(format!("this key was used for another job, run {}", known.id)));
            }
            None => (),
        }
        if let Some(twin) = self.twin(caller, &digest).filter(|_| sending.once) {
            sending.key.map(|key| self.history.now().add_key(&twin.record, key)).transpose()?;
            return Ok(Submitted { id: twin.record.id.clone(), is_known: true });
        }
        let (name, is_listed) = (limits::shorten(&job.name, limits::TEXT_BYTES), is_of_note(&job));
        self.admit(caller, Record { cluster, digest, name, is_listed, ..Record::default() }, job, json, sending.key)
    }

    /// A run is resumed only once: asking again names the same new run.
    pub fn resume(
        self: &Arc<Self>,
        caller: &Caller,
        earlier: Record,
        doubt: Option<Doubt>,
    ) -> Result<Submitted, Rejection> {
        let conflict = |reason: &str| Err(Rejection::Conflict(reason.to_owned()));
        let database = self.history.now();
        if let Some(known) = database.run_resuming(&earlier.id)? {
            return Ok(Submitted { id: known.id, is_known: true });
        }
        let Some(ending) = &earlier.ending else { return conflict("this run has not ended") };
        if ending.outcome == Outcome::Succeeded {
            return conflict("this run has succeeded, so there is nothing to resume");
        }
        let may_have_published =
            |run: &Record| run.ending.as_ref().is_none_or(|it| it.done.len() + it.in_doubt.len() > 0);
        if let Some(later) = database.reruns(&earlier)?.into_iter().find(may_have_published) {
            return conflict(&format!("the same job has been run again since, as run {}", later.id));
        }
        let json = database.job(earlier.number)?;
        let states = Journal::recovered(database.all_events(earlier.number)?).states();
        drop(database);
        let mut job = validate::parse(&json).map_err(Rejection::Conflict)?;
        let inheritance =
            resume::plan(&mut job, ending, &states, &earlier.inheritance, doubt).map_err(Rejection::Conflict)?;
        let record = Record { resumes: Some(earlier.id.clone()), inheritance, ending: None, ..earlier };
        self.admit(caller, record, job, &json, None)
    }

    fn twin(&self, caller: &Caller, digest: &str) -> Option<Arc<Entry>> {
        let is_twin = |it: &&Arc<Entry>| it.record.digest == digest && it.record.owner == caller.name();
        // One that is failing or being cancelled will not do the work.
        lock(&self.entries)
            .values()
            .filter(is_twin)
            .find(|it| !it.cancel.is_cancelled() && it.journal.ending().is_none())
            .cloned()
    }

    fn admit(
        self: &Arc<Self>,
        caller: &Caller,
        mut record: Record,
        mut job: Job,
        json: &[u8],
        key: Option<&str>,
    ) -> Result<Submitted, Rejection> {
        caller.admit(&job).map_err(Rejection::Forbidden)?;
        let queue = self.queue(Some(&record.cluster)).map_err(Rejection::Invalid)?.clone();
        if let Some(engine) = Engine::needed_by(&job).into_iter().find(|engine| !queue.has(*engine)) {
            return Err(Rejection::Invalid(engine.absence()));
        }
        if job.staging.is_some() {
            queue.site.staging.check().map_err(|error| Rejection::Invalid(error.to_string()))?;
        }
        let is_site = queue.site.engines.sandbox().is_none();
        let leases = uploads::attach(&mut job, &self.uploads, caller, is_site).map_err(Rejection::Invalid)?;
        self.check_room(caller, json.len())?;

        (record.id, record.owner) = (crate::random_hex::<8>(), caller.name().to_owned());
        record.submitted = history::clock();
        self.history.now().add_run(&mut record, json, key).map_err(|error| {
            Rejection::Unavailable(format!("the job was not taken, as the gateway cannot write its history: {error}"))
        })?;
        let (id, action) = (record.id.clone(), if record.resumes.is_some() { "resume" } else { "submit" });
        audit::record(caller, action, &[("job", &id), ("name", &record.name), ("cluster", &record.cluster)]);
        metrics::JOBS_ACCEPTED.add(1);
        let entry = Arc::new(Entry::new(self, record, &job, caller.clone(), Journal::default()));
        self.start(entry.clone(), json.len(), async move {
            let outcome = queue.run(&mut job, &entry).await;
            drop(leases);
            entry.ending(&job, outcome)
        });
        Ok(Submitted { id, is_known: false })
    }

    fn check_room(&self, caller: &Caller, bytes: usize) -> Result<(), Rejection> {
        let load = self.unfinished.borrow();
        let own = load.by_owner.get(caller.name()).filter(|_| caller.proxy_user().is_some());
        let is_full = |share: &super::Share, part: usize| {
            share.jobs >= limits::QUEUED_JOBS / part || share.bytes + bytes > limits::QUEUED_BYTES / part
        };
        let reason = if self.draining.is_cancelled() {
            "the gateway is stopping"
        } else if is_full(&load.all, 1) {
            "the queue is full: try again when a job has finished"
        } else if own.is_some_and(|own| is_full(own, 2)) {
            "your jobs take half of the queue: try again when one has finished"
        } else {
            return Ok(());
        };
        Err(Rejection::Unavailable(reason.to_owned()))
    }
}

/// Neither a build, nor a sample or a plan.
fn is_of_note(job: &Job) -> bool {
    let mut statements = job.steps.iter().flat_map(|step| step.action.statements());
    job.steps.iter().any(|step| step.action.program().is_none()) && statements.all(|it| it.purpose != Purpose::Whole)
}
