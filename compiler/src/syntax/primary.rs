//! Literals, names, calls, and the forms with keywords of their own.

use super::ast::{Ast, IntervalUnit, Operator, Syntax};
use super::cursor::{Cursor, Parsed};
use super::lexer::Token;
use crate::diagnostic::Span;
use crate::types::Type;

/// The words of `extract(UNIT FROM x)` and `floor(x TO UNIT)`, and the functions that each of the two stands for.
const DATE_UNITS: [(&str, &str, Option<&str>); 9] = [
    ("year", "year", Some("floor_year")),
    ("quarter", "quarter", Some("floor_quarter")),
    ("month", "month", Some("floor_month")),
    ("week", "weekofyear", Some("floor_week")),
    ("day", "day", Some("floor_day")),
    ("dayofweek", "dayofweek", None),
    ("hour", "hour", Some("floor_hour")),
    ("minute", "minute", Some("floor_minute")),
    ("second", "second", Some("floor_second")),
];

/// Words that cannot begin an expression. Other reserved words pass as names, and are quoted in the script.
const CONNECTIVES: [&str; 9] = ["AND", "OR", "WHEN", "THEN", "ELSE", "IS", "IN", "AS", "BETWEEN"];

impl Cursor<'_> {
    pub(super) fn primary(&mut self) -> Parsed<Ast> {
        let first = self.span;
        let value = match self.token {
            Token::Word => return self.word(),
            Token::QuotedName => return self.name(),
            Token::Symbol if self.at("*") => return Ok(self.leaf(Syntax::Star)),
            Token::Symbol if self.at_subquery() => return self.subquery(),
            Token::Symbol if self.at("(") => self.bracketed()?,
            Token::Number => self.leaf(Syntax::Number),
            Token::Text => self.text_literal()?,
            Token::Parameter => self.leaf(Syntax::Parameter),
            _ => return Err(self.expected("a value")),
        };
        // Hive reads `30 days` as an interval.
        match self.interval_unit() {
            Some(unit) => self.tree(first, Syntax::Operator(Operator::Interval(unit)), vec![value]),
            None => Ok(value),
        }
    }

    fn text_literal(&mut self) -> Parsed<Ast> {
        let first = self.leaf(Syntax::Text);
        if self.token != Token::Text {
            return Ok(first);
        }
        let mut pieces = vec![first];
        while self.token == Token::Text {
            pieces.push(self.leaf(Syntax::Text));
        }
        self.tree(pieces[0].span, Syntax::Texts, pieces)
    }

    fn bracketed(&mut self) -> Parsed<Ast> {
        let first = self.advance();
        if self.begins_query("SELECT") {
            return self.query(first, false);
        }
        let mut items = Vec::new();
        self.list_into(&mut items)?;
        match <[Ast; 1]>::try_from(items) {
            // The span of a leaf is its text, so it leaves the brackets out.
            Ok([only]) if only.operands.is_empty() => Ok(only),
            Ok([only]) => Ok(Ast { span: first.to(self.last), ..only }),
            Err(items) => {
                self.tree(first, Syntax::Call { name: first, function: Some("struct"), distinct: false }, items)
            }
        }
    }

    fn name(&mut self) -> Parsed<Ast> {
        let name = self.leaf(Syntax::Name);
        if self.at("(") { self.call(name.span) } else { Ok(name) }
    }

    fn word(&mut self) -> Parsed<Ast> {
        let first = self.span;
        self.refuse_subquery()?;
        if self.at("NULL") {
            Ok(self.leaf(Syntax::Null))
        } else if self.at("TRUE") || self.at("FALSE") {
            Ok(self.leaf(Syntax::Boolean(self.at("TRUE"))))
        } else if self.at("CASE") {
            self.case()
        } else if self.at("CAST") && self.peek().at("(") {
            self.cast()
        } else if self.at("INTERVAL") && self.peek().begins_interval() {
            self.interval()
        } else if (self.at("DATE") || self.at("TIMESTAMP"))
            && matches!(self.peek().token, Token::Text | Token::Parameter)
        {
            let data_type = if self.at("DATE") { Type::Date } else { Type::Timestamp };
            self.advance();
            let (form, text) = match self.token {
                Token::Text => (Syntax::TypedText(data_type), self.leaf(Syntax::Text)),
                _ => (Syntax::Cast(data_type), self.leaf(Syntax::Parameter)),
            };
            self.tree(first, form, vec![text])
        } else if (self.at("CURRENT_DATE") || self.at("CURRENT_TIMESTAMP")) && !self.peek().at("(") {
            Ok(self.leaf(Syntax::Call { name: first, function: None, distinct: false }))
        } else if CONNECTIVES.iter().any(|word| self.at(word)) && !self.peek().at(".") {
            Err(self.expected("a value"))
        } else {
            self.name()
        }
    }

    fn case(&mut self) -> Parsed<Ast> {
        let first = self.advance();
        let subject = !self.at("WHEN");
        let mut operands = if subject { vec![self.expression()?] } else { Vec::new() };
        self.expect("WHEN")?;
        loop {
            operands.push(self.expression()?);
            self.expect("THEN")?;
            operands.push(self.expression()?);
            if !self.eat("WHEN") {
                break;
            }
        }
        if self.eat("ELSE") {
            operands.push(self.expression()?);
        }
        self.expect("END")?;
        self.tree(first, Syntax::Operator(Operator::Case { subject }), operands)
    }

    fn cast(&mut self) -> Parsed<Ast> {
        let first = self.advance();
        self.expect("(")?;
        let mut operands = vec![self.expression()?];
        self.expect("AS")?;
        let data_type = self.data_type()?;
        if self.eat("FORMAT") {
            if self.token != Token::Text {
                return Err(self.expected("a pattern in quotes"));
            }
            operands.push(self.leaf(Syntax::Text));
        }
        self.expect(")")?;
        self.tree(first, Syntax::Cast(data_type), operands)
    }

    fn begins_interval(&self) -> bool {
        matches!(self.token, Token::Number | Token::Text | Token::Parameter)
            || self.at("(")
            || (self.at("-") && self.peek().peek().interval_unit().is_some())
    }

    fn interval(&mut self) -> Parsed<Ast> {
        let first = self.advance();
        let sign = self.eat("-").then_some(self.last);
        let mut amount = match self.token {
            Token::Number => self.leaf(Syntax::Number),
            Token::Text => self.leaf(Syntax::Text),
            Token::Parameter => self.leaf(Syntax::Parameter),
            _ => self.bracketed()?,
        };
        if let Some(sign) = sign {
            amount = self.tree(sign, Syntax::Operator(Operator::Negate), vec![amount])?;
        }
        let unit = self.interval_unit().ok_or_else(|| self.expected("YEAR, MONTH, DAY, HOUR, MINUTE or SECOND"))?;
        self.tree(first, Syntax::Operator(Operator::Interval(unit)), vec![amount])
    }

    fn at_unit(&self, unit: &str) -> bool {
        self.at(unit) || self.text.strip_suffix(['s', 'S']).is_some_and(|singular| singular.eq_ignore_ascii_case(unit))
    }

    fn interval_unit(&mut self) -> Option<IntervalUnit> {
        use IntervalUnit::*;
        let units =
            [("YEAR", Year), ("MONTH", Month), ("DAY", Day), ("HOUR", Hour), ("MINUTE", Minute), ("SECOND", Second)];
        let (_, unit) = units.into_iter().find(|(word, _)| self.token == Token::Word && self.at_unit(word))?;
        self.advance();
        let range = match unit {
            Year if self.at("TO") && self.peek().at_unit("MONTH") => YearToMonth,
            Day if self.at("TO") && self.peek().at_unit("SECOND") => DayToSecond,
            _ => return Some(unit),
        };
        self.advance();
        self.advance();
        Some(range)
    }

    /// The arguments of the function at `name`, from their opening bracket.
    pub(super) fn call(&mut self, name: Span) -> Parsed<Ast> {
        let is = |cursor: &Self, word: &str| cursor.source(name).eq_ignore_ascii_case(word);
        if self.at_subquery() {
            let operands = vec![self.subquery()?];
            return self.tree(name, Syntax::Call { name, function: None, distinct: false }, operands);
        }
        self.advance();
        if is(self, "array") && self.begins_query("SELECT") {
            return self.query(name, true);
        }
        let (mut operands, mut function) = (Vec::new(), None);
        let distinct = self.eat("DISTINCT");
        if is(self, "extract") {
            function = Some(self.date_unit()?.0);
            self.expect("FROM")?;
        }
        if is(self, "trim") {
            let sides = [("LEADING", "ltrim"), ("TRAILING", "rtrim"), ("BOTH", "trim")];
            function = sides.into_iter().find(|(word, _)| self.eat(word)).map(|(_, function)| function);
            self.eat("FROM");
        }
        while !self.at(")") && (operands.is_empty() || self.eat(",")) {
            operands.push(self.expression()?);
        }
        if is(self, "trim") && self.eat("FROM") {
            operands.insert(0, self.expression()?);
        }
        if is(self, "floor") && self.eat("TO") {
            function = Some(self.date_unit()?.1.ok_or_else(|| self.expected("another unit"))?);
        }
        self.null_treatment(&mut operands)?;
        self.expect(")")?;
        self.null_treatment(&mut operands)?;
        let call = self.tree(name, Syntax::Call { name, function, distinct }, operands)?;
        let call = if self.at("WITHIN") { self.within_group(call)? } else { call };
        if self.at("OVER") { self.over(call) } else { Ok(call) }
    }

    /// IGNORE NULLS is another way to write a last argument of `true`.
    fn null_treatment(&mut self, operands: &mut Vec<Ast>) -> Parsed<()> {
        if self.at("IGNORE") || self.at("RESPECT") {
            let (ignores, word) = (self.at("IGNORE"), self.leaf(Syntax::Boolean(true)));
            operands.extend(ignores.then_some(word));
            self.expect("NULLS")?;
        }
        Ok(())
    }

    fn date_unit(&mut self) -> Parsed<(&'static str, Option<&'static str>)> {
        let (_, part, floor) = DATE_UNITS
            .into_iter()
            .find(|(word, ..)| self.at_unit(word))
            .ok_or_else(|| self.expected("a part of a date, such as MONTH"))?;
        self.advance();
        Ok((part, floor))
    }

    fn within_group(&mut self, call: Ast) -> Parsed<Ast> {
        ["WITHIN", "GROUP", "(", "ORDER", "BY"].into_iter().try_for_each(|word| self.expect(word))?;
        let value = self.expression()?;
        let descending = !self.eat("ASC") && self.eat("DESC");
        self.expect(")")?;
        self.tree(call.span, Syntax::Operator(Operator::WithinGroup { descending }), vec![call, value])
    }
}
