//! Turns a job that did not succeed into one that does the rest.
//!
//! A publishing step that is done never runs again. Sessions and staged rows are gone with their run, so the steps that
//! make them do, in each lane that has work left or that such a lane needs.

use std::collections::{BTreeMap, BTreeSet};

use drover_protocol::{Action, Doubt, Job, READY_PREFIX, Role, Statement, Step, StepState};

use super::hive::Effect;
use crate::history::{Ending, Inheritance};

pub type States = BTreeMap<usize, StepState>;

/// `states` may lack some of the last, and `inherited` is what the earlier run had taken over itself.
pub fn plan(
    job: &mut Job,
    ending: &Ending,
    states: &States,
    inherited: &Inheritance,
    doubt: Option<Doubt>,
) -> Result<Inheritance, String> {
    let (mut published, mut repeated) = (ending.done.clone(), inherited.repeated.clone());
    match doubt {
        _ if ending.in_doubt.is_empty() => (),
        Some(Doubt::Skip) => published.extend(ending.in_doubt.keys()),
        Some(Doubt::Repeat) => repeated.extend(ending.in_doubt.keys()),
        None => {
            let titles = Vec::from_iter(ending.in_doubt.values().map(|title| format!("`{title}`"))).join(", ");
            return Err(format!(
                "{titles} was broken off and may have written its rows. Look at its target, and then choose to skip \
                 the step if they are there, or to repeat it if they are not"
            ));
        }
    }
    repeated.retain(|index| !published.contains(index));
    let stored = stored_nodes(job, &published);
    let mut kept = kept_steps(job, states, &published, &stored);
    check(job, states, &published, &kept)?;

    let open_lanes = BTreeSet::from_iter(undone(job, &kept).map(|(_, step)| step.lane));
    for (index, step) in job.steps.iter_mut().enumerate() {
        let keeps_session = matches!(step.action, Action::Hive { .. }) && open_lanes.contains(&step.lane);
        let (Action::Hive { statements, .. } | Action::Pig { statements, .. }) = &mut step.action else { continue };
        statements.retain(|it| match kept.contains(&index) {
            // A Script's settings and its USE hold for the steps after it.
            true => keeps_session && step.role == Role::Publish && Effect::of(&it.text) == Effect::Session,
            false => it.only_for.as_ref().is_none_or(|node| !stored.contains(node)),
        });
        kept.extend(statements.is_empty().then_some(index));
    }
    repeated.iter().for_each(|&index| discard_ready_files(job, index));
    Ok(Inheritance { kept, repeated })
}

fn undone<'a>(job: &'a Job, done: &'a BTreeSet<usize>) -> impl Iterator<Item = (usize, &'a Step)> {
    job.steps.iter().enumerate().filter(|(index, _)| !done.contains(index))
}

/// The nodes of which every publishing step is done.
fn stored_nodes(job: &Job, published: &BTreeSet<usize>) -> BTreeSet<String> {
    let open = undone(job, published).filter(|(_, step)| step.role == Role::Publish);
    let open = BTreeSet::from_iter(open.flat_map(|(_, step)| &step.node));
    published.iter().flat_map(|&index| &job.steps[index].node).filter(|node| !open.contains(node)).cloned().collect()
}

fn kept_steps(job: &Job, states: &States, published: &BTreeSet<usize>, stored: &BTreeSet<String>) -> BTreeSet<usize> {
    let is_done = |index: usize| match &job.steps[index] {
        Step { role: Role::Publish, .. } => published.contains(&index),
        // Its rows may have been staged ones, which are gone.
        Step { role: Role::Show, node: Some(node), .. } if stored.contains(node) => true,
        _ => matches!(states.get(&index), Some(StepState::Succeeded | StepState::Kept)),
    };
    let steps = || job.steps.iter().enumerate();
    let has_work = steps().any(|(index, step)| !is_done(index) && step.role != Role::CleanUp);
    let mut needed_lanes = BTreeMap::<u32, BTreeSet<u32>>::new();
    for (_, step) in steps().filter(|(_, step)| has_work && step.role != Role::CleanUp) {
        needed_lanes.entry(step.lane).or_default().extend(step.needs.iter().map(|&need| job.steps[need].lane));
    }
    // A step that was in doubt may have left files halfway, which its lane puts in place when it prepares.
    let is_open = |&(index, step): &(usize, &Step)| {
        !is_done(index)
            || step.role == Role::Publish && !matches!(states.get(&index), Some(StepState::Succeeded | StepState::Kept))
    };
    let (mut open, mut unseen) = (BTreeSet::new(), Vec::from_iter(steps().filter(is_open).map(|(_, step)| step.lane)));
    while let Some(lane) = unseen.pop() {
        open.insert(lane);
        unseen.extend(needed_lanes.remove(&lane).unwrap_or_default());
    }
    let is_kept = |&(index, step): &(usize, &Step)| {
        let is_redone = match step.role {
            Role::Publish => false,
            Role::Show => {
                step.node.as_ref().is_none_or(|node| !stored.contains(node)) && has_work && open.contains(&step.lane)
            }
            Role::Prepare => open.contains(&step.lane),
            Role::Check | Role::Stage => has_work && open.contains(&step.lane),
            // What the steps before it make again, it must remove again.
            Role::CleanUp if step.needs.iter().any(|need| published.contains(need)) && !has_work => false,
            Role::CleanUp => {
                step.needs.iter().map(|&need| &job.steps[need]).chain([step]).any(|it| open.contains(&it.lane))
            }
        };
        is_done(index) && !is_redone
    };
    steps().filter(is_kept).map(|(index, _)| index).collect()
}

/// Refuses where the rest would not give the rows of an unbroken run.
fn check(job: &Job, states: &States, published: &BTreeSet<usize>, kept: &BTreeSet<usize>) -> Result<(), String> {
    let mut needed = BTreeSet::from_iter(undone(job, kept).filter(|(_, it)| it.role == Role::Publish).map(|it| it.0));
    if needed.is_empty() {
        return Ok(());
    }
    for (index, step) in job.steps.iter().enumerate().rev() {
        if needed.contains(&index) {
            needed.extend(&step.needs);
        }
    }
    let has_begun = |index| states.get(&index).is_some_and(|&state| state != StepState::Skipped);
    let clean_ups = job.steps.iter().enumerate().filter(|&(index, it)| it.role == Role::CleanUp && has_begun(index));
    let of_own_node = clean_ups.flat_map(|(_, it)| it.needs.iter().filter(|&&need| job.steps[need].node == it.node));
    let dropped = BTreeSet::from_iter(of_own_node.copied());
    for (index, step) in published.iter().map(|&index| (index, &job.steps[index])) {
        let reason = if step.node.as_ref().is_some_and(|node| job.rewrites.contains(node)) {
            "has changed rows that the job reads"
        } else if step.action.statements().iter().any(|it| Effect::of(&it.text) == Effect::TemporaryTable) {
            "made a temporary table, which is gone"
        } else if needed.contains(&index) && dropped.contains(&index) {
            "filled a table that was dropped at the end of the run"
        } else {
            continue;
        };
        return Err(format!("this run cannot be resumed, because `{}` {reason}", step.title));
    }
    Ok(())
}

/// Otherwise the lane would begin by putting them in place, and the repeated step would add them a second time.
fn discard_ready_files(job: &mut Job, index: usize) {
    let step = &job.steps[index];
    let targets = step.action.statements().iter().filter_map(|it| it.text.strip_prefix("fs -mv ")?.rsplit(' ').next());
    let ready = targets.filter(|path| path.rsplit('/').next().is_some_and(|name| name.starts_with(READY_PREFIX)));
    let removals = Vec::from_iter(ready.map(|path| Statement { text: format!("rmf {path}"), ..Statement::default() }));
    let lane = step.lane;
    // Earlier lanes only check the targets, but they too prepare the folders.
    let prepares = |it: &&mut Step| it.role == Role::Prepare && it.lane <= lane;
    for step in job.steps[..index].iter_mut().filter(prepares) {
        if let Action::Pig { statements, .. } = &mut step.action {
            statements.splice(..0, removals.iter().cloned());
        }
    }
}

#[cfg(test)]
mod tests {
    use drover_protocol::Outcome;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::RngSeed;

    use super::*;

    fn step(node: &str, role: Role, lane: u32, needs: Vec<usize>, texts: &[&str]) -> Step {
        let statements =
            texts.iter().map(|&text| Statement { text: text.to_owned(), ..Statement::default() }).collect();
        let action = Action::Hive { connection: 0, statements };
        Step { title: node.to_owned(), node: Some(node.to_owned()), role, lane, needs, action }
    }

    /// The first `count` steps succeeded, and so did each clean-up.
    fn resume(job: &mut Job, count: usize) -> Result<Inheritance, String> {
        let succeeded = (0..job.steps.len()).filter(|&index| index < count || job.steps[index].role == Role::CleanUp);
        let states = States::from_iter(succeeded.map(|index| (index, StepState::Succeeded)));
        let done = (0..count).filter(|&index| job.steps[index].role == Role::Publish).collect();
        let ending = Ending { done, ..Ending::of(Outcome::Cancelled) };
        plan(job, &ending, &states, &Inheritance::default(), None)
    }

    #[test]
    fn a_script_keeps_its_session_and_what_cannot_be_had_again_is_refused() {
        let job = |texts: &[&str], last: Role| {
            let steps = vec![
                step("a", Role::Publish, 0, vec![], texts),
                step("b", Role::Publish, 0, vec![0], &["INSERT"]),
                step("a", last, 0, vec![0], &["DROP"]),
            ];
            Job { steps, ..Job::default() }
        };
        let mut script = job(&["-- x\nuse shop", "INSERT INTO t VALUES (1)", "ADD JAR a.jar"], Role::Check);
        assert_eq!(resume(&mut script, 1).unwrap().kept, BTreeSet::from([0]));
        let texts = Vec::from_iter(script.steps[0].action.statements().iter().map(|it| &it.text));
        assert_eq!(texts, ["-- x\nuse shop", "ADD JAR a.jar"]);

        let refusal = |mut job: Job| resume(&mut job, 1).unwrap_err();
        assert!(refusal(job(&["CREATE TEMPORARY TABLE t (n INT)"], Role::Check)).contains("temporary table"));
        assert!(refusal(job(&["INSERT"], Role::CleanUp)).contains("was dropped"));
        let rewrites = Job { rewrites: vec!["a".to_owned()], ..job(&["INSERT"], Role::Check) };
        assert!(refusal(rewrites).contains("changed rows that the job reads"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), ..ProptestConfig::default() })]

        #[test]
        fn each_store_is_published_once_and_has_its_inputs(
            drafts in prop::collection::vec(
                (0..6u32, select(&[Role::Prepare, Role::Check, Role::Stage, Role::Publish]), any::<Option<Index>>()),
                1..25,
            ),
            count in any::<Index>(),
        ) {
            let steps = drafts.iter().enumerate().map(|(index, (lane, role, need))| {
                let needs = need.iter().filter(|_| index > 0).map(|need| need.index(index)).collect();
                step(&index.to_string(), *role, *lane, needs, &["INSERT"])
            });
            let (mut job, count) = (Job { steps: steps.collect(), ..Job::default() }, count.index(drafts.len()));
            let kept = resume(&mut job, count).unwrap().kept;
            for (index, step) in job.steps.iter().enumerate() {
                prop_assert_eq!(kept.contains(&index), step.action.statements().is_empty());
                prop_assert!(!kept.contains(&index) || index < count);
                prop_assert!(kept.contains(&index) || index >= count || step.role != Role::Publish);
                let inputs = (0..index).filter(|&it| step.needs.contains(&it) || job.steps[it].lane == step.lane);
                for input in inputs.filter(|_| !kept.contains(&index)) {
                    prop_assert!(!kept.contains(&input) || job.steps[input].role == Role::Publish);
                }
            }
        }
    }
}
