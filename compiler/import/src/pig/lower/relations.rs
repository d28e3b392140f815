//! The operators that take one relation, and UNION.

use drover_compiler::Value;
use ecow::eco_format;

use super::expr::Scope;
use super::term::{Field, Term, Ty, leaves};
use super::{Lowered, Lowering, Order, Relation, no_component, written};
use crate::builder::{record, text};
use crate::pig::script::ast::{Expr, Name, Operation, SortKey};
use crate::pig::script::parameters::template;
use crate::report::Finding;

/// A number where a parameter may stand too.
fn amount(spelling: &str) -> Value {
    let number = serde_json::from_str(spelling).ok().filter(|value| matches!(value, Value::Number(_)));
    number.unwrap_or_else(|| text(spelling))
}

impl Lowering<'_, '_> {
    pub(super) fn assign(&mut self, alias: &Name, operation: &Operation) -> Lowered<()> {
        let rows = match operation {
            Operation::Group { inputs, partitioner } => return self.group(alias, inputs, partitioner.as_ref()),
            Operation::Cube(input, dimensions) => return self.cube(alias, input, dimensions),
            Operation::Same(input) => {
                let binding = self.binding(input)?;
                if let (Err(None), None) = (&binding.rows, &binding.grouping) {
                    return Err(super::Refusal(None));
                }
                self.bind(alias, binding.rows, binding.grouping);
                return Ok(());
            }
            Operation::Foreach { input, block, items } => {
                let grouping = self.binding(input)?.grouping;
                match grouping.and_then(|grouping| self.group_by(alias, &grouping, block, items)) {
                    Some(rows) => rows,
                    None => self.relation(input).and_then(|input| self.foreach(alias, &input, block, items))?,
                }
            }
            Operation::Load { path, using, schema } => self.load(alias, path, using.as_ref(), schema)?,
            Operation::Filter(input, condition) => {
                let input = self.relation(input)?;
                let condition = self.condition(condition, &Scope::of(&input))?;
                let rows = self.with_scalars(alias, &input)?;
                self.filtered(alias, &rows, &condition)?
            }
            Operation::Join { inputs, kind, using } => self.join(alias, inputs, kind, using.as_deref())?,
            Operation::Cross(inputs) => self.cross(alias, inputs)?,
            Operation::Union { inputs, by_name } => self.union(alias, inputs, *by_name)?,
            Operation::Distinct(input) => {
                let input = self.whole_relation(input)?;
                Relation { order: Order::None, ..self.add(alias, "select", &[&input], [("distinct", true.into())]) }
            }
            Operation::Order(input, keys) => self.relation(input).and_then(|input| self.sort(alias, &input, keys))?,
            Operation::Limit(input, count) => {
                let (input, count) = (self.ordered_relation(input)?, self.count(count)?);
                let has_one_row_at_most = input.has_one_row_at_most || count == "1";
                Relation { has_one_row_at_most, ..self.add(alias, "limit", &[&input], [("count", amount(&count))]) }
            }
            Operation::Sample(input, fraction) => self.sample(alias, input, fraction)?,
            Operation::Rank { input, keys, is_dense } => self.rank(alias, input, keys, *is_dense)?,
            Operation::Foreign(word) => return no_component(word),
        };
        self.bind(alias, Ok(rows), None);
        Ok(())
    }

    /// A relation whose order matters, if it has one.
    pub(super) fn ordered_relation(&mut self, alias: &str) -> Lowered<Relation> {
        let rows = self.relation(alias)?;
        if rows.order == Order::Lost { Err(Finding::order_lost(alias).into()) } else { Ok(rows) }
    }

    /// A relation of which every field counts.
    fn whole_relation(&mut self, alias: &str) -> Lowered<Relation> {
        let rows = self.relation(alias)?;
        self.use_whole(&rows.fields);
        self.tidy(rows)
    }

    fn sort(&mut self, alias: &str, input: &Relation, keys: &[SortKey]) -> Lowered<Relation> {
        let key = |(term, descends): (Term, bool)| {
            let nulls = if term.is_nullable { text(if descends { "last" } else { "first" }) } else { Value::Null };
            Ok(record([("expr", written(&term)?), ("descending", descends.into()), ("nulls", nulls)]))
        };
        let scope = Scope::over(&input.fields);
        let list = self.sort_keys(keys, &scope)?.into_iter().map(key).collect::<Lowered<Vec<_>>>()?;
        let order = Order::Kept(Some(self.order(keys, &scope)?.into()));
        Ok(Relation { order, ..self.add(alias, "sortBy", &[input], [("orderBy", Value::list(list))]) })
    }

    fn sample(&mut self, alias: &str, input: &str, fraction: &Expr) -> Lowered<Relation> {
        let input = self.relation(input)?;
        self.outcome().is_by_chance = true;
        let fraction = match fraction {
            Expr::Number(digits) if let Ok(fraction @ 0.0..) = digits.parse::<f64>() => {
                eco_format!("{}", fraction.min(1.0))
            }
            Expr::Parameter(name) => {
                self.parameter_types.entry(name.clone()).or_insert("double");
                eco_format!("${{{name}}}")
            }
            _ => return no_component("SAMPLE (…)"),
        };
        Ok(Relation {
            order: input.order.lost(),
            ..self.add(alias, "sample", &[&input], [("fraction", amount(&fraction))])
        })
    }

    /// Pig puts the rank first, and gives the rows in its order.
    fn rank(&mut self, alias: &str, name: &str, keys: &[SortKey], is_dense: bool) -> Lowered<Relation> {
        let input = self.relation(name)?;
        let (function, order) = match (&input.order, keys) {
            _ if input.is_ragged => return Err(Finding::ragged_rows().into()),
            (_, [_, ..]) => {
                (if is_dense { "dense_rank" } else { "rank" }, self.order(keys, &Scope::over(&input.fields))?)
            }
            (Order::Kept(Some(order)), _) => ("row_number", order.to_string()),
            _ => return Err(Finding::rank_of_files().into()),
        };
        self.outcome().is_by_chance |= keys.is_empty();
        let rank = Term::new(eco_format!("{function}() OVER (ORDER BY {order})"), Ty::Int).never_null().cast(&Ty::Long);
        let fields = [&[Field::new(&format!("rank_{name}"), rank)], &*input.fields].concat();
        let ranked = self.select(&eco_format!("{alias}_ranks"), &input, &fields)?;
        self.sort(alias, &ranked, &[SortKey { expr: Expr::Position(0), is_descending: false }])
    }

    pub(super) fn split(&mut self, name: &str, outputs: &[(Name, Option<Expr>)], takes_nulls: bool) -> Lowered<()> {
        let input = self.relation(name)?;
        let condition = |(_, condition): &(Name, Option<Expr>)| {
            condition.as_ref().map(|condition| self.condition(condition, &Scope::of(&input))).transpose()
        };
        let conditions = outputs.iter().map(condition).collect::<Lowered<Vec<_>>>()?;
        // OTHERWISE gets no row for which a condition is null.
        let any = Term::connect("OR", &Vec::from_iter(conditions.iter().flatten().cloned()));
        let rest = (any.is_nullable && !takes_nulls).then(|| any.not());
        let (mut names, mut list) = (super::Names::default(), Vec::new());
        let ports: Vec<_> = outputs.iter().map(|(alias, _)| names.claim(alias)).collect();
        for (port, condition) in ports.iter().zip(&conditions) {
            let condition = condition.as_ref().or(rest.as_ref()).map_or(Ok(Value::Null), written)?;
            list.push(record([("name", text(port)), ("condition", condition)]));
        }
        let rows = self.with_scalars(name, &input)?;
        let split = self.add(&eco_format!("split_{name}"), "split", &[&rows], [("outputs", Value::list(list))]);
        for ((alias, _), port) in outputs.iter().zip(ports) {
            self.bind(alias, Ok(Relation { wire: eco_format!("{}.{port}", split.wire), ..split.clone() }), None);
        }
        Ok(())
    }

    pub(super) fn assert(&mut self, name: &Name, condition: &Expr, message: Option<&str>) -> Lowered<()> {
        let input = self.relation(name)?;
        let condition = written(&self.condition(condition, &Scope::of(&input))?)?;
        let (rows, message) = (self.with_scalars(name, &input)?, message.map_or(Value::Null, |it| text(template(it))));
        let rows = self.add(
            &eco_format!("assert_{name}"),
            "assert",
            &[&rows],
            [("condition", condition), ("message", message)],
        );
        self.bind(name, Ok(rows), None);
        Ok(())
    }

    /// Pig unites fields by position, or with ONSCHEMA by name, where a missing one is null.
    fn union(&mut self, alias: &str, names: &[Name], by_name: bool) -> Lowered<Relation> {
        let mut inputs = names.iter().map(|name| self.whole_relation(name)).collect::<Lowered<Vec<_>>>()?;
        let mut rows: Vec<Vec<Field>> = inputs.iter().map(|input| input.fields.to_vec()).collect();
        if by_name {
            rows = self.by_names(&rows)?;
        }
        let mut united = rows[0].clone();
        for fields in &rows[1..] {
            self.spend(16 * fields.len())?;
            united = Self::united(&united, fields)?;
        }
        let united = self.placed(&united)?;
        for (input, fields) in inputs.iter_mut().zip(&rows) {
            let mut columns = Vec::new();
            for (own, column) in leaves(fields).into_iter().zip(leaves(&united)) {
                columns.push(Field::unnamed(&column.label, self.cast(own.term.clone(), &column.term.ty)?));
            }
            *input = self.select(&eco_format!("{alias}_{}", input.qualifier()), input, &columns)?;
        }
        let rows = match &inputs[..] {
            [only] => only.clone(),
            _ => self.add(alias, "unionAll", &Vec::from_iter(&inputs), []),
        };
        Ok(Relation { fields: united, has_one_row_at_most: false, order: Order::None, ..rows })
    }

    fn by_names(&mut self, rows: &[Vec<Field>]) -> Lowered<Vec<Vec<Field>>> {
        let mut names: Vec<&Field> = Vec::new();
        for field in rows.iter().flatten() {
            self.spend(names.len() + 16 * rows.len())?;
            if field.name.is_empty() || matches!(field.term.ty, Ty::Row(_)) {
                return Err(Finding::fields_unknown().into());
            }
            match names.iter().position(|known| is_same_name(&known.name, &field.name)) {
                Some(known) if field.name.len() < names[known].name.len() => names[known] = field,
                Some(_) => {}
                None => names.push(field),
            }
        }
        let aligned = |fields: &Vec<Field>| {
            let own = |named: &&Field| {
                let mut found = fields.iter().filter(|field| is_same_name(&field.name, &named.name));
                let term = found.next().map_or_else(Term::null, |field| field.term.clone());
                if found.next().is_some() {
                    Err(Finding::ambiguous_field(&named.name).into())
                } else {
                    Ok(named.with(term))
                }
            };
            names.iter().map(own).collect()
        };
        rows.iter().map(aligned).collect()
    }

    /// The fields that hold those of either side, under the first's names.
    fn united(first: &[Field], second: &[Field]) -> Lowered<Vec<Field>> {
        if first.len() != second.len() {
            return Err(Finding::field_counts(second.len(), first.len()).into());
        }
        let field = |(a, b): (&Field, &Field)| {
            let (x, y) = (&a.term, &b.term);
            let term = match (x.is_apart(), y.is_apart()) {
                (true, true) => Term::tuple(Self::united(x.ty.fields(), y.ty.fields())?),
                (false, false) => Term {
                    is_nullable: x.is_nullable || y.is_nullable || !x.ty.is(&y.ty),
                    may_be_empty: x.may_be_empty || y.may_be_empty,
                    ..x.clone().typed(Self::common(&x.ty, &y.ty)?)
                },
                _ => return Err(super::casts::mismatch(&x.ty, &y.ty)),
            };
            Ok(if a.name.is_empty() && !b.name.is_empty() { b.with(term) } else { a.with(term) })
        };
        first.iter().zip(second).map(field).collect()
    }
}

fn is_same_name(a: &str, b: &str) -> bool {
    let qualifies = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|it| it.ends_with("::"));
    a == b || qualifies(a, b) || qualifies(b, a)
}
