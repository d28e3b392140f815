//! Pig's functions of text, which count from 0 and give null where Hive's give empty text.

use super::bags::Query;
use super::expr::{Scope, whole};
use super::term::{Field, Rank, Term, Ty, verbatim};
use super::{Lowered, Lowering, no_component};
use crate::pig::script::ast::Expr;
use crate::pig::script::parameters::HOLE;

/// Those whose arguments are all text.
#[rustfmt::skip]
const OF_TEXTS: &[(&str, usize, &str)] = &[
    ("UPPER", 1, "upper(#0)"),
    ("LOWER", 1, "lower(#0)"),
    ("UCFIRST", 1, "concat(upper(substr(#0, 1, 1)), substr(#0, 2))"),
    ("LCFIRST", 1, "concat(lower(substr(#0, 1, 1)), substr(#0, 2))"),
    ("TRIM", 1, r"regexp_replace(#0, '\\A[\\x00-\\x20]+|[\\x00-\\x20]+\\z', '')"),
    ("LTRIM", 1, "ltrim(#0)"),
    ("RTRIM", 1, "rtrim(#0)"),
    ("REPLACE", 3, "regexp_replace(#0, #1, #2)"),
];

#[rustfmt::skip]
const TESTS: &[(&str, &str)] = &[
    ("STARTSWITH", "substr(#0, 1, length(#1)) = #1"),
    ("ENDSWITH", "substr(reverse(#0), 1, length(#1)) = reverse(#1)"),
    ("EqualsIgnoreCase", "lower(#0) = lower(#1)"),
];

fn is_text(term: &Term) -> bool {
    matches!(term.ty, Ty::Text | Ty::Bytes)
}

/// The parts of a text between any of the delimiters, empty ones too.
pub fn between_delimiters(text: &Term, delimiters: Option<&str>) -> Option<Term> {
    let delimiters = delimiters.unwrap_or(" \",()*");
    let class = format!("[{}]", String::from_iter(delimiters.chars().map(verbatim)));
    let token = Field::new("token", Term::column("token", Ty::Text).never_null());
    let is_known = is_text(text) && !delimiters.is_empty() && !delimiters.contains(HOLE);
    is_known.then(|| Term::fill("split(#0, #1)", &[text, &Term::text(&class)], Ty::bag([token].into(), true)))
}

/// The number of groups of a regular expression.
fn groups(pattern: &str) -> usize {
    let (mut count, mut rest, mut is_in_class) = (0, pattern.chars(), false);
    while let Some(c) = rest.next() {
        match c {
            '\\' => _ = rest.next(),
            '[' | ']' => is_in_class = c == '[',
            '(' if !is_in_class => count += usize::from(!rest.as_str().starts_with('?')),
            _ => {}
        }
    }
    count
}

fn extracted(text: &Term, pattern: &Term, group: &Term) -> Term {
    Term::fill("if(#0 RLIKE #1, regexp_extract(#0, #1, #2), NULL)", &[text, pattern, group], Ty::Text).nullable()
}

impl Lowering<'_, '_> {
    pub(super) fn of_text(
        &mut self,
        name: &str,
        arguments: &[Term],
        written: &[Option<&str>],
    ) -> Lowered<Option<Term>> {
        let Some(text) = arguments.first().filter(|first| is_text(first)) else { return Ok(None) };
        let (are_texts, all) = (arguments.iter().all(is_text), Vec::from_iter(arguments));
        let is_sought = |index: usize| written[index].is_some() && !arguments[index].may_be_empty;
        Ok(Some(match (name, &arguments[1..]) {
            ("CONCAT", [_, ..]) if are_texts => {
                let ty = if arguments.iter().all(|it| it.ty.is(&Ty::Bytes)) { Ty::Bytes } else { Ty::Text };
                Term { may_be_empty: arguments.iter().all(|it| it.may_be_empty), ..Term::call("concat", arguments, ty) }
            }
            ("SIZE", []) => {
                Term::call(if text.ty.is(&Ty::Bytes) { "octet_length" } else { "length" }, arguments, Ty::Int)
                    .cast(&Ty::Long)
            }
            ("SUBSTRING", [start, end]) if start.ty.is(&Ty::Int) && end.ty.is(&Ty::Int) => substring(text, start, end),
            ("INDEXOF", [_] | [_, _])
                if is_sought(1) && arguments.get(2).is_none_or(|from| from.as_int() == Some(0)) =>
            {
                Term::fill("instr(#0, #1) - 1", &all, Ty::Int).ranked(Rank::Sum)
            }
            ("INDEXOF", [_, from])
                if is_sought(1)
                    && let Some(from @ 0..) = from.as_int() =>
            {
                let arguments = [text, all[1], &Term::int(from + 1)];
                Term::fill("locate(#1, #0, #2) - 1", &arguments, Ty::Int).ranked(Rank::Sum)
            }
            ("LAST_INDEX_OF", [_]) if is_sought(1) => {
                let template =
                    "if(instr(#0, #1) = 0, -1, length(#0) - length(#1) - instr(reverse(#0), reverse(#1)) + 1)";
                Term::fill(template, &all, Ty::Int)
            }
            // A pattern that does not compile fails the job, so it matters for which rows it is computed.
            ("REGEX_EXTRACT", [_, _]) if written[1].is_none() => return no_component("REGEX_EXTRACT(…, …)"),
            ("REGEX_EXTRACT", [pattern, group]) if is_text(pattern) && group.ty.is(&Ty::Int) => {
                extracted(text, pattern, group)
            }
            ("TOKENIZE", [] | [_]) if written[1..].iter().all(Option::is_some) => {
                let Some(parts) = between_delimiters(text, written.get(1).copied().flatten()) else { return Ok(None) };
                let token = Term { may_be_empty: false, ..parts.ty.fields()[0].term.clone() };
                let query = Query::of(&parts)?.filter(Term::test("#0 <> ''", &[&token]));
                query.project(vec![Field::new("token", token)])?.bag()?
            }
            (_, [_]) if are_texts && let Some((_, template)) = TESTS.iter().find(|it| it.0 == name) => {
                Term::test(template, &all)
            }
            _ if are_texts
                && let Some((.., template)) = OF_TEXTS.iter().find(|it| (it.0, it.1) == (name, all.len())) =>
            {
                let may_be_empty = text.may_be_empty || name.ends_with("TRIM") || name == "REPLACE";
                Term { may_be_empty, ..Term::fill(template, &all, Ty::Text) }
            }
            _ => return Ok(None),
        }))
    }

    /// A field of the tuple of STRSPLIT or REGEX_EXTRACT_ALL, if `call` is one of them that HiveQL can take apart.
    pub(super) fn part_of_text(&mut self, call: &Expr, index: usize, scope: &Scope) -> Lowered<Option<Term>> {
        let Expr::Call(name, arguments) = call else { return Ok(None) };
        let (pattern, limit) = match &arguments[..] {
            [_] => (r"\s", Some(0)),
            [_, Expr::Text(pattern)] => (pattern.as_str(), Some(0)),
            [_, Expr::Text(pattern), Expr::Number(limit)] => (pattern.as_str(), limit.parse::<i64>().ok()),
            _ => return Ok(None),
        };
        let name = self.built_in(name)?;
        if !matches!(name.as_str(), "STRSPLIT" | "REGEX_EXTRACT_ALL") || pattern.is_empty() || pattern.contains(HOLE) {
            return Ok(None);
        }
        let text = self.term(&arguments[0], scope)?;
        let part =
            |text: &Term| Term::fill("split(#0, #1)[#2]", &[text, &Term::text(pattern), &Term::int(index)], Ty::Text);
        let term = match limit {
            _ if !is_text(&text) => return Ok(None),
            _ if name == "REGEX_EXTRACT_ALL" && index >= groups(pattern) => Term::null().cast(&Ty::Text),
            _ if name == "REGEX_EXTRACT_ALL" => extracted(&text, &Term::text(&whole(pattern)), &Term::int(index + 1)),
            // Without a limit, empty parts at the end are none.
            Some(0) => {
                let end = Term::text(&format!(r"(?:{pattern})+\z"));
                let part = part(&Term::fill("regexp_replace(#0, #1, '')", &[&text, &end], Ty::Text));
                let none = Term::text(&format!(r"\A(?:{pattern})+\z"));
                if index == 0 {
                    Term::fill("if(#0 RLIKE #1, NULL, #2)", &[&text, &none, &part], Ty::Text)
                } else {
                    part
                }
            }
            Some(limit) if limit < 0 || limit > index as i64 + 1 => part(&text),
            Some(limit) if limit <= index as i64 => Term::null().cast(&Ty::Text),
            Some(_) => {
                let rest = Term::text(&format!(r"\A(?>(?s:.*?)(?:{pattern})){{{index}}}((?s:.*))"));
                extracted(&text, &rest, &Term::int(groups(pattern) + 1))
            }
            None => return Ok(None),
        };
        // The tuple has no schema, so Pig takes its fields for bytes.
        Ok(Some(term.typed(Ty::Bytes).nullable()))
    }
}

fn substring(text: &Term, start: &Term, end: &Term) -> Term {
    match (start.as_int(), end.as_int()) {
        (Some(0), Some(0..)) => Term::fill("substr(#0, 1, #1)", &[text, end], Ty::Text),
        (Some(first @ 0..), Some(last)) if first <= last => {
            let arguments = [text, start, &Term::int(first + 1), &Term::int(last - first)];
            Term::fill("if(length(#0) >= #1, substr(#0, #2, #3), NULL)", &arguments, Ty::Text).nullable()
        }
        _ => {
            let template = "if(#1 >= 0 AND #1 <= least(length(#0), #2), substr(#0, #1 + 1, #2 - #1), NULL)";
            Term::fill(template, &[text, start, end], Ty::Text).nullable()
        }
    }
}
