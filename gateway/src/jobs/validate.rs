//! Refuses a job that could not be run as it is meant, before any of it runs.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use drover_protocol::{Action, Invocation, JOB_VERSION, Job, Purpose, Role, Step};
use serde::Deserialize;

use super::hive::Setting;
use crate::limits;

/// A shorter placeholder would be found inside other words.
const PLACEHOLDER_BYTES: RangeInclusive<usize> = 8..=200;

pub fn parse(json: &[u8]) -> Result<Job, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let malformed = |error| format!("this is not a compiled job: {error}");
    // First, since a job of another version is likely to fail in its fields too.
    let Versioned { version } = serde_json::from_slice(json).map_err(malformed)?;
    if version != JOB_VERSION {
        return Err(format!("the job is of version {version}, and this gateway runs version {JOB_VERSION}"));
    }
    let job = serde_json::from_slice(json).map_err(malformed)?;
    check(&job).map(|()| job)
}

fn check(job: &Job) -> Result<(), String> {
    if job.steps.len() > limits::JOB_STEPS {
        return Err(format!("the job has more than {} steps", limits::JOB_STEPS));
    }
    if let Some(path) = job.staging.as_ref().filter(|path| !is_placeholder(path)) {
        let path = limits::shorten(path, 100);
        return Err(format!(
            "the job's `staging` is `{path}`, and not a made-up path such as /drover-staging-0123abcd"
        ));
    }
    for (index, step) in job.steps.iter().enumerate() {
        for &need in &step.needs {
            if need >= index {
                return Err(format!("step {index} needs step {need}, which does not come before it"));
            }
            if job.steps[need].role == Role::Show && !matches!(step.role, Role::Show | Role::CleanUp) {
                return Err(format!("step {index} needs step {need}, which only shows rows and may fail"));
            }
        }
        if let Action::MapReduce(invocation) = &step.action {
            check_invocation(job, step, invocation).map_err(|fault| format!("step {index} {fault}"))?;
        }
        if step.action.program().is_some() && step.role == Role::CleanUp {
            return Err(format!("step {index} builds a program, which is no clean-up"));
        }
        for statement in step.action.statements() {
            if statement.text.trim().is_empty() {
                return Err(format!("step {index} has an empty statement"));
            }
            let is_plain = matches!(statement.purpose, Purpose::Work | Purpose::Whole) && statement.expects.is_empty();
            if !is_plain && matches!(step.action, Action::Pig { .. }) {
                return Err(format!("step {index} is for Pig, whose statements have no `purpose` or `expects`"));
            }
            if statement.purpose == Purpose::NeededSetting && Setting::parse(&statement.text).is_none() {
                return Err(format!("step {index} has a needed setting that is not `SET key=value`"));
            }
        }
    }
    check_lanes(&job.steps)
}

fn check_lanes(steps: &[Step]) -> Result<(), String> {
    // Each lane's first step and connections, and the latest clean-up that began a lane.
    let (mut lanes, mut clean_up) = (BTreeMap::new(), None);
    for (index, step) in steps.iter().enumerate() {
        let (first, connections) = lanes.entry(step.lane).or_insert((index, BTreeSet::new()));
        if *first == index && step.role == Role::CleanUp {
            clean_up = Some(index);
        }
        if let Some(clean_up) = clean_up.filter(|clean_up| *first < *clean_up) {
            return Err(format!("step {index} comes after step {clean_up}, a clean-up that waits for its lane"));
        }
        if let Action::Hive { connection, .. } = step.action {
            connections.insert(connection);
        }
        if connections.len() > limits::LANE_CONNECTIONS {
            return Err(format!("a lane of the job uses more than {} connections", limits::LANE_CONNECTIONS));
        }
    }
    Ok(())
}

fn check_invocation(job: &Job, step: &Step, invocation: &Invocation) -> Result<(), String> {
    let Invocation { program, inputs, output, maps, .. } = invocation;
    if !step.needs.contains(program) || job.steps[*program].action.program().is_none() {
        return Err(format!("runs the program of step {program}, which is not a build that it needs"));
    }
    if inputs.iter().chain(output).any(|path| path.trim().is_empty()) {
        return Err("has an empty path".to_owned());
    }
    if *maps == Some(0) {
        return Err("asks for no maps".to_owned());
    }
    Ok(())
}

fn is_placeholder(path: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    PLACEHOLDER_BYTES.contains(&path.len()) && path.strip_prefix('/').is_some_and(|rest| rest.split('/').all(is_name))
}
