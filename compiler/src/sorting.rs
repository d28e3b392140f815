//! Each call of the standard sorts adds 4 KB of code to the editor's page. These share one.

use std::cmp::Ordering;

/// Keeps the order of equal items.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut order = order(items.len(), &|a, b| compare(&items[a], &items[b]));
    for place in 0..items.len() {
        // What stood at an earlier place has been swapped away from there.
        while order[place] < place {
            order[place] = order[order[place]];
        }
        items.swap(place, order[place]);
    }
}

pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

fn order(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order = Vec::from_iter(0..count);
    order.sort_by(|&a, &b| compare(a, b));
    order
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{Config, RngSeed};

    proptest::proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
        #[test]
        fn it_sorts_as_the_standard_library_does(mut items: Vec<(bool, u8, u8)>) {
            let mut expected = items.clone();
            expected.sort_by_key(|it| (it.0, it.1 % 4));
            super::sort_by_key(&mut items, |it| (it.0, it.1 % 4));
            assert_eq!(items, expected);
        }
    }
}
