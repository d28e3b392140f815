//! Rows as CSV by RFC 4180, in which null is nothing and the empty text is `""`.

const BYTE_ORDER_MARK: &str = "\u{FEFF}";
/// What makes a spreadsheet take a cell for a formula. Some take the full-width forms too.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
/// A spreadsheet that is set to another separator begins a cell after these, and does not see our quotes.
const OTHER_BREAKS: [char; 4] = [';', '\t', '\n', '\r'];

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// With a byte order mark, and an apostrophe wherever a formula could begin.
    Spreadsheet,
    Exact,
}

impl Style {
    pub fn header(self, columns: &[String]) -> String {
        let start = if self == Self::Spreadsheet { BYTE_ORDER_MARK } else { "" };
        start.to_owned() + &self.lines(columns.iter().map(|name| Some(name.as_str())), columns.len())
    }

    pub fn lines<'a>(self, values: impl Iterator<Item = Option<&'a str>>, width: usize) -> String {
        let mut text = String::new();
        for (value, column) in values.zip((1..=width).cycle()) {
            value.inspect(|value| self.write(value, &mut text));
            text.push_str(if column == width { "\r\n" } else { "," });
        }
        text
    }

    fn write(self, value: &str, text: &mut String) {
        let is_quoted = value.is_empty() || value.bytes().any(|byte| b",\";\t\n\r".contains(&byte));
        let is_guarded = self == Self::Spreadsheet;
        if !is_quoted {
            text.extend((is_guarded && may_be_formula(value) && !is_number(value)).then_some('\''));
            return text.push_str(value);
        }
        text.push('"');
        for piece in value.split_inclusive(OTHER_BREAKS) {
            text.extend((is_guarded && may_be_formula(piece)).then_some('\''));
            text.push_str(&piece.replace('"', "\"\""));
        }
        text.push('"');
    }
}

fn may_be_formula(text: &str) -> bool {
    text.trim_start_matches(|c: char| c.is_whitespace() || c.is_control() || c == '"').starts_with(FORMULA_SIGNS)
}

fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_finite)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn line(style: Style, value: &str) -> String {
        style.lines([Some(value), None].into_iter(), 2)
    }

    #[test]
    fn formulas_become_text_and_numbers_stay() {
        let cases = [
            ("=1+1", "'=1+1"),
            (" @SUM(A1)", "' @SUM(A1)"),
            ("-1+1", "'-1+1"),
            ("-Infinity", "'-Infinity"),
            ("＝1", "'＝1"),
            ("\t=1", "\"\t'=1\""),
            ("a;=1", "\"a;'=1\""),
            ("-1.5E-7", "-1.5E-7"),
            ("a-b", "a-b"),
            ("", "\"\""),
            ("say \"a,b\"", "\"say \"\"a,b\"\"\""),
        ];
        cases.iter().for_each(|(value, cell)| assert_eq!(line(Style::Spreadsheet, value), format!("{cell},\r\n")));
        assert_eq!(Style::Spreadsheet.header(&["=a".to_owned()]), "\u{FEFF}'=a\r\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn a_value_reads_back_and_no_cell_is_a_formula(value in "[-=+@＝ ,;\"\t\r\na1é]{0,8}") {
            let read = |style| {
                let line = line(style, &value);
                let cell = line.strip_suffix(",\r\n").unwrap();
                match cell.strip_prefix('"') {
                    Some(rest) => rest.strip_suffix('"').unwrap().replace("\"\"", "\""),
                    None => Some(cell.to_owned()).filter(|cell| !cell.contains([',', '"', '\r', '\n'])).unwrap(),
                }
            };
            prop_assert_eq!(&read(Style::Exact), &value);
            let safe = read(Style::Spreadsheet);
            prop_assert_eq!(&safe.replace('\'', ""), &value);
            for cell in safe.split([';', '\t', '\r', '\n']).filter(|_| safe.parse::<f64>().is_err()) {
                prop_assert!(!cell.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝']));
            }
        }
    }
}
