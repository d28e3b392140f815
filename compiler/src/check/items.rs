//! What the names inside a query over a bag may mean.

use ecow::EcoString;

use crate::plan::{Expr, Kind, Schema};
use crate::syntax::same_name;
use crate::{Column, Type};

#[derive(Clone)]
pub struct Items {
    /// A struct's fields. Any other item is one field, named by the alias.
    pub fields: Schema,
    pub are_structs: bool,
    alias: EcoString,
}

impl Items {
    pub fn new(item: &Type, alias: EcoString) -> Self {
        let column = |name: &EcoString, data_type: &Type| Column { name: name.clone(), data_type: data_type.clone() };
        let fields = match item {
            Type::Struct(fields) => fields.iter().map(|(name, data_type)| column(name, data_type)).collect(),
            _ => Schema::from_iter([column(&alias, item)]),
        };
        Self { fields, are_structs: matches!(item, Type::Struct(_)), alias }
    }

    pub fn all(&self) -> impl Iterator<Item = Expr> {
        (0..self.fields.len()).map(|index| self.field(index))
    }

    /// A field, and its name as it is declared.
    pub fn find(&self, name: &str) -> Option<(Expr, EcoString)> {
        self.fields.find(name).map(|index| (self.field(index), self.fields[index].name.clone()))
    }

    /// Whether `qualifier.name` means one of the fields.
    pub fn are_called(&self, qualifier: &str) -> bool {
        self.are_structs && same_name(&self.alias, qualifier)
    }

    fn field(&self, index: usize) -> Expr {
        Expr::leaf(Kind::Item(index), self.fields[index].data_type.clone())
    }
}
