//! Which of its inputs' rows a Join drops or multiplies.

use drover_compiler::Value;
use drover_preview::JoinCounts;

use crate::answers::{Change, Note, grouped};

/// `rows` is what the Join gives.
pub fn changes(node: &Value, join: JoinCounts, rows: usize) -> [Option<Change>; 2] {
    let kind = node.get("type").as_str().unwrap_or("inner").to_lowercase();
    let is_filter = matches!(kind.as_str(), "semi" | "anti");
    let unmatched = |side: usize| join.rows[side] - join.matched[side];
    let kept = |side: usize| if kind == "full" || kind == ["left", "right"][side] { unmatched(side) } else { 0 };
    let pairs = rows.saturating_sub(kept(0) + kept(1));
    // As a rule the other side is a table to look things up in, whose rows serve many times or never.
    let main = usize::from(kind == "right");
    let multiplies = !is_filter && join.repeated[main] > 0;
    [0, 1].map(|side| {
        let dropped = match is_filter {
            true if side == main => join.rows[side].saturating_sub(rows),
            true => 0,
            false => unmatched(side) - kept(side),
        };
        let added = if multiplies { pairs.saturating_sub(join.matched[side]) } else { 0 };
        let input = node.get("inputs").items().get(side)?.as_str()?;
        let partner = if kind == "anti" { "a partner" } else { "no partner" };
        let [lost, all, repeated, copies] = [dropped, join.rows[side], join.repeated[side], added].map(grouped);
        let sentences = [
            (dropped > 0).then(|| format!("Rows of `{input}` dropped for having {partner}: {lost} of {all}.")),
            (added > 0).then(|| format!("Rows of `{input}` with several partners: {repeated}, which adds {copies}.")),
        ];
        let text = Vec::from_iter(sentences.into_iter().flatten()).join(" ");
        let is_warning = side == main && !is_filter && kind != "cross";
        (dropped + added > 0).then_some(Change { dropped, added, note: Note { is_warning, text } })
    })
}
