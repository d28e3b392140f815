//! The workflow's parameters and their values. A value is never searched for `${...}` itself.

mod amount;
mod declare;
mod formula;
mod moment;
mod pattern;
mod zone;

use ecow::EcoString;

use super::{Checker, Place, Report};
use crate::diagnostic::{Edit, Problem, Span, nearest};
use crate::syntax::strings::{Piece, pieces};
use crate::types::Type;
use crate::{Document, Options, limits};

/// Sorted by name.
pub struct Parameters {
    list: Vec<Parameter>,
    bytes_used: usize,
}

#[derive(Clone, Default)]
pub struct Parameter {
    pub name: EcoString,
    /// `None` for one that holds an expression.
    pub data_type: Option<Type>,
    /// As it was given, and as [`normalize`](crate::types::literal::normalize) spells it.
    pub value: Option<(EcoString, EcoString)>,
    /// Its value comes from the run date.
    pub is_derived: bool,
    /// It stays in the script, for a scheduler to fill in.
    pub is_kept: bool,
    is_broken: bool,
    is_used: bool,
}

impl Options {
    /// The parameter that every workflow has, and that formulas start from.
    pub const RUN_DATE: &str = "run_date";
    /// Where a workflow declares this parameter, a relative location lies in the folder that it names.
    pub const WORKING_FOLDER: &str = "working_folder";

    /// The value in `parameters`, where the last one wins.
    pub fn given(&self, name: &str) -> Option<&str> {
        self.parameters.iter().rev().find(|(other, _)| other == name).map(|(_, value)| value.as_str())
    }

    /// Keeps every parameter that is given no value. A given run date counts for those that derive from it.
    pub fn keep_all(&mut self, document: &Document) {
        let all = Parameters::declare(&mut Report::default(), Place::new(document.root()), self).list;
        let open = all.into_iter().filter(|it| !it.is_derived && self.given(&it.name).is_none());
        self.kept = open.map(|it| it.name.into()).collect();
    }
}

impl Document {
    /// The parameters that the nodes name, whether declared or built in. Finding them takes a check.
    pub fn used_parameters(&self, options: &Options) -> Vec<Parameter> {
        Checker::run(self, options, None).parameters.list.into_iter().filter(|it| it.is_used).collect()
    }
}

impl Parameters {
    pub fn declare(report: &mut Report, root: Place, options: &Options) -> Self {
        let parameters = Self { list: declare::all(report, root, options), bytes_used: 0 };
        for (name, _) in options.parameters.iter().filter(|(name, _)| parameters.position(name).is_none()) {
            let known: Vec<_> = parameters.names().filter(|name| !name.starts_with("system.")).collect();
            report.add(root.get("parameters"), Problem::undeclared_parameter(name, known.join("`, `")));
        }
        for name in options.kept.iter().filter(|name| parameters.position(name).is_none()) {
            report.add(root.get("parameters"), Problem::unknown_parameter(name));
        }
        parameters
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|parameter| parameter.name.as_str())
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.list.binary_search_by(|parameter| parameter.name.as_str().cmp(name)).ok()
    }

    /// The run date stands for those that derive from it, unless they are kept: a scheduler fills in each of these.
    pub fn unbound(&self) -> Vec<EcoString> {
        let open = self.list.iter().filter(|it| it.is_used && it.value.is_none());
        let wanted =
            |it: &Parameter| if it.is_derived && !it.is_kept { Options::RUN_DATE.into() } else { it.name.clone() };
        let mut names: Vec<EcoString> = Vec::new();
        for name in open.map(wanted) {
            if let Err(index) = names.binary_search(&name) {
                names.insert(index, name);
            }
        }
        names
    }

    /// The first kept parameter that a filled text holds.
    pub fn kept_in(&self, text: &str) -> Option<EcoString> {
        pieces(text).find_map(|piece| match piece {
            Piece::Parameter(name, _) => self.list[self.position(name)?].is_kept.then(|| name.into()),
            _ => None,
        })
    }

    /// Whether a filled text still holds an unbound parameter, and so cannot be judged yet.
    pub fn is_open(&self, text: &str) -> bool {
        let is_unbound = |name: &str| self.list.iter().any(|it| it.name == name && it.value.is_none());
        pieces(text).any(|piece| matches!(piece, Piece::Parameter(name, _) if is_unbound(name)))
    }

    /// The parameter that `${name}` at `place` means, unless a mistake is in the way.
    pub fn get(&mut self, name: &str, report: &mut Report, place: Place) -> Option<Parameter> {
        // Scripts for beeline spell their variables so.
        let bare = name.trim().trim_start_matches("hivevar:").trim_start_matches("hiveconf:");
        let Some(index) = self.position(bare) else {
            let fix = report.wants_fixes().then(|| nearest(bare, self.names())).flatten();
            report.add_fixable(
                place,
                Problem::unknown_parameter(name),
                fix.map(|it| Edit::Replace(format!("${{{it}}}").into())),
            );
            return None;
        };
        let parameter = &mut self.list[index];
        let had_room = self.bytes_used <= limits::PARAMETER_BYTES;
        self.bytes_used += parameter.value.as_ref().map_or(0, |(given, _)| given.len());
        if had_room && self.bytes_used > limits::PARAMETER_BYTES {
            report.add(place, Problem::too_many("bytes of parameter values in use", limits::PARAMETER_BYTES));
        }
        if parameter.is_broken || self.bytes_used > limits::PARAMETER_BYTES {
            report.inherit_error();
            return None;
        }
        parameter.is_used = true;
        Some(parameter.clone())
    }

    pub fn fill<'a>(
        &mut self,
        text: &str,
        report: &mut Report,
        place: impl Fn(Span) -> Place<'a>,
    ) -> Option<EcoString> {
        self.fill_with(text, report, place, |plain, filled| filled.push_str(plain))
    }

    /// `text` with the values of its parameters, and the rest as `decode` appends it. An unbound one stays as it is.
    pub fn fill_with<'a>(
        &mut self,
        text: &str,
        report: &mut Report,
        place: impl Fn(Span) -> Place<'a>,
        mut decode: impl FnMut(&str, &mut String),
    ) -> Option<EcoString> {
        let mut filled = String::with_capacity(text.len());
        for piece in pieces(text) {
            match piece {
                Piece::Text(plain) => decode(plain, &mut filled),
                Piece::Parameter(name, range) => match self.get(name, report, place(Span::new(range)))? {
                    Parameter { value: Some((given, _)), .. } => filled.push_str(&given),
                    Parameter { name, .. } => filled.extend(["${", &name, "}"]),
                },
                Piece::Unclosed(range) => {
                    report.add_fixable(
                        place(Span::new(range)),
                        Problem::unclosed_parameter(),
                        Some(Edit::Replace("$${".into())),
                    );
                    return None;
                }
            }
        }
        Some(filled.into())
    }
}
