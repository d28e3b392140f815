//! An expression of Pig Latin, and what must be known to put it inside another.

use ecow::{EcoString, eco_format};

use super::latin;
use crate::types::Type;

/// From the loosest binding to the tightest. Up to `Test` they are conditions, which Pig does not take as values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Or,
    And,
    Not,
    Test,
    Sum,
    Product,
    Atom,
    Name,
}

#[derive(Clone)]
pub struct Term {
    pub text: EcoString,
    pub rank: Rank,
    /// How many FOREACH statements must come before it, to compute the names in it.
    pub level: u16,
    pub may_be_null: bool,
}

impl Term {
    pub fn name(name: impl Into<EcoString>) -> Self {
        Self { text: name.into(), rank: Rank::Name, level: 0, may_be_null: true }
    }

    pub fn literal(spelling: impl Into<EcoString>) -> Self {
        Self { text: spelling.into(), rank: Rank::Atom, level: 0, may_be_null: false }
    }

    pub fn text(text: &str) -> Self {
        Self::literal(latin::quoted(text))
    }

    pub fn number(value: impl std::fmt::Display) -> Self {
        Self::literal(eco_format!("{value}"))
    }

    pub fn null(data_type: &Type) -> Self {
        // Only a bare null takes the type of the value beside it.
        let cast =
            if *data_type == Type::Unknown { "".into() } else { eco_format!("({})", latin::type_name(data_type)) };
        Self { may_be_null: true, ..Self::literal(cast + "null") }
    }

    pub fn never_null(self) -> Self {
        Self { may_be_null: false, ..self }
    }

    /// The terms in this order, between `before` and `after`, in brackets where they bind less tightly than `floor`.
    pub fn list(before: &str, terms: &[Self], between: &str, after: &str, floor: Rank) -> Self {
        let size: usize = terms.iter().map(|term| term.text.len() + between.len() + 2).sum();
        let mut text = EcoString::with_capacity(before.len() + size + after.len());
        text.push_str(before);
        for (index, term) in terms.iter().enumerate() {
            text.push_str(if index == 0 { "" } else { between });
            term.push_to(&mut text, floor);
        }
        text.push_str(after);
        Self { text, rank: Rank::Atom, level: level(terms), may_be_null: true }
    }

    pub fn call(function: &str, arguments: &[Self]) -> Self {
        Self::list(&(EcoString::from(function) + "("), arguments, ", ", ")", Rank::Sum)
    }

    /// Null if any part is.
    pub fn concat(parts: &[Self]) -> Self {
        let is_written = |part: &Self| part.rank == Rank::Atom && part.text.starts_with('\'');
        let mut merged: Vec<Self> = Vec::with_capacity(parts.len());
        for part in parts {
            match merged.last_mut().filter(|last| is_written(last) && is_written(part)) {
                Some(last) => {
                    last.text.pop();
                    last.text.push_str(&part.text[1..]);
                }
                None => merged.push(part.clone()),
            }
        }
        match &merged[..] {
            [only] => only.clone(),
            _ => Self { may_be_null: parts.iter().any(|part| part.may_be_null), ..Self::call("CONCAT", &merged) },
        }
    }

    pub fn all(conditions: &[Self]) -> Self {
        Self::connect(conditions, " AND ", Rank::And, "true")
    }

    pub fn any(conditions: &[Self]) -> Self {
        Self::connect(conditions, " OR ", Rank::Or, "false")
    }

    fn connect(conditions: &[Self], connective: &str, rank: Rank, of_none: &str) -> Self {
        match conditions {
            [] => Self::literal(of_none),
            [only] => only.clone(),
            _ => Self { rank, ..Self::list("", conditions, connective, "", rank) },
        }
    }

    pub fn not(self) -> Self {
        Self { rank: Rank::Not, ..Self::list("NOT ", &[self], "", "", Rank::Test) }
    }

    pub fn infix(self, operator: &str, other: Self, rank: Rank) -> Self {
        let mut text = EcoString::with_capacity(self.text.len() + other.text.len() + 8);
        self.push_to(&mut text, rank.max(Rank::Sum));
        [" ", operator, " "].into_iter().for_each(|part| text.push_str(part));
        other.push_to(&mut text, [Rank::Sum, Rank::Product].into_iter().find(|it| *it > rank).unwrap_or(Rank::Atom));
        Self { text, rank, level: self.level.max(other.level), may_be_null: true }
    }

    pub fn cast(self, to: &str) -> Self {
        Self {
            may_be_null: self.may_be_null,
            ..Self::list(&(EcoString::from("(") + to + ")"), &[self], "", "", Rank::Atom)
        }
    }

    /// A condition as a boolean.
    pub fn into_value(self) -> Self {
        if self.rank > Rank::Test { self } else { Self::list("(", &[self], "", " ? true : false)", Rank::Or) }
    }

    /// The field that it is, under any casts.
    pub fn bare_field(&self) -> Option<&str> {
        let field = &self.text[self.text.bytes().rposition(|byte| byte == b')').map_or(0, |at| at + 1)..];
        let is_field = self.may_be_null && !field.is_empty() && field != "null";
        (is_field && !self.text.bytes().any(|byte| byte == b' ' || byte == b'\'')).then_some(field)
    }

    fn push_to(&self, text: &mut EcoString, floor: Rank) {
        if self.rank < floor {
            ["(", &self.text, ")"].into_iter().for_each(|part| text.push_str(part));
        } else {
            text.push_str(&self.text);
        }
    }

    /// `template` with each `#N` replaced by that argument, in brackets where an operator beside it calls for them.
    pub fn fill(template: &str, arguments: &[Self]) -> Self {
        let size: usize = arguments.iter().map(|argument| argument.text.len()).sum();
        let mut text = EcoString::with_capacity(template.len() + 2 * size);
        let mut copied = 0;
        for at in memchr::memchr_iter(b'#', template.as_bytes()) {
            let (before, after) = (&template[copied..at], &template[at + 2..]);
            let is_operand =
                matches!(before.trim_ascii_end().as_bytes(), [.., b'+' | b'-' | b'*' | b'/' | b'%' | b')'])
                    || matches!(after.trim_ascii_start().as_bytes(), [b'+' | b'-' | b'*' | b'/' | b'%', ..]);
            let is_connected = before.ends_with("AND ") || after.starts_with(" AND");
            let floor = if is_connected { Rank::And } else { Rank::Or };
            text.push_str(before);
            let argument = &arguments[usize::from(template.as_bytes()[at + 1] - b'0')];
            argument.push_to(&mut text, if is_operand { Rank::Atom } else { floor });
            copied = at + 2;
        }
        text.push_str(&template[copied..]);
        Self { text, rank: rank_of(template), level: level(arguments), may_be_null: true }
    }
}

pub fn level(terms: &[Term]) -> u16 {
    terms.iter().map(|term| term.level).max().unwrap_or(0)
}

/// That of the loosest operator outside all brackets and quotes. Operators have a space on each side.
fn rank_of(template: &str) -> Rank {
    let (mut depth, mut is_quoted) = (0, false);
    let mut rank = if template.starts_with("NOT ") { Rank::Not } else { Rank::Atom };
    for (at, byte) in template.bytes().enumerate() {
        match byte {
            b'\'' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'(' => depth += 1,
            b')' => depth -= 1,
            b' ' if depth == 0 => {
                rank = rank.min(match template.as_bytes()[at + 1..].split(|byte| *byte == b' ').next().unwrap_or(b"") {
                    b"OR" => Rank::Or,
                    b"AND" => Rank::And,
                    b"==" | b"!=" | b"<" | b"<=" | b">" | b">=" | b"IS" | b"IN" | b"MATCHES" => Rank::Test,
                    b"+" | b"-" => Rank::Sum,
                    b"*" | b"/" | b"%" => Rank::Product,
                    _ => Rank::Atom,
                })
            }
            _ => {}
        }
    }
    rank
}
