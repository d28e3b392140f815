//! What the preview adds to cards and wires.

use leptos::prelude::*;

use crate::model::answers::{Reason, Stop, grouped};
use crate::model::geometry::Point;
use crate::model::graph::{Outlet, Port, Wire};
use crate::model::words::{counted, say, t};
use crate::state::{Preview, Stage};

/// An output's number of rows. Only the node where a cause lies says why there is none.
pub fn row_count(outlet: Outlet) -> AnyView {
    let counts = expect_context::<Preview>().counts;
    let mark = Memo::new(move |_| match counts.read().get(&outlet)? {
        Ok(count) => {
            Some((counted(&grouped(count.rows), "{count} row") + if count.is_cut { t(", cut") } else { "" }, "tally"))
        }
        Err(Stop { node, .. }) if *node != *outlet.node => None,
        Err(Stop { reason, .. }) => match reason {
            Reason::Fails => Some((t("Fails on these rows").into(), "tally error")),
            Reason::NoSample => Some((t("No sample").into(), "tally none")),
            Reason::Beyond => Some((t("No preview").into(), "tally none")),
            Reason::Broken => None,
        },
    });
    (move || mark.get().map(|(text, class)| view! { <small class=class>{text}</small> })).into_any()
}

/// Where a wire enters a Join, how many of its rows are dropped and how many copies are added.
pub fn join_mark(wire: &Wire) -> Option<AnyView> {
    let Port::Input(side @ (0 | 1)) = wire.port else { return None };
    let (counts, stage, wire) = (expect_context::<Preview>().counts, expect_context::<Stage>(), wire.clone());
    let join = Outlet::plain(&wire.to);
    let change = Memo::new(move |_| counts.read().get(&join)?.as_ref().ok()?.sides[side].clone());
    let mark = move || {
        let change = change.get()?;
        let Point { x, y } = stage.ends(&wire)?.1 - Point::new(9.0, 0.0);
        let figures = [('+', change.added), ('−', change.dropped)].into_iter().filter(|&(_, rows)| rows > 0);
        let figures = Vec::from_iter(figures.map(|(sign, rows)| format!("{sign}{}", compact(rows))));
        // The left input's stand above its wire and the right one's below, clear of each other.
        let top = if side == 0 { y + 6.0 - 11.0 * figures.len() as f64 } else { y + 13.0 };
        let line = |(index, text): (usize, String)| view! { <text x=x y=top + 11.0 * index as f64>{text}</text> };
        Some(view! {
            <g class="change" class:warning=change.note.is_warning>
                <title>{say(&change.note.text).replace('`', "")}</title>
                {figures.into_iter().enumerate().map(line).collect_view()}
            </g>
        })
    };
    Some(mark.into_any())
}

/// Short enough for the gap between two cards.
fn compact(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        1000..1_000_000 => format!("{}k", number / 1000),
        _ => format!("{}M", number / 1_000_000),
    }
}
