//! Turns an expression into a term, by finding what each of its names means.

use drover_compiler::functions;
use drover_compiler::syntax::{Ast, Cursor, Operator, Precedence, Syntax, parse_list};
use drover_compiler::{Span, Type};

use super::Lowering;
use super::names::Scope;
use crate::hive::graph::{Column, List, Stream};
use crate::hive::syntax::{Name, Outcome, name_of, refuse};
use crate::hive::term::Term;
use crate::report::Finding;

/// A part of an expression, and what takes its place.
type Change = (Span, Term);

/// The terms between the ANDs.
pub fn conjuncts(condition: Option<&Ast>) -> Vec<&Ast> {
    let (mut terms, mut open) = (Vec::new(), Vec::from_iter(condition));
    while let Some(ast) = open.pop() {
        if ast.syntax == Syntax::Operator(Operator::And) {
            open.extend(ast.operands.iter().rev())
        } else {
            terms.push(ast)
        }
    }
    terms
}

pub fn has(ast: &Ast, test: &impl Fn(&Ast) -> bool) -> bool {
    test(ast) || ast.operands.iter().any(|operand| has(operand, test))
}

pub fn is_subquery(ast: &Ast) -> bool {
    ast.syntax == Syntax::Subquery
}

/// The expressions that a call with OVER takes from each row.
pub fn operands(ast: &Ast) -> impl Iterator<Item = &Ast> {
    let (call, others) = ast.operands.split_at(usize::from(matches!(ast.syntax, Syntax::Over(_))));
    call.iter().flat_map(|call| &call.operands).chain(others)
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn name(&self, span: Span) -> Name {
        name_of(self.source(span))
    }

    /// The name of the function that it calls.
    pub(super) fn called(&self, ast: &Ast) -> Option<Name> {
        let Syntax::Call { name, function, .. } = ast.syntax else { return None };
        Some(function.map_or_else(|| self.name(name), Name::from))
    }

    pub(super) fn is_aggregate(&self, ast: &Ast) -> bool {
        matches!(ast.syntax, Syntax::Operator(Operator::WithinGroup { .. }))
            || self.called(ast).and_then(|name| functions::find(&name)).is_some_and(|function| function.is_aggregate)
    }

    pub(super) fn has_aggregate(&self, ast: &Ast) -> bool {
        self.is_aggregate(ast) || operands(ast).any(|operand| self.has_aggregate(operand))
    }

    /// Whether it has a window or a subquery outside its aggregates, which a Group By cannot compute.
    pub(super) fn is_late(&self, ast: &Ast, aliases: &[(Name, &Ast)]) -> bool {
        match ast.syntax {
            Syntax::Over(_) | Syntax::Subquery => true,
            Syntax::Name => self.aliased(ast, aliases).is_some_and(|output| self.is_late(output, &[])),
            Syntax::Member(_) if ast.operands[0].syntax == Syntax::Name => false,
            _ => !self.is_aggregate(ast) && ast.operands.iter().any(|operand| self.is_late(operand, aliases)),
        }
    }

    fn aliased<'b>(&self, name: &Ast, aliases: &[(Name, &'b Ast)]) -> Option<&'b Ast> {
        let name = (!aliases.is_empty()).then(|| self.name(name.span))?;
        aliases.iter().find(|(alias, _)| *alias == name).map(|(_, output)| *output)
    }

    pub(super) fn term(&mut self, ast: &Ast, scope: &Scope) -> Outcome<Term> {
        let mut changes = Vec::new();
        self.find_changes(ast, scope, &mut changes)?;
        if let [(span, _)] = changes[..]
            && span == ast.span
        {
            return Ok(changes.remove(0).1);
        }
        let is_bracketed = || {
            let mut cursor = Cursor::in_script(self.own.text, ast.span.start as usize);
            cursor.at("(") && cursor.subquery().is_ok_and(|brackets| brackets.span == ast.span)
        };
        let precedence = match ast.syntax {
            Syntax::Operator(operator) if !is_bracketed() => operator.precedence(),
            _ => Precedence::Atom,
        };
        Ok(Term { precedence, ..self.changed(ast.span, changes) })
    }

    pub(super) fn changed(&self, whole: Span, mut changes: Vec<Change>) -> Term {
        changes.sort_by_key(|(span, _)| span.start);
        let (mut term, mut copied) = (Term::of(""), whole.start);
        for (span, new) in changes {
            term.push_source(self.source(Span { start: copied, end: span.start }));
            // The words around a subquery need no spaces, as in `THEN(SELECT ...)END`.
            let is_word = |c: char| c.is_alphanumeric() || c == '_';
            term.text.extend(self.own.text[..span.start as usize].ends_with(is_word).then_some(' '));
            term.push(&new, Precedence::Atom);
            term.text.extend(self.own.text[span.end as usize..].starts_with(is_word).then_some(' '));
            copied = span.end;
        }
        term.push_source(self.source(Span { start: copied, end: whole.end }));
        term
    }

    fn find_changes(&mut self, ast: &Ast, scope: &Scope, changes: &mut Vec<Change>) -> Outcome<()> {
        if let Some((list, source)) = scope.groups.filter(|_| !self.is_late(ast, scope.aliases))
            && (self.has_aggregate(ast) || has(ast, &|part| part.syntax == Syntax::Name))
        {
            let term = self.term(ast, &Scope { groups: None, ..*scope })?;
            let name = self.listed(list, &term, &self.wish(ast, &term), ast.span)?;
            changes.push((ast.span, Column { source: *source, name }.into()));
            return Ok(());
        }
        let new = match &ast.syntax {
            Syntax::Name => self.named(ast, scope)?,
            Syntax::Member(name) if let Some(source) = self.qualifier(ast, scope) => {
                let column = self.column_of(source, &self.name(*name), *name, true)?;
                changes.push((ast.operands[0].span.to(*name), column.into()));
                return Ok(());
            }
            Syntax::Parameter => return self.parameter(ast.span),
            Syntax::Star => return refuse(ast.span, Finding::no_component("f(*)")),
            _ if let Some(subquery) = self.subquery_of(ast) => match self.own.answers.get(&subquery.span.start) {
                Some(answer) => answer.clone(),
                None => return refuse(subquery.span, Finding::odd_subquery()),
            },
            Syntax::Over(clause) => {
                self.note_call(&ast.operands[0])?;
                changes.extend(clause.base.map(|base| self.window(base, scope)).transpose()?);
                let mut values = operands(ast).skip(usize::from(self.is_count(&ast.operands[0])));
                return values.try_for_each(|operand| self.find_changes(operand, scope, changes));
            }
            Syntax::Call { .. } if self.is_count(ast) => return Ok(()),
            _ => {
                self.note_call(ast)?;
                let scope = if !scope.aliases.is_empty() && self.is_aggregate(ast) {
                    &Scope { aliases: &[], ..*scope }
                } else {
                    scope
                };
                return ast.operands.iter().try_for_each(|operand| self.find_changes(operand, scope, changes));
            }
        };
        changes.push((ast.span, new));
        Ok(())
    }

    fn is_count(&self, call: &Ast) -> bool {
        let is_star = matches!(&call.operands[..], [only] if only.syntax == Syntax::Star && only.operands.is_empty());
        is_star && self.called(call).is_some_and(|name| name == "count")
    }

    fn note_call(&mut self, ast: &Ast) -> Outcome<()> {
        self.session.follows_time_zone |= ast.syntax == Syntax::Cast(Type::TimestampLocal);
        let Some(name) = self.called(ast) else { return Ok(()) };
        self.session.follows_time_zone |= functions::find(&name).is_some_and(|function| function.follows_time_zone());
        if self.session.overridden.contains(&name) { refuse(ast.span, Finding::no_component(name)) } else { Ok(()) }
    }

    /// The source before the dot of `a.b`, unless that is a struct.
    pub(super) fn qualifier(&self, member: &Ast, scope: &Scope) -> Option<usize> {
        let owner = member.operands.first()?;
        match owner.syntax {
            Syntax::Name => self.source_called(&self.name(owner.span), scope),
            Syntax::Parameter => self.source_called(self.source(owner.span), scope),
            _ => None,
        }
    }

    fn named(&mut self, ast: &Ast, scope: &Scope) -> Outcome<Term> {
        if let Some(output) = self.aliased(ast, scope.aliases) {
            return self.term(output, &Scope { aliases: &[], ..*scope });
        }
        let name = self.name(ast.span);
        if name == "grouping__id" && !scope.keys.is_empty() {
            let template = format!("grouping({})", vec!["?"; scope.keys.len()].join(", "));
            return Ok(Term::filled(&template, Precedence::Atom, &Vec::from_iter(scope.keys)));
        }
        Ok(self.column(&name, ast.span, scope)?.into())
    }

    /// A value must not name a column, since the nodes would not know of it.
    fn parameter(&mut self, span: Span) -> Outcome<()> {
        let name = self.source(Span { start: span.start + 2, end: span.end - 1 });
        let value = self.value_of(name);
        let is_constant = |value: &str| {
            let is_column = |part: &Ast| matches!(part.syntax, Syntax::Name | Syntax::Star);
            parse_list(value).is_ok_and(|items| !items.iter().any(|item| has(item, &is_column)))
        };
        if !value.is_none_or(is_constant) {
            return refuse(span, Finding::parameter_is_syntax(self.source(span)));
        }
        self.values.insert(name.into());
        Ok(())
    }

    /// The definition of a window, in place of its name.
    fn window(&mut self, name: Span, scope: &Scope) -> Outcome<Change> {
        let wanted = self.name(name);
        let found = scope.windows.iter().find(|(own, _)| *own == wanted).map(|(_, window)| window);
        let is_plain = |window: &&Ast| matches!(&window.syntax, Syntax::Over(clause) if clause.base.is_none());
        let Some(window) = found.filter(is_plain) else { return refuse(name, Finding::no_component("WINDOW")) };
        let (mut changes, scope) = (Vec::new(), Scope { windows: &[], ..*scope });
        window.operands[1..].iter().try_for_each(|key| self.find_changes(key, &scope, &mut changes))?;
        let bracket = Cursor::in_script(self.own.text, window.span.start as usize).peek().peek().span;
        let has_brackets = self.own.text[..name.start as usize].trim_end().ends_with('(');
        let inside =
            if has_brackets { Span { start: bracket.end, end: window.span.end - 1 } } else { bracket.to(window.span) };
        Ok((name, self.changed(inside, changes)))
    }

    /// A name for a column that the script gives none.
    pub(super) fn wish(&self, ast: &Ast, term: &Term) -> Name {
        let parts = self.called(ast).into_iter().chain(term.holes.first().map(|(_, column)| column.name.clone()));
        Some(parts.collect::<Vec<_>>().join("_")).filter(|it| !it.is_empty()).map_or("value".into(), Name::from)
    }

    pub(super) fn spell(&mut self, term: &Term, stream: &Stream, span: Span) -> Outcome<String> {
        self.graph.spell(term, stream).map_or_else(|| refuse(span, self.graph.obstacle()), Ok)
    }

    pub(super) fn spell_in(&mut self, term: &Term, list: &List, span: Span) -> Outcome<String> {
        self.graph.spell_in(term, list).map_or_else(|| refuse(span, self.graph.obstacle()), Ok)
    }

    /// The name of the list's column that has this value. It is added if need be.
    pub(super) fn listed(&mut self, list: &List, term: &Term, wish: &str, span: Span) -> Outcome<Name> {
        let expr = self.spell_in(term, list, span)?;
        let step = &mut self.graph.steps[list.step];
        let known = step.columns.iter().find(|(own, _)| *own == expr).map(|(_, name)| name.clone());
        Ok(known.unwrap_or_else(|| step.add(expr, wish)))
    }
}
