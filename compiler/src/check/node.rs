//! What a component has at hand while it lowers one node.

use ecow::{EcoString, eco_format};

use super::bind::Binder;
use super::{Checker, Place, Relation, Report, Rest, Scope};
use crate::diagnostic::{Edit, Problem, nearest};
use crate::plan::rewriter::Rewriter;
use crate::plan::{Arrangement, Engine, Expr, Kind, NodeId, Op, OperatorId, Plan, Schema, Target};
use crate::types::Family;
use crate::{Column, Type, limits, syntax};

pub struct Node<'a> {
    pub id: NodeId,
    pub fields: Place<'a>,
    /// By name, and as many as the component takes.
    pub inputs: &'a [(&'a str, Relation)],
    pub(super) checker: &'a mut Checker,
}

impl<'a> Node<'a> {
    pub fn name(&self) -> EcoString {
        self.checker.plan.nodes[self.id].name.clone()
    }

    pub fn field(&self, name: &'a str) -> Place<'a> {
        self.fields.get(name)
    }

    pub fn input(&self) -> &'a Relation {
        &self.inputs[0].1
    }

    pub fn report(&mut self) -> &mut Report {
        &mut self.checker.report
    }

    pub fn plan(&mut self) -> &mut Plan {
        &mut self.checker.plan
    }

    pub fn is_sound(&self) -> bool {
        self.checker.is_sound()
    }

    /// The engines that have work in this workflow.
    pub fn engines(&self) -> &[Engine] {
        &self.checker.engines
    }

    /// The columns that other nodes use from this one, which declares none.
    pub fn guessed_columns(&self) -> impl Iterator<Item = &EcoString> {
        let first = self.checker.guesses.partition_point(|(node, _)| *node < self.id);
        self.checker.guesses[first..].iter().take_while(|(node, _)| *node == self.id).map(|(_, name)| name)
    }

    /// Those of the Stores before this node.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.checker.stores.iter().filter_map(|&id| self.checker.plan.operators[id].op.target())
    }

    /// A text field with its parameters filled in, or `None` if it is absent or broken.
    pub fn template(&mut self, place: Place) -> Option<EcoString> {
        let Checker { parameters, report, .. } = &mut *self.checker;
        parameters.fill(&place.value.text()?, report, |span| place.at(span))
    }

    /// A part of a field with its parameters filled in.
    pub fn fill(&mut self, text: &str, place: Place) -> Option<EcoString> {
        self.checker.parameters.fill(text, &mut self.checker.report, |_| place)
    }

    /// The same as [`Node::template`], for a field whose value shapes the script. It is `None` while a parameter is open.
    pub fn known_text(&mut self, place: Place) -> Option<EcoString> {
        self.checker.known_text(&place.value.text()?, place)
    }

    /// Adds an output that other nodes read as `node.name`.
    pub fn add_port(&mut self, name: EcoString, relation: Relation) {
        self.checker.plan.nodes[self.id].ports.push((name, relation));
    }

    pub fn rewriter(&mut self) -> Rewriter<'_> {
        Rewriter { plan: &mut self.checker.plan, node: self.id }
    }

    /// Whether a template's text still holds an unbound parameter.
    pub fn is_open(&self, text: &str) -> bool {
        self.checker.parameters.is_open(text)
    }

    /// A count, or `None` if it is absent, broken or holds an unbound parameter.
    pub fn count(&mut self, place: Place) -> Option<u32> {
        let text = place.is_set().then(|| self.known_text(place))??;
        let count = text.trim().parse().ok().filter(|count| *count <= limits::COUNT);
        if count.is_none() {
            self.report().add(place, Problem::bad_count(text, limits::COUNT));
        }
        count
    }

    pub fn data_type(&mut self, place: Place) -> Type {
        self.checker.report.parse_type(place, self.checker.plan.engine)
    }

    pub fn expression(&mut self, place: Place, scope: Scope) -> Expr {
        self.bind(place, scope, |binder, ast| binder.value(ast))
    }

    pub fn condition(&mut self, place: Place, scope: Scope) -> Expr {
        self.bind(place, scope, |binder, ast| binder.condition(ast))
    }

    /// It may be a call of a function that gives rows, which is left to Hive.
    pub fn expression_or_table_call(&mut self, place: Place, scope: Scope) -> Expr {
        self.bind(place, scope, |binder, ast| {
            let name = if let syntax::Syntax::Call { name, .. } = ast.syntax { binder.name(name) } else { "".into() };
            let name = EcoString::from(syntax::folded(&name));
            if !crate::functions::is_table_function(&name) {
                return binder.value(ast);
            }
            Expr::new(Kind::Opaque { name, distinct: false }, Type::Unknown, binder.arguments(&ast.operands))
        })
    }

    fn bind(&mut self, place: Place, scope: Scope, bind: impl FnOnce(&mut Binder, &syntax::Ast) -> Expr) -> Expr {
        let Some(source) = place.text() else { return Expr::broken() };
        let mut binder = Binder::new(self.checker, place, &source, scope);
        binder.parse().map_or_else(Expr::broken, |ast| bind(&mut binder, &ast))
    }

    /// An output column's expression, or the sides that its `*` stands for.
    pub fn expression_or_star(&mut self, place: Place, scope: Scope) -> Result<Expr, std::ops::Range<usize>> {
        let Some(source) = place.text() else { return Ok(Expr::broken()) };
        let mut binder = Binder::new(self.checker, place, &source, scope);
        match binder.parse() {
            Some(ast) if ast.syntax == syntax::Syntax::Star => {
                binder.sides_of_star(&ast).map_or(Ok(Expr::broken()), Err)
            }
            Some(ast) => Ok(binder.value(&ast)),
            None => Ok(Expr::broken()),
        }
    }

    pub fn require_all_columns(&mut self, rest: Rest) {
        self.checker.require_all_columns(self.fields, rest);
    }

    pub fn require_known_type(&mut self, place: Place, expr: &Expr) -> bool {
        self.checker.require_known_type(place, expr)
    }

    /// Takes `name` for a column of a table that declares none.
    pub fn guess(&mut self, rest: Rest, name: &str) {
        if !self.checker.guess(rest, name) {
            self.require_all_columns(rest);
        }
    }

    /// Reports a mistake in an earlier node that only shows at this one, unless that is known.
    pub fn report_at(&mut self, node: NodeId, field: &str, problem: Problem) {
        let Checker { plan, report, .. } = &mut *self.checker;
        let name = &plan.nodes[node].name;
        if report.diagnostics.iter().all(|known| known.node.as_ref() != Some(name) || known.problem != problem) {
            let field = crate::Path::default().then(field);
            report.diagnostics.push(crate::Diagnostic {
                problem,
                node: Some(name.clone()),
                field,
                span: None,
                fix: None,
            });
        }
        report.inherit_error();
    }

    pub fn push(&mut self, op: Op, inputs: &[OperatorId], schema: Schema) -> Relation {
        Relation::new(self.checker.plan.push(self.id, op, inputs, schema.clone()), schema)
    }

    /// An operator that keeps its input's columns and order.
    pub fn pass_through(&mut self, op: Op, input: &Relation) -> Relation {
        Relation { operator: self.push(op, &[input.operator], input.schema.clone()).operator, ..input.clone() }
    }

    /// Computes new columns, and carries the input's sort keys along behind them.
    pub fn project(&mut self, input: &Relation, mut columns: Vec<Column>, mut exprs: Vec<Expr>) -> Relation {
        let width = columns.len();
        let order = input.pending.order.as_ref().map(|order| {
            order.moved(|key| {
                exprs.iter().position(|expr| expr.as_column() == Some(key)).unwrap_or_else(|| {
                    let Column { name, data_type } = &input.schema[key];
                    columns.push(Column { name: unused_name(name, &columns), data_type: data_type.clone() });
                    exprs.push(input.column(key));
                    exprs.len() - 1
                })
            })
        });
        let projected = self.push(Op::Project(exprs), &[input.operator], columns.into_iter().collect());
        Relation { width, pending: Arrangement { order, ..input.pending }, ..projected }
    }

    /// The input with one more column after all of its own, and that column.
    pub fn with_column(&mut self, input: &Relation, name: &str, value: Expr) -> (Relation, Expr) {
        let new = Column { name: unused_name(name, &input.schema), data_type: value.data_type.clone() };
        let exprs = (0..input.schema.len()).map(|index| input.column(index)).chain([value]).collect();
        let schema = input.schema.iter().cloned().chain([new]).collect();
        let Relation { operator, schema, .. } = self.push(Op::Project(exprs), &[input.operator], schema);
        let wider = Relation { operator, schema, ..input.clone() };
        let column = wider.column(input.schema.len());
        (wider, column)
    }

    /// A filled text as a value.
    pub fn constant(&self, text: &str, data_type: &Type) -> Expr {
        self.checker.constant(text, data_type)
    }

    /// The input of a component that has no use for a total order. Other arrangements may shape its work, so they stay.
    pub fn unordered(&mut self, input: &Relation) -> Relation {
        let arranged = match &input.pending.order {
            Some(order) if !order.is_total && input.pending.limit.is_none() => {
                self.pass_through(Op::Arrange(input.pending.clone()), input)
            }
            _ => input.clone(),
        };
        Relation { pending: Arrangement::default(), ..arranged }
    }

    pub fn output(&mut self, input: &Relation, target: Option<Target>) {
        let hides_keys = input
            .pending
            .order
            .as_ref()
            .is_some_and(|order| !order.is_total && order.columns().any(|key| key >= input.width));
        // SORT BY and DISTRIBUTE BY can only name what is selected.
        let input = &if hides_keys { self.unordered(input) } else { input.clone() };
        let arrangement = if input.pending.order.is_some() { input.pending.clone() } else { Arrangement::default() };
        self.checker.stores.extend(target.is_some().then_some(self.checker.plan.operators.len()));
        let op = Op::Output { target: target.map(Box::new), arrangement };
        self.push(op, &[input.operator], input.columns().iter().cloned().collect());
    }
}

/// `name`, with a number after it if one of `columns` has it.
pub fn unused_name(name: &str, columns: &[Column]) -> EcoString {
    let is_free = |name: &EcoString| !columns.iter().any(|column| syntax::same_name(&column.name, name));
    let numbered = (columns.len()..).map(|number| eco_format!("{name}_{number}"));
    std::iter::once(name.into()).chain(numbered).find(is_free).unwrap_or_default()
}

impl Checker {
    pub(super) fn constant(&self, text: &str, data_type: &Type) -> Expr {
        match self.parameters.is_open(text) {
            true => Expr::leaf(Kind::Unbound(text.into()), data_type.clone()),
            false => Expr::constant(text, data_type),
        }
    }

    pub(super) fn known_text(&mut self, text: &str, place: Place) -> Option<EcoString> {
        let filled = self.parameters.fill(text, &mut self.report, |_| place)?;
        if let Some(name) = self.parameters.kept_in(&filled) {
            self.report.add(place, Problem::parameter_needed(name));
        }
        (!self.parameters.is_open(&filled)).then_some(filled)
    }

    pub(super) fn guess(&mut self, rest: Rest, name: &str) -> bool {
        let Rest::Undeclared(read) = rest else { return false };
        if self.is_guessing {
            self.guesses.push((read, name.into()));
        }
        self.is_guessing
    }

    /// Whether the expression's type is known. If not, that is reported unless it follows from a mistake.
    pub(super) fn require_known_type(&mut self, place: Place, expr: &Expr) -> bool {
        let is_known = expr.data_type != Type::Unknown;
        if !is_known && self.is_sound() {
            self.report.add(place, Problem::type_needed());
        }
        is_known
    }

    /// Reports a relation whose columns must all be known here, and are not.
    pub(super) fn require_all_columns(&mut self, place: Place, rest: Rest) {
        if let Rest::Undeclared(read) = rest {
            self.report.add(place, Problem::columns_needed(&self.plan.nodes[read].name));
        }
    }
}

impl Report {
    /// Reports a key that Hive cannot group or sort by.
    pub fn require_key(&mut self, place: Place, what: &str, data_type: &Type) {
        if data_type.holds(&mut |part| part.is(Family::MAP)) {
            self.add(place, Problem::map_as_key(what, data_type));
        }
    }

    /// The problem of a name that is none of the `known` columns, and the one that it may be a slip for.
    pub fn unknown_column<'a>(
        &self,
        name: &str,
        known: impl Iterator<Item = &'a Column> + Clone,
    ) -> (Problem, Option<&'a str>) {
        const MOST_LISTED: usize = 12;
        let names = known.map(|column| column.name.as_str());
        let listed: Vec<&str> =
            names.clone().take(MOST_LISTED).chain(names.clone().nth(MOST_LISTED).map(|_| "…")).collect();
        (Problem::unknown_column(name, listed.join("`, `")), self.wants_fixes().then(|| nearest(name, names)).flatten())
    }

    pub(super) fn parse_type(&mut self, place: Place, engine: Engine) -> Type {
        place.value.as_str().filter(|_| place.is_set()).map_or(Type::Unknown, |text| {
            let parsed = syntax::parse_type(text);
            if engine == Engine::Hive && parsed.as_ref().is_ok_and(Type::has_unknown) {
                self.add(place, Problem::unknown_on_hive());
            }
            parsed.unwrap_or_else(|error| {
                self.add_fixable(
                    place.at(error.span),
                    error.problem,
                    error.replacement.map(|text| Edit::Replace(text.into())),
                );
                Type::Unknown
            })
        })
    }
}
