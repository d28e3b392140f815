//! A value together with where it stands, and the diagnostics that point at such places.

use std::borrow::Cow;

use ecow::EcoString;

use crate::diagnostic::{Diagnostic, Edit, Problem, Severity, Span};
use crate::document::{Key, Path, Value};
use crate::syntax::DYE;

#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a str),
    Index(usize),
}

/// No field that is checked lies deeper than `columns[0].except[0]`, so the path needs no allocation.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub value: &'a Value,
    steps: [Option<Step<'a>>; 4],
    span: Option<Span>,
}

impl<'a> Place<'a> {
    pub fn new(value: &'a Value) -> Self {
        Self { value, steps: [None; 4], span: None }
    }

    fn then(mut self, step: Step<'a>, value: &'a Value) -> Self {
        if let Some(free) = self.steps.iter_mut().find(|step| step.is_none()) {
            *free = Some(step);
        }
        Self { value, ..self }
    }

    pub fn get(self, field: &'a str) -> Self {
        self.then(Step::Field(field), self.value.get(field))
    }

    pub fn items(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.value.items().iter().enumerate().map(move |(index, item)| self.then(Step::Index(index), item))
    }

    /// The item at `index`, which is null if there is none.
    pub fn item(self, index: usize) -> Self {
        self.then(Step::Index(index), self.value.items().get(index).unwrap_or(&Value::Null))
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a EcoString, Self)> {
        self.value.entries().iter().map(move |(key, value)| (key, self.then(Step::Field(key), value)))
    }

    /// A part of this field's text.
    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    /// The text, unless it is blank.
    pub fn text(self) -> Option<Cow<'a, str>> {
        self.value.text().filter(|text| !text.trim_start().is_empty())
    }

    /// Whether it holds more than null, blank text or an empty list.
    pub fn is_set(self) -> bool {
        match self.value {
            Value::Null => false,
            Value::Text(text) => !text.trim_start().is_empty(),
            Value::List(items) => !items.is_empty(),
            _ => true,
        }
    }

    /// Whether it is this choice.
    pub fn is(self, word: &str) -> bool {
        self.value.as_str().is_some_and(|text| text.eq_ignore_ascii_case(word))
    }

    fn path(self) -> Path {
        let key = |step: Step| match step {
            Step::Field(name) => Key::from(name),
            Step::Index(index) => Key::from(index),
        };
        Path(self.steps.into_iter().flatten().map(key).collect())
    }
}

#[derive(Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    pub errors: usize,
    /// A field of the node is missing, unknown or of the wrong shape. What seems absent from it then is no news.
    pub is_malformed: bool,
    /// All that is still found in the node follows from a mistake that has been reported.
    pub is_muted: bool,
    /// The places that name a column whose name is dyed, by their paths from the root.
    pub mentions: Vec<(Path, Option<Span>)>,
    /// The joins that give that column and a namesake as one.
    pub merging_joins: Vec<EcoString>,
    node: Option<EcoString>,
}

/// A report as it was, to go back to.
#[derive(Clone, Copy)]
pub struct Mark(usize, usize);

impl Report {
    /// Places are within `node` from here on. Gives the number of errors so far.
    pub fn enter(&mut self, node: &EcoString) -> usize {
        (self.node, self.is_malformed, self.is_muted) = (Some(node.clone()), false, false);
        self.errors
    }

    pub fn add(&mut self, place: Place, problem: Problem) {
        self.add_fixable(place, problem, None);
    }

    pub fn add_fixable(&mut self, place: Place, problem: Problem, fix: Option<Edit>) {
        if self.is_muted || self.is_malformed && !(place.span.is_some() || place.value.as_str().is_some()) {
            return;
        }
        self.errors += usize::from(problem.entry().severity == Severity::Error);
        self.diagnostics.push(Diagnostic {
            problem,
            node: self.node.clone(),
            field: place.path(),
            span: place.span,
            fix,
        });
    }

    /// Notes that `place` names the column or field that is declared as `name`.
    pub fn mention(&mut self, place: Place, name: &str) {
        if let Some(node) = self.node.as_deref().filter(|_| name.ends_with(DYE)) {
            self.mentions.push((Path([Path::node(node).0, place.path().0].concat()), place.span));
        }
    }

    /// Notes that the node gives the columns of these names as one.
    pub fn merge(&mut self, names: [&str; 2]) {
        let has_one_dyed = names[0].ends_with(DYE) != names[1].ends_with(DYE);
        self.merging_joins.extend(self.node.clone().filter(|_| has_one_dyed));
    }

    /// Whether looking for a fix is still worth its time. Each search reads all candidates.
    pub fn wants_fixes(&self) -> bool {
        self.diagnostics.len() < 200
    }

    /// Counts an error that has been reported elsewhere.
    pub fn inherit_error(&mut self) {
        self.errors += 1;
    }

    pub fn mark(&self) -> Mark {
        Mark(self.diagnostics.len(), self.errors)
    }

    pub fn has_errors_since(&self, mark: Mark) -> bool {
        self.errors > mark.1
    }

    pub fn go_back(&mut self, mark: Mark) {
        self.diagnostics.truncate(mark.0);
        self.errors = mark.1;
    }
}
