//! The Pig form of each function that has one.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::arithmetic::{HALF_EVEN, HALF_UP};
use super::text::{BYTES, LENGTH};
use crate::functions::Function;
use crate::pig::latin;
use crate::pig::preamble::Need;
use crate::pig::row::Row;
use crate::pig::term::Term;
use crate::plan::Expr;
use crate::syntax::{Comparison, Truth};
use crate::types::Type;
use crate::types::coercion::Arithmetic;

pub const NO_COUNTERPART: &str = "it has nothing that does the same";

enum Form {
    /// The arguments are cast to these types, and are `#0`, `#1` and so on. It gives null for any null.
    Template(&'static [Type], &'static str),
    /// The same for a Java method, which would fail the job on a null.
    Java(Need, &'static [Type], &'static str),
    /// A template over the datetime of the first argument's day, and of the second's.
    OfDays(&'static str),
    Code(fn(&mut Row, &Expr) -> Term),
}

use Form::{Code, Java, OfDays, Template};

const DOUBLE: &[Type] = &[Type::Double];
const TEXT: &[Type] = &[Type::String];
const TEXTS: &[Type] = &[Type::String, Type::String, Type::String];
const DATE: &[Type] = &[Type::Date];
const TIMESTAMP: &[Type] = &[Type::Timestamp];
const IN_UTC: &str = "Only in the time zone UTC.";

/// Each with what it cannot do.
#[rustfmt::skip]
static FORMS: &[(&str, Form, &str)] = &[
    ("if", Code(|row, call| row.case(false, &call.operands, &call.data_type)), ""),
    ("coalesce", Code(|row, call| row.coalesce(call)), ""),
    ("nullif", Code(|row, call| row.null_if(call)), ""),
    ("isnull", Code(|row, call| row.is(&call.operands[0], Truth::Null, false)), ""),
    ("isnotnull", Code(|row, call| row.is(&call.operands[0], Truth::Null, true)), ""),
    ("greatest", Code(|row, call| row.extreme(call, Comparison::GreaterOrEqual)), "Not of text beside other values."),
    ("least", Code(|row, call| row.extreme(call, Comparison::LessOrEqual)), "Not of text beside other values."),
    ("md5", Java(Need::Md5, TEXT, "Md5(#0)"), ""),
    ("sha1", Java(Need::Sha1, TEXT, "Sha1(#0)"), ""),
    ("sha2", Code(|row, call| row.digest(call)), "Not 224 bits."),

    ("abs", Code(|row, call| { let value = row.value_as(&call.operands[0], &call.data_type); row.magnitude(value, &call.data_type) }), ""),
    ("sign", Code(|row, call| row.sign(call)), ""),
    ("positive", Code(|row, call| row.value(&call.operands[0])), ""),
    ("negative", Code(|row, call| row.negate(call)), ""),
    ("round", Code(|row, call| row.round(call, HALF_UP)), "For a whole number, the digits are written out."),
    ("bround", Code(|row, call| row.round(call, HALF_EVEN)), "Only for a float or a double."),
    ("floor", Code(|row, call| row.whole(call, true)), ""),
    ("ceil", Code(|row, call| row.whole(call, false)), ""),
    ("mod", Code(|row, call| row.arithmetic(Arithmetic::Remainder, call)), ""),
    ("pmod", Code(|row, call| row.positive_remainder(call)), ""),
    ("power", Java(Need::Power, &[Type::Double, Type::Double], "Power(#0, #1)"), ""),
    ("sqrt", Template(DOUBLE, "(#0 + 0.0 < 0.0 ? (double)null : SQRT(#0))"), ""),
    ("cbrt", Code(|row, call| Term::call("CBRT", &[row.nearest(&call.operands[0], &Type::Double)])), ""),
    ("exp", Template(DOUBLE, "EXP(#0)"), ""),
    ("ln", Template(DOUBLE, LN), ""),
    ("log", Code(log), ""),
    ("log10", Template(DOUBLE, "(#0 <= 0.0 ? (double)null : LOG10(#0))"), ""),
    ("log2", Template(DOUBLE, "(#0 <= 0.0 ? (double)null : LOG(#0) / LOG(2.0))"), ""),
    ("sin", Template(DOUBLE, "SIN(#0)"), ""),
    ("cos", Template(DOUBLE, "COS(#0)"), ""),
    ("tan", Template(DOUBLE, "TAN(#0)"), ""),
    ("asin", Template(DOUBLE, "(#0 < -1.0 OR #0 > 1.0 ? (double)null : ASIN(#0))"), ""),
    ("acos", Template(DOUBLE, "(#0 < -1.0 OR #0 > 1.0 ? (double)null : ACOS(#0))"), ""),
    ("atan", Template(DOUBLE, "ATAN(#0)"), ""),
    ("sinh", Template(DOUBLE, "SINH(#0)"), ""),
    ("cosh", Template(DOUBLE, "COSH(#0)"), ""),
    ("tanh", Template(DOUBLE, "TANH(#0)"), ""),
    ("degrees", Template(DOUBLE, "#0 * 57.29577951308232"), ""),
    ("radians", Template(DOUBLE, "#0 * 0.017453292519943295"), ""),
    ("pi", Template(&[], "3.141592653589793"), ""),
    ("e", Template(&[], "2.718281828459045"), ""),
    ("rand", Code(random), "Without a seed."),

    ("concat", Code(|row, call| row.concat(call)), ""),
    ("concat_ws", Code(|row, call| row.concat_ws(call)), ""),
    ("length", Template(TEXT, LENGTH), ""),
    ("character_length", Template(TEXT, LENGTH), ""),
    ("octet_length", Java(Need::Encode, TEXT, BYTES), ""),
    ("upper", Code(|row, call| { let text = Term::call("UPPER", &[row.text(&call.operands[0])]); row.as_result(text, call) }), ""),
    ("lower", Code(|row, call| { let text = Term::call("LOWER", &[row.text(&call.operands[0])]); row.as_result(text, call) }), ""),
    ("trim", Code(|row, call| row.trim(call, [true, true])), "Characters are ASCII, and written out."),
    ("ltrim", Code(|row, call| row.trim(call, [true, false])), "Characters are ASCII, and written out."),
    ("rtrim", Code(|row, call| row.trim(call, [false, true])), "Characters are ASCII, and written out."),
    ("lpad", Code(|row, call| row.pad(call, Need::LeftPad)), ""),
    ("rpad", Code(|row, call| row.pad(call, Need::RightPad)), ""),
    ("substr", Code(|row, call| row.substr(call)), ""),
    ("instr", Template(TEXTS, "(#0 == '' ? INDEXOF(#0, #1) * 0 : INDEXOF(#0, #1) + 1)"), ""),
    ("locate", Code(|row, call| row.locate(call)), ""),
    ("replace", Code(|row, call| row.replace(call)), ""),
    ("reverse", Java(Need::Reverse, TEXT, "Reverse(#0)"), ""),
    ("repeat", Java(Need::Repeat, &[Type::String, Type::Int], "Repeat(#0, #1)"), ""),
    ("space", Java(Need::Repeat, &[Type::Int], "Repeat(' ', #0)"), ""),
    ("split", Template(TEXTS, "(bag{tuple(chararray)})STRSPLITTOBAG(#0, #1, -1)"), ""),
    ("regexp_extract", Code(|row, call| row.regexp_extract(call)), ""),
    ("regexp_replace", Code(regexp_replace), ""),

    ("current_date", Code(|row, call| row.now(call)), IN_UTC),
    ("current_timestamp", Code(|row, call| row.now(call)), "Only in the time zone UTC, and in whole seconds."),
    ("year", Template(DATE, "(int)SUBSTRING(#0, 0, 4)"), ""),
    ("quarter", Template(DATE, "((int)SUBSTRING(#0, 5, 7) + 2) / 3"), ""),
    ("month", Template(DATE, "(int)SUBSTRING(#0, 5, 7)"), ""),
    ("weekofyear", OfDays("GetWeek(#0)"), ""),
    ("day", Template(DATE, "(int)SUBSTRING(#0, 8, 10)"), ""),
    ("dayofweek", OfDays("(int)ToString(#0, 'e') % 7 + 1"), ""),
    ("hour", Template(TIMESTAMP, "(int)SUBSTRING(#0, 11, 13)"), ""),
    ("minute", Template(TIMESTAMP, "(int)SUBSTRING(#0, 14, 16)"), ""),
    ("second", Template(TIMESTAMP, "(int)SUBSTRING(#0, 17, 19)"), ""),
    ("to_date", Code(|row, call| row.value_as(&call.operands[0], &Type::Date)), ""),
    ("date_add", Code(|row, call| row.add_days([&call.operands[0], &call.operands[1]], false)), ""),
    ("date_sub", Code(|row, call| row.add_days([&call.operands[0], &call.operands[1]], true)), ""),
    ("datediff", OfDays("(int)DaysBetween(#0, #1)"), ""),
    ("add_months", Code(|row, call| row.add_months(call)), "Without a pattern."),
    ("last_day", OfDays("ToString(AddDuration(AddDuration(ToDate(ToString(#0, 'yyyy-MM'), 'yyyy-MM', 'UTC'), 'P1M'), 'P-1D'), 'yyyy-MM-dd')"), ""),
    ("trunc", Code(|row, call| row.trunc(call)), "Only of a date, to a unit that is written out."),
    ("date_format", Code(|row, call| row.date_format(call)), "With the letters y, M, d, D, E, H, h, m, s, S and a. The time of day only in UTC."),
    ("unix_timestamp", Code(|row, call| row.seconds_since_1970(call)), "Only in the time zone UTC. A pattern has yyyy, MM and dd, and perhaps HH, mm and ss."),
    ("to_unix_timestamp", Code(|row, call| row.seconds_since_1970(call)), "Only in the time zone UTC. A pattern has yyyy, MM and dd, and perhaps HH, mm and ss."),
    ("from_unixtime", Code(|row, call| row.time_of_seconds(call)), "Only in the time zone UTC, with a pattern as for `date_format`."),

    ("array", Code(|row, call| row.array(call)), "With at least one item. Structs in it are written out."),
    ("struct", Code(|row, call| row.tuple(call)), ""),
    ("named_struct", Code(|row, call| row.tuple(call)), ""),
    ("size", Code(|row, call| row.size(call)), ""),
    ("array_contains", Code(|row, call| row.array_contains(call)), "Not for structs or arrays."),
];

const LN: &str = "(#0 <= 0.0 ? (double)null : LOG(#0))";

fn log(row: &mut Row, call: &Expr) -> Term {
    let mut arguments = row.values(&call.operands, &Type::Double);
    row.form_of(
        if arguments.len() == 1 { LN } else { "(#0 <= 1.0 OR #1 <= 0.0 ? (double)null : LOG(#1) / LOG(#0))" },
        &mut arguments,
    )
}

fn random(row: &mut Row, call: &Expr) -> Term {
    match call.operands.is_empty() {
        true => row.field("random", Term::literal("RANDOM()"), ""),
        false => row.refuse("`rand` with a seed", "it would draw other numbers"),
    }
}

fn regexp_replace(row: &mut Row, call: &Expr) -> Term {
    let replacement = row.shared(&call.operands[2], &Type::String);
    let replaced =
        Term::call("REPLACE", &[row.text(&call.operands[0]), row.text(&call.operands[1]), replacement.clone()]);
    row.unless_null(&[replacement], replaced, &Type::String)
}

fn find(name: &str) -> Option<&'static (&'static str, Form, &'static str)> {
    static INDEX: LazyLock<HashMap<&str, &(&str, Form, &str)>> =
        LazyLock::new(|| FORMS.iter().map(|entry| (entry.0, entry)).collect());
    INDEX.get(name).copied()
}

pub fn limits(name: &str) -> Option<&'static str> {
    find(name).map(|(.., limits)| *limits)
}

impl Row<'_, '_> {
    pub(super) fn call(&mut self, function: &Function, call: &Expr) -> Term {
        let Some((_, form, _)) = find(function.name()) else {
            self.builder.refused_types.push(call.data_type.clone());
            return self.refuse(format_args!("`{}`", function.name()), NO_COUNTERPART);
        };
        let passes_on = matches!(function.name(), "if" | "coalesce" | "array" | "struct" | "named_struct");
        if !(latin::can_hold(&call.data_type) || passes_on && latin::can_carry(&call.data_type)) {
            return self.refuse_type(&call.data_type);
        }
        let operands = call.operands.iter();
        match form {
            Template(types, template) => {
                let mut arguments: Vec<Term> =
                    operands.zip(*types).map(|(operand, to)| self.value_as(operand, to)).collect();
                self.form_of(template, &mut arguments)
            }
            Java(need, types, template) => {
                self.need(*need);
                let argument = |(operand, to)| {
                    let value = self.nearest(operand, to);
                    self.share(value)
                };
                let arguments: Vec<Term> = operands.zip(*types).map(argument).collect();
                self.unless_null(&arguments, Term::fill(template, &arguments), &call.data_type)
            }
            OfDays(template) => {
                let mut days: Vec<Term> = operands.map(|operand| self.day(operand)).collect();
                self.form_of(template, &mut days)
            }
            Code(print) => print(self, call),
        }
    }
}
