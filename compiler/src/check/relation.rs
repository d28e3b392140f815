//! What a node hands to the nodes after it.

use crate::Column;
use crate::plan::{Arrangement, Expr, NodeId, OperatorId, Schema};

#[derive(Clone)]
pub struct Relation {
    pub operator: OperatorId,
    /// The user's columns, then any that only carry a sort key.
    pub schema: Schema,
    /// How many columns are the user's.
    pub width: usize,
    /// The order that the rows are meant to have, and a limit that they already meet. Engines forget an order at
    /// the next step, so it is carried along and applied where it shows: at a Limit and at a Store.
    pub pending: Arrangement,
    pub rest: Rest,
}

/// Whether there are more columns than the schema has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rest {
    None,
    /// Those of the table of this Read, which declares none.
    Undeclared(NodeId),
    /// Any: a mistake has been reported that hides them.
    Lost,
}

impl Default for Relation {
    fn default() -> Self {
        Self::lost()
    }
}

impl Relation {
    pub fn new(operator: OperatorId, schema: Schema) -> Self {
        Self { operator, width: schema.len(), schema, pending: Arrangement::default(), rest: Rest::None }
    }

    pub fn lost() -> Self {
        Self { rest: Rest::Lost, ..Self::new(0, Schema::default()) }
    }

    pub fn columns(&self) -> &[Column] {
        &self.schema[..self.width]
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.schema.find(name).filter(|&index| index < self.width)
    }

    pub fn column(&self, index: usize) -> Expr {
        Expr::column(index, &self.schema[index].data_type)
    }
}
