//! The workflow's parameters and their values. A value is never searched for `${...}` itself.

use ecow::EcoString;

use super::{Place, Report};
use crate::diagnostic::{Edit, Problem, Span, nearest};
use crate::syntax::is_plain_word;
use crate::syntax::strings::{Piece, pieces};
use crate::types::{Family, Type, literal};
use crate::{Options, limits};

/// Sorted by name.
pub struct Parameters {
    list: Vec<Parameter>,
    bytes_used: usize,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: EcoString,
    /// `None` for one that holds an expression.
    pub data_type: Option<Type>,
    /// As it was given, and as [`literal::normalize`] spells it.
    pub value: Option<(EcoString, EcoString)>,
    is_broken: bool,
    is_used: bool,
}

impl Parameters {
    pub fn declare(report: &mut Report, declared: Place, options: &Options) -> Self {
        let list = declared.entries().map(|(name, place)| Parameter::declare(report, name, place, options)).collect();
        let parameters = Self { list, bytes_used: 0 };
        for (name, _) in options.parameters.iter().filter(|(name, _)| declared.value.position(name).is_none()) {
            report.add(
                declared,
                Problem::undeclared_parameter(name, parameters.names().collect::<Vec<_>>().join("`, `")),
            );
        }
        parameters
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|parameter| parameter.name.as_str())
    }

    pub fn unbound(&self) -> Vec<EcoString> {
        self.list.iter().filter(|it| it.is_used && it.value.is_none()).map(|it| it.name.clone()).collect()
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
        let Ok(index) = self.list.binary_search_by(|parameter| parameter.name.as_str().cmp(bare)) else {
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

impl Parameter {
    fn declare(report: &mut Report, name: &EcoString, place: Place, options: &Options) -> Self {
        let errors = report.errors;
        if !is_plain_word(&name.as_str().replace(['.', '-'], "_")) {
            report.add(place, Problem::bad_parameter_name(name));
        }
        let data_type = (!place.get("type").is("expression")).then(|| report.parse_type(place.get("type")));
        if let Some(complex) = data_type.as_ref().filter(|it| it.is(Family::COMPLEX)) {
            report.add(place.get("type"), Problem::complex_not_allowed("A parameter", complex));
        }
        let is_broken = report.errors > errors || data_type == Some(Type::Unknown);
        let given = options.parameters.iter().rev().find(|(other, _)| other == name).map(|(_, value)| value.into());
        let (origin, given) =
            if given.is_some() { (place, given) } else { (place.get("default"), place.get("default").value.text()) };
        let value = given.filter(|_| !is_broken).and_then(|given: std::borrow::Cow<str>| {
            let Some(data_type) = &data_type else { return Some((given.as_ref().into(), given.as_ref().into())) };
            let plain = literal::normalize(&given, data_type);
            if plain.is_none() {
                report.add(origin, Problem::parameter_misfit(name, &given, data_type));
            }
            Some((if data_type.is(Family::TEXT) { given.as_ref() } else { given.trim() }.into(), plain?))
        });
        Self { name: name.clone(), data_type, value, is_broken: is_broken || report.errors > errors, is_used: false }
    }
}
