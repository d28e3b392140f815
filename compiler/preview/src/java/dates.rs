//! The patterns of `java.time`, in American English.

use drover_compiler::MONTHS;
use jiff::ZonedDateTime;
use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::tz::{Offset, TimeZone};

use crate::stop::{Outcome, Stop, excerpt, lacks};
use crate::values::time;

pub const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

pub struct Pattern<'a> {
    source: &'a str,
    /// Each is a letter and how often it stands, or with 0 a character that stands for itself.
    runs: Vec<(char, usize)>,
}

impl<'a> Pattern<'a> {
    pub fn new(source: &'a str) -> Outcome<Self> {
        let mut pattern = Self { source, runs: Vec::new() };
        let (mut is_quoted, mut rest) = (false, source.chars().peekable());
        while let Some(c) = rest.next() {
            match c {
                '\'' if rest.next_if_eq(&'\'').is_some() => pattern.runs.push((c, 0)),
                '\'' => is_quoted = !is_quoted,
                'a'..='z' | 'A'..='Z' | '[' | ']' | '{' | '}' | '#' if !is_quoted => {
                    pattern.runs.push((c, 1 + std::iter::from_fn(|| rest.next_if_eq(&c)).count()));
                }
                _ => pattern.runs.push((c, 0)),
            }
        }
        if is_quoted { Err(pattern.unsupported()) } else { Ok(pattern) }
    }

    pub fn unsupported(&self) -> Stop {
        lacks(format_args!("the date pattern \"{}\"", excerpt(self.source)))
    }

    /// Whether `SimpleDateFormat` writes the same.
    pub fn is_simple(&self) -> bool {
        self.runs
            .iter()
            .all(|&(letter, count)| count == 0 || "yMdDEHhkKmsa".contains(letter) || (letter, count) == ('S', 3))
    }

    pub fn format(&self, time: &ZonedDateTime) -> Outcome<String> {
        time::in_range(Ok(time.datetime()))?;
        self.runs.iter().map(|&(letter, count)| field(letter, count, time).ok_or_else(|| self.unsupported())).collect()
    }

    /// The time that clocks in the zone show. `None` if the text does not fit.
    pub fn parse(&self, mut text: &str, zone: &TimeZone) -> Outcome<Option<DateTime>> {
        let (mut fields, mut fits) = (Fields::default(), true);
        for (index, &(letter, count)) in self.runs.iter().enumerate() {
            let value = match (letter, count, widths(letter, count)) {
                (_, 0, _) => name(&mut text, [letter.encode_utf8(&mut [0; 4]) as &str]),
                (_, _, Some((least, most))) => {
                    // A number of any width leaves their digits to the numbers that touch it.
                    let later = self.runs[index + 1..].iter().map_while(|&(letter, count)| widths(letter, count));
                    let kept: usize = later.map_while(|(least, most)| (least == most).then_some(least)).sum();
                    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
                    let length = digits.saturating_sub(kept).clamp(least, most);
                    time::number(&mut text, least, length).filter(|_| count != 4 || length == 4 || letter == 'S')
                }
                ('M' | 'L', 3 | 4, _) => name(&mut text, MONTHS.map(|it| shortened(it, count))),
                ('E', 1..=4, _) => name(&mut text, WEEKDAYS.map(|it| shortened(it, count))),
                ('a', 1, _) => name(&mut text, ["AM", "PM"]),
                ('X' | 'x' | 'Z', 1..=3, _) => offset(&mut text, letter, count),
                _ => return Err(self.unsupported()),
            };
            fits &= value.is_some_and(|value| count == 0 || fields.set(letter, count, value));
        }
        if !fits || !text.is_empty() {
            return Ok(None);
        }
        let Some((time, offset)) = fields.resolve() else { return Ok(None) };
        let Some(offset) = offset else { return Ok(Some(time)) };
        Ok(Some(zone.to_datetime(offset.to_timestamp(time).map_err(time::out_of_range)?)))
    }
}

fn shortened(name: &str, count: usize) -> &str {
    match count {
        4 => name,
        5 => &name[..1],
        _ => &name[..3],
    }
}

/// Weeks begin on Sunday, and the first is the one with 1 January. Gives the year that it belongs to, and its number.
fn week(date: Date) -> Option<(i16, i16)> {
    let saturday =
        if date.weekday() == Weekday::Saturday { date } else { date.nth_weekday(1, Weekday::Saturday).ok()? };
    Some((saturday.year(), (saturday.day_of_year() - 1) / 7 + 1))
}

fn field(letter: char, count: usize, time: &ZonedDateTime) -> Option<String> {
    let (hour, quarter, weekday) = (i16::from(time.hour()), (time.month() + 2) / 3, time.weekday());
    let year = |year: i16| if count == 2 { year % 100 } else { year };
    let number: i16 = match (letter, count) {
        (_, 0) => return Some(letter.into()),
        ('y' | 'u', ..=9) => year(time.year()),
        ('Y', ..=9) => year(week(time.date())?.0),
        ('w', ..=2) => week(time.date())?.1,
        ('M' | 'L', ..=2) => time.month().into(),
        ('M' | 'L', ..=5) => return Some(shortened(MONTHS[time.month() as usize - 1], count).into()),
        ('Q' | 'q', ..=2) => quarter.into(),
        ('Q', 3) => return Some(format!("Q{quarter}")),
        ('d', ..=2) => time.day().into(),
        ('D', ..=3) => time.day_of_year(),
        ('e', ..=2) | ('c', 1) => weekday.to_sunday_one_offset().into(),
        ('E' | 'e', ..=5) => return Some(shortened(WEEKDAYS[weekday.to_monday_zero_offset() as usize], count).into()),
        ('G', ..=3) => return Some("AD".into()),
        ('a', 1) => return Some(if hour < 12 { "AM" } else { "PM" }.into()),
        ('H', ..=2) => hour,
        ('k', ..=2) => (hour + 23) % 24 + 1,
        ('K', ..=2) => hour % 12,
        ('h', ..=2) => (hour + 11) % 12 + 1,
        ('m', ..=2) => time.minute().into(),
        ('s', ..=2) => time.second().into(),
        ('S', ..=9) => return Some(format!("{:09}", time.subsec_nanosecond())[..count].into()),
        ('X', ..=3) if time.offset() == Offset::UTC => return Some("Z".into()),
        ('X' | 'x' | 'Z', ..=3) => {
            let (sign, minutes) =
                (if time.offset().is_negative() { '-' } else { '+' }, time.offset().seconds().abs() / 60);
            let colon = if count == 3 && letter != 'Z' { ":" } else { "" };
            let is_short = count == 1 && letter != 'Z' && minutes % 60 == 0;
            let end = if is_short { String::new() } else { format!("{colon}{:02}", minutes % 60) };
            return Some(format!("{sign}{:02}{end}", minutes / 60));
        }
        _ => return None,
    };
    Some(format!("{number:0count$}"))
}

/// The fewest and the most digits of a number.
fn widths(letter: char, count: usize) -> Option<(usize, usize)> {
    match (letter, count) {
        ('y' | 'u' | 'M' | 'L' | 'd' | 'H' | 'h' | 'm' | 's', 2) | ('S', 1..=9) | ('D', 3) => Some((count, count)),
        ('y' | 'u', 1..=4) | ('M' | 'L' | 'd' | 'D' | 'H' | 'h' | 'm' | 's', 1) => Some((count, 18)),
        _ => None,
    }
}

/// Takes one of the names off the text, and gives its place from 1.
fn name<const N: usize>(text: &mut &str, names: [&str; N]) -> Option<i64> {
    let rest =
        |name: &str| text.split_at_checked(name.len()).filter(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1);
    let (rest, place) = names.into_iter().zip(1..).find_map(|(name, place)| Some((rest(name)?, place)))?;
    *text = rest;
    Some(place)
}

/// In seconds.
fn offset(text: &mut &str, letter: char, count: usize) -> Option<i64> {
    if letter == 'X' && name(text, ["Z"]).is_some() {
        return Some(0);
    }
    let (sign, hours) = (3 - 2 * name(text, ["+", "-"])?, time::number(text, 2, 2)?);
    if count == 3 && letter != 'Z' {
        name(text, [":"])?;
    }
    let is_short = count == 1 && letter != 'Z' && !text.starts_with(|c: char| c.is_ascii_digit());
    let minutes = if is_short { 0 } else { time::number(text, 2, 2).filter(|it| *it < 60)? };
    (hours <= 18).then_some(sign * (hours * 3600 + minutes * 60))
}

/// What a text has given, by letter.
#[derive(Default)]
struct Fields(Vec<(char, i64)>);

impl Fields {
    fn get(&self, letter: char) -> Option<i64> {
        self.0.iter().find(|(own, _)| *own == letter).map(|(_, value)| *value)
    }

    /// Whether it agrees with what was given before.
    fn set(&mut self, letter: char, count: usize, value: i64) -> bool {
        let (letter, value) = match letter {
            'y' | 'u' => ('y', if count == 2 { 2000 + value } else { value }),
            'S' => ('S', value * 10_i64.pow(9 - count as u32)),
            'L' => ('M', value),
            'x' | 'Z' => ('X', value),
            _ => (letter, value),
        };
        self.0.push((letter, value));
        self.get(letter) == Some(value)
    }

    /// A day past the end of its month is the last. A time that lacks a part is midnight.
    fn resolve(&self) -> Option<(DateTime, Option<Offset>)> {
        let within = |letter, most: i64| self.get(letter).map_or(Some(0), |it| (it <= most).then_some(it as i8));
        let year = self.get('y').filter(|it| (1..=9999).contains(it))? as i16;
        let date = match self.get('D') {
            Some(day) if self.get('d').is_none() => {
                Date::new(year, 1, 1).ok()?.with().day_of_year(day.try_into().ok()?).build()
            }
            _ => {
                let month = Date::new(year, within('M', 12)?, 1).ok()?;
                Date::new(year, month.month(), within('d', 31)?.min(month.days_in_month()))
            }
        };
        let date = date
            .ok()
            .filter(|date| self.get('E').is_none_or(|it| it == i64::from(date.weekday().to_monday_one_offset())))?;
        let hour = match (self.get('H'), self.get('h'), self.get('a')) {
            (Some(hour), _, half) if half.is_none_or(|half| half == hour / 12 + 1) => Some(within('H', 24)?),
            (Some(_), ..) => return None,
            (_, Some(_), half) => within('h', 12).map(|hour| half.map(|half| hour % 12 + 12 * (half as i8 - 1)))?,
            _ => None,
        };
        let (minute, second, nanos) = (within('m', 59)?, within('s', 59)?, self.get('S').unwrap_or(0) as i32);
        let has_gap = [('m', 's'), ('s', 'S')]
            .iter()
            .any(|(large, small)| self.get(*large).is_none() && self.get(*small).is_some());
        let time = match hour.filter(|_| !has_gap) {
            None => return Some((date.into(), None)),
            Some(24) if (minute, second, nanos) == (0, 0, 0) => date.tomorrow().ok()?.into(),
            Some(hour) => date.to_datetime(Time::new(hour, minute, second, nanos).ok()?),
        };
        Some((time, self.get('X').and_then(|seconds| Offset::from_seconds(seconds as i32).ok())))
    }
}
