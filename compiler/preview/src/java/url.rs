//! The parts of a `java.net.URL`, which keeps them as they are written.

/// `part` is one of `parse_url`'s words.
pub fn part(url: &str, part: &str) -> Option<String> {
    let url = super::trim(url);
    let url = url.split_at_checked(4).filter(|(start, _)| start.eq_ignore_ascii_case("url:")).map_or(url, |it| it.1);
    let (protocol, rest) = url.split_once(':')?;
    let protocol = ["http", "https", "ftp", "file"].into_iter().find(|it| it.eq_ignore_ascii_case(protocol))?;
    let ((rest, reference), slashes) = (cut(rest, '#'), rest.bytes().take_while(|it| *it == b'/').count());
    let (rest, query) = cut(rest, '?');
    let (authority, path) = match slashes {
        2 | 3 => {
            let (authority, path) = rest[2..].split_at(rest[2..].find('/').unwrap_or(rest.len() - 2));
            (Some(authority), path)
        }
        _ => (None, rest),
    };
    let (user, place) = match authority.unwrap_or("").split_once('@') {
        Some((_, place)) if place.contains('@') => (None, ""),
        Some((user, place)) => (Some(user), place),
        None => (None, authority.unwrap_or("")),
    };
    let end = if place.starts_with('[') { place.find(']')? + 1 } else { place.find(':').unwrap_or(place.len()) };
    let (host, port) = place.split_at(end);
    if !matches!(port, "" | ":") && !port.strip_prefix(':')?.parse().is_ok_and(|port: i32| port >= -1) {
        return None;
    }
    let found = match part {
        "HOST" => Some(host),
        "PATH" => Some(path),
        "QUERY" => query,
        "REF" => reference,
        "PROTOCOL" => Some(protocol),
        "FILE" => return Some(query.map_or(path.into(), |query| format!("{path}?{query}"))),
        "AUTHORITY" => authority,
        "USERINFO" => user,
        _ => None,
    };
    found.map(Into::into)
}

fn cut(text: &str, mark: char) -> (&str, Option<&str>) {
    text.split_once(mark).map_or((text, None), |(before, after)| (before, Some(after)))
}
