//! Hive's aggregates from Pig's few: values for each row, totals of those for each group, and a last step on the totals.

use ecow::{EcoString, eco_format};

use super::arithmetic::without_negative_zero;
use super::conditions::{in_hive_order, out_of_hive_order};
use super::decimals::Exact;
use super::functions::NO_COUNTERPART;
use crate::pig::builder::Builder;
use crate::pig::row::Row;
use crate::pig::term::Term;
use crate::plan::{Expr, Kind};
use crate::text::joined;
use crate::types::coercion::Arithmetic;
use crate::types::{Family, Type};

pub const NAMES: [&str; 14] = [
    "count",
    "sum",
    "avg",
    "min",
    "max",
    "collect_list",
    "collect_set",
    "variance",
    "var_samp",
    "stddev",
    "stddev_samp",
    "covar_pop",
    "covar_samp",
    "corr",
];

pub struct Aggregate<'e> {
    call: &'e Expr,
    name: &'static str,
    /// Computed from each row. A row counts if the first is not null.
    pub inputs: Vec<Term>,
}

/// The type in which Hive adds such values up.
fn summed_as(data_type: &Type) -> Type {
    match data_type {
        Type::Decimal(..) | Type::Unknown => data_type.clone(),
        _ if data_type.is(Family::INTEGER) => Type::BigInt,
        _ => Type::Double,
    }
}

impl<'e> Aggregate<'e> {
    pub fn of(row: &mut Row, call: &'e Expr) -> Self {
        let name = if let Kind::Call { function, .. } = call.kind { function.name() } else { "" };
        let (operands, is_distinct) = (&call.operands[..], call.is_distinct() || name == "collect_set");
        let mut plain = |expr: &Expr| if is_distinct { row.key(expr) } else { row.value(expr) };
        let inputs = match (name, operands) {
            ("count", []) => Vec::new(),
            ("count" | "collect_list" | "collect_set", [only]) => vec![plain(only)],
            ("count", _) => {
                let keys: Vec<Term> = operands.iter().map(plain).collect();
                let keys: Vec<Term> = keys.into_iter().map(|key| row.share(key)).collect();
                [row.unless_null(&keys, Term::number(1), &Type::Int)].into_iter().chain(keys).collect()
            }
            ("min" | "max", [only]) => vec![in_hive_order(row.key(only), &only.data_type)],
            _ if !NAMES.contains(&name)
                || operands.iter().any(|it| !it.data_type.fits(Family::NUMBER | Family::TEXT)) =>
            {
                vec![row.refuse(
                    format_args!("`{}` of these values", if name.is_empty() { "this aggregate" } else { name }),
                    NO_COUNTERPART,
                )]
            }
            ("sum" | "avg", [only]) => {
                let (only, to) = (row.bind(only), summed_as(&only.data_type));
                let mut measure =
                    if only.data_type.is(Family::INT) { row.value(&only) } else { row.value_as(&only, &to) };
                // To Hive's sum, text that is no number counts as 0.
                if name == "sum" && only.data_type.is(Family::TEXT) {
                    let (text, number) = (row.value(&only), row.or(measure, Term::literal("0.0")));
                    measure = row.unless_null(&[text], number, &to);
                }
                match is_distinct {
                    // Two spellings of a number are two values.
                    true if only.data_type.is(Family::TEXT) => vec![measure, row.value(&only)],
                    true => vec![without_negative_zero(measure, &only, &to)],
                    false => vec![measure],
                }
            }
            _ => moments(row, operands),
        };
        Self { call, name, inputs }
    }

    /// The totals of a bag in which `fields` hold the inputs. They may need nested statements, which go into `block`.
    pub fn totals(&self, builder: &mut Builder, bag: &str, fields: &[EcoString], block: &mut Vec<String>) -> Vec<Term> {
        if fields.is_empty() {
            return vec![Term::literal(eco_format!("COUNT_STAR({bag})"))];
        }
        let mut nested = |statement: String| {
            let alias = builder.own_name("items");
            block.push(format!("{alias} = {statement}"));
            alias
        };
        let mut columns: Vec<EcoString> = fields.iter().map(|field| eco_format!("{bag}.{field}")).collect();
        if self.call.is_distinct() || self.name == "collect_set" {
            let all = nested(format!(
                "FOREACH {bag} GENERATE {}",
                joined(fields.iter().zip(0..).map(|(field, index)| format!("{field} AS f{index}")), ", ")
            ));
            let different = nested(format!("DISTINCT {all}"));
            columns = (0..fields.len()).map(|index| eco_format!("{different}.f{index}")).collect();
        }
        let total = |function: &str, column: &EcoString| Term::literal(eco_format!("{function}({column})"));
        let first = &columns[0];
        let totals = match self.name {
            "count" => vec![total("COUNT", first)],
            "sum" => vec![total("SUM", first)],
            "min" => vec![total("MIN", first)],
            "max" => vec![total("MAX", first)],
            "avg" if self.call.data_type == Type::Unknown => vec![total("AVG", first)],
            "avg" => vec![total("COUNT", first), total("SUM", first)],
            "collect_list" | "collect_set" => {
                let all = nested(first.to_string());
                let known = nested(format!("FILTER {all} BY $0 IS NOT NULL"));
                let are_structs = self.call.operands[0].data_type.is(Family::STRUCT);
                vec![Term::name(if are_structs {
                    nested(format!("FOREACH {known} GENERATE FLATTEN($0)"))
                } else {
                    known
                })]
            }
            _ => [total("COUNT", first)].into_iter().chain(columns.iter().map(|column| total("SUM", column))).collect(),
        };
        totals.into_iter().map(|total| Term { may_be_null: !total.text.starts_with("COUNT"), ..total }).collect()
    }

    /// The value, from fields that hold the totals. Where there was no row at all, each of those is null.
    pub fn finish(&self, row: &mut Row, totals: &[Term]) -> Term {
        let (first, to) = (totals[0].clone(), &self.call.data_type);
        let from = self.call.operands.first().map_or(&Type::Void, |operand| &operand.data_type);
        let sum = |term: Term| Exact { whole: Exact::of(term.clone(), from).whole + 10, ..Exact::of(term, from) };
        match self.name {
            "count" => row.or(first, Term::literal("0L")),
            "collect_list" | "collect_set" if first.may_be_null => row.or(first, Term::literal("{}")),
            "min" | "max" => out_of_hive_order(first, to),
            "sum" if to.is(Family::DECIMAL) => row.fit_decimal(sum(first), to),
            "avg" if to.is(Family::DECIMAL) => {
                let operands = [
                    Exact { whole: Exact::of(first.clone(), from).whole, ..sum(totals[1].clone()) },
                    Exact::of(first, &Type::BigInt),
                ];
                row.decimal_arithmetic(Arithmetic::Divide, operands, to)
            }
            "avg" if from.is(Family::INTEGER) => Term::fill("(double)#1 / #0", totals),
            "avg" if *to != Type::Unknown => Term::fill("#1 / #0", totals),
            _ if totals.len() > 2 => statistic(row, self.name, totals),
            _ => first,
        }
    }
}

/// Each value, and the products that a variance or a correlation needs. As decimals they add up without any error.
fn moments(row: &mut Row, operands: &[Expr]) -> Vec<Term> {
    let exact = |operand: &Expr| {
        let number = match summed_as(&operand.data_type) {
            Type::Double | Type::Unknown => {
                let value = row.value_as(operand, &Type::Double);
                row.form("(#0 - #0 == 0.0 ? (bigdecimal)#0 : (bigdecimal)null)", [value])
            }
            _ => row.exact(operand).term,
        };
        row.share(number)
    };
    let values: Vec<Term> = operands.iter().map(exact).collect();
    let templates: &[&str] = if values.len() == 1 {
        &["#0", "#0 * #0"]
    } else {
        &["#0 * #1", "#0 + #1 * 0BD", "#1 + #0 * 0BD", "#0 * #0 + #1 * 0BD", "#1 * #1 + #0 * 0BD"]
    };
    templates.iter().map(|template| Term::fill(template, &values)).collect()
}

/// From the count and the sums of the [`moments`].
fn statistic(row: &mut Row, name: &str, totals: &[Term]) -> Term {
    let spread = |products: usize, a: usize, b: usize| {
        Term::fill("(double)((bigdecimal)#0 * #1 - #2 * #3)", &[0, products, a, b].map(|index| totals[index].clone()))
    };
    let joint = if totals.len() == 3 { spread(2, 1, 1) } else { spread(1, 2, 3) };
    let count = totals[0].clone();
    match name {
        "variance" | "covar_pop" => row.form("#0 / #1 / #1", [joint, count]),
        "var_samp" | "covar_samp" => row.form("#0 / #1 / (#1 - 1L)", [joint, count]),
        "stddev" => row.form("SQRT(#0 / #1 / #1)", [joint, count]),
        "stddev_samp" => row.form("SQRT(#0 / #1 / (#1 - 1L))", [joint, count]),
        _ => row.form("#0 / SQRT(#1 * #2)", [joint, spread(4, 2, 2), spread(5, 3, 3)]),
    }
}
