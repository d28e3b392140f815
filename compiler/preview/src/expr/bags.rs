//! Queries over bags.

use drover_compiler::plan::{BagQuery, Expr};
use foldhash::HashSet;

use super::{At, Scope, Term};
use crate::functions::aggregates::Aggregate;
use crate::run::order::compare;
use crate::stop::Outcome;
use crate::values::Value;

impl Scope<'_> {
    pub(super) fn query(self, query: &BagQuery, expr: &Expr) -> Outcome<Term> {
        let (bag, condition) = (self.term(&expr.operands[0])?, self.term(&expr.operands[1])?);
        let has_fields = !expr.operands[0].data_type.item_fields().is_empty();
        let aggregate = query.is_aggregate.then(|| Aggregate::of(&expr.operands[2])).transpose()?;
        let terms = self.terms(aggregate.as_ref().map_or(&expr.operands[2..], |(_, arguments)| arguments))?;
        let aggregate = aggregate.map(|(aggregate, _)| aggregate);
        let (query, gives_structs, session) =
            (query.clone(), !expr.data_type.item_fields().is_empty(), self.session.clone());
        Ok(Term::new(move |at| {
            let (bag, mut rows) = (bag.at(at)?, Vec::new());
            session.spend(bag.items().len())?;
            for item in bag.items() {
                let at = At { item: if has_fields { item.items() } else { std::slice::from_ref(item) }, ..at };
                if condition.holds(at)? {
                    rows.push(terms.iter().map(|term| term.at(at)).collect::<Outcome<Vec<_>>>()?);
                }
            }
            let Some(aggregate) = &aggregate else { return Ok(arranged(&query, rows, gives_structs)) };
            let mut total = aggregate.start();
            rows.iter().for_each(|arguments| total.add(arguments));
            total.result()
        }))
    }
}

/// Each row has the outputs and then the sort keys.
fn arranged(query: &BagQuery, mut rows: Vec<Vec<Value>>, gives_structs: bool) -> Value {
    if query.distinct {
        let different: HashSet<Vec<Value>> = rows.iter().map(|row| row.iter().map(Value::as_key).collect()).collect();
        rows = different.into_iter().collect();
        rows.sort();
    }
    // A key's column counts the bag and the condition too.
    rows.sort_by(|a, b| compare(&query.sort, |column| (&a[column - 2], &b[column - 2])));
    let item =
        |row: &Vec<Value>| if gives_structs { Value::Struct(row[..query.outputs].into()) } else { row[0].clone() };
    Value::array(rows.iter().take(query.limit.map_or(usize::MAX, |limit| limit as usize)).map(item))
}
