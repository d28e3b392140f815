//! As much of a node's rows as the page can draw at once.

use drover_compiler::types::Family;
use drover_preview::{Bar, NoteKind, Rows};

use crate::answers::{Column, Count, Note, Profile, Range, Table};

const ROWS: usize = 100;
const COLUMNS: usize = 200;
const CELLS: usize = 2000;
const CHARACTERS: usize = 200;

pub fn of(rows: &Rows, count: Count) -> Table {
    let (sampled, others): (Vec<_>, Vec<_>) = rows.count.notes.iter().partition(|it| it.kind == NoteKind::Sampled);
    let note = |note: &drover_preview::Note| Note {
        is_warning: matches!(note.kind, NoteKind::Cut | NoteKind::Warning),
        text: format!("`{}`: {}.", note.node, note.message.trim_end_matches('.')),
    };
    let mut notes = Vec::from_iter(count.sides.iter().flatten().map(|change| change.note.clone()));
    notes.extend(others.into_iter().map(note));
    let width = rows.columns.len().min(COLUMNS);
    if width < rows.columns.len() {
        let text = format!("Only the first {width} of {} columns are shown.", rows.columns.len());
        notes.push(Note { is_warning: true, text });
    }
    let column = |(index, column): (usize, &drover_compiler::Column)| {
        let (profile, is_known) = (rows.profile(index), rows.unknown(index).is_none());
        if let Err(stop) = &profile {
            let lack = if is_known { "has no profile" } else { "is not known" };
            notes.push(Note { is_warning: true, text: format!("`{}` {lack}. {}.", column.name, stop.message) });
        }
        Column {
            name: column.name.to_string(),
            data_type: column.data_type.to_string(),
            is_numeric: column.data_type.is(Family::NUMBER),
            is_known,
            profile: profile.ok().map(labelled),
        }
    };
    let columns = rows.columns[..width].iter().enumerate().map(column).collect();
    let cells = |row| (0..width).map(|column| Some(short(&rows.cell(row, column)?.text()?))).collect();
    let shown = count.rows.min(ROWS).min(CELLS / width.max(1));
    Table { count, is_sampled: !sampled.is_empty(), notes, columns, rows: (0..shown).map(cells).collect() }
}

fn labelled(profile: drover_preview::Profile) -> Profile {
    let bar = |bar: Bar| (bar.values.map(range).unwrap_or_default(), bar.rows);
    Profile {
        nulls: profile.nulls,
        distinct: profile.distinct,
        range: profile.min.zip(profile.max).map(|ends| range(ends.into())),
        bars: profile.histogram.into_iter().map(bar).collect(),
    }
}

fn range(ends: Range) -> Range {
    ends.map(|text| if text.is_empty() { "\"\"".into() } else { short(&text) })
}

/// The start of a value, on one line.
fn short(text: &str) -> String {
    let start = text.chars().take(CHARACTERS).map(|c| if matches!(c, '\n' | '\r') { '↵' } else { c });
    start.chain(text.chars().nth(CHARACTERS).map(|_| '…')).collect()
}
