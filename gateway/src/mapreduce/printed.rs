//! What a JVM has printed, as far as that is kept to explain a failure.

use std::collections::VecDeque;

use super::Fault;
use crate::limits::{DETAIL_BYTES, PROGRAM_LOG_BYTES, TEXT_BYTES, shorten};

/// How many of the program's first lines, and of its last, a message quotes, and how much of each.
const QUOTED_LINES: usize = 3;
const QUOTED_BYTES: usize = 250;
const OUT_OF_MEMORY: &str = "Terminating due to java.lang.OutOfMemoryError: ";

#[derive(Default)]
pub struct Printed {
    /// The latest lines of all.
    tail: VecDeque<String>,
    tail_bytes: usize,
    /// The first and the latest of those that are no logger's. A usage line comes first, and an error last.
    own: Vec<String>,
    has_gap: bool,
    logged_bytes: usize,
}

impl Printed {
    /// Returns the line for the step's log, unless that is full.
    pub fn add(&mut self, line: &str) -> Option<String> {
        let line = shorten(line, TEXT_BYTES);
        if !is_logged(&line) {
            if self.own.len() == 2 * QUOTED_LINES {
                self.own.remove(QUOTED_LINES);
                self.has_gap = true;
            }
            self.own.push(shorten(line.trim(), QUOTED_BYTES));
        }
        self.tail_bytes += line.len() + 1;
        self.tail.push_back(line.clone());
        while self.tail_bytes > DETAIL_BYTES {
            self.tail_bytes -= self.tail.pop_front().map_or(0, |line| line.len() + 1);
        }
        if self.logged_bytes > PROGRAM_LOG_BYTES {
            return None;
        }
        // Each line also costs the event around it.
        self.logged_bytes += line.len() + 40;
        let cut = || format!("The program has printed more than {} MiB: the rest is left out", PROGRAM_LOG_BYTES >> 20);
        Some(if self.logged_bytes > PROGRAM_LOG_BYTES { cut() } else { line })
    }

    /// Which memory, if the JVM ended for lack of it.
    pub fn lacking_memory(&self) -> Option<&str> {
        self.tail.iter().find_map(|line| line.strip_prefix(OUT_OF_MEMORY))
    }

    pub fn fault(&self, message: impl ToString) -> Fault {
        let detail = self.tail.iter().map(|line| format!("{line}\n")).collect::<String>();
        Fault { message: message.to_string(), detail: Some(detail).filter(|detail| !detail.is_empty()) }
    }

    pub fn quoted_in(&self, message: &str) -> Fault {
        let mut lines: Vec<&str> = self.own.iter().map(String::as_str).collect();
        if self.has_gap {
            lines.insert(QUOTED_LINES, "…");
        }
        match lines[..] {
            [] => self.fault(message),
            _ => self.fault(format!("{message}. It printed: {}", lines.join(" | "))),
        }
    }
}

/// Whether it is a logger's line or a stack frame, or comes from the JVM.
fn is_logged(line: &str) -> bool {
    let is_level = |word: &str| ["DEBUG", "INFO", "WARN", "WARNING"].contains(&word.trim_end_matches(':'));
    line.split(' ').take(3).any(is_level)
        || ["\t", "Picked up ", "SLF4J", "log4j:"].iter().any(|it| line.starts_with(it))
}
