//! Which operators and columns reach an output, and so have to be computed.

use super::{Arrangement, Expr, Op, OperatorId, Order, Plan};

pub struct Usage {
    /// How many operators that reach an output read each one.
    readers: Vec<u32>,
    is_root: Vec<bool>,
    /// Where each operator's columns begin in `needed`.
    offsets: Vec<usize>,
    needed: Vec<bool>,
}

impl Usage {
    /// Counts loose ends as outputs if `with_loose_ends`.
    pub fn of(plan: &Plan, with_loose_ends: bool) -> Self {
        let is_root = plan.operators.iter().map(|operator| match &operator.op {
            Op::Output { target, .. } => {
                let node = &plan.nodes[operator.node];
                node.is_sound && (target.is_some() || node.statement.is_some() || with_loose_ends)
            }
            Op::Check { .. } | Op::Script(_) | Op::MapReduce(_) => plan.nodes[operator.node].is_sound,
            _ => false,
        });
        let mut offsets = vec![0];
        offsets.extend(plan.operators.iter().scan(0, |end, operator| {
            *end += operator.schema.len();
            Some(*end)
        }));
        let needed = vec![false; offsets[plan.operators.len()]];
        let mut usage = Self { readers: vec![0; plan.operators.len()], is_root: is_root.collect(), offsets, needed };
        for id in (0..plan.operators.len()).rev() {
            if usage.is_live(id) {
                usage.pass_back(plan, id);
            }
        }
        usage
    }

    pub fn is_live(&self, id: OperatorId) -> bool {
        self.is_root[id] || self.readers[id] > 0
    }

    pub fn is_shared(&self, id: OperatorId) -> bool {
        self.readers[id] > 1
    }

    /// A number for each column of each operator, from 0 to [`Usage::slots`].
    pub fn slot(&self, id: OperatorId, column: usize) -> usize {
        self.offsets[id] + column
    }

    pub fn slots(&self) -> usize {
        self.needed.len()
    }

    pub fn needs(&self, id: OperatorId, column: usize) -> bool {
        self.needed[self.slot(id, column)]
    }

    pub fn columns(&self, id: OperatorId) -> impl Iterator<Item = usize> + Clone {
        (0..self.offsets[id + 1] - self.offsets[id]).filter(move |&column| self.needs(id, column))
    }

    /// The expressions that an operator evaluates.
    pub fn exprs<'a>(&'a self, plan: &'a Plan, id: OperatorId) -> impl Iterator<Item = &'a Expr> {
        let op = &plan.operators[id].op;
        let own = match op {
            Op::Filter(expr) | Op::Explode { expr, .. } => Some(expr),
            Op::Join { on, .. } => on.as_ref(),
            _ => None,
        };
        let keys = match op {
            Op::Aggregate { keys, .. } => std::slice::from_ref(keys),
            Op::Group(grouping) => &grouping.keys[..],
            _ => &[],
        };
        let first = keys.first().map_or(0, Vec::len);
        let columns = self.columns(id).filter(move |&column| column >= first).map_while(|column| op.computed(column));
        own.into_iter().chain(keys.iter().flatten()).chain(columns)
    }

    fn pass_back(&mut self, plan: &Plan, id: OperatorId) {
        let operator = &plan.operators[id];
        operator.inputs.iter().for_each(|&input| self.readers[input] += 1);
        if let Op::Group(grouping) = &operator.op {
            for (side, (&input, keys)) in operator.inputs.iter().zip(&grouping.keys).enumerate() {
                let (start, bag) = (self.offsets[input], keys.len() + side);
                keys.iter().for_each(|key| key.for_each_column(&mut |column| self.needed[start + column] = true));
                if self.needs(id, bag) {
                    self.needed[start..][..operator.schema[bag].data_type.item_fields().len()].fill(true);
                }
            }
            return;
        }
        if matches!(operator.op, Op::Distinct | Op::Output { .. } | Op::Check { .. }) {
            self.needed[self.offsets[id]..self.offsets[id + 1]].fill(true);
        }
        // Hive can only distribute, and sort within reducers, by what is selected.
        if let Op::Arrange(Arrangement { order: Some(order @ Order { is_total: false, .. }), .. }) = &operator.op {
            order.columns().for_each(|column| self.needed[self.offsets[id] + column] = true);
        }
        let mut read = smallvec::SmallVec::<[usize; 32]>::new();
        self.exprs(plan, id).for_each(|expr| expr.for_each_column(&mut |column| read.push(column)));
        read.extend(operator.op.arrangement().and_then(|it| it.order.as_ref()).into_iter().flat_map(|it| it.columns()));
        match operator.op {
            Op::Scan(_) | Op::Project(_) | Op::Window(_) | Op::Aggregate { .. } => {}
            Op::Explode { .. } => read.extend(self.columns(id).filter(|&it| plan.passed_on(id, it).is_some())),
            _ => read.extend(self.columns(id)),
        }
        for column in read {
            if let Op::Union = operator.op {
                operator.inputs.iter().for_each(|&input| self.needed[self.offsets[input] + column] = true);
            } else {
                let (input, column) = plan.input_column(id, column);
                self.needed[self.offsets[input] + column] = true;
            }
        }
    }
}
