//! How the rows of an operator pass from one part to another. Only the columns in use do.
//!
//! Within an engine they have its own binary form. Between Hive and Pig they are delimited text with an escape.

use ecow::EcoString;

use crate::diagnostic::Problem;
use crate::functions::call;
use crate::plan::build::{choose, int, null, record, text};
use crate::plan::rewriter::{Named, Rewriter, distinctly_named};
use crate::plan::{Arrangement, Expr, FileKind, Format, Op, OperatorId, Plan, Schema, Source, Storage, Target};
use crate::syntax::Truth;
use crate::types::{Family, Type};
use crate::{Column, pig};

pub struct Handover {
    storage: Storage,
    /// The operator's own.
    schema: Schema,
    /// Over the operator's columns, those of the files.
    fields: Vec<Named>,
    /// Over the files' columns, those of the operator.
    values: Vec<Expr>,
}

/// Why a column of `node` cannot pass, if it cannot.
pub fn refusal(node: &str, Column { name, data_type }: &Column, changes_engine: bool) -> Option<Problem> {
    let why = if *data_type == Type::Void {
        return None;
    } else if data_type.holds(&mut Type::is_vague) {
        return Some(Problem::type_to_hand_over(name, node));
    } else if data_type.holds(&mut |part| part.is(Family::INTERVAL)) {
        "no file can hold it"
    } else if changes_engine && !pig::can_hold(data_type) {
        "Pig has no such type"
    } else if changes_engine && !pig::is_flat(data_type) {
        "Hive and Pig exchange only arrays, bags and structs of plain values"
    } else {
        return None;
    };
    Some(Problem::cannot_hand_over(name, node, data_type, why))
}

impl Handover {
    pub fn new(plan: &Plan, id: OperatorId, changes_engine: bool, is_used: impl Fn(usize) -> bool) -> Self {
        let operator = &plan.operators[id];
        // With this first, a row is never an empty line, and Hadoop takes no text for a file's BOM.
        let mut fields: Vec<Named> = vec![("present".into(), int(1))];
        let mut add = |name: EcoString, value: Expr| {
            let field = Expr::column(fields.len(), &value.data_type);
            fields.push((name, value));
            field
        };
        let value = |(index, Column { name, data_type }): (usize, &Column)| {
            if !is_used(index) || *data_type == Type::Void {
                return null(data_type);
            }
            let own = Expr::column(index, data_type);
            let field = add(name.clone(), own.clone());
            match items(own).filter(|_| changes_engine) {
                Some(count) => restored(field, add(name.clone() + "_items", count)),
                None => field,
            }
        };
        let values = operator.schema.iter().enumerate().map(value).collect();
        let (format, form) = match changes_engine {
            true => (Format { escape: Some('\\'), ..Format::default() }, "text"),
            false => (Format { kind: FileKind::Native, ..Format::default() }, "rows"),
        };
        let schema = distinctly_named(fields.iter().map(|(name, value)| (name.clone(), value.data_type.clone())));
        let storage = Storage::staging(plan.staging_folder(operator.node, &format!("{form}{id}")), format, schema);
        Self { storage, schema: operator.schema.clone(), fields, values }
    }

    pub fn write(&self, rewriter: &mut Rewriter, rows: OperatorId) {
        let fields = rewriter.project(rows, self.fields.clone());
        let target = Some(Box::new(Target::overwriting(self.storage.clone())));
        rewriter.push(
            Op::Output { target, arrangement: Arrangement::default() },
            &[fields],
            self.storage.schema.clone(),
        );
    }

    pub fn read(&self, rewriter: &mut Rewriter) -> OperatorId {
        let source = Source::of(self.storage.clone(), false);
        let fields = rewriter.push(Op::Scan(Box::new(source)), &[], self.storage.schema.clone());
        rewriter.push(Op::Project(self.values.clone()), &[fields], self.schema.clone())
    }
}

/// In text, a value with one item that is null or empty looks like a null or an empty value. Its count tells them apart.
fn items(value: Expr) -> Option<Expr> {
    match &value.data_type {
        Type::Array(_) => Some(call("size", Type::Int, vec![value])),
        Type::Struct(fields) if fields.len() == 1 => Some(choose(value.is(Truth::Null), int(0), int(1))),
        _ => None,
    }
}

fn restored(value: Expr, count: Expr) -> Expr {
    /// A value of this type whose every plain part is `leaf`.
    fn filled(data_type: &Type, leaf: &impl Fn(&Type) -> Expr) -> Expr {
        match data_type {
            Type::Array(item) => call("array", data_type.clone(), vec![filled(item, leaf)]),
            Type::Struct(fields) => record(fields, fields.iter().map(|(_, part)| filled(part, leaf))),
            _ => leaf(data_type),
        }
    }
    let (data_type, is_lone) = (value.data_type.clone(), count.equals(int(1)));
    let mut whole = value.clone();
    if let Some(size) = items(value.clone()).filter(|_| data_type.is(Family::ARRAY) && is_one_text(&data_type)) {
        let empty_text = filled(&data_type, &|leaf| text("").cast(leaf));
        whole = choose(is_lone.clone().and(size.equals(int(0))), empty_text, whole);
    }
    choose(is_lone.and(value.is(Truth::Null)), filled(&data_type, &null), whole)
}

fn is_one_text(data_type: &Type) -> bool {
    data_type.is(Family::TEXT) || matches!(data_type.parts()[..], [part] if is_one_text(part))
}
