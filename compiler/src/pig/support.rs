//! What Pig can do, for the reference. Each text names the limits, and is empty if there are none.

use super::expr::{aggregates, functions};
use crate::components::Component;
use crate::functions::{Context, Function};

#[rustfmt::skip]
const COMPONENTS: [(&str, &str); 21] = [
    ("read", "With a `table`, [Hive does it](../mixed.md#tables-for-pig). Otherwise no binary or `timestamp with local time zone` column may be used. In text, there are no maps, and arrays, bags and structs hold plain values and need a format with no `escape`. The kind is `delimited`, `csv`, or `custom` with a `pigFunction` and no partition keys. Text is UTF-8, and its lines end in a line break."),
    ("where", ""),
    ("select", "`distinct` takes no array or struct."),
    ("join", "`replicated` serves an inner or a left join, `merge` an inner one, and `skewed` any but a semi join. Each needs an equality. Elsewhere it is left out, with a warning."),
    ("groupBy", "No key is an array or a struct."),
    ("sortBy", "No key is an array or a struct. `sortBy` gives one order for all rows, and with `distributeBy`, or as `clusterBy`, uses one reducer."),
    ("limit", ""),
    ("unionAll", ""),
    ("window", "A partition must fit in memory. Over a frame there are `count`, `sum`, `avg`, `min` and `max`, whose time grows with the frame's length. A RANGE is only the default one. `first_value` and `last_value` do not skip nulls. Values that come from another row are plain."),
    ("dedupe", "No key is an array or a struct."),
    ("split", ""),
    ("sample", ""),
    ("assert", ""),
    ("script", "Its `engine` is `pig`."),
    ("group", "No key is an array or a struct. `using` is left out, with a warning."),
    ("coGroup", "As for Group."),
    ("explode", "Arrays and bags, not maps."),
    ("store", "With a `table`, Hive does it. Otherwise the path, with any static partition's value, has no space, bracket, comma, semicolon, quote or backslash. Types and formats as for Read. A line separator ends in a line feed."),
    ("mapReduceJava", "It runs beside Pig, whose limits on types hold for its rows."),
    ("mapReduceJar", "As for Java MapReduce."),
    ("set", "Resources are jars. A function is a Pig `EvalFunc`, or is in a `file`. Settings that begin with `hive.` are left out."),
];

/// The operators that Pig lacks or limits. It has all others.
#[rustfmt::skip]
pub const OPERATORS: [(&str, Option<&str>); 8] = [
    ("`&`, `|`, `^`, `~`", None),
    ("`CAST(... FORMAT ...)`", None),
    ("Comparisons", Some("Not of arrays or structs.")),
    ("`IS TRUE`, `IS FALSE`", Some("Of a condition or a whole number.")),
    ("`LIKE`", Some("The pattern is written out, and the value is no char.")),
    ("`[]`", Some("On an array or a bag of plain values, at a position that is written out. On a map, with a key that is written out.")),
    ("`INTERVAL`", Some("A whole number of one unit, added to or taken from a date or a timestamp.")),
    ("A query over a bag", Some("Inside it, nothing else works on an array item by item, as `array_contains` and `concat_ws` do.")),
];

/// `None` if Pig lacks it.
pub fn of_component(component: &Component) -> Option<&'static str> {
    COMPONENTS.into_iter().find(|(kind, _)| *kind == component.kind).map(|(_, limits)| limits)
}

/// `None` if Pig lacks it.
pub fn of_function(function: &Function) -> Option<&'static str> {
    match function.name() {
        _ if function.context != Context::Any => Some(""),
        name if function.is_aggregate => aggregates::NAMES.contains(&name).then_some(""),
        name => functions::limits(name),
    }
}
