//! Lays out the profiles of a node's columns.

use drover_preview::{Bar, Profile, Rows, Stop};
use serde_json::json;

use crate::output::harmless;

const BAR_WIDTH: usize = 30;
const VALUE_WIDTH: usize = 30;

pub fn describe(rows: &Rows, json: bool) -> Result<String, Stop> {
    let mut text = String::new();
    for (index, column) in rows.columns.iter().enumerate().filter(|(index, _)| rows.unknown(*index).is_none()) {
        let profile = rows.profile(index)?;
        if json {
            let mut line = json!(profile);
            (line["name"], line["type"], line["rows"]) =
                (json!(column.name), json!(column.data_type), json!(rows.count.rows));
            text += &format!("{line}\n");
        } else {
            text += &format!("{} {}: {}\n", harmless(&column.name), column.data_type, for_people(&profile));
        }
    }
    Ok(text)
}

fn range(first: &str, last: &str) -> String {
    let short = |value: &str| {
        harmless(
            &value.chars().take(VALUE_WIDTH).chain(value.chars().nth(VALUE_WIDTH).map(|_| '…')).collect::<String>(),
        )
    };
    if first == last { short(first) } else { format!("{} to {}", short(first), short(last)) }
}

fn for_people(profile: &Profile) -> String {
    let Profile { nulls, distinct, min, max, histogram } = profile;
    let extent = min.as_ref().zip(max.as_ref()).map_or(String::new(), |(min, max)| format!(", {}", range(min, max)));
    let label = |bar: &Bar| bar.values.as_ref().map_or(String::new(), |[first, last]| range(first, last));
    let width = histogram.iter().map(|bar| label(bar).chars().count()).max().unwrap_or(0);
    let most = histogram.iter().map(|bar| bar.rows).max().unwrap_or(0).max(1);
    let line = |bar: &Bar| {
        let (digits, length) = (most.to_string().len(), (bar.rows * BAR_WIDTH).div_ceil(most));
        format!("  {:width$}  {:digits$} {}", label(bar), bar.rows, "▇".repeat(length)).trim_end().to_owned() + "\n"
    };
    format!("{nulls} null, {distinct} different{extent}\n{}", String::from_iter(histogram.iter().map(line)))
}
