//! Dates, timestamps and zones, as Hive reads and moves them.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone, TimeZoneDatabase};
use jiff::{SignedDuration, Span};

use crate::java::trim;
use crate::stop::{Outcome, Stop, lacks};

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

pub fn out_of_range<T>(_: T) -> Stop {
    lacks("a date outside the years 1 to 9999")
}

/// Hive's own functions disagree about the others.
pub fn in_range(time: Result<DateTime, jiff::Error>) -> Outcome<DateTime> {
    time.ok().filter(|time| time.year() > 0).ok_or_else(|| out_of_range(()))
}

pub fn since_1970(time: DateTime) -> SignedDuration {
    time.duration_since(EPOCH)
}

pub fn day_number(date: Date) -> i64 {
    since_1970(date.into()).as_secs() / 86400
}

pub fn plus_days(date: Date, days: i64) -> Outcome<Date> {
    Ok(in_range(DateTime::from(date).checked_add(SignedDuration::from_secs(days.saturating_mul(86400))))?.date())
}

pub fn plus_months(time: DateTime, months: i64) -> Outcome<DateTime> {
    in_range(Span::new().try_months(months).and_then(|months| time.checked_add(months)))
}

/// Takes that many digits off the start of the text.
pub fn number(text: &mut &str, least: usize, most: usize) -> Option<i64> {
    let length = text.bytes().take(most).take_while(u8::is_ascii_digit).count();
    let (digits, rest) = text.split_at(length);
    *text = rest;
    digits.parse().ok().filter(|_| length >= least)
}

fn marked(text: &mut &str, mark: char, least: usize) -> Option<i8> {
    *text = text.strip_prefix(mark)?;
    number(text, least, 2).map(|it| it as i8)
}

/// `least` is 2 where all parts must have their leading zeros.
fn day(text: &mut &str, least: usize) -> Option<Date> {
    Date::new(number(text, least * least, 4)? as i16, marked(text, '-', least)?, marked(text, '-', least)?).ok()
}

fn clock(text: &mut &str, mark: char, least: usize) -> Option<Time> {
    let (hour, minute) = (marked(text, mark, least)?, marked(text, ':', least)?);
    if mark == 'T' && text.is_empty() {
        return Time::new(hour, minute, 0, 0).ok();
    }
    let (second, mut nanos) = (marked(text, ':', least)?, 0);
    if let Some(fraction) = text.strip_prefix('.') {
        *text = fraction;
        nanos = number(text, 1, 9)? * 10_i64.pow(9 - (fraction.len() - text.len()) as u32);
    }
    Time::new(hour, minute, second, nanos as i32).ok()
}

/// The date that the text begins with.
pub fn leading_date(text: &str) -> Option<Date> {
    let rest = &mut trim(text);
    day(rest, 1).filter(|_| !rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// A date and a time, with nothing after them.
pub fn whole_timestamp(text: &str) -> Option<DateTime> {
    let (mark, least) = if text.contains('T') { ('T', 2) } else { (' ', 1) };
    let rest = &mut trim(text);
    Some(day(rest, least)?.to_datetime(clock(rest, mark, least)?)).filter(|_| rest.is_empty())
}

/// What a cast makes of text. A zone after the time is dropped, and with anything else there the time is too.
pub fn cast_timestamp(text: &str) -> Outcome<Option<DateTime>> {
    let text = trim(text);
    if let Some(time) = whole_timestamp(text) {
        return Ok(Some(time));
    }
    if clock(&mut format!("T{text}").as_str(), 'T', 2).is_some() {
        return Err(lacks(format_args!("the time \"{text}\" with no date, which Hive takes for today's")));
    }
    let with_suffix = || {
        let rest = &mut { text };
        let date = day(rest, 1)?;
        let time = if rest.starts_with('T') { clock(rest, 'T', 2)? } else { clock(rest, ' ', 1)? };
        // Digits past the ninth are cut.
        let suffix = if text.contains('.') { rest.trim_start_matches(|c: char| c.is_ascii_digit()) } else { *rest };
        let is_padded =
            || day(&mut { text }, 2).is_some() && clock(&mut text.get(10..).unwrap_or(""), ' ', 2).is_some();
        let is_zone = || {
            let name = suffix.strip_prefix(' ').unwrap_or(suffix);
            is_padded() && zone(name).is_some() && (name.contains([':', '/']) || !name.contains(['+', '-']))
        };
        (suffix.is_empty() || is_zone()).then(|| date.to_datetime(time))
    };
    Ok(with_suffix().or_else(|| leading_date(text).map(Into::into)))
}

/// `+8`, `-0330`, `+05:30`.
pub fn offset(text: &str) -> Option<Offset> {
    let rest = &mut text.strip_prefix(['+', '-'])?;
    let hours = number(rest, 1, 2)?;
    *rest = rest.strip_prefix(':').unwrap_or(rest);
    let minutes = if rest.is_empty() { 0 } else { number(rest, 2, 2).filter(|it| *it < 60 && rest.is_empty())? };
    let seconds = (hours <= 18).then_some(hours * 3600 + minutes * 60)? as i32;
    Offset::from_seconds(if text.starts_with('-') { -seconds } else { seconds }).ok()
}

/// By one of Java's names, which heed letter case.
pub fn zone(name: &str) -> Option<TimeZone> {
    let signed = ["UTC", "GMT", "UT"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    match offset(signed) {
        _ if signed.is_empty() && !name.is_empty() || name == "Z" => Some(TimeZone::UTC),
        Some(offset) => Some(TimeZone::fixed(offset)),
        None => TimeZoneDatabase::bundled().get(name).ok().filter(|zone| zone.iana_name() == Some(name)),
    }
}

/// A time that the clocks show twice is the first, and one that they skip moves on by the gap.
pub fn instant(time: DateTime, zone: &TimeZone) -> Outcome<jiff::Timestamp> {
    zone.to_timestamp(time).map_err(out_of_range)
}

/// Rounds down, before 1970 too.
pub fn epoch_second(instant: jiff::Timestamp) -> i64 {
    instant.as_nanosecond().div_euclid(1_000_000_000) as i64
}
