//! How an older Hive is made to compute a cast, an operator or a function that it lacks or computes otherwise.

use super::super::sql::Text;
use super::{Lack, dates, patterns};
use crate::functions::Function;
use crate::plan::HiveVersion::{self, V2_3, V3_1, V4_0};
use crate::plan::{Expr, Kind, Plan};
use crate::syntax::{Operator, Truth};
use crate::text::{joined, verbatim};
use crate::types::coercion::Arithmetic;
use crate::types::{Family, Type};

/// HiveQL that binds as tightly as a call, with a hole for each mention of an operand.
pub struct Form(String);

/// It stands on both sides of an operand's number. A literal never holds it bare.
const HOLE: char = '\0';

impl Form {
    /// Each piece of text, with the operand that follows it.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, Option<usize>)> {
        let mut parts = self.0.split(HOLE);
        std::iter::from_fn(move || Some((parts.next()?, parts.next().and_then(|number| number.parse().ok()))))
    }

    /// How often it has each of so many operands.
    pub(super) fn mentions(&self, operands: usize) -> Vec<usize> {
        let mut counts = vec![0; operands];
        self.pieces().filter_map(|(_, operand)| operand).for_each(|operand| counts[operand] += 1);
        counts
    }
}

/// [`of`], which is handed to the printer so that a program for Hive 4.0 alone can do without its code.
pub type Forms = fn(&Expr, &Plan) -> Result<Option<Form>, Lack>;

fn hole(operand: usize) -> String {
    format!("{HOLE}{operand}{HOLE}")
}

/// The first version that can give Hive 4.0's results for a function.
fn since(function: &Function) -> HiveVersion {
    match function.name() {
        "array_contains" => V2_3,
        name if name.starts_with("array_") => V4_0,
        "approx_distinct" | "percentile_cont" | "percentile_disc" | "sinh" | "cosh" | "tanh" | "quote"
        | "json_read" | "to_epoch_milli" => V4_0,
        "murmur_hash" | "width_bucket" => V3_1,
        _ => V2_3,
    }
}

/// Which calls of a function a version refuses, if it has the function.
fn limits(function: &Function, version: HiveVersion) -> Option<&'static str> {
    Some(match function.name() {
        _ if version == V4_0 => return None,
        "trim" | "ltrim" | "rtrim" => "characters that are not written out",
        "date_format" | "from_unixtime" | "unix_timestamp" | "to_unix_timestamp" => "some patterns",
        name if name.starts_with("mask") && name != "mask_hash" => "a value that is not text",
        _ if version == V3_1 => return None,
        "mask_hash" => "a value that is not a string",
        "round" | "bround" => "digits that vary by row",
        "add_months" => "a pattern",
        "from_utc_timestamp" | "to_utc_timestamp" => "a number in place of a time",
        "var_samp" | "stddev_samp" => "OVER",
        _ => return None,
    })
}

/// What Hive 3.1 and Hive 2.3 make of a function, as the reference says it.
pub fn support(function: &Function) -> [String; 2] {
    [V3_1, V2_3].map(|version| match limits(function, version) {
        _ if version < since(function) => "no".into(),
        Some(limits) => format!("not with {limits}"),
        None => "yes".into(),
    })
}

fn refusal(function: &Function, version: HiveVersion) -> Lack {
    format!("`{}` with {}", function.name(), limits(function, version).unwrap_or("these arguments"))
}

/// Hive 2.3 lacks the type, and the date functions of Hive 3.1 ignore its zone.
pub(super) fn has_type(data_type: &Type) -> Result<(), Lack> {
    let is_local = data_type.holds(&mut |part| *part == Type::TimestampLocal);
    if is_local { Err(format!("the type {}", Type::TimestampLocal)) } else { Ok(()) }
}

/// `None` where it is printed as for Hive 4.0.
pub fn of(expr: &Expr, plan: &Plan) -> Result<Option<Form>, Lack> {
    let version = plan.hive_version;
    let text = match &expr.kind {
        Kind::Cast if expr.operands.len() > 1 => return Err("CAST with FORMAT".into()),
        Kind::Cast => match expr.operands[0].as_text().and_then(|text| dates::literal(text, &expr.data_type)) {
            Some(literal) => Some(literal),
            None => cast(&hole(0), &expr.operands[0].data_type, &expr.data_type, version),
        },
        Kind::Operator(own) => operator(*own, &expr.operands, version)?,
        Kind::Call { function, distinct } => call(function, *distinct, &expr.operands, plan)?,
        // The form of an aggregate is more than one call.
        Kind::Over(_) => match expr.operands[0].kind {
            Kind::Call { function, .. } if of(&expr.operands[0], plan)?.is_some() => {
                return Err(refusal(function, version));
            }
            _ => None,
        },
        _ => None,
    };
    Ok(text.map(Form))
}

/// `None` where a plain CAST does.
pub fn cast(value: &str, from: &Type, to: &Type, version: HiveVersion) -> Option<String> {
    let as_text = |text: String| if *to == Type::String { text } else { format!("CAST({text} AS {to:#})") };
    Some(match (from, to) {
        _ if version == V4_0 => return None,
        // CAST takes no complex type, and an item that is missing is a null of its type.
        (Type::Void, _) if to.is(Family::COMPLEX) => format!("array({})[1]", of_nulls(to)),
        // The zeros that end a decimal are left out.
        (Type::Decimal(_, scale @ 1..), _) if to.is(Family::TEXT) => as_text(format!(
            "regexp_replace(regexp_replace(concat({value}, '.{}'), '([.].+)[.]', '$1'), '([.].{{{scale}}}).*', '$1')",
            "0".repeat(usize::from(*scale))
        )),
        _ if from.is(Family::INTERVAL) && to.is(Family::TEXT) => as_text(format!("concat({value}, '')")),
        _ if !from.is(Family::TEXT) => return None,
        (_, Type::Date) => dates::date(value),
        (_, Type::Timestamp) => dates::timestamp(value, true, version),
        // In Hive 2.3 only empty text is false, and blanks around a whole number make it null.
        (_, Type::Boolean) if version == V2_3 => {
            format!("(lower(CAST({value} AS STRING)) NOT IN ('false', 'no', 'off', '0', ''))")
        }
        _ if to.is(Family::INTEGER) && version == V2_3 => {
            format!(r"CAST(regexp_replace({value}, '^\\s+|\\s+$', '') AS {to:#})")
        }
        // Hive 3.1 skips them, and has no `trim` that would.
        _ if to.is(Family::INTEGER) => format!("CAST({value} AS {to:#})"),
        _ => return None,
    })
}

/// A value of just this type, with null wherever it can be.
pub fn of_nulls(data_type: &Type) -> String {
    let parts = || joined(data_type.parts().into_iter().map(of_nulls), ", ");
    match data_type {
        Type::Array(_) => format!("array({})", parts()),
        Type::Map(_) => format!("map({})", parts()),
        Type::Struct(fields) => {
            let field = |index: usize| {
                format!("{}, {}", Text(Type::field_in_script(fields, index)), of_nulls(&fields[index].1))
            };
            format!("named_struct({})", joined((0..fields.len()).map(field), ", "))
        }
        _ if data_type.is_vague() => "NULL".into(),
        _ => format!("CAST(NULL AS {data_type:#})"),
    }
}

/// The `nullif` of Hive 2.3 fails on values from a file.
fn null_if(value: &str, other: impl std::fmt::Display, version: HiveVersion) -> String {
    if version == V2_3 { format!("if({value} = {other}, NULL, {value})") } else { format!("nullif({value}, {other})") }
}

fn operator(operator: Operator, operands: &[Expr], version: HiveVersion) -> Result<Option<String>, Lack> {
    let (first, second) = (hole(0), hole(1));
    let place_of = |wanted: Type| operands.iter().position(|operand| operand.data_type == wanted);
    Ok(Some(match operator {
        Operator::Compare(_) if operands[0].data_type.is(Family::COMPLEX) => {
            return Err("a comparison of arrays, maps or structs".into());
        }
        Operator::Arithmetic(step) if operands[0].data_type == Type::Date && operands[1].data_type == Type::Int => {
            format!("{}({first}, {second})", if step == Arithmetic::Add { "date_add" } else { "date_sub" })
        }
        _ if version > V2_3 => return Ok(None),
        Operator::Arithmetic(_)
            if let (Some(time), Some(months)) = (place_of(Type::Timestamp), place_of(Type::IntervalYearMonth)) =>
        {
            dates::months_on(&hole(time), operator.spelling(), &hole(months))
        }
        Operator::Is { truth: Truth::True | Truth::False, .. } if operands[0].data_type.is(Family::FLOATING) => {
            return Err(format!("{} after a double", operator.spelling()));
        }
        Operator::LikeSome { .. } if operands[1..].iter().any(|pattern| pattern.as_text().is_none()) => {
            return Err(format!("{} with a pattern that is not written out", operator.spelling()));
        }
        Operator::Div if !operands[1].is_nonzero() => format!("({first} DIV {})", null_if(&second, 0, version)),
        Operator::Is { truth: truth @ (Truth::True | Truth::False), negated } => {
            let test = if (truth == Truth::True) == negated { "NOT " } else { "" };
            format!("coalesce({test}{first}, {negated})")
        }
        Operator::LikeSome { all, negated } => {
            let tests = (1..operands.len()).map(|pattern| format!("{first} LIKE {}", hole(pattern)));
            let some = format!("({})", joined(tests, if all { " AND " } else { " OR " }));
            if negated { format!("(NOT {some})") } else { some }
        }
        _ => return Ok(None),
    }))
}

fn call(function: &Function, distinct: bool, operands: &[Expr], plan: &Plan) -> Result<Option<String>, Lack> {
    let (name, version, first) = (function.name(), plan.hive_version, hole(0));
    let (clock, refused) = (dates::Clock::of(plan), || refusal(function, version));
    let pattern = |operand: &'_ Expr| match operand.as_text() {
        Some(text) => Ok(text.to_string()),
        None => Err(format!("`{name}` with a pattern that is not written out")),
    };
    let is_text = |operand: &Expr| operand.data_type.is(Family::TEXT);
    Ok(Some(match (name, operands) {
        ("array_slice", [array, start, length])
            if start.as_integer() == Some(0)
                && let Some(count) = limit_of(array, length) =>
        {
            first_items(&first, count).ok_or("a LIMIT that is not from 1 to 20 in a query over a bag")?
        }
        _ if version < since(function) => return Err(format!("the function `{name}`")),
        ("typeof", [value]) if !value.data_type.holds(&mut |part| *part == Type::Unknown) => {
            Text(&value.data_type).to_string()
        }
        ("typeof", _) => return Err("`typeof` of a value whose type is not declared".into()),
        ("trim" | "ltrim" | "rtrim", [_, characters]) => {
            trimmed(name, &first, characters.as_text().ok_or_else(refused)?)
        }
        // Hive 4.0 counts an emoji as two.
        ("instr", [_, part]) => {
            let doubled = |text: &str| format!(r"regexp_replace({text}, '[^\\x00-\\uffff]', '$0$0')");
            let is_plain = part.as_text().is_some_and(|text| text.chars().all(|c| c.len_utf16() == 1));
            format!("instr({}, {})", doubled(&first), if is_plain { hole(1) } else { doubled(&hole(1)) })
        }
        // It takes no bigint. As text, one that is too large gives null, as on Hive 4.0.
        ("substr", [_, numbers @ ..]) if numbers.iter().any(|it| it.data_type == Type::BigInt) => {
            let number = |index| format!("CAST(CAST({} AS STRING) AS INT)", hole(index));
            format!("substr({first}, {})", joined((1..operands.len()).map(number), ", "))
        }
        (_, [value, ..]) if name.starts_with("mask") && name != "mask_hash" && !is_text(value) => return Err(refused()),

        ("current_timestamp", _) => clock.now(),
        ("current_date", _) => format!("to_date({})", clock.now()),
        ("hour" | "minute" | "second", [value]) if is_text(value) => {
            format!("{name}({})", dates::time(&first, version))
        }
        ("date_format", [value, given]) => {
            let moment = if value.data_type == Type::Date { first } else { clock.existing(&first) };
            format!("date_format({moment}, {})", Text(patterns::for_writing(&pattern(given)?)?))
        }
        ("from_unixtime", [_]) => clock.written(&first, "yyyy-MM-dd HH:mm:ss"),
        ("from_unixtime", [_, given]) => clock.written(&first, &patterns::for_writing(&pattern(given)?)?),
        ("unix_timestamp" | "to_unix_timestamp", [value, rest @ ..]) => match rest {
            _ if !is_text(value) => clock.seconds(&first),
            [given] => clock.read(&first, &patterns::for_reading(&pattern(given)?)?),
            _ => clock.seconds(&dates::timestamp(&first, false, version)),
        },

        _ if version > V2_3 => return Ok(None),
        ("nullif", _) => null_if(&first, hole(1), version),
        // It would give a zero that has a sign, and that other operators fail on.
        ("abs", [number]) if number.data_type.is(Family::DECIMAL) => format!("greatest({first}, -{first})"),
        _ if function.is_aggregate
            && operands.iter().enumerate().any(|(index, it)| measures_time(function, index, it)) =>
        {
            return Err(format!("`{name}` of timestamps"));
        }
        // Hive 2.3 gives NaN, 0 for a sample of one, and MD5.
        ("asin" | "acos", _) => format!("if(abs(CAST({first} AS DOUBLE)) > 1, NULL, {name}({first}))"),
        ("var_samp" | "stddev_samp", _) => {
            let distinct = if distinct { "DISTINCT " } else { "" };
            format!("if(count({distinct}CAST({first} AS DOUBLE)) > 1, {name}({distinct}{first}), NULL)")
        }
        ("mask_hash", [value]) if value.data_type == Type::String => format!("sha2({first}, 256)"),
        ("mask_hash", _) | ("add_months", [_, _, _]) => return Err(refused()),
        ("round" | "bround", [_, digits]) if digits.reads_columns() => return Err(refused()),
        ("from_utc_timestamp" | "to_utc_timestamp", [value, _]) if !value.data_type.fits(Family::MOMENT) => {
            return Err(refused());
        }
        _ => return Ok(None),
    }))
}

/// Whether a timestamp counts as its seconds, which Hive 2.3 takes in the zone of its server.
fn measures_time(function: &Function, index: usize, operand: &Expr) -> bool {
    operand.data_type == Type::Timestamp && !Type::Date.is(function.parameter(index).family)
}

/// The LIMIT of a query over a bag is a slice, as long as the least of a number and the size before sorting.
fn limit_of(mut array: &Expr, length: &Expr) -> Option<i64> {
    while array.is_call_of(&["sort_array_by"]) {
        array = &array.operands[0];
    }
    let [count, size] = &length.operands[..] else { return None };
    count
        .as_integer()
        .filter(|_| length.is_call_of(&["least"]) && size.is_call_of(&["size"]) && size.operands[0] == *array)
}

fn first_items(array: &str, count: i64) -> Option<String> {
    if !(1..=20).contains(&count) {
        return None;
    }
    let items = joined((0..count).map(|index| format!("{array}[{index}]")), ", ");
    Some(format!("if(size({array}) > {count}, array({items}), {array})"))
}

fn trimmed(name: &str, text: &str, characters: &str) -> String {
    let run = if characters.is_empty() { String::new() } else { format!("[{}]+", verbatim(characters)) };
    let ends = [(name != "rtrim").then(|| format!("^{run}")), (name != "ltrim").then(|| format!(r"{run}\z"))];
    format!("regexp_replace({text}, {}, '')", Text(joined(ends.into_iter().flatten(), "|")))
}
