//! Joins. The equalities in a condition find the candidates, and the rest of it is tried on each.

use std::rc::Rc;

use drover_compiler::plan::{Expr, JoinKind, Kind};
use drover_compiler::syntax::{Comparison, Operator};
use serde::Serialize;

use super::{Index, Inputs, Shape};
use crate::expr::{At, Scope};
use crate::stop::Outcome;
use crate::table::{Column, Held, NO_ROW};
use crate::values::cast::for_comparison;

/// What came into a join. Each pair is the left side, then the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct JoinCounts {
    pub rows: [usize; 2],
    /// Those with a partner.
    pub matched: [usize; 2],
    /// Those with more than one, which the join multiplies unless it is a semi or an anti join.
    pub repeated: [usize; 2],
}

#[derive(Default)]
struct Keys {
    sides: [Vec<Column>; 2],
    /// The left ones that match nothing where they are null.
    not_null: Vec<Column>,
}

impl Keys {
    /// Whether the term compares the two sides, and has become a key.
    fn add(&mut self, term: &Expr, inputs: &Inputs) -> Outcome<bool> {
        let (Kind::Operator(Operator::Compare(comparison @ (Comparison::Equal | Comparison::Same))), [a, b]) =
            (&term.kind, &term.operands[..])
        else {
            return Ok(false);
        };
        let width = inputs.tables[0].columns.len();
        let apart = |left: &Expr, right: &Expr| {
            Some([
                left.with_columns(&|it| (it < width).then_some(it))?,
                right.with_columns(&|it| it.checked_sub(width))?,
            ])
        };
        let Some(exprs) = apart(a, b).or_else(|| apart(b, a)) else { return Ok(false) };
        for (side, to) in for_comparison(&exprs[0].data_type, &exprs[1].data_type)?.iter().enumerate() {
            self.sides[side].push(inputs.scope(side).column_as(&exprs[side], to)?);
        }
        self.not_null.extend(self.sides[0].last().filter(|_| *comparison == Comparison::Equal).cloned());
        Ok(true)
    }
}

/// The terms that every branch of an OR has.
fn implied(term: &Expr) -> Vec<&Expr> {
    let (Kind::Operator(Operator::Or), [first, others @ ..]) = (&term.kind, &term.operands[..]) else {
        return Vec::new();
    };
    first.conjuncts().into_iter().filter(|it| others.iter().all(|other| other.conjuncts().contains(it))).collect()
}

pub fn shape(kind: JoinKind, on: Option<&Expr>, inputs: &Inputs) -> Outcome<Shape> {
    let (session, left, right) = (inputs.session, inputs.tables[0], inputs.tables[1]);
    let (mut keys, mut tests) = (Keys::default(), Vec::new());
    for term in on.iter().flat_map(|on| on.conjuncts()) {
        if !keys.add(term, inputs)? {
            implied(term).into_iter().try_for_each(|it| keys.add(it, inputs).map(drop))?;
            tests.push(Scope { right: Some(right), ..inputs.scope(0) }.term(term)?);
        }
    }
    let Keys { sides: [left_keys, right_keys], not_null } = keys;
    let index = Index::new(&session.memory, right_keys, right.len)?;
    let counters = |len| Held::of(&session.memory, std::iter::repeat_n(0_u8, len));
    let mut partners = [counters(left.len)?, counters(right.len)?];
    let mut picks = [Held::new(&session.memory), Held::new(&session.memory)];
    let mut give = |rows: [u32; 2]| picks.iter_mut().zip(rows).try_for_each(|(picks, row)| picks.push(row));
    for row in left.rows() {
        let has_key = not_null.iter().all(|key| !key.get(row as usize).is_null());
        let candidates = if has_key { index.find(&left_keys, row) } else { &[] };
        session.spend(candidates.len())?;
        for &other in candidates {
            let at = At { right: other, ..At::row(row) };
            if tests.iter().map(|test| test.holds(at)).find(|it| *it != Ok(true)).unwrap_or(Ok(true))? {
                if kind != JoinKind::Semi || partners[0][row as usize] == 0 {
                    give([row, other])?;
                }
                partners
                    .iter_mut()
                    .zip([row, other])
                    .for_each(|(all, row)| all[row as usize] = all[row as usize].saturating_add(1));
            }
        }
        if matches!(kind, JoinKind::Left | JoinKind::Full) && partners[0][row as usize] == 0 {
            give([row, NO_ROW])?;
        }
    }
    if matches!(kind, JoinKind::Right | JoinKind::Full) {
        right.rows().filter(|&row| partners[1][row as usize] == 0).try_for_each(|row| give([NO_ROW, row]))?;
    }
    let with_over = |least: u8| partners.each_ref().map(|all| all.iter().filter(|count| **count > least).count());
    let join = Some(JoinCounts { rows: [left.len, right.len], matched: with_over(0), repeated: with_over(1) });
    let picks = picks.map(Rc::new);
    let shape =
        Shape::new(picks[0].len(), move |inputs, column| match column.checked_sub(inputs.tables[0].columns.len()) {
            None => inputs.tables[0].column(column)?.pick(&picks[0]),
            Some(column) => inputs.tables[1].column(column)?.pick(&picks[1]),
        });
    Ok(Shape { join, ..shape })
}
