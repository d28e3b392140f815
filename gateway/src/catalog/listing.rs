//! Searches a list of any length as it comes, and keeps only what an answer holds.

use std::collections::BTreeSet;

use drover_protocol::catalog::{Answer, Entry, Kind, LISTED};

pub struct Listing {
    search: String,
    kept: BTreeSet<Entry>,
    total: usize,
}

impl Listing {
    pub fn new(search: &str) -> Self {
        Self { search: search.trim().to_lowercase(), kept: BTreeSet::new(), total: 0 }
    }

    /// Adds the entry if the search finds it by `label`.
    pub fn offer(&mut self, label: &str, entry: Entry) {
        if !label.to_lowercase().contains(&self.search) {
            return;
        }
        let from_the_end = is_listed_backwards(&entry);
        self.total += 1;
        self.kept.insert(entry);
        if self.kept.len() > LISTED {
            if from_the_end {
                self.kept.pop_first()
            } else {
                self.kept.pop_last()
            };
        }
    }

    pub fn finish(self) -> Answer {
        let mut entries = Vec::from_iter(self.kept);
        if entries.first().is_some_and(is_listed_backwards) {
            entries.reverse();
        }
        Answer::List { entries, total: self.total }
    }
}

/// Partitions are mostly dates, of which the latest matter.
fn is_listed_backwards(entry: &Entry) -> bool {
    entry.kind == Kind::Partition
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_keeps_its_first_tables_and_its_last_partitions() {
        for (kind, first, last) in [(Kind::Table, "N0000", "N0999"), (Kind::Partition, "N4999", "N4000")] {
            let mut listing = Listing::new(" n ");
            for number in (0..5000).map(|index| index * 7 % 5000) {
                listing.offer("other", Entry::new("other", kind));
                listing.offer(&format!("N{number:04}"), Entry::new(format!("N{number:04}"), kind));
            }
            let Answer::List { entries, total } = listing.finish() else { panic!() };
            assert_eq!((total, entries.len()), (5000, LISTED));
            assert_eq!([&entries[0].name, &entries[LISTED - 1].name], [first, last]);
        }
    }
}
