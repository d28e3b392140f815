//! Where a column's values come from, and what depends on them.

use ecow::EcoString;

use crate::components::split_input;
use crate::plan::{Expr, NodeId, Op, OperatorId, Plan, Relation};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lineage {
    /// Both are in the order of the run.
    pub sources: Vec<Reach>,
    pub dependents: Vec<Reach>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    pub node: EcoString,
    /// Those of its columns that the traced one is made from, or that are made from it.
    pub columns: Vec<EcoString>,
    /// Whether it filters, joins, groups, sorts or checks by the traced column.
    pub decides_rows: bool,
}

/// A column of an operator.
type Cell = (OperatorId, usize);

impl Plan {
    /// Of a column of `output`, which is a node or `node.port`. The plan is that of [`crate::Checked::plan`].
    pub fn lineage(&self, output: &str, column: &str) -> Option<Lineage> {
        let (name, port) = split_input(output);
        let own = self.find(name)?;
        let rows = port.and_then(|port| self.nodes[own].port(port)).unwrap_or(&self.nodes[own].rows);
        let mut upstream: Vec<Vec<bool>> = self.operators.iter().map(|it| vec![false; it.schema.len()]).collect();
        *upstream.get_mut(rows.operator)?.get_mut(rows.find(column)?)? = true;
        let mut downstream = upstream.clone();
        for id in (0..=rows.operator).rev() {
            for column in (0..upstream[id].len()).filter(|&it| upstream[id][it]).collect::<Vec<_>>() {
                self.ingredients(id, column, &mut |(input, column)| upstream[input][column] = true);
            }
        }
        let mut decides = vec![false; self.nodes.len()];
        for id in rows.operator + 1..self.operators.len() {
            for column in 0..downstream[id].len() {
                let mut is_reached = false;
                self.ingredients(id, column, &mut |(input, column)| is_reached |= downstream[input][column]);
                downstream[id][column] = is_reached;
            }
            self.deciders(id, &mut |(input, column)| decides[self.operators[id].node] |= downstream[input][column]);
        }
        // A Store or an Assert passes its input's operator on, so the graph must say which side a node is on.
        let (mut is_before, mut is_after) = (vec![false; self.nodes.len()], vec![false; self.nodes.len()]);
        for &node in self.order.iter().rev() {
            let is_on_the_way = node == own || is_before[node];
            self.nodes[node].needs.iter().for_each(|&need| is_before[need] |= is_on_the_way);
        }
        for &node in &self.order {
            is_after[node] = self.nodes[node].needs.iter().any(|&need| need == own || is_after[need]);
        }
        let reaches = |is_on_side: &[bool], marks: &[Vec<bool>], decides: &[bool]| {
            let nodes = self.order.iter().filter(|&&node| is_on_side[node]);
            nodes.filter_map(|&node| self.reach(node, marks, decides.get(node) == Some(&true))).collect()
        };
        Some(Lineage {
            sources: reaches(&is_before, &upstream, &[]),
            dependents: reaches(&is_after, &downstream, &decides),
        })
    }

    fn reach(&self, node: NodeId, marks: &[Vec<bool>], sorts_or_filters: bool) -> Option<Reach> {
        let info = &self.nodes[node];
        let outputs = || [&info.rows].into_iter().chain(info.ports.iter().map(|(_, rows)| rows));
        let is_marked = |rows: &Relation, column: usize| marks[rows.operator].get(column) == Some(&true);
        let mut columns = Vec::new();
        for rows in outputs() {
            let marked = rows.columns().iter().enumerate().filter(|(index, _)| is_marked(rows, *index));
            let new: Vec<_> = marked.map(|(_, it)| it.name.clone()).filter(|name| !columns.contains(name)).collect();
            columns.extend(new);
        }
        // A Sort has no operator until its order shows.
        let order = info.rows.pending.order.iter().filter(|order| order.node == node);
        let decides_rows = sorts_or_filters || order.flat_map(|it| it.columns()).any(|key| is_marked(&info.rows, key));
        (decides_rows || !columns.is_empty()).then(|| Reach { node: info.name.clone(), columns, decides_rows })
    }

    fn cells_in(&self, id: OperatorId, expr: &Expr, visit: &mut impl FnMut(Cell)) {
        expr.for_each_column(&mut |column| self.visit_input(id, column, visit));
    }

    /// The operators of a broken node may name columns that their inputs lack.
    fn visit_input(&self, id: OperatorId, column: usize, visit: &mut impl FnMut(Cell)) {
        let cell = self.input_column(id, column);
        if cell.1 < self.operators[cell.0].schema.len() {
            visit(cell);
        }
    }

    fn all_cells(&self, id: OperatorId) -> impl Iterator<Item = Cell> {
        (0..self.operators[id].schema.len()).map(move |column| (id, column))
    }

    /// The cells that a cell's values are made from.
    fn ingredients(&self, id: OperatorId, column: usize, visit: &mut impl FnMut(Cell)) {
        let operator = &self.operators[id];
        let has = |&(input, column): &Cell| column < self.operators[input].schema.len();
        match &operator.op {
            // What a program makes of its inputs is unknown, so its output may come from any of them.
            Op::Scan(source) if source.storage.is_staging => {
                let earlier = (0..id).rev().take_while(|&other| self.operators[other].node == operator.node);
                earlier
                    .filter(|&it| self.operators[it].op.target().is_some())
                    .flat_map(|it| self.all_cells(it))
                    .for_each(visit);
            }
            _ if operator.inputs.is_empty() => {}
            Op::Union => operator.inputs.iter().map(|&input| (input, column)).filter(has).for_each(visit),
            Op::Group(grouping) => {
                for (side, (&input, keys)) in operator.inputs.iter().zip(&grouping.keys).enumerate() {
                    let mut cells = Vec::from_iter(self.all_cells(input).filter(|_| column == keys.len() + side));
                    keys.get(column).iter().for_each(|key| key.for_each_column(&mut |it| cells.push((input, it))));
                    cells.into_iter().filter(has).for_each(&mut *visit);
                }
            }
            Op::Explode { expr, .. } if self.passed_on(id, column).is_none() => self.cells_in(id, expr, visit),
            op => match op.computed(column) {
                Some(expr) => self.cells_in(id, expr, visit),
                None => self.visit_input(id, column, visit),
            },
        }
    }

    /// The cells that decide which rows an operator gives.
    fn deciders(&self, id: OperatorId, visit: &mut impl FnMut(Cell)) {
        let operator = &self.operators[id];
        match &operator.op {
            Op::Filter(expr) | Op::Join { on: Some(expr), .. } | Op::Explode { expr, .. } => {
                self.cells_in(id, expr, visit)
            }
            Op::Aggregate { keys, .. } => keys.iter().for_each(|key| self.cells_in(id, key, visit)),
            Op::Distinct => self.all_cells(operator.inputs[0]).for_each(visit),
            Op::Group(grouping) => {
                (0..grouping.keys.first().map_or(0, Vec::len)).for_each(|key| self.ingredients(id, key, visit))
            }
            _ => {}
        }
    }
}
