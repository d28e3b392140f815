//! A limit on how often each of many may do something.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::lock;

const MINUTE: Duration = Duration::from_secs(60);
/// Bounds the memory that strangers can take.
const KEYS: usize = 10_000;

/// A minute's allowance may be spent at once, and comes back evenly.
pub struct Throttle {
    cost: Duration,
    /// When each has their whole allowance again.
    whole_at: Mutex<HashMap<String, Instant>>,
}

impl Throttle {
    pub fn per_minute(times: u32) -> Self {
        Self { cost: MINUTE / times, whole_at: Mutex::default() }
    }

    /// Spends one turn, or says how long it is until there is one.
    pub fn take(&self, key: &str, now: Instant) -> Result<(), Duration> {
        let mut all = lock(&self.whole_at);
        if all.len() >= KEYS && !all.contains_key(key) {
            all.retain(|_, whole_at| *whole_at > now);
            if all.len() >= KEYS {
                return Err(self.cost);
            }
        }
        let whole_at = all.get(key).map_or(now, |&at| at.max(now)) + self.cost;
        if whole_at > now + MINUTE {
            return Err(whole_at - (now + MINUTE));
        }
        all.insert(key.to_owned(), whole_at);
        Ok(())
    }

    /// For a turn that turned out not to count.
    pub fn give_back(&self, key: &str) {
        if let Some(whole_at) = lock(&self.whole_at).get_mut(key) {
            *whole_at -= self.cost;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), ..ProptestConfig::default() })]

        #[test]
        fn nobody_gets_more_than_the_rate_and_a_wait_that_is_told_is_enough(
            rate in 1..40u32,
            pauses in prop::collection::vec(0..3000u64, 1..200),
        ) {
            let (throttle, start) = (Throttle::per_minute(rate), Instant::now());
            let (mut now, mut turns) = (start, 0);
            for pause in pauses {
                now += Duration::from_millis(pause);
                if let Err(wait) = throttle.take("alice", now) {
                    prop_assert!(turns >= rate && throttle.take("bob", now).is_ok());
                    throttle.give_back("bob");
                    now += wait;
                    prop_assert!(throttle.take("alice", now).is_ok());
                }
                turns += 1;
                prop_assert!(f64::from(turns) <= f64::from(rate) * (1.001 + (now - start).div_duration_f64(MINUTE)));
            }
        }
    }
}
