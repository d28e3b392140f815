//! Calls. Pig's own functions become HiveQL where that gives the same value. Any other is declared in the Set, and
//! runs only on Pig.

use drover_compiler::{Value, functions};
use ecow::{EcoString, eco_format};

use super::bags::{Query, array_of};
use super::expr::Scope;
use super::term::{Field, Term, Ty, joined, quoted};
use super::{Lowered, Lowering, no_component};
use crate::builder::{record, text};
use crate::pig::script::ast::{Expr, Function, Name};
use crate::pig::script::parameters::template;
use crate::report::Finding;

/// Functions of a double. Where Java gives NaN or an infinity, Hive would give null.
#[rustfmt::skip]
const OF_DOUBLE: &[(&str, &str)] = &[
    ("FLOOR", "CAST(floor(#0) AS double)"),
    ("CEIL", "if(#0 > -1D AND #0 < 0D, #0 * 0D, CAST(ceil(#0) AS double))"),
    ("SQRT", "if(#0 < 0D, CAST('NaN' AS double), sqrt(#0))"),
    ("LOG", "CASE WHEN #0 < 0D THEN CAST('NaN' AS double) \
             WHEN #0 = 0D THEN CAST('-Infinity' AS double) ELSE ln(#0) END"),
    ("LOG10", "CASE WHEN #0 < 0D THEN CAST('NaN' AS double) \
               WHEN #0 = 0D THEN CAST('-Infinity' AS double) ELSE log10(#0) END"),
    ("ASIN", "if(abs(#0) > 1D, CAST('NaN' AS double), asin(#0))"),
    ("ACOS", "if(abs(#0) > 1D, CAST('NaN' AS double), acos(#0))"),
    ("EXP", "exp(#0)"), ("CBRT", "cbrt(#0)"), ("SIN", "sin(#0)"), ("COS", "cos(#0)"), ("TAN", "tan(#0)"),
    ("ATAN", "atan(#0)"), ("SINH", "sinh(#0)"), ("COSH", "cosh(#0)"), ("TANH", "tanh(#0)"),
];

#[rustfmt::skip]
const OF_MOMENT: &[(&str, &str)] = &[
    ("GetYear", "year"), ("GetMonth", "month"), ("GetDay", "day"), ("GetHour", "hour"), ("GetMinute", "minute"),
    ("GetSecond", "second"), ("GetWeek", "weekofyear"),
];

/// As a `pigFunction` or a Set's `class` spells it.
pub fn spelled(function: &Function) -> String {
    match function.arguments.is_empty() {
        true => function.class.to_string(),
        false => format!("{}({})", function.class, joined(function.arguments.iter().map(|it| quoted(it)), ", ")),
    }
}

/// Whether a pattern of dates has only whole fields of digits, which Pig and Hive read and print alike.
fn is_plain_pattern(pattern: &str) -> bool {
    let rest =
        ["yyyy", "MM", "dd", "HH", "mm", "ss"].iter().fold(pattern.into(), |rest: String, it| rest.replacen(it, "", 1));
    rest.chars().all(|c| " -/.:,_".contains(c))
}

impl Lowering<'_, '_> {
    /// What a name stands for after the DEFINEs so far. Pig's own classes lose their package.
    pub(super) fn resolve(&mut self, function: &Function) -> Lowered<Function> {
        let name = &function.class;
        let mut found = match self.definitions.get(name) {
            Some(defined) if function.arguments.is_empty() => defined.clone(),
            Some(defined) => Function { class: defined.class.clone(), ..function.clone() },
            None => function.clone(),
        };
        self.used_definitions.insert(name.clone());
        found.class = found.class.strip_prefix("org.apache.pig.builtin.").unwrap_or(&found.class).into();
        Ok(found)
    }

    /// The name of the function of Pig's own that a call means, if it means one as it comes.
    pub(super) fn built_in(&mut self, name: &Name) -> Lowered<Name> {
        let function = self.resolve(&Function { class: name.clone(), arguments: Vec::new() })?;
        Ok(if function.arguments.is_empty() { function.class } else { Name::new() })
    }

    pub(super) fn call(&mut self, name: &Name, arguments: &[Expr], scope: &Scope) -> Lowered<Field> {
        let own = self.built_in(name)?;
        let stem = name.rsplit('.').next().unwrap_or(name).to_lowercase();
        match (own.as_str(), arguments) {
            ("TOTUPLE", [_, ..]) => return Ok(Field::unnamed("tuple", self.tuple(arguments, scope)?)),
            ("TOBAG", [_, ..]) => return Ok(Field::unnamed("bag", self.bag_of(arguments, scope)?)),
            ("BagToString", [Expr::Call(inner, items), separator @ Expr::Text(_)])
                if self.built_in(inner)? == "TOBAG" =>
            {
                let (items, separator) = (self.fields(items, scope)?, self.term(separator, scope)?);
                if items.iter().all(|item| item.term.ty.has_plain_text()) {
                    return Ok(Field::unnamed("joined", self.line(&items, &separator, "null")?));
                }
            }
            _ => {}
        }
        let fields = if arguments.is_empty() { Vec::new() } else { self.fields(arguments, scope)? };
        let terms: Vec<Term> = fields.iter().map(|field| field.term.clone()).collect();
        let written: Vec<Option<&str>> = match arguments.len() == terms.len() {
            true => arguments.iter().map(|it| if let Expr::Text(text) = it { Some(&**text) } else { None }).collect(),
            false => vec![None; terms.len()],
        };
        let mut term = self.of_bag(&own, &terms)?;
        for translate in [Self::of_number, Self::of_text, Self::of_moment] {
            term = if term.is_none() { translate(self, &own, &terms, &written)? } else { term };
        }
        let term = term.map_or_else(|| self.user_call(name, terms), Ok)?;
        let subject =
            fields.first().filter(|it| !it.label.is_empty() && it.label.len() < 30 && !stem.starts_with("count"));
        Ok(Field::unnamed(&subject.map_or(stem.clone(), |it| format!("{stem}_{}", it.label)), term))
    }

    /// `{(a, b), ...}` or TOBAG. Only Pig has a bag whose items differ in type.
    pub(super) fn bag_of(&mut self, items: &[Expr], scope: &Scope) -> Lowered<Term> {
        let items = self.fields(items, scope)?;
        array_of(&items, None)
            .or_else(|_| self.user_call(&"TOBAG".into(), items.into_iter().map(|it| it.term).collect()))
    }

    fn user_call(&mut self, name: &Name, arguments: Vec<Term>) -> Lowered<Term> {
        let function = self.resolve(&Function { class: name.clone(), arguments: Vec::new() })?;
        // What these give depends on the task or on the plan around them.
        if ["UniqueID", "Assert", "PluckTuple"].contains(&function.class.as_str()) {
            return no_component(name);
        }
        let arguments = arguments.into_iter().map(|term| self.for_pig(term)).collect::<Lowered<Vec<_>>>()?;
        let definition = self.definition(&function)?;
        let (known, taken) = &mut self.function_names;
        let own: &EcoString = known.entry(function.clone()).or_insert_with(|| {
            let stem = name.rsplit(['.', '$']).next().unwrap_or(name).to_lowercase();
            let is_hive_word = functions::find(&stem).is_some()
                || functions::is_table_function(&stem)
                || drover_compiler::syntax::needs_quotes(&stem)
                || drover_compiler::syntax::parse_type(&stem).is_ok();
            taken.claim(&if is_hive_word { eco_format!("pig_{stem}") } else { stem.into() })
        });
        self.functions.insert(own.clone(), record([("name", text(own))].into_iter().chain(definition)));
        Ok(Term::call(own, &arguments, Ty::Unknown).nullable())
    }

    /// The fields by which a Set finds a function.
    fn definition(&mut self, function: &Function) -> Lowered<Vec<(&'static str, Value)>> {
        let (space, name) = function.class.split_once('.').unwrap_or(("", &function.class));
        // Without a namespace, only its letter case tells a function of a script from a class.
        let is_class = space.is_empty() && name.starts_with(char::is_uppercase);
        match self.script_files.get(space).filter(|_| !is_class) {
            Some(Some((path, language))) => {
                self.used_definitions.insert(space.into());
                Ok(vec![("class", text(name)), ("file", text(template(path))), ("language", text(language))])
            }
            Some(None) => Err(Finding::scripted_function(&function.class).into()),
            None => Ok(vec![("class", text(spelled(function)))]),
        }
    }

    fn of_bag(&mut self, name: &str, arguments: &[Term]) -> Lowered<Option<Term>> {
        let Some(bag) = arguments.iter().find(|term| matches!(term.ty, Ty::Bag(_))) else { return Ok(None) };
        Ok(Some(match (name, arguments) {
            ("COUNT" | "SUM" | "AVG" | "MIN" | "MAX", [_]) => self.aggregate(name, bag)?,
            ("COUNT_STAR" | "SIZE", [_]) => self.size(bag)?,
            ("IsEmpty", [_]) => match self.size(bag)? {
                size if size.sql.starts_with("CAST(size(") => Term::test("size(#0) = 0", &[bag]),
                size => Term::test("#0 = 0", &[&size]),
            },
            ("TOP", [count, position, _])
                if let (Some(1..), Some(position @ 0..)) = (count.as_int(), position.as_int()) =>
            {
                let query = Query::of(bag)?.open()?;
                let key = self.pick(&Expr::Position(position as usize), &query.fields)?.term;
                self.outcome().is_by_chance = true;
                if key.ty.is_complex() {
                    return Ok(None);
                }
                query.top(&key, count.sql.clone()).bag()?
            }
            ("BagToString", [_] | [_, _]) if bag.ty.fields().iter().all(|it| it.term.ty.has_plain_text()) => {
                let separator = arguments.get(1).cloned().unwrap_or_else(|| Term::text("_"));
                self.joined_items(bag, &separator, |lowering, fields| lowering.line(fields, &separator, "null"))?
            }
            _ => return Ok(None),
        }))
    }

    fn of_number(&mut self, name: &str, arguments: &[Term], _: &[Option<&str>]) -> Lowered<Option<Term>> {
        let Some(first) = arguments.first().filter(|it| it.ty.width().is_some() || it.ty.is(&Ty::Bytes)) else {
            self.outcome().is_by_chance |= name == "RANDOM";
            return Ok((name == "RANDOM" && arguments.is_empty()).then(|| Term::new("rand()", Ty::Double).never_null()));
        };
        let value = self.numeric(first.clone())?;
        let double = self.cast(value.clone(), &Ty::Double)?;
        let modes: Option<Vec<i64>> = arguments[1..].iter().map(Term::as_int).collect();
        Ok(Some(match (name, &value.ty, modes.as_deref()) {
            ("ABS", Ty::Float, Some([])) => Term::call("abs", &[value], Ty::Double).cast(&Ty::Float),
            ("ABS", ty, Some([])) => Term::fill("abs(#0)", &[&value], ty.clone()),
            ("ROUND", Ty::Double, Some([])) => Term::fill("floor(#0 + 0.5D)", &[&value], Ty::Long),
            ("ROUND", Ty::Float, Some([])) => Term::fill("floor(#0 + 0.5D)", &[&double], Ty::Long).cast(&Ty::Int),
            ("ROUND_TO", Ty::Double, Some([_] | [_, 6])) => {
                Term::fill("bround(#0, #1)", &[&value, &arguments[1]], Ty::Double)
            }
            ("ROUND_TO", Ty::Double, Some([_, 4])) => Term::fill("round(#0, #1)", &[&value, &arguments[1]], Ty::Double),
            (_, _, Some([])) if let Some((_, template)) = OF_DOUBLE.iter().find(|(own, _)| *own == name) => {
                Term::fill(template, &[&double], Ty::Double)
            }
            _ => return Ok(None),
        }))
    }

    /// A datetime that is read by a pattern shows the same digits in any time zone.
    fn of_moment(&mut self, name: &str, arguments: &[Term], written: &[Option<&str>]) -> Lowered<Option<Term>> {
        let pattern = written.get(1).copied().flatten().filter(|pattern| is_plain_pattern(pattern));
        let has_day = pattern.is_some_and(|pattern| ["yyyy", "MM", "dd"].iter().all(|part| pattern.contains(part)));
        Ok(Some(match (name, arguments) {
            _ if self.lessons.keeps_datetimes => return Ok(None),
            // Pig takes a number without its leading zero.
            ("ToDate", [text, pattern]) if has_day && matches!(text.ty, Ty::Text | Ty::Bytes) => {
                let template = r"from_unixtime(unix_timestamp(regexp_replace(#0, '(?<!\\d)(\\d)(?!\\d)', '0$1'), #1))";
                Term::fill(template, &[text, pattern], Ty::Text).cast(&Ty::Moment).nullable()
            }
            ("ToString", [moment, format]) if pattern.is_some() && moment.ty.is(&Ty::Moment) => {
                Term::fill("date_format(#0, #1)", &[moment, format], Ty::Text)
            }
            (_, [moment])
                if let (Some((_, own)), Ty::Moment) = (OF_MOMENT.iter().find(|it| it.0 == name), &moment.ty) =>
            {
                Term::call(own, arguments, Ty::Int)
            }
            _ => return Ok(None),
        }))
    }
}
