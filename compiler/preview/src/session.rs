//! What all expressions of a preview share.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::rc::Rc;

use ecow::{EcoString, eco_format};
use foldhash::HashMap;
use jiff::tz::TimeZone;

use crate::java::json::Json;
use crate::java::regex::Regex;
use crate::stop::{Note, NoteKind, Outcome, Reason, Stop, lacks};
use crate::table::Memory;
use crate::values::time;
use crate::{Limits, Setup};

/// The longest text that a function may give, and the longest line.
pub const LONGEST_TEXT: usize = 64 << 20;

pub struct Session {
    pub limits: Limits,
    pub memory: Rc<Memory>,
    pub now: jiff::Timestamp,
    pub seed: u64,
    pub random: RefCell<fastrand::Rng>,
    /// Whether date patterns mean what they do by default.
    pub has_usual_patterns: bool,
    /// What the current operator has to say.
    pub notes: RefCell<Vec<Note>>,
    pub steps: Cell<u64>,
    pub documents: Cache<Option<Json>>,
    zone: Result<TimeZone, EcoString>,
    patterns: Cache<Regex>,
}

impl Session {
    pub fn new(settings: &drover_compiler::plan::Session, setup: Setup) -> Self {
        let zone = settings
            .setting("hive.local.time.zone")
            .filter(|zone| *zone != "LOCAL")
            .or(settings.time_zone.as_deref())
            .unwrap_or("UTC");
        Self {
            limits: setup.limits,
            memory: Memory::new(setup.limits.memory),
            now: jiff::Timestamp::from_millisecond(setup.now).unwrap_or_default(),
            seed: setup.seed,
            random: RefCell::new(fastrand::Rng::with_seed(setup.seed)),
            has_usual_patterns: settings.settings.iter().all(|(_, name, _)| !name.starts_with("hive.datetime.")),
            notes: RefCell::default(),
            steps: Cell::new(0),
            documents: Cache::new(8),
            zone: time::zone(zone).ok_or_else(|| zone.into()),
            patterns: Cache::new(500),
        }
    }

    pub fn zone(&self) -> Outcome<&TimeZone> {
        self.zone.as_ref().map_err(|name| lacks(format_args!("the time zone {name}")))
    }

    pub fn regex(&self, pattern: &str) -> Outcome<Rc<Regex>> {
        self.patterns.get(pattern, || Regex::new(pattern))
    }

    pub fn note(&self, kind: NoteKind, message: impl Display) {
        const MOST: usize = 20;
        let (note, mut notes) =
            (Note { kind, node: "".into(), message: eco_format!("{message}") }, self.notes.borrow_mut());
        if !notes.contains(&note) && (notes.len() < MOST || kind != NoteKind::Warning) {
            notes.push(note);
        }
    }

    /// Counts work that can grow faster than the rows do.
    pub fn spend(&self, steps: usize) -> Outcome {
        self.steps.set(self.steps.get().saturating_add(steps as u64));
        if self.steps.get() > self.limits.steps {
            let words = format!("This takes more than {} comparisons. Preview fewer rows", self.limits.steps);
            return Err(Stop::new(Reason::TooLarge, words));
        }
        Ok(())
    }
}

pub fn ensure_room(bytes: usize) -> Outcome {
    match bytes > LONGEST_TEXT {
        true => Err(Stop::new(Reason::TooLarge, format_args!("A text is longer than {} MiB", LONGEST_TEXT >> 20))),
        false => Ok(()),
    }
}

/// What has been made of texts. It starts afresh when it is full.
pub struct Cache<T> {
    known: RefCell<HashMap<EcoString, Rc<T>>>,
    capacity: usize,
}

impl<T> Cache<T> {
    pub fn new(capacity: usize) -> Self {
        Self { known: RefCell::default(), capacity }
    }

    pub fn get(&self, text: &str, make: impl FnOnce() -> Outcome<T>) -> Outcome<Rc<T>> {
        if let Some(known) = self.known.borrow().get(text) {
            return Ok(known.clone());
        }
        let (made, mut known) = (Rc::new(make()?), self.known.borrow_mut());
        if known.len() >= self.capacity {
            known.clear();
        }
        known.insert(text.into(), made.clone());
        Ok(made)
    }
}
