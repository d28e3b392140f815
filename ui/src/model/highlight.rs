//! Colours a line of the compiler's own HiveQL or Pig Latin, in which keywords are the only words in capitals.

/// A part of a line, with its CSS class unless it is plain.
pub type Piece<'a> = (Option<&'static str>, &'a str);

pub fn pieces(line: &str) -> Vec<Piece<'_>> {
    // Pig's commands on files are the exception, and their paths have no quotes.
    if let Some((command, paths)) = line.find(' ').map(|end| line.split_at(end))
        && (command == "rmf" || command == "fs" && paths.starts_with(" -"))
    {
        return vec![(Some("keyword"), command), (None, paths)];
    }
    cut(line, token)
}

/// `token` gives the class and the length of what a text begins with.
pub fn cut(line: &str, mut token: impl FnMut(&str) -> (Option<&'static str>, usize)) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let (mut plain_from, mut at) = (0, 0);
    while at < line.len() {
        let (class, length) = token(&line[at..]);
        if class.is_some() {
            pieces.extend([(None, &line[plain_from..at]), (class, &line[at..at + length])]);
            plain_from = at + length;
        }
        at += length;
    }
    pieces.push((None, &line[plain_from..]));
    pieces.retain(|(_, text)| !text.is_empty());
    pieces
}

fn token(text: &str) -> (Option<&'static str>, usize) {
    let word = first_word(text);
    match text.chars().next().unwrap_or_default() {
        '-' if text.starts_with("--") => (Some("comment"), text.len()),
        '$' if text.starts_with("${") => (Some("literal"), text.find('}').map_or(text.len(), |end| end + 1)),
        // A column's position or a parameter of Pig's.
        '$' => (None, 1 + first_word(&text[1..]).len()),
        '%' if matches!(first_word(&text[1..]), "declare" | "default") => {
            (Some("keyword"), 1 + first_word(&text[1..]).len())
        }
        quote @ ('\'' | '"') => (Some("string"), quoted_length(text, quote)),
        '`' => (None, quoted_length(text, '`')),
        '0'..='9' => (Some("literal"), word.len()),
        _ if word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase()) => (Some("keyword"), word.len()),
        first => (None, word.len().max(first.len_utf8())),
    }
}

pub fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

pub fn quoted_length(text: &str, quote: char) -> usize {
    let mut escaped = false;
    let closes = |character: char| {
        let closes = character == quote && !escaped;
        escaped = character == '\\' && !escaped;
        closes
    };
    text[1..].find(closes).map_or(text.len(), |end| end + 2)
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotes_hide_keywords_and_comments() {
        let expected = [
            (Some("keyword"), "WHERE"),
            (None, " `AND` = "),
            (Some("string"), r"'é\' -- OR'"),
            (None, " + x1 "),
            (Some("comment"), "-- 1"),
        ];
        assert_eq!(super::pieces(r"WHERE `AND` = 'é\' -- OR' + x1 -- 1"), expected);
    }

    #[test]
    fn pig_has_commands_and_positions() {
        assert_eq!(super::pieces("fs -mv /2024/EU /x"), [(Some("keyword"), "fs"), (None, " -mv /2024/EU /x")]);
        assert_eq!(super::pieces("%declare a $0"), [(Some("keyword"), "%declare"), (None, " a $0")]);
    }
}
