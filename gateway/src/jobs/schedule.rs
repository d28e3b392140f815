//! Decides which of a job's steps may start.

use std::collections::{BTreeMap, BTreeSet};

use drover_protocol::{Role, Step};

use crate::limits::{LANES_AT_ONCE, STEPS_AT_ONCE};

pub struct Schedule<'a> {
    steps: &'a [Step],
    /// The first and the last step of each lane.
    lanes: BTreeMap<u32, (usize, usize)>,
    /// For each step: those that wait for it, and how many it still waits for.
    followers: Vec<Vec<usize>>,
    awaited: Vec<usize>,
    ready: BTreeSet<usize>,
    running: Vec<usize>,
    unended: BTreeSet<usize>,
    /// Lanes that have begun and not ended, and so may hold sessions.
    open: BTreeSet<u32>,
}

/// What the caller says of a step whose turn has come.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Run,
    /// It takes no room, as it will do nothing.
    Skip,
    Wait,
}

impl<'a> Schedule<'a> {
    pub fn new(steps: &'a [Step]) -> Self {
        let (mut lanes, mut followers, mut awaited) = (BTreeMap::new(), vec![Vec::new(); steps.len()], Vec::new());
        for (index, step) in steps.iter().enumerate() {
            let (_, last) = lanes.entry(step.lane).or_insert((index, index));
            let before = Some(std::mem::replace(last, index)).filter(|&before| before < index);
            step.needs.iter().chain(&before).for_each(|&other| followers[other].push(index));
            awaited.push(step.needs.len() + before.iter().len());
        }
        let ready = (0..steps.len()).filter(|&index| awaited[index] == 0).collect();
        let unended = (0..steps.len()).collect();
        Self { steps, lanes, followers, awaited, ready, running: Vec::new(), unended, open: BTreeSet::new() }
    }

    /// Starts the earliest step that may. `judge` is given a step and those that run.
    pub fn start_next(&mut self, judge: impl Fn(usize, &[usize]) -> Verdict) -> Option<usize> {
        let may_start = |&index: &usize| match judge(index, &self.running) {
            Verdict::Run => self.has_room_for(index),
            verdict => verdict == Verdict::Skip,
        };
        let index = self.ready.iter().copied().filter(|&index| !self.awaits_earlier_lanes(index)).find(may_start)?;
        self.ready.remove(&index);
        self.running.push(index);
        self.open.insert(self.steps[index].lane);
        Some(index)
    }

    pub fn end(&mut self, index: usize) {
        self.running.retain(|&other| other != index);
        self.unended.remove(&index);
        if self.ends_lane(index) {
            self.open.remove(&self.steps[index].lane);
        }
        for &follower in &self.followers[index] {
            self.awaited[follower] -= 1;
            if self.awaited[follower] == 0 {
                self.ready.insert(follower);
            }
        }
    }

    pub fn ends_lane(&self, index: usize) -> bool {
        self.lanes[&self.steps[index].lane].1 == index
    }

    pub fn is_over(&self) -> bool {
        self.unended.is_empty()
    }

    /// All steps of earlier lanes come before such a step, or the job was refused.
    fn awaits_earlier_lanes(&self, index: usize) -> bool {
        let Step { role, lane, .. } = &self.steps[index];
        *role == Role::CleanUp && self.lanes[lane].0 == index && self.unended.first() != Some(&index)
    }

    fn has_room_for(&self, index: usize) -> bool {
        let has_lane = self.open.len() < LANES_AT_ONCE || self.open.contains(&self.steps[index].lane);
        // Where all open lanes wait for others, only one more can help.
        self.running.len() < STEPS_AT_ONCE && (has_lane || self.running.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use drover_protocol::Action;
    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn step(lane: u32, role: Role, needs: Vec<usize>) -> Step {
        let action = Action::Hive { connection: 0, statements: Vec::new() };
        Step { title: String::new(), node: None, role, lane, needs, action }
    }

    /// Ends the running step that `pick` chooses, again and again. Returns the most steps and lanes that were at work.
    fn play(steps: &[Step], mut pick: impl FnMut(usize) -> usize) -> (usize, usize) {
        let (mut schedule, mut ended, mut most) = (Schedule::new(steps), BTreeSet::new(), (0, 0));
        while !schedule.is_over() {
            while let Some(index) = schedule.start_next(|_, _| Verdict::Run) {
                let Step { lane, role, needs, .. } = &steps[index];
                let awaited = (0..index).filter(|&other| steps[other].lane == *lane || *role == Role::CleanUp);
                assert!(awaited.chain(needs.iter().copied()).all(|other| ended.contains(&other)));
            }
            most = (most.0.max(schedule.running.len()), most.1.max(schedule.open.len()));
            assert!(!schedule.running.is_empty(), "a deadlock");
            let index = schedule.running[pick(schedule.running.len())];
            assert!(ended.insert(index));
            schedule.end(index);
        }
        most
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..ProptestConfig::default() })]

        #[test]
        fn every_step_runs_once_and_in_order(
            drafts in prop::collection::vec((0..30u32, prop::collection::vec(any::<Index>(), 0..3)), 1..80),
            picks in prop::collection::vec(any::<Index>(), 81),
        ) {
            let needs = |index, of: &[Index]| of.iter().filter(|_| index > 0).map(|it| it.index(index)).collect();
            let steps = drafts.iter().enumerate().map(|(index, (lane, of))| step(*lane, Role::Stage, needs(index, of)));
            let steps: Vec<_> = steps.chain([step(30, Role::CleanUp, Vec::new())]).collect();
            let mut picks = picks.iter();
            prop_assert!(play(&steps, |count| picks.next().unwrap().index(count)).0 <= STEPS_AT_ONCE);
        }
    }

    #[test]
    fn a_thousand_lanes_do_not_open_at_once() {
        let lane = |lane: u32| {
            let needs = (2 * lane as usize).checked_sub(1).into_iter().collect();
            [step(lane, Role::Prepare, Vec::new()), step(lane, Role::Stage, needs)]
        };
        let steps: Vec<_> = (0..1000).flat_map(lane).collect();
        assert_eq!(play(&steps, |count| count - 1), (STEPS_AT_ONCE, LANES_AT_ONCE));
    }
}
