//! Gives each parameter its type and its value: the given one, its default, or its formula's.

use std::borrow::Cow;
use std::cell::OnceCell;

use ecow::EcoString;
use jiff::civil::datetime;

use super::Parameter;
use super::formula::{self, Fault, LazyZone};
use super::moment::Moment;
use crate::Options;
use crate::check::{Place, Report, lints};
use crate::diagnostic::{Edit, Problem};
use crate::plan::Engine;
use crate::syntax::is_plain_word;
use crate::types::{Family, Type, literal};

const SYSTEM: [(&str, &str); 3] = [
    ("system.biz.curdate", "$[yyyyMMdd]"),
    ("system.biz.date", "$[yyyyMMdd-1]"),
    ("system.datetime", "$[yyyyMMddHHmmss]"),
];

/// Shows a formula's mistakes while there is no run date. Its numbers are small and its month is short in name, so
/// what does not fit a type on this day hardly fits on another.
const SAMPLE_DATE: Moment = Moment::new(datetime(2024, 5, 1, 0, 0, 0, 0));

/// The declared parameters and the built-in ones, by name.
pub fn all(report: &mut Report, root: Place, options: &Options) -> Vec<Parameter> {
    let (declared, zone_place) = (root.get("parameters"), root.get("timeZone"));
    let zone_name = zone_place.text();
    let zone = LazyZone { name: zone_name.as_deref().map(str::trim), found: OnceCell::new() };
    let mut declarer = Declarer { report, options, zone, run_date: Parameter::default() };
    declarer.run_date = match declared.value.position(Options::RUN_DATE) {
        Some(_) => declarer.declared(&Options::RUN_DATE.into(), declared.get(Options::RUN_DATE)),
        None => declarer.built_in_run_date(declared),
    };
    let others = declared.entries().filter(|(name, _)| *name != Options::RUN_DATE);
    let mut list: Vec<_> = others.map(|(name, place)| declarer.declared(name, place)).collect();
    let mut insert = |parameter: Parameter| list.insert(list.partition_point(|it| it.name < parameter.name), parameter);
    for (name, formula) in SYSTEM {
        if declarer.has_run_date() && declared.value.position(name).is_none() {
            insert(declarer.system(name, formula));
        }
    }
    let Declarer { report, zone, run_date, .. } = declarer;
    insert(run_date);
    // A name of the wrong form is reported with the workflow's other fields.
    if let (Some(None), Some(name)) = (zone.found.get(), zone.name.filter(|name| lints::may_be_time_zone(name))) {
        report.add(zone_place, Problem::unknown_time_zone(name));
    }
    list
}

struct Declarer<'a> {
    report: &'a mut Report,
    options: &'a Options,
    zone: LazyZone<'a>,
    run_date: Parameter,
}

impl Declarer<'_> {
    /// A workflow may also give the name to an ordinary parameter of another type.
    fn has_run_date(&self) -> bool {
        matches!(self.run_date.data_type, Some(Type::Date | Type::Timestamp))
    }

    fn moment(&self) -> Option<Moment> {
        self.run_date.value.as_ref().and_then(|(_, plain)| Moment::parse(plain))
    }

    fn start(&self, name: &str, data_type: Option<Type>) -> Parameter {
        let is_kept = self.options.kept.iter().any(|kept| kept == name);
        Parameter { name: name.into(), data_type, is_kept, ..Parameter::default() }
    }

    fn built_in_run_date(&mut self, place: Place) -> Parameter {
        let given = self.options.given(Options::RUN_DATE);
        let has_time = given.is_some_and(|given| given.contains(':'));
        let mut parameter = self.start(Options::RUN_DATE, Some(if has_time { Type::Timestamp } else { Type::Date }));
        self.bind(&mut parameter, given, place);
        // One date names one folder, however it was typed.
        parameter.value = parameter.value.map(|(_, plain)| (plain.clone(), plain));
        parameter
    }

    fn system(&self, name: &str, formula: &str) -> Parameter {
        let mut parameter = self.start(name, Some(Type::String));
        let text: Option<EcoString> = self.options.given(name).map(Into::into).or_else(|| {
            self.derive(&mut parameter);
            formula::evaluate(formula, self.moment()?, &self.zone).ok().map(Into::into)
        });
        parameter.value = text.filter(|_| !parameter.is_kept).map(|text| (text.clone(), text));
        parameter
    }

    fn derive(&self, parameter: &mut Parameter) {
        parameter.is_derived = true;
        parameter.is_kept |= self.run_date.is_kept;
        parameter.is_broken |= self.run_date.is_broken;
    }

    fn declared(&mut self, name: &EcoString, place: Place) -> Parameter {
        let errors = self.report.errors;
        if !is_plain_word(&name.as_str().replace(['.', '-'], "_")) {
            self.report.add(place, Problem::bad_parameter_name(name));
        }
        let data_type =
            (!place.get("type").is("expression")).then(|| self.report.parse_type(place.get("type"), Engine::Hive));
        if let Some(complex) = data_type.as_ref().filter(|it| it.is(Family::COMPLEX)) {
            self.report.add(place.get("type"), Problem::complex_not_allowed("A parameter", complex));
        }
        let mut parameter = self.start(name, data_type);
        parameter.is_broken = self.report.errors > errors || parameter.data_type == Some(Type::Unknown);
        let (default, formula) = (place.get("default"), place.get("formula"));
        let computed = formula.text().and_then(|text| self.compute(&mut parameter, &text, place));
        match self.options.given(name) {
            Some(given) => self.bind(&mut parameter, Some(given), place),
            None if formula.text().is_some() => self.bind(&mut parameter, computed.as_deref(), formula),
            None => self.bind(&mut parameter, default.value.text().as_deref(), default),
        }
        parameter
    }

    /// The formula's text on the run date. Its mistakes are reported even where a given value takes its place.
    fn compute(&mut self, parameter: &mut Parameter, formula: &str, place: Place) -> Option<String> {
        let is_in_force = self.options.given(&parameter.name).is_none();
        if is_in_force {
            self.derive(parameter);
        }
        let (moment, field) = (self.moment().filter(|_| is_in_force), place.get("formula"));
        let misfit = |text: &str| parameter.data_type.as_ref().filter(|it| literal::normalize(text, it).is_none());
        let (place, why, fix): (_, Cow<str>, _) =
            match formula::evaluate(formula, moment.unwrap_or(SAMPLE_DATE), &self.zone) {
                _ if parameter.name == Options::RUN_DATE => (field, "the run date cannot have one".into(), None),
                _ if !place.get("default").value.is_null() => {
                    (place.get("default"), "the parameter has a default too".into(), Some(Edit::Remove))
                }
                _ if parameter.is_broken || self.run_date.is_broken => return None,
                _ if !self.has_run_date() => (field, "`run_date` is not a date or a timestamp".into(), None),
                Ok(text) => match misfit(&text) {
                    Some(wanted) => (field, format!("a value such as `{text}` does not fit {wanted}").into(), None),
                    None => return moment.map(|_| text),
                },
                Err(Fault::Broken(span, why, meant)) => {
                    (field.at(span), why.into(), meant.map(|meant| Edit::Replace(meant.into())))
                }
                Err(Fault::UnknownZone) => {
                    parameter.is_broken = true;
                    return None;
                }
            };
        self.report.add_fixable(place, Problem::bad_formula(why), fix);
        parameter.is_broken = true;
        None
    }

    fn bind(&mut self, parameter: &mut Parameter, text: Option<&str>, origin: Place) {
        let Some(text) = text.filter(|_| !parameter.is_broken && !parameter.is_kept) else { return };
        parameter.value = match &parameter.data_type {
            None => Some((text.into(), text.into())),
            Some(data_type) => {
                let plain = literal::normalize(text, data_type);
                if plain.is_none() {
                    self.report.add(origin, Problem::parameter_misfit(&parameter.name, text, data_type));
                }
                plain.map(|plain| (if data_type.is(Family::TEXT) { text } else { text.trim() }.into(), plain))
            }
        };
        parameter.is_broken = parameter.value.is_none();
    }
}
