//! What may be typed at the caret. Values of the type that is wanted there come first.

use std::ops::Range;

use ecow::{EcoString, eco_format};

use super::context::Context;
use super::tokens::{JOINERS, OPENERS, TokenClass, tokens};
use crate::components::split_input;
use crate::functions::{self, Function};
use crate::plan::build::null;
use crate::spec::{self, Shape};
use crate::syntax::{folded, quote_name, same_name, unquote_name};
use crate::types::Family;
use crate::{Checked, Column, Key, Options, Path, Type, Value};

const MOST_SUGGESTIONS: usize = 50;
#[rustfmt::skip]
const TYPES: [&str; 13] = [
    "string", "int", "bigint", "double", "decimal(12,2)", "date", "timestamp", "boolean", "float", "smallint", "tinyint",
    "varchar(20)", "binary",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Completions {
    /// The bytes that a suggestion replaces.
    pub range: Range<usize>,
    pub suggestions: Vec<Suggestion>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    /// What goes into the expression.
    pub text: EcoString,
    pub kind: SuggestionKind,
    /// Its type, or its result's, if that is known.
    pub data_type: Option<Type>,
    /// Set for a built-in.
    pub function: Option<&'static Function>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SuggestionKind {
    Column,
    Input,
    Parameter,
    Keyword,
    Function,
}

/// The name that is typed for a suggestion, and the suggestion.
type Candidate = (EcoString, Suggestion);

fn candidate(name: &str, text: EcoString, kind: SuggestionKind, data_type: Option<Type>) -> Candidate {
    (name.into(), Suggestion { text, kind, data_type: data_type.filter(|it| !it.is_vague()), function: None })
}

fn of_column(column: &Column) -> Candidate {
    candidate(&column.name, quote_name(&column.name), SuggestionKind::Column, Some(column.data_type.clone()))
}

fn of_words(words: &[&str]) -> Vec<Candidate> {
    words.iter().map(|&word| candidate(word, word.into(), SuggestionKind::Keyword, None)).collect()
}

fn of_function((name, function): (&str, &'static Function)) -> Candidate {
    let text = eco_format!("{name}({}", if function.takes(1) || function.required() > 0 { "" } else { ")" });
    let (name, suggestion) = candidate(name, text, SuggestionKind::Function, fixed_result(function));
    (name, Suggestion { function: Some(function), ..suggestion })
}

/// The type that a function gives, where its arguments hardly matter.
fn fixed_result(function: &Function) -> Option<Type> {
    let result = |samples: &[Type]| {
        let argument = |index| samples.iter().find(|it| it.is(function.parameter(index).family)).map(null);
        (function.returns)(&(0..function.required()).map(argument).collect::<Option<Vec<_>>>()?)
    };
    let mut samples = [Type::String, Type::Date, Type::Boolean, Type::array(Type::String), Type::Int];
    let first = result(&samples);
    samples.reverse();
    first.filter(|first| result(&samples).as_ref() == Some(first))
}

/// The field that an expression stands in.
struct Site<'a> {
    checked: &'a Checked,
    node: &'a Value,
    field: &'a str,
    /// Each input's qualifier and columns.
    sides: Vec<(&'a str, Vec<Column>)>,
}

impl Checked {
    /// For the expression `text` at `path`, which need not be the one that was checked. `caret` counts bytes.
    pub fn completions(&self, path: &Path, text: &str, caret: usize) -> Completions {
        let (Some(site), Some(before)) = (Site::at(self, path), text.get(..caret)) else {
            return Completions::default();
        };
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        let word = before.trim_end_matches(is_letter).len();
        let end = text.len() - text[caret..].trim_start_matches(is_letter).len();
        let (range, candidates, wanted) = match before[..word].strip_suffix("${") {
            Some(start) => (start.len()..end + usize::from(text[end..].starts_with('}')), site.parameters(), None),
            None if is_in_prose(text, caret) || before[word..].starts_with(|c: char| c.is_ascii_digit()) => {
                return Completions::default();
            }
            None => {
                let context = Context::after(&text[..word]);
                (word..end, site.candidates(&context), site.wanted(&context))
            }
        };
        let typed = folded(&before[word..]);
        let rank = |(name, suggestion): Candidate| {
            let (name, at) = (folded(&name), folded(&name).find(&*typed)?);
            // Only a column is also found by a later part of its name.
            let is_found = at == 0 || suggestion.kind == SuggestionKind::Column;
            let misfits = suggestion.data_type.as_ref().zip(wanted).is_some_and(|(own, wanted)| !own.is(wanted));
            is_found.then_some(((name != typed, at > 0, misfits, suggestion.kind), suggestion))
        };
        let mut ranked: Vec<_> = candidates.into_iter().filter_map(rank).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        Completions { range, suggestions: ranked.into_iter().take(MOST_SUGGESTIONS).map(|(_, it)| it).collect() }
    }
}

/// Whether the caret is inside a literal or a comment.
fn is_in_prose(text: &str, caret: usize) -> bool {
    let marked = [&text[..caret], "x"].concat();
    tokens(&marked).last().is_some_and(|(range, class)| {
        range.end == marked.len() && matches!(class, TokenClass::Text | TokenClass::Comment)
    })
}

impl<'a> Site<'a> {
    fn at(checked: &'a Checked, path: &'a Path) -> Option<Self> {
        let [_, Key::Field(name), Key::Field(field), rest @ ..] = &path[..] else { return None };
        let node = checked.whole().origin.document.root().get("nodes").get(name);
        let is_per_input = spec::fields_of(node).any(|it| it.name == field && matches!(it.shape, Shape::PerInput(_)));
        let side = |(index, input): (usize, &'a Value)| {
            let (source, port) = split_input(input.as_str()?);
            let alias = node.get("aliases").items().get(index).and_then(Value::as_str);
            let is_seen = !is_per_input || rest.first() == Some(&Key::from(index));
            is_seen.then(|| (alias.or(port).unwrap_or(source), checked.columns(input.as_str().unwrap_or(""))))
        };
        let mut sides: Vec<_> = node.get("inputs").items().iter().enumerate().filter_map(side).collect();
        if matches!(node.get("type").as_str(), Some("semi" | "anti")) && field != "on" {
            sides.truncate(1);
        } else if let Some((_, columns)) = sides.first_mut().filter(|_| field == "having") {
            let mut outputs = checked.columns(name);
            outputs.retain(|output| !columns.iter().any(|it| same_name(&it.name, &output.name)));
            columns.splice(..0, outputs);
        }
        Some(Self { checked, node, field, sides })
    }

    fn column(&self, spelling: &str) -> Option<&Column> {
        let name = unquote_name(spelling);
        self.sides.iter().flat_map(|(_, columns)| columns).find(|column| same_name(&column.name, &name))
    }

    fn parameters(&self) -> Vec<Candidate> {
        let declared = self.checked.whole().origin.document.root().get("parameters");
        let built_in = declared.get(Options::RUN_DATE).is_null().then_some(Options::RUN_DATE);
        let parameter = |name: &str| {
            let data_type = declared.get(name).get("type").as_str().and_then(|it| crate::syntax::parse_type(it).ok());
            candidate(name, eco_format!("${{{name}}}"), SuggestionKind::Parameter, data_type)
        };
        declared.entries().iter().map(|(name, _)| name.as_str()).chain(built_in).map(parameter).collect()
    }

    fn candidates(&self, context: &Context) -> Vec<Candidate> {
        if context.before(0) == "." {
            return self.members(context.before(1));
        } else if context.before(0).eq_ignore_ascii_case("AS") {
            return of_words(&TYPES);
        } else if context.ends_value() {
            return of_words(&JOINERS);
        }
        let mut all = Vec::new();
        // Inside a query, the fields of its bag are columns.
        let bags = context.tokens.windows(2).filter(|pair| pair[0].1.eq_ignore_ascii_case("FROM"));
        all.extend(bags.flat_map(|pair| self.members(pair[1].1)));
        for (qualifier, columns) in &self.sides {
            let qualifier = quote_name(qualifier);
            for (name, mut suggestion) in columns.iter().map(of_column) {
                let has_it = |(_, columns): &&(_, Vec<Column>)| columns.iter().any(|it| same_name(&it.name, &name));
                if self.sides.len() > 1 && self.sides.iter().filter(has_it).count() > 1 {
                    suggestion.text = eco_format!("{qualifier}.{}", suggestion.text);
                }
                all.push((name, suggestion));
            }
            let input = || candidate(&unquote_name(&qualifier), qualifier.clone() + ".", SuggestionKind::Input, None);
            all.extend((self.sides.len() > 1).then(input));
        }
        let has_query = context.tokens.iter().any(|(_, text)| text.eq_ignore_ascii_case("SELECT"));
        let has_many_rows = has_query || matches!(self.field, "columns" | "having") && self.sides.len() == 1;
        let is_grouped = self.node.get("kind").as_str() == Some("groupBy");
        let is_allowed = |function: &Function| match function.context {
            functions::Context::Any => has_many_rows || !function.is_aggregate,
            functions::Context::GroupingSets => has_many_rows && is_grouped,
            _ => has_many_rows && !is_grouped,
        };
        all.extend(functions::by_name().filter(|(_, function)| is_allowed(function)).map(of_function));
        let plan = self.checked.whole();
        all.extend(plan.session.functions.iter().chain(&plan.other_session.functions).map(|(_, own)| {
            candidate(&own.name, own.name.clone() + "(", SuggestionKind::Function, Some(own.returns.clone()))
        }));
        all.extend(self.parameters().into_iter().chain(of_words(&OPENERS)));
        all.dedup();
        all
    }

    /// An input's columns, or the fields of a struct or a bag.
    fn members(&self, owner: &str) -> Vec<Candidate> {
        let fields = match self.column(owner).map(|column| &column.data_type) {
            Some(Type::Struct(fields)) => &fields[..],
            other => other.map_or(&[][..], Type::item_fields),
        };
        let fields = fields.iter().map(|(name, it)| Column { name: name.clone(), data_type: it.clone() });
        let sides = self.sides.iter().filter(|(qualifier, _)| same_name(qualifier, &unquote_name(owner)));
        sides.flat_map(|(_, columns)| columns.clone()).chain(fields).map(|column| of_column(&column)).collect()
    }

    fn wanted(&self, context: &Context) -> Option<Family> {
        let qualifier = if context.before(0) == "." { 2 } else { 0 };
        let is_alike = |data_type: &Type| {
            [Family::NUMBER, Family::TEXT, Family::MOMENT, Family::BOOLEAN].into_iter().find(|it| data_type.is(*it))
        };
        match context.before(qualifier) {
            "=" | "==" | "<>" | "!=" | "<" | "<=" | ">" | ">=" | "<=>" => {
                is_alike(&self.column(context.before(qualifier + 1))?.data_type)
            }
            "+" | "-" | "*" | "/" | "%" => Some(Family::NUMBER),
            "||" => Some(Family::TEXT),
            "(" | "," => {
                let (function, index) =
                    context.call.filter(|(function, index)| function.takes(function.required().max(index + 1)))?;
                let family = function.parameter(index).family;
                // Text is taken for a number or a date, but is seldom meant.
                let is_only_taken = Type::Int.is(family) != Type::Date.is(family);
                Some(if is_only_taken { family.without(Family::TEXT) } else { family })
            }
            _ => None,
        }
    }
}
