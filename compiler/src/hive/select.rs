//! Prints one SELECT, from the operators that share it.

use std::ops::Range;

use ecow::EcoString;
use smallvec::SmallVec;

use super::expr::{Printer, Qualifiers};
use super::layout::{Layout, Origin};
use super::settings::Setting;
use super::steps::Builder;
use super::{faults, hazards, names, older};
use crate::check::unused_name;
use crate::plan::whole_rows::STAR;
use crate::plan::{Arrangement, Expr, JoinKind, NodeId, Op, OperatorId, Order};
use crate::syntax::{Precedence, quote_name, same_name};
use crate::text::Code;
use crate::types::{Family, Type};

/// The operators of one SELECT, by clause.
#[derive(Default)]
struct Select<'a> {
    /// From the first to the last.
    operators: SmallVec<[OperatorId; 8]>,
    filters: SmallVec<[(OperatorId, &'a Expr); 4]>,
    group: Option<(OperatorId, &'a [Expr])>,
    having: SmallVec<[(OperatorId, &'a Expr); 2]>,
    is_distinct: bool,
    order: Option<(OperatorId, &'a Order)>,
    limit: Option<(NodeId, u32)>,
    /// The node that last shaped the list of columns.
    list_node: Option<NodeId>,
}

impl<'a> Builder<'a> {
    fn clauses(&mut self, top: OperatorId) -> Select<'a> {
        let (plan, mut select) = (self.plan, Select::default());
        let below = |&id: &OperatorId| Some(plan.operators[id].inputs[0]).filter(|&input| self.layout.is_fused[input]);
        select.operators.extend(std::iter::successors(Some(top), below));
        select.operators.reverse();
        for &id in &select.operators {
            let operator = &plan.operators[id];
            match &operator.op {
                Op::Filter(condition) if select.group.is_some() => select.having.push((id, condition)),
                Op::Filter(condition) => select.filters.push((id, condition)),
                Op::Aggregate { keys, .. } => select.group = Some((id, keys)),
                Op::Project(_) | Op::Window(_) => select.list_node = Some(operator.node),
                Op::Distinct => select.is_distinct = true,
                Op::Arrange(Arrangement { order, limit })
                | Op::Output { arrangement: Arrangement { order, limit }, .. } => {
                    select.order = select.order.or(order.as_ref().map(|order| (id, order)));
                    let is_lower = |count: &u32| select.limit.is_none_or(|(_, earlier)| *count < earlier);
                    select.limit = limit.filter(is_lower).map(|count| (operator.node, count)).or(select.limit);
                }
                _ => {}
            }
        }
        select
    }

    /// The columns that a SELECT lists.
    fn listed(&self, top: OperatorId, select: &Select) -> SmallVec<[usize; 16]> {
        let operator = &self.plan.operators[top];
        match operator.op.target().map(|target| &target.storage) {
            // Static partition keys stand in the PARTITION clause, or in the folder's name.
            Some(storage) => (0..storage.width())
                .chain(storage.width() + storage.static_partitions().count()..operator.schema.len())
                .collect(),
            None if select.is_distinct => (0..operator.schema.len()).collect(),
            None => self.layout.usage.columns(top).collect(),
        }
    }

    pub fn select(&mut self, sql: &mut Code, top: OperatorId, indent: &str, is_table: bool) {
        let select = self.clauses(top);
        let listed = self.listed(top, &select);
        let (layout, schema) = (self.layout, &self.plan.operators[top].schema);
        let items: SmallVec<[_; 16]> =
            listed.iter().map(|&column| (column, layout.output_origin(top, column))).collect();
        let keys = self.unlisted_keys(&select, top, &items);
        let (outer_indent, inner_indent) =
            (indent, if keys.is_empty() { String::new() } else { format!("{indent}  ") });
        let indent = if keys.is_empty() { indent } else { &inner_indent };
        if !keys.is_empty() {
            self.settings.add(Setting::InnerSorts);
            sql.origin(self.plan.operators[top].node).push(outer_indent).push(if items.is_empty() {
                "SELECT present"
            } else {
                "SELECT "
            });
            for (position, &column) in listed.iter().enumerate() {
                sql.push(if position == 0 { "" } else { ", " }).name(&names::column(schema, column));
            }
            sql.push(" FROM (\n");
        }
        let qualifiers = self.qualifiers(&select, top, &items);
        let first = &self.plan.operators[select.operators[0]];
        let unqualified = &self.plan.nodes[first.node].unqualified;
        let mut printer = Printer { sql, layout, settings: &mut self.settings, qualifiers: &qualifiers, unqualified };
        if let Op::Join { .. } = first.op {
            printer.settings.add(Setting::PlainMapJoins);
        }
        let distinct = schema.iter().filter(|_| select.is_distinct).map(|column| &column.data_type);
        let grouped = select.group.iter().flat_map(|(_, keys)| keys.iter().map(|key| &key.data_type));
        faults::note_keys(distinct.chain(grouped), printer.settings);

        let guard =
            hazards::guard(self.plan, top, |column| printer.aside(|it| it.column(top, column, Precedence::Atom)));
        let is_older = older::is_older(self.plan);
        let is_computed = |(_, origin): &(usize, Origin)| !matches!(origin, Origin::Source { .. });
        let is_tall = items.len() > 8 || guard.is_some() || items.len() > 1 && items.iter().any(is_computed);
        let keyword = if select.is_distinct { "SELECT DISTINCT" } else { "SELECT" };
        let list_node = select.list_node.unwrap_or(self.plan.operators[top].node);
        printer.sql.origin(list_node).push(indent).push(keyword);
        let star = self::star(layout, &items);
        for (position, &(column, origin)) in items.iter().enumerate() {
            let star = star.as_ref().filter(|(covered, _)| covered.contains(&position));
            if star.is_some_and(|(covered, _)| position > covered.start) {
                continue;
            }
            printer.sql.push(if position == 0 { "" } else { "," });
            printer.sql.push(if is_tall { "\n  " } else { " " }).push(if is_tall { indent } else { "" });
            printer.sql.origin(layout.author(origin).unwrap_or(list_node));
            if let Some((_, side)) = star {
                qualifiers.iter().for_each(|names| _ = printer.sql.push(&names[*side]).push("."));
                printer.sql.push(STAR);
                continue;
            }
            let wrapping = match (&guard, &schema[column].data_type) {
                (Some(guard), _) if position == 0 => Some((guard.as_str(), ", NULL)")),
                // A table can hold neither.
                (_, data_type) if is_table && (*data_type == Type::Void || data_type.is(Family::INTERVAL)) => {
                    Some(if is_older && *data_type != Type::Void {
                        ("concat(", ", '')")
                    } else {
                        ("CAST(", " AS STRING)")
                    })
                }
                _ => None,
            };
            printer.item(origin, &names::column(schema, column), wrapping);
        }
        if items.is_empty() {
            printer.sql.push(if select.group.is_some() { " count(*) AS present" } else { " 1 AS present" });
        }
        for (origin, name) in &keys {
            printer.sql.push(", ");
            printer.item(*origin, name, None);
        }

        let source_node =
            if let Op::Join { .. } = first.op { first.node } else { select.list_node.unwrap_or(first.node) };
        for (side, &input) in first.inputs.iter().enumerate() {
            let keyword = match first.op {
                Op::Join { kind, .. } if side == 1 => join_keyword(kind, printer.settings),
                _ => "FROM ",
            };
            printer.line(source_node, indent, keyword).push(&self.from_names[input]);
            if let Some(alias) =
                qualifiers.as_ref().map(|names| &names[side]).filter(|alias| **alias != self.from_names[input])
            {
                printer.sql.push(" ").push(alias);
            }
        }
        if let Op::Join { kind, on: Some(on), .. } = &first.op {
            faults::note_join(*kind, on, self.plan.operators[first.inputs[0]].schema.len(), printer.settings);
            printer.sql.push(" ON ");
            printer.expr(select.operators[0], on, Precedence::Loosest);
        }
        if let Op::Explode { expr, .. } = &first.op {
            printer.line(first.node, indent, "LATERAL VIEW ");
            printer.lateral_view(select.operators[0], expr);
        }
        printer.conditions(indent, "WHERE ", &select.filters);
        if let Some((id, keys)) = select.group.filter(|(_, keys)| !keys.is_empty()) {
            printer.line(self.plan.operators[id].node, indent, "GROUP BY ");
            printer.list(id, keys);
            if let Op::Aggregate { sets, .. } = &self.plan.operators[id].op
                && !sets.is_empty()
            {
                printer.grouping_sets(id, keys, sets);
            }
        }
        printer.conditions(indent, "HAVING ", &select.having);
        if let Some((id, order)) = select.order {
            if select.limit.is_none() && !matches!(self.plan.operators[top].op, Op::Output { .. }) {
                printer.settings.add(Setting::InnerSorts);
            }
            printer.order(indent, id, order, |origin| {
                let listed =
                    items.iter().find(|(_, it)| *it == origin).map(|(column, _)| names::column(schema, *column));
                listed.or_else(|| keys.iter().find(|(it, _)| *it == origin).map(|(_, name)| name.as_str().into()))
            });
        }
        if let Some((node, count)) = select.limit {
            printer.line(node, indent, "LIMIT ").show(count);
        }
        if !keys.is_empty() {
            printer.sql.push("\n").push(outer_indent).push(") sorted");
        }
    }

    /// Without its optimizer, which often gives up, Hive sorts only by what is selected. So an inner query selects these
    /// too, under these names.
    fn unlisted_keys(
        &self,
        select: &Select,
        top: OperatorId,
        items: &[(usize, Origin)],
    ) -> Vec<(Origin<'a>, EcoString)> {
        let Some((id, order)) = select.order else { return Vec::new() };
        let origins = order.columns().map(|column| self.layout.input_origin(id, column));
        let name = |number| unused_name(&format!("sort_key_{number}"), &self.plan.operators[top].schema);
        origins.filter(|origin| items.iter().all(|(_, it)| it != origin)).zip((1..).map(name)).collect()
    }

    /// The columns of a join or a lateral view are qualified. So are others where HAVING or ORDER BY could take one for an output's name.
    fn qualifiers(&self, select: &Select, top: OperatorId, items: &[(usize, Origin)]) -> Qualifiers {
        let first = &self.plan.operators[select.operators[0]];
        if let Op::Join { aliases, .. } = &first.op {
            let [left, right] = aliases.each_ref().map(|alias| quote_name(&names::qualifier(alias)));
            return Some(if same_name(&left, &right) { ["a", "b"].map(EcoString::from) } else { [left, right] });
        }
        if let Op::Explode { .. } = first.op {
            let rows = quote_name(&names::qualifier(&self.plan.nodes[self.plan.operators[first.inputs[0]].node].name));
            let view = if same_name(&rows, "each") { "every" } else { "each" };
            return Some([rows, view.into()]);
        }
        let is_listed = |id, column| items.iter().any(|(_, origin)| *origin == self.layout.input_origin(id, column));
        if select.having.is_empty()
            && select.order.is_none_or(|(id, order)| order.columns().all(|column| is_listed(id, column)))
        {
            return None;
        }
        let (source, schema) = (&self.plan.operators[first.inputs[0]], &self.plan.operators[top].schema);
        let hides_another = |&(column, origin): &(usize, Origin)| {
            let namesake = source.schema.find(&schema[column].name);
            namesake.is_some_and(|namesake| !matches!(origin, Origin::Source { column, .. } if column == namesake))
        };
        items
            .iter()
            .any(hides_another)
            .then(|| [quote_name(&names::qualifier(&self.plan.nodes[source.node].name)), EcoString::new()])
    }
}

/// The items that are [whole rows](crate::plan::whole_rows) of a source, and that source's side.
fn star(layout: &Layout, items: &[(usize, Origin)]) -> Option<(Range<usize>, usize)> {
    items.iter().enumerate().find_map(|(position, &(_, origin))| {
        let Origin::Source { operator, column, side } = origin else { return None };
        let source = &layout.plan.operators[operator];
        let is_star = source.schema[column].name == STAR && source.schema[column].data_type == Type::Unknown;
        let first = position.checked_sub(column).filter(|_| is_star)?;
        Some((first..first + source.schema.len(), side))
    })
}

fn join_keyword(kind: JoinKind, settings: &mut super::settings::Settings) -> &'static str {
    if matches!(kind, JoinKind::Left | JoinKind::Right | JoinKind::Full) {
        settings.add(Setting::NoAntiJoinRewrite);
    }
    match kind {
        JoinKind::Inner => "JOIN ",
        JoinKind::Left => "LEFT JOIN ",
        JoinKind::Right => "RIGHT JOIN ",
        JoinKind::Full => "FULL JOIN ",
        JoinKind::Semi => "LEFT SEMI JOIN ",
        JoinKind::Cross => "CROSS JOIN ",
    }
}

impl Printer<'_> {
    fn line(&mut self, node: NodeId, indent: &str, keyword: &str) -> &mut Code {
        self.sql.push("\n").origin(node).push(indent).push(keyword)
    }

    fn item(&mut self, origin: Origin, name: &str, wrapping: Option<(&str, &str)>) {
        let (before, after) = wrapping.unwrap_or_default();
        self.sql.push(before);
        self.origin(origin, Precedence::Loosest);
        self.sql.push(after);
        let is_named = matches!(origin, Origin::Source { operator, column, .. } if names::column(&self.layout.plan.operators[operator].schema, column) == name);
        if !is_named || wrapping.is_some() {
            self.sql.push(" AS ").name(name);
        }
    }

    /// Each node's condition has a line of its own.
    fn conditions(&mut self, indent: &str, keyword: &str, conditions: &[(OperatorId, &Expr)]) {
        let floor = if conditions.len() > 1 { Precedence::And } else { Precedence::Loosest };
        for (index, &(id, condition)) in conditions.iter().enumerate() {
            self.line(self.layout.plan.operators[id].node, indent, if index == 0 { keyword } else { "  AND " });
            self.expr(id, condition, floor);
        }
    }

    fn order<'n>(
        &mut self,
        indent: &str,
        id: OperatorId,
        order: &Order,
        output_name: impl Fn(Origin) -> Option<std::borrow::Cow<'n, str>>,
    ) {
        let layout = self.layout;
        // A number there would be a position.
        let varies = |column: usize| !matches!(layout.input_origin(id, column), Origin::Computed { expr, .. } if expr.operands.is_empty() && !expr.is_aggregate() && expr.stability() < crate::functions::Stability::PerCall);
        let key = |printer: &mut Self, index: usize, keyword: &str, column: usize| {
            if index == 0 {
                printer.line(order.node, indent, keyword)
            } else {
                printer.sql.push(", ")
            };
            match output_name(layout.input_origin(id, column)) {
                Some(name) => _ = printer.sql.name(&name),
                None => printer.column(id, column, Precedence::Loosest),
            }
        };
        for (index, &column) in order.distribute_by.iter().enumerate() {
            key(self, index, "DISTRIBUTE BY ", column);
        }
        for (index, sort) in order.keys.iter().filter(|sort| varies(sort.column)).enumerate() {
            key(self, index, if order.is_total { "ORDER BY " } else { "SORT BY " }, sort.column);
            self.sql.direction(sort);
        }
    }

    /// What follows the keys of a GROUP BY.
    fn grouping_sets(&mut self, id: OperatorId, keys: &[Expr], sets: &[Vec<usize>]) {
        let is_rollup = sets.iter().map(Vec::len).eq((0..=keys.len()).rev())
            && sets.iter().all(|set| set.iter().copied().eq(0..set.len()));
        if is_rollup || sets.len().ilog2() as usize == keys.len() {
            self.sql.push(if is_rollup { " WITH ROLLUP" } else { " WITH CUBE" });
            return;
        }
        for (index, set) in sets.iter().enumerate() {
            self.sql.push(if index == 0 { " GROUPING SETS ((" } else { "), (" });
            self.list(id, &set.iter().map(|&key| keys[key].clone()).collect::<Vec<_>>());
        }
        self.sql.push("))");
    }
}
