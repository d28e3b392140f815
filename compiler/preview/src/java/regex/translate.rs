//! Spells out all that Java means differently: its classes and letter case are ASCII's, and it has more line ends.

pub enum Fault {
    /// Java refuses it too.
    Invalid,
    Unsupported,
}

type Translated = Result<String, Fault>;

const DEEPEST: usize = 48;
const LONGEST: usize = 100_000;
const WORD: &str = r"[\p{L}\p{Nd}_]";

const ASCII_CLASSES: [(&str, &str); 13] = [
    ("Lower", "a-z"),
    ("Upper", "A-Z"),
    ("ASCII", r"\x00-\x7F"),
    ("Alpha", "a-zA-Z"),
    ("Digit", "0-9"),
    ("Alnum", "a-zA-Z0-9"),
    ("Punct", r"\x21-\x2F\x3A-\x40\x5B-\x60\x7B-\x7E"),
    ("Graph", r"\x21-\x7E"),
    ("Print", r"\x20-\x7E"),
    ("Blank", r"\x20\t"),
    ("Cntrl", r"\x00-\x1F\x7F"),
    ("XDigit", "0-9a-fA-F"),
    ("Space", r"\x09-\x0D\x20"),
];

#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    unicode_case: bool,
    dot_takes_all: bool,
    multiline: bool,
}

enum Escape {
    Char(char),
    Class(String),
}

struct Parser<'a> {
    rest: &'a str,
    flags: Flags,
    groups: usize,
    depth: usize,
    last_match: &'a str,
}

/// `last_match` stands for `\G`.
pub fn translate(source: &str, last_match: &str) -> Translated {
    if source.len() > LONGEST {
        return Err(Fault::Unsupported);
    }
    let mut parser = Parser { rest: &unquoted(source), flags: Flags::default(), groups: 0, depth: 0, last_match };
    let translated = parser.choices()?;
    if parser.rest.is_empty() { Ok(translated) } else { Err(Fault::Invalid) }
}

fn code(c: char) -> String {
    if c.is_ascii_alphabetic() { c.into() } else { format!(r"\x{{{:X}}}", u32::from(c)) }
}

/// With escapes in place of `\Q...\E`.
fn unquoted(mut source: &str) -> String {
    let mut plain = String::new();
    while let Some((before, after)) = source.split_once('\\') {
        plain.push_str(before);
        if let Some(quoted) = after.strip_prefix('Q') {
            let (quoted, rest) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
            plain.extend(quoted.chars().map(code));
            source = rest;
        } else {
            let (escaped, rest) = after.split_at(after.chars().next().map_or(0, char::len_utf8));
            plain.extend(["\\", escaped]);
            source = rest;
        }
    }
    plain + source
}

impl<'a> Parser<'a> {
    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Result<char, Fault> {
        let c = self.rest.chars().next().ok_or(Fault::Invalid)?;
        self.rest = &self.rest[c.len_utf8()..];
        Ok(c)
    }

    fn until(&mut self, end: char) -> Result<&'a str, Fault> {
        let (before, after) = self.rest.split_once(end).ok_or(Fault::Invalid)?;
        self.rest = after;
        Ok(before)
    }

    fn nested(&mut self, inside: impl FnOnce(&mut Self) -> Translated) -> Translated {
        self.depth += 1;
        let translated = if self.depth > DEEPEST { Err(Fault::Unsupported) } else { inside(self) };
        self.depth -= 1;
        translated
    }

    fn choices(&mut self) -> Translated {
        let mut all = String::new();
        while !self.rest.is_empty() && !self.rest.starts_with(')') {
            if self.eat("|") {
                all.push('|');
            } else {
                let atom = self.atom()?;
                all += &self.repeated(atom)?;
            }
        }
        Ok(all)
    }

    fn repeated(&mut self, atom: String) -> Translated {
        let count = match self.rest.chars().next() {
            Some('*' | '+' | '?') if atom.is_empty() => return Err(Fault::Invalid),
            Some('*' | '+' | '?') => self.next()?.to_string(),
            Some('{') => {
                let bounds = &self.until('}')?[1..];
                let (least, most) = bounds.split_once(',').unwrap_or((bounds, ""));
                let number = |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+'));
                if number(least).is_none() || !most.is_empty() && number(most) < number(least) {
                    return Err(Fault::Invalid);
                }
                format!("{{{bounds}}}")
            }
            _ => return Ok(atom),
        };
        Ok(if self.eat("+") {
            format!("(?>{atom}{count})")
        } else {
            atom + &count + if self.eat("?") { "?" } else { "" }
        })
    }

    fn atom(&mut self) -> Translated {
        const ENDS: &str = r"\n\r\x{85}\x{2028}\x{2029}";
        const OUTSIDE_CRLF: &str = r"(?!(?<=\r)\n)";
        let last_end = || format!(r"(?:(?=(?:\r\n|[{ENDS}])?\z){OUTSIDE_CRLF})");
        Ok(match self.next()? {
            '(' => self.nested(Self::group)?,
            '[' => self.nested(Self::class).map(|class| self.folded(class))?,
            '*' | '+' | '?' => return Err(Fault::Invalid),
            '{' if self.rest.starts_with(|c: char| c.is_ascii_digit()) => return Err(Fault::Unsupported),
            '{' => return Err(Fault::Invalid),
            '.' if self.flags.dot_takes_all => "(?s:.)".into(),
            '.' => format!("[^{ENDS}]"),
            '^' if self.flags.multiline => format!(r"(?:(?<![^{ENDS}])(?!\z){OUTSIDE_CRLF})"),
            '^' => r"\A".into(),
            '$' if self.flags.multiline => format!("(?:(?![^{ENDS}]){OUTSIDE_CRLF})"),
            '$' => last_end(),
            '\\' if self.eat("A") => r"\A".into(),
            '\\' if self.eat("z") => r"\z".into(),
            '\\' if self.eat("Z") => last_end(),
            '\\' if self.eat("G") => self.last_match.into(),
            '\\' if self.eat("R") => format!(r"(?:\r\n|[\x0B\x0C{ENDS}])"),
            '\\' if self.eat("b") => format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"),
            '\\' if self.eat("B") => format!("(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))"),
            '\\' if self.eat("k<") => self.until('>').map(|name| self.reference(name))?,
            '\\' if self.rest.starts_with(|c| matches!(c, '1'..='9')) => {
                let length = self.rest.bytes().take_while(u8::is_ascii_digit).count();
                let is_group = |end: &usize| self.rest[..*end].parse().is_ok_and(|number: usize| number <= self.groups);
                let (number, rest) = self.rest.split_at((2..=length).take_while(is_group).last().unwrap_or(1));
                self.rest = rest;
                self.reference(number)
            }
            '\\' => match self.escape()? {
                Escape::Char(c) => self.literal(c),
                Escape::Class(class) => class,
            },
            c => self.literal(c),
        })
    }

    fn reference(&self, group: &str) -> String {
        format!(r"(?{}:\k<{group}>)", if self.flags.ignores_case { "i" } else { "" })
    }

    fn folded(&self, part: String) -> String {
        if self.flags.ignores_case && self.flags.unicode_case { format!("(?i:{part})") } else { part }
    }

    fn literal(&self, c: char) -> String {
        self.folded(if self.flags.ignores_case { format!("[{}]", self.range(c, c)) } else { code(c) })
    }

    /// For a class, with the other case of its ASCII letters if case is ignored.
    fn range(&self, first: char, last: char) -> String {
        let others =
            ('A'..='z').filter(|c| self.flags.ignores_case && c.is_ascii_alphabetic() && (first..=last).contains(c));
        format!("{}-{}{}", code(first), code(last), String::from_iter(others.map(|c| char::from(c as u8 ^ 0x20))))
    }

    fn group(&mut self) -> Translated {
        let outer = self.flags;
        let start = if let Some(kind) = ["?:", "?=", "?!", "?>", "?<=", "?<!"].into_iter().find(|it| self.eat(it)) {
            kind.into()
        } else if self.eat("?<") {
            self.groups += 1;
            let name = self.until('>')?;
            let is_name = name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_ascii_alphanumeric());
            is_name.then(|| format!("?P<{name}>")).ok_or(Fault::Invalid)?
        } else if self.eat("?") {
            let mut is_on = true;
            loop {
                match self.next()? {
                    ')' => return Ok(String::new()),
                    ':' => break "?:".into(),
                    '-' => is_on = false,
                    'i' => self.flags.ignores_case = is_on,
                    'u' => self.flags.unicode_case = is_on,
                    's' => self.flags.dot_takes_all = is_on,
                    'm' => self.flags.multiline = is_on,
                    'x' | 'd' | 'U' | 'c' => return Err(Fault::Unsupported),
                    _ => return Err(Fault::Invalid),
                }
            }
        } else {
            self.groups += 1;
            String::new()
        };
        let inside = self.choices()?;
        self.flags = outer;
        if self.eat(")") { Ok(format!("({start}{inside})")) } else { Err(Fault::Invalid) }
    }

    fn class(&mut self) -> Translated {
        let mut class = String::from(if self.eat("^") { "[^" } else { "[" });
        let start = class.len();
        while class.len() == start || !self.eat("]") {
            if self.eat("[") {
                class += &self.nested(Self::class)?;
            } else if self.eat("&&") {
                if class.len() == start || self.rest.starts_with([']', '&']) {
                    return Err(Fault::Unsupported);
                }
                class += "&&";
            } else {
                class += &match self.member()? {
                    Escape::Class(class) => class,
                    Escape::Char(first)
                        if !self.rest.starts_with("-]") && !self.rest.starts_with("-[") && self.eat("-") =>
                    {
                        match self.member()? {
                            Escape::Char(last) if first <= last => self.range(first, last),
                            _ => return Err(Fault::Invalid),
                        }
                    }
                    Escape::Char(only) => self.range(only, only),
                };
            }
        }
        Ok(class + "]")
    }

    fn member(&mut self) -> Result<Escape, Fault> {
        if self.eat("\\") { self.escape() } else { self.next().map(Escape::Char) }
    }

    fn hex(&mut self, length: usize) -> Result<u32, Fault> {
        let (digits, rest) = self.rest.split_at_checked(length).ok_or(Fault::Invalid)?;
        self.rest = rest;
        u32::from_str_radix(digits, 16).map_err(|_| Fault::Invalid)
    }

    fn escape(&mut self) -> Result<Escape, Fault> {
        let letter = self.next()?;
        let class =
            |members: &str| Ok(Escape::Class(format!("[{}{members}]", if letter.is_uppercase() { "^" } else { "" })));
        let number = match letter {
            'd' | 'D' => return class("0-9"),
            'w' | 'W' => return class("a-zA-Z0-9_"),
            's' | 'S' => return class(r"\x09-\x0D\x20"),
            'h' | 'H' => return class(r"\x20\t\x{A0}\x{1680}\x{180E}\x{2000}-\x{200A}\x{202F}\x{205F}\x{3000}"),
            'v' | 'V' => return class(r"\x0A-\x0D\x{85}\x{2028}\x{2029}"),
            'p' | 'P' => return class(&self.property()?),
            't' => 9,
            'n' => 10,
            'f' => 12,
            'r' => 13,
            'a' => 7,
            'e' => 27,
            'c' => u32::from(self.next()?) ^ 64,
            'x' if self.eat("{") => u32::from_str_radix(self.until('}')?, 16).map_err(|_| Fault::Invalid)?,
            'x' => self.hex(2)?,
            'u' => match self.hex(4)? {
                high @ 0xd800..0xdc00 if self.eat(r"\u") => 0x10000 + ((high & 0x3ff) << 10) + (self.hex(4)? & 0x3ff),
                other => other,
            },
            '0' => {
                let most = if self.rest.starts_with(['0', '1', '2', '3']) { 3 } else { 2 };
                let length = self.rest.bytes().take(most).take_while(|it| matches!(it, b'0'..=b'7')).count();
                let (digits, rest) = self.rest.split_at(length);
                self.rest = rest;
                u32::from_str_radix(digits, 8).map_err(|_| Fault::Invalid)?
            }
            'N' | 'X' => return Err(Fault::Unsupported),
            _ if letter.is_ascii_alphanumeric() => return Err(Fault::Invalid),
            _ => letter.into(),
        };
        char::from_u32(number).map(Escape::Char).ok_or(Fault::Unsupported)
    }

    /// General categories and scripts are Unicode's in both.
    fn property(&mut self) -> Translated {
        let name = if self.eat("{") { self.until('}')?.into() } else { self.next()?.to_string() };
        let is_cased = ["Lower", "Upper", "Ll", "Lu", "Lt"].iter().any(|it| name.contains(it));
        let is_category = |name: &str| name.len() <= 2 && name.starts_with(char::is_uppercase);
        let bare = name.strip_prefix("Is").unwrap_or(&name);
        match ASCII_CLASSES.iter().find(|(own, _)| *own == name) {
            _ if is_cased && self.flags.ignores_case || !bare.chars().all(char::is_alphabetic) => {
                Err(Fault::Unsupported)
            }
            Some((_, members)) => Ok((*members).into()),
            None if is_category(bare) || ["IsAlphabetic", "IsLetter"].contains(&&*name) => Ok(format!(r"\p{{{bare}}}")),
            None if bare != name => Ok(format!(r"\p{{sc={bare}}}")),
            None => Err(Fault::Unsupported),
        }
    }
}
