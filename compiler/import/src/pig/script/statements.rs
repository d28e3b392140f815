//! Parses statements, and the commands of Pig's shell.

use drover_compiler::components::SCRIPT_LANGUAGES;

use ecow::eco_format;

use super::ast::{Expr, Item, Keyed, Name, Nested, Operation, SortKey, Step};
use super::lexer::{Kind, unescape};
use super::parameters::template;
use super::parser::{Parsed, Parser};
use super::split::first_word;
use crate::report::Finding;

/// What a command of the shell does.
pub fn command(text: &str, last_alias: &Name) -> Step {
    let word = first_word(text).to_ascii_lowercase();
    let rest = text[word.len()..].trim();
    let unquoted = |text: &str| match text.strip_prefix('\'').and_then(|inner| inner.strip_suffix('\'')) {
        Some(inner) => unescape(inner).unwrap_or_else(|| inner.into()),
        None => text.replace("\\$", "$"),
    };
    match (word.as_str(), rest.split_once(char::is_whitespace)) {
        ("dump", None) => Step::Dump(if matches!(rest, "" | "@") { last_alias.clone() } else { rest.into() }),
        ("describe" | "explain" | "illustrate" | "aliases" | "history" | "help" | "pwd", _) => Step::Look,
        ("exec", _) if rest.is_empty() => Step::Exec,
        ("set", Some((key, value))) => Step::Set(unquoted(key), unquoted(value.trim())),
        ("register", None) => Step::Jar(unquoted(rest)),
        ("register", Some((path, options))) => {
            let after = |word: &str| options.split_whitespace().skip_while(|it| !it.eq_ignore_ascii_case(word)).nth(1);
            let language = SCRIPT_LANGUAGES
                .into_iter()
                .find(|&known| after("using").is_some_and(|it| it == known || it.contains(&format!(".{known}."))));
            Step::Functions(after("as").unwrap_or_default().into(), language.map(|it| (unquoted(path), it)))
        }
        _ => Step::Shell(word.into(), rest.replace("\\$", "$")),
    }
}

impl Parser<'_> {
    pub fn statement(&mut self) -> Parsed<Vec<Step>> {
        let step = self.step()?;
        self.steps.push(step);
        if self.token().kind != Kind::End {
            return Err(self.expected(";"));
        }
        Ok(std::mem::take(&mut self.steps))
    }

    /// `DEFINE name(parameters) RETURNS aliases`, and those three.
    pub fn macro_head(&mut self) -> Parsed<(Name, Vec<Name>, Vec<Name>)> {
        self.advance();
        let name = self.name()?;
        self.expect("(")?;
        let parameters = self.list_until(")", Self::name)?;
        self.expect("RETURNS")?;
        let returned = if self.eat("void") { Vec::new() } else { self.list(Self::name)? };
        self.expect("{").map(|()| (name, parameters, returned))
    }

    fn step(&mut self) -> Parsed<Step> {
        let has_targets = self.is_ahead(1, "=") || self.is_ahead(1, ",") || self.token().kind == Kind::Parameter;
        let targets = if has_targets { self.list(Self::name)? } else { Vec::new() };
        if has_targets {
            self.expect("=")?;
        }
        let target = if self.eat("=>") { Some("result".into()) } else { targets.first().cloned() };
        if self.eat("store") {
            let input = self.input("stored")?;
            self.expect("INTO")?;
            let path = self.text()?;
            Ok(Step::Store { input, path, using: self.eat("using").then(|| self.function()).transpose()? })
        } else if self.is_ahead(1, "(") && self.token().kind == Kind::Word && !self.is_at_operation(0) {
            let name = self.name()?;
            self.advance();
            Ok(Step::Macro { name, arguments: self.list_until(")", Self::macro_argument)?, targets })
        } else if let Some(target) = target {
            let operation = self.operation(&target)?;
            Ok(Step::Assign(target, operation))
        } else if self.eat("split") {
            self.split()
        } else if self.eat("assert") {
            let input = self.input("checked")?;
            self.expect("BY")?;
            let condition = self.expression()?;
            Ok(Step::Assert { input, condition, message: self.eat(",").then(|| self.text()).transpose()? })
        } else if self.eat("define") {
            let name = self.name()?;
            if self.token().kind == Kind::Command {
                self.skip_rest();
                return Ok(Step::Functions(name, None));
            }
            Ok(Step::Define(name, self.function()?))
        } else if self.eat("import") {
            Ok(Step::Import(self.text()?))
        } else if self.is_at_operation(0) {
            Ok(Step::Assign("result".into(), self.operation("result")?))
        } else {
            Err(self.fault(|found| Finding::unknown_statement(found)))
        }
    }

    fn skip_rest(&mut self) {
        while self.token().kind != Kind::End {
            self.advance();
        }
    }

    fn macro_argument(&mut self) -> Parsed<String> {
        let sign = if self.eat("-") { "-" } else { "" };
        match self.token().kind {
            Kind::Text => Ok(self.advance().text).map(|text| text[1..text.len() - 1].into()),
            Kind::Sign | Kind::Unclosed | Kind::End => Err(self.fault(|found| Finding::expected_value(found))),
            _ => Ok([sign, self.advance().text].concat()),
        }
    }

    fn is_at_operation(&self, ahead: usize) -> bool {
        let words = "load filter foreach group cogroup join cross union distinct order limit sample rank cube stream \
                     mapreduce native split assert";
        words.split(' ').any(|word| self.is_ahead(ahead, word))
    }

    /// An alias, or an operation in brackets, which gets one after `target`.
    fn input(&mut self, target: &str) -> Parsed<Name> {
        if self.eat("@") {
            return Ok(self.last_alias.clone());
        } else if !self.eat("(") {
            return self.name();
        }
        let alias = eco_format!("{target}_{}", self.token().text.to_ascii_lowercase());
        let operation = self.nested(|parser| parser.operation(&alias))?;
        self.expect(")")?;
        // The second of two alike must not hide the first.
        let alias = if self.steps.is_empty() { alias } else { eco_format!("{alias}_{}", self.steps.len() + 1) };
        self.steps.push(Step::Assign(alias.clone(), operation));
        Ok(alias)
    }

    fn operation(&mut self, target: &str) -> Parsed<Operation> {
        if !self.is_at_operation(0) || self.is("split") || self.is("assert") {
            let is_alias = self.ahead(1).kind == Kind::End || self.is("(");
            let unknown = |parser: &Self| parser.fault(|found| Finding::unknown_statement(found));
            return if is_alias { Ok(Operation::Same(self.input(target)?)) } else { Err(unknown(self)) };
        }
        let word = self.advance().text.to_ascii_lowercase();
        let inputs = |parser: &mut Self| parser.list(|parser| parser.input(target));
        let mut operation = match word.as_str() {
            "load" => Operation::Load {
                path: self.text()?,
                using: self.eat("using").then(|| self.function()).transpose()?,
                schema: if self.eat("as") { self.schema()? } else { Vec::new() },
            },
            "filter" => Operation::Filter(self.input(target)?, self.expect("BY").and_then(|()| self.expression())?),
            "foreach" => self.foreach(target)?,
            "group" | "cogroup" => Operation::Group { inputs: self.list(|it| it.keyed(target))?, partitioner: None },
            "join" => self.join(target)?,
            "cross" => Operation::Cross(inputs(self)?),
            "union" => Operation::Union { by_name: self.eat("onschema"), inputs: inputs(self)? },
            "distinct" => Operation::Distinct(self.input(target)?),
            "order" => Operation::Order(self.input(target)?, self.sort_keys()?),
            "limit" => Operation::Limit(self.input(target)?, self.expression()?),
            "sample" => Operation::Sample(self.input(target)?, self.expression()?),
            "rank" => Operation::Rank {
                input: self.input(target)?,
                keys: if self.is("by") { self.sort_keys()? } else { Vec::new() },
                is_dense: self.eat("dense"),
            },
            "cube" => {
                Operation::Cube(self.input(target)?, self.expect("BY").and_then(|()| self.list(Self::dimensions))?)
            }
            _ => {
                self.skip_rest();
                Operation::Foreign(if word == "stream" { "STREAM" } else { "MAPREDUCE" })
            }
        };
        self.clauses(&mut operation).map(|()| operation)
    }

    /// USING, PARTITION BY and PARALLEL.
    fn clauses(&mut self, operation: &mut Operation) -> Parsed<()> {
        if self.eat("using") {
            if let Operation::Order(..) = operation {
                return self.function().map(|_| *operation = Operation::Foreign("ORDER … USING"));
            }
            match (self.text()?.to_ascii_lowercase(), &mut *operation) {
                (hint, Operation::Join { using, .. }) if ["replicated", "skewed", "merge"].contains(&&*hint) => {
                    *using = Some(hint)
                }
                (hint, _) => self.hints.push(format!("USING '{}'", template(&hint))),
            }
        }
        if self.eat("partition") {
            match (self.expect("BY").and_then(|()| self.class())?, operation) {
                (class, Operation::Group { partitioner, .. }) => *partitioner = Some(class),
                (class, _) => self.hints.push(format!("PARTITION BY {class}")),
            }
        }
        if self.eat("parallel") {
            if !matches!(self.token().kind, Kind::Number | Kind::Parameter) {
                return Err(self.fault(|found| Finding::expected_value(found)));
            }
            let hint = format!("PARALLEL {}", template(self.advance().text));
            self.hints.push(hint);
        }
        Ok(())
    }

    fn keys(&mut self) -> Parsed<Vec<Expr>> {
        self.expect("BY")?;
        Ok(match self.argument()? {
            Expr::Tuple(keys) => keys,
            only => vec![only],
        })
    }

    fn keyed(&mut self, target: &str) -> Parsed<Keyed> {
        let input = self.input(target)?;
        let keys = if self.eat("all") { Vec::new() } else { self.keys()? };
        Ok(Keyed { input, keys, is_inner: !self.eat("outer") && self.eat("inner") })
    }

    fn join(&mut self, target: &str) -> Parsed<Operation> {
        let mut kind = "inner";
        let inputs = self.list(|parser| {
            let keyed = Keyed { input: parser.input(target)?, keys: parser.keys()?, is_inner: true };
            kind = ["left", "right", "full"].into_iter().find(|word| parser.eat(word)).unwrap_or(kind);
            _ = parser.eat("outer") || parser.eat("inner");
            Ok(keyed)
        })?;
        if inputs.len() < 2 { Err(self.expected(",")) } else { Ok(Operation::Join { inputs, kind, using: None }) }
    }

    fn sort_keys(&mut self) -> Parsed<Vec<SortKey>> {
        self.expect("BY")?;
        self.list(|parser| {
            let is_bracketed = parser.is("(") && (parser.is_ahead(2, "asc") || parser.is_ahead(2, "desc"));
            parser.at += usize::from(is_bracketed);
            let key = SortKey { expr: parser.argument()?, is_descending: !parser.eat("asc") && parser.eat("desc") };
            if is_bracketed { parser.expect(")").map(|()| key) } else { Ok(key) }
        })
    }

    fn dimensions(&mut self) -> Parsed<(bool, Vec<Expr>)> {
        let is_rollup = self.eat("rollup");
        if !is_rollup {
            self.expect("CUBE")?;
        }
        self.expect("(")?;
        Ok((is_rollup, self.list_until(")", Self::argument)?))
    }

    fn split(&mut self) -> Parsed<Step> {
        let (input, mut takes_nulls) = (self.input("split")?, false);
        self.expect("INTO")?;
        let outputs = self.list(|parser| {
            let name = parser.name()?;
            if parser.eat("otherwise") {
                takes_nulls = parser.eat("all");
                return Ok((name, None));
            }
            parser.expect("IF")?;
            Ok((name, Some(parser.expression()?)))
        })?;
        Ok(Step::Split { input, outputs, takes_nulls })
    }

    fn foreach(&mut self, target: &str) -> Parsed<Operation> {
        let (input, has_block, mut block) = (self.input(target)?, self.eat("{"), Vec::new());
        while has_block && self.is_ahead(1, "=") {
            let name = self.name()?;
            self.advance();
            block.push((name, self.nested_statement()?));
            self.expect(";")?;
            while self.eat(";") {}
        }
        let items = self.items()?;
        if has_block {
            while self.eat(";") {}
            self.expect("}")?;
        }
        Ok(Operation::Foreach { input, block, items })
    }

    fn items(&mut self) -> Parsed<Vec<Item>> {
        self.expect("GENERATE")?;
        self.list(|parser| {
            let is_flattened = parser.eat("flatten");
            let expr = if is_flattened {
                parser.expect("(")?;
                let expr = parser.argument()?;
                parser.expect(")").map(|()| expr)?
            } else {
                parser.argument()?
            };
            Ok(Item { expr, is_flattened, schema: if parser.eat("as") { parser.schema()? } else { Vec::new() } })
        })
    }

    fn nested_statement(&mut self) -> Parsed<Nested> {
        Ok(if self.eat("filter") {
            Nested::Filter(self.expression()?, self.expect("BY").and_then(|()| self.expression())?)
        } else if self.eat("order") {
            Nested::Order(self.expression()?, self.sort_keys()?)
        } else if self.eat("distinct") {
            Nested::Distinct(self.expression()?)
        } else if self.eat("limit") {
            Nested::Limit(self.bag_before_count()?, self.expression()?)
        } else if self.eat("foreach") {
            Nested::Foreach(self.expression()?, self.items()?)
        } else if self.eat("cross") {
            self.list(Self::expression).map(|_| Nested::Cross)?
        } else {
            Nested::Value(self.expression()?)
        })
    }

    /// In `LIMIT bag (n)` there is no call.
    fn bag_before_count(&mut self) -> Parsed<Expr> {
        if self.is_ahead(1, "(") { Ok(Expr::Name(self.name()?)) } else { self.expression() }
    }
}
