//! Lays out rows in columns for a terminal.

use crate::output::harmless;

/// Each line ends in a line break.
pub fn table(columns: &[String], rows: &[Vec<Option<String>>]) -> String {
    let mut lines: Vec<Vec<String>> = vec![columns.iter().map(|name| harmless(name)).collect()];
    lines.extend(rows.iter().map(|row| row.iter().map(|value| harmless(value.as_deref().unwrap_or("NULL"))).collect()));
    let width =
        |column| lines.iter().filter_map(|line| line.get(column)).map(|cell: &String| cell.chars().count()).max();
    let widths: Vec<usize> = (0..columns.len()).filter_map(width).collect();
    lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let lay_out = |line: &Vec<String>| {
        let cells: Vec<String> = line.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
        format!("{}\n", cells.join("  ").trim_end())
    };
    lines.iter().map(lay_out).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn columns_line_up() {
        let rows = [vec![Some("Zürich".to_owned()), None], vec![Some("a\tb".to_owned()), Some("7".to_owned())]];
        let table = super::table(&["city".to_owned(), "n".to_owned()], &rows);
        assert_eq!(table, "city    n\n------  ----\nZürich  NULL\na\\tb    7\n");
    }
}
