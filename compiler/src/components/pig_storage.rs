//! How PigStorage makes values of its fields. It takes more spellings than Hive does.

use crate::types::Type;

/// The expression that gives Pig's value for `text`, which is one too. `None` for a type that both read alike.
pub fn pig_value(text: &str, to: &Type) -> Option<String> {
    let number = format!("CAST({text} AS double)");
    Some(match to {
        Type::Int => format!("if(abs({number} + 0.5D) < 2147483648.5D, CAST({number} AS int), NULL)"),
        // A double would lose the last digits of a long number.
        Type::BigInt => format!(
            r"coalesce(CAST(regexp_replace({text}, '^\\s+|(?<=\\d)[lL]?\\s*$', '') AS bigint), if(abs({number}) <= 9.223372036854775807E18, CAST({number} AS bigint), NULL))"
        ),
        Type::Float => format!("CAST({text} AS float)"),
        Type::Double => number,
        Type::Boolean => format!("CASE lower({text}) WHEN 'true' THEN true WHEN 'false' THEN false END"),
        _ => return None,
    })
}
