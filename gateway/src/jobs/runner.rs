//! Runs a job's steps, lane beside lane, and decides its outcome.

use std::collections::BTreeMap;
use std::future::pending;
use std::pin::pin;
use std::sync::Mutex;

use drover_protocol::{Action, Event, Failure, Job, Outcome, Role, Step, StepState};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::hive::{HiveSteps, Sessions};
use super::mapreduce::MapReduceSteps;
use super::pig::PigSteps;
use super::schedule::{Schedule, Verdict};
use super::{Entry, blame};
use crate::engines::{Engine, Engines};
use crate::lock;

pub struct Runner<'a> {
    job: &'a Job,
    engines: &'a Engines,
    entry: &'a Entry,
    hive: HiveSteps<'a>,
    pig: PigSteps<'a>,
    mapreduce: MapReduceSteps<'a>,
    standing: Mutex<Standing>,
}

struct Standing {
    outcome: Outcome,
    succeeded: Vec<bool>,
    /// Whether the job has its engines, once that is known. Without them, there is nothing to clean up either.
    has_engines: Option<bool>,
}

impl<'a> Runner<'a> {
    pub fn new(job: &'a Job, engines: &'a Engines, entry: &'a Entry) -> Self {
        let succeeded = (0..job.steps.len()).map(|index| entry.record.inheritance.kept.contains(&index)).collect();
        let standing = Standing { outcome: Outcome::Succeeded, succeeded, has_engines: None };
        let (hive, pig) = (HiveSteps::new(engines, entry), PigSteps::new(engines, entry));
        Self {
            job,
            engines,
            entry,
            hive,
            pig,
            mapreduce: MapReduceSteps::new(engines, entry),
            standing: Mutex::new(standing),
        }
    }

    /// Only builds start before `preparation` has ended. Returns once nothing of the job runs.
    pub async fn run(&self, preparation: impl Future<Output = Outcome>) -> Outcome {
        let watch = async {
            let message = self.entry.applications.watch().await;
            self.stop(Outcome::Failed(blame::of_job(message)));
            pending().await
        };
        tokio::select! { () = self.run_steps(preparation) => (), () = watch => () }
        let outcome = lock(&self.standing).outcome.clone();
        self.entry.applications.finish(outcome == Outcome::Succeeded).await;
        outcome
    }

    async fn run_steps(&self, preparation: impl Future<Output = Outcome>) {
        let (mut preparation, mut is_preparing) = (pin!(preparation), true);
        let mut schedule = Schedule::new(&self.job.steps);
        let (mut running, mut idle) = (FuturesUnordered::new(), BTreeMap::new());
        while is_preparing || !schedule.is_over() {
            while let Some(index) = schedule.start_next(|index, others| self.verdict(index, others)) {
                let (lane, ends_lane) = (self.job.steps[index].lane, schedule.ends_lane(index));
                let mut sessions: Sessions = idle.remove(&lane).unwrap_or_default();
                running.push(async move {
                    let state = self.take_step(index, &mut sessions).await;
                    self.entry.journal.record(&Event::Step { step: index, state });
                    if self.job.steps[index].role == Role::Publish && state == StepState::Succeeded {
                        // Should the gateway die now, this spares the step the doubt.
                        let _ = self.entry.save().await;
                    }
                    // Only then does Hive remove its scratch folders from the outputs, and give up its room on YARN.
                    if ends_lane {
                        sessions.close(&self.entry.cancel).await;
                    }
                    (index, (!ends_lane).then_some((lane, sessions)))
                });
            }
            tokio::select! {
                outcome = &mut preparation, if is_preparing => {
                    is_preparing = false;
                    lock(&self.standing).has_engines = Some(outcome == Outcome::Succeeded);
                    self.stop(outcome);
                }
                Some((index, lane)) = running.next() => {
                    idle.extend(lane);
                    schedule.end(index);
                }
            }
        }
    }

    fn verdict(&self, index: usize, running: &[usize]) -> Verdict {
        let engine = |index: usize| Engine::of(&self.job.steps[index].action);
        let own = engine(index);
        // In local mode, tasks share static state and read each other's input.
        let runs_alone = self.engines.sandbox().is_some() && matches!(own, Engine::Hive | Engine::Pig);
        if own != Engine::Java && lock(&self.standing).has_engines.is_none() {
            Verdict::Wait
        } else if !self.is_wanted(&self.job.steps[index]) {
            Verdict::Skip
        } else if runs_alone && running.iter().any(|&other| engine(other) == own) {
            Verdict::Wait
        } else {
            Verdict::Run
        }
    }

    fn is_wanted(&self, step: &Step) -> bool {
        let Standing { outcome, succeeded, has_engines } = &*lock(&self.standing);
        let cleans_up = step.role == Role::CleanUp && *has_engines != Some(false);
        (*outcome == Outcome::Succeeded || cleans_up) && step.needs.iter().all(|&need| succeeded[need])
    }

    async fn take_step(&self, index: usize, sessions: &mut Sessions<'a>) -> StepState {
        let (step, Entry { journal, cancel, applications, .. }) = (&self.job.steps[index], self.entry);
        if step.role != Role::CleanUp && cancel.is_cancelled() {
            self.stop(Outcome::Cancelled);
        }
        let is_kept = self.entry.record.inheritance.kept.contains(&index);
        if !self.is_wanted(step) || is_kept && step.action.statements().is_empty() {
            return if is_kept { StepState::Kept } else { StepState::Skipped };
        }
        journal.record(&Event::Step { step: index, state: StepState::Running });
        let state = self.judge(index, step, self.perform(index, step, sessions).await);
        // Hive's and Pig's steps have asked for it themselves, to find their cause.
        if state == StepState::Failed && matches!(step.action, Action::MapReduce(_)) {
            applications.failed_task(index).await;
        }
        if step.action.program().is_none() {
            applications.settle(index, state, matches!(step.action, Action::Hive { .. })).await;
        }
        if is_kept && state == StepState::Succeeded { StepState::Kept } else { state }
    }

    async fn perform(&self, index: usize, step: &'a Step, sessions: &mut Sessions<'a>) -> Outcome {
        // After the gateway's death, only this tells a write that may have happened from one that has not.
        if step.role == Role::Publish
            && let Err(error) = self.entry.save().await
        {
            lock(&self.entry.harmless).insert(index);
            let message = format!("the step was not begun, as the gateway cannot write its history: {error}");
            return Outcome::Failed(blame::failure(index, step, None, &message, None));
        }
        match &step.action {
            Action::Hive { connection, .. } => self.hive.run(index, step, sessions, *connection).await,
            Action::Pig { columns, staged, .. } => self.pig.run(index, step, columns, staged.as_deref()).await,
            Action::Build(program) => self.mapreduce.build(index, step, program).await,
            Action::MapReduce(invocation) => self.mapreduce.run(index, step, invocation).await,
        }
    }

    /// The first failure is the job's. Later ones, and those that only cost a look at the rows, are warnings.
    fn judge(&self, index: usize, step: &Step, result: Outcome) -> StepState {
        let is_first = lock(&self.standing).outcome == Outcome::Succeeded;
        match result {
            Outcome::Succeeded => {
                lock(&self.standing).succeeded[index] = true;
                StepState::Succeeded
            }
            Outcome::Cancelled => {
                self.stop(result);
                StepState::Cancelled
            }
            Outcome::Failed(_) if is_first && step.role != Role::Show => {
                self.stop(result);
                StepState::Failed
            }
            Outcome::Failed(Failure { node, message, .. }) => {
                let message = format!("{} failed: {message}", step.title);
                self.entry.journal.record(&Event::Warning { step: index, node, message });
                StepState::Failed
            }
        }
    }

    /// The first outcome other than success is the job's, and stops the running steps as a cancel does.
    fn stop(&self, outcome: Outcome) {
        let mut standing = lock(&self.standing);
        if standing.outcome == Outcome::Succeeded && outcome != Outcome::Succeeded {
            standing.outcome = outcome;
            self.entry.cancel.cancel();
        }
    }
}
