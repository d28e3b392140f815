use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;

use super::numbers::{rounded, truncated};
use super::vocabulary::*;
use crate::java::dates::{Pattern, WEEKDAYS};
use crate::values::time::{self, day_number, epoch_second, instant, out_of_range, plus_days};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    strict("current_date", &[], |it| give(it.session.zone()?.to_datetime(now(it)).date())),
    strict("current_timestamp", &[], |it| give(it.session.zone()?.to_datetime(now(it)))),
    strict("year", &[Day], |it| part(it, |time| if time.year() > 0 { time.year() } else { 1 }, |months| months / 12, None)),
    strict("quarter", &[Day], |it| give((it.date(0).month() + 2) / 3)),
    strict("month", &[Day], |it| part(it, |time| time.month().into(), |months| months % 12, None)),
    strict("weekofyear", &[Given], |it| give(leading_date(it).map(|date| date.iso_week_date().week()))),
    strict("day", &[Day], |it| part(it, |time| time.day().into(), |_| 0, Some(|seconds| seconds / 86400))),
    strict("dayofweek", &[Given], |it| give(leading_date(it).map(|date| date.weekday().to_sunday_one_offset()))),
    strict("hour", &[Moment], |it| part(it, |time| time.hour().into(), |_| 0, Some(|seconds| seconds / 3600 % 24))),
    strict("minute", &[Moment], |it| part(it, |time| time.minute().into(), |_| 0, Some(|seconds| seconds / 60 % 60))),
    strict("second", &[Moment], |it| part(it, |time| time.second().into(), |_| 0, Some(|seconds| seconds % 60))),
    strict("to_date", &[Given], |it| give(leading_date(it))),
    strict("date_add", &[Given], |it| give(leading_date(it).map(|date| plus_days(date, it.int(1))).transpose()?)),
    strict("date_sub", &[Given], |it| give(leading_date(it).map(|date| plus_days(date, -it.int(1))).transpose()?)),
    strict("datediff", &[Day], |it| give(day_number(it.date(0)) - day_number(it.date(1)))),
    lenient("add_months", &[Moment, Given], add_months),
    lenient("months_between", &[Moment, Moment, Given], months_between),
    strict("last_day", &[Day], |it| give(it.date(0).last_of_month().to_string())),
    strict("next_day", &[Day, Text], next_day),
    strict("trunc", &[Given], |it| if *it.returns == Type::String { give(first_day(it).map(|date| date.to_string())) } else { truncated(it) }),
    strict("date_format", &[Moment, Text], |it| formatted(it, instant(it.time(0), it.session.zone()?)?)),
    strict("unix_timestamp", &[Given], |it| if it.values.is_empty() { give(epoch_second(now(it))) } else { unix_time(it) }),
    strict("to_unix_timestamp", &[Given], unix_time),
    strict("from_unixtime", &[Given], |it| formatted(it, jiff::Timestamp::from_second(it.int(0)).map_err(out_of_range)?)),
    strict("to_epoch_milli", &[Moment], |it| give(time::since_1970(it.time(0)).as_nanos().div_euclid(1_000_000) as i64)),
    strict("from_utc_timestamp", &[Given, Text], |it| moved(it, &TimeZone::UTC, &zone(it.text(1))?)),
    strict("to_utc_timestamp", &[Given, Text], |it| moved(it, &zone(it.text(1))?, &TimeZone::UTC)),
    strict("floor_year", &[Moment], |it| midnight(it.date(0).first_of_year())),
    strict("floor_quarter", &[Moment], |it| midnight(first_of_quarter(it.date(0)))),
    strict("floor_month", &[Moment], |it| midnight(it.date(0).first_of_month())),
    strict("floor_week", &[Moment], |it| midnight(plus_days(it.date(0), (-it.date(0).weekday().to_monday_zero_offset()).into())?)),
    strict("floor_day", &[Moment], |it| midnight(it.date(0))),
    strict("floor_hour", &[Moment], |it| give(it.date(0).at(it.time(0).hour(), 0, 0, 0))),
    strict("floor_minute", &[Moment], |it| give(it.date(0).at(it.time(0).hour(), it.time(0).minute(), 0, 0))),
    strict("floor_second", &[Moment], |it| give(it.date(0).at(it.time(0).hour(), it.time(0).minute(), it.time(0).second(), 0))),
];

fn now(call: &Call) -> jiff::Timestamp {
    call.session.note(NoteKind::Varies, "The rows depend on the current time");
    call.session.now
}

/// Of a time, or of an interval in months or in seconds.
fn part(
    call: &Call,
    of_time: fn(DateTime) -> i16,
    of_months: fn(i32) -> i32,
    of_seconds: Option<fn(i64) -> i64>,
) -> Outcome<Value> {
    match (&call[0], of_seconds) {
        (Value::Months(months), None) => give(of_months(*months)),
        (Value::Duration(duration), Some(of_seconds)) => give(of_seconds(duration.as_secs())),
        (Value::Months(_) | Value::Duration(_), _) => Err(fails("The interval has no such part")),
        _ => give(of_time(call.time(0))),
    }
}

/// Unlike a cast, these functions look only at the start of a text.
fn leading_date(call: &Call) -> Option<Date> {
    if let Value::Text(text) = &call[0] { time::leading_date(text) } else { Some(call.date(0)) }
}

fn midnight(date: Date) -> Outcome<Value> {
    give(date.to_datetime(Time::midnight()))
}

fn first_of_quarter(date: Date) -> Date {
    Date::new(date.year(), (date.month() - 1) / 3 * 3 + 1, 1).unwrap_or(date)
}

fn first_day(call: &Call) -> Option<Date> {
    let date = leading_date(call)?;
    match call.text(1) {
        "MONTH" | "MON" | "MM" => Some(date.first_of_month()),
        "QUARTER" | "Q" => Some(first_of_quarter(date)),
        "YEAR" | "YYYY" | "YY" => Some(date.first_of_year()),
        _ => None,
    }
}

fn is_last_day(time: DateTime) -> bool {
    time.day() == time.days_in_month()
}

fn add_months(call: &Call) -> Outcome<Value> {
    if call[0].is_null() || call[1].is_null() {
        return Ok(Value::Null);
    }
    let (later, pattern) =
        (time::plus_months(call.time(0), call.int(1))?, Pattern::new(call.text_or(2, "yyyy-MM-dd"))?);
    let later = if is_last_day(call.time(0)) { later.last_of_month() } else { later };
    if !pattern.is_simple() {
        return Err(pattern.unsupported());
    }
    give(pattern.format(&later.to_zoned_datetime(TimeZone::UTC).map_err(out_of_range)?)?)
}

fn months_between(call: &Call) -> Outcome<Value> {
    let (end, start) = (call.time(0), call.time(1));
    let months = f64::from(end.year() - start.year()) * 12.0 + f64::from(end.month() - start.month());
    let seconds = |time: DateTime| time.duration_since(time.date().first_of_month().into()).as_secs() as f64;
    let exact = months + (seconds(end) - seconds(start)) / (31.0 * 86400.0);
    if call[0].is_null() || call[1].is_null() {
        Ok(Value::Null)
    } else if end.day() == start.day() || is_last_day(end) && is_last_day(start) {
        give(months)
    } else if call.values.len() > 2 && !call[2].is_true() {
        give(exact)
    } else {
        Ok(rounded(&exact.into(), 8, bigdecimal::RoundingMode::HalfUp, call.returns))
    }
}

fn next_day(call: &Call) -> Outcome<Value> {
    let is_named = |name: &&str| [&name[..2], &name[..3], name].iter().any(|it| it.eq_ignore_ascii_case(call.text(1)));
    let Some(weekday) = WEEKDAYS.iter().position(is_named) else { return Ok(Value::Null) };
    let days = (weekday as i64 + 6 - i64::from(call.date(0).weekday().to_monday_zero_offset())) % 7 + 1;
    give(plus_days(call.date(0), days)?.to_string())
}

/// The call's second argument.
fn pattern<'a>(call: &'a Call) -> Outcome<Pattern<'a>> {
    match call.session.has_usual_patterns {
        true => Pattern::new(call.text_or(1, "uuuu-MM-dd HH:mm:ss")),
        false => Err(lacks("date patterns under a hive.datetime setting")),
    }
}

fn formatted(call: &Call, instant: jiff::Timestamp) -> Outcome<Value> {
    give(pattern(call)?.format(&instant.to_zoned_datetime(call.session.zone()?.clone()))?)
}

fn unix_time(call: &Call) -> Outcome<Value> {
    let (zone, pattern) = (call.session.zone()?, pattern(call)?);
    let time = match (&call[0], &call[1]) {
        (Value::Text(text), Value::Null) => time::whole_timestamp(text),
        (Value::Text(text), _) => pattern.parse(text, zone)?,
        _ => Some(call.time(0)),
    };
    give(time.map(|time| instant(time, zone)).transpose()?.map(epoch_second))
}

/// Java takes a name that it does not know for UTC, and it knows fewer spellings of an offset here.
fn zone(name: &str) -> Outcome<TimeZone> {
    let is_offset = name.strip_prefix("UTC").unwrap_or(name).starts_with(['+', '-']);
    match name {
        "PST" => time::zone("America/Los_Angeles"),
        "CST" => time::zone("America/Chicago"),
        "EST" => time::zone("-05"),
        "MST" => time::zone("-07"),
        "IST" => time::zone("Asia/Kolkata"),
        "JST" => time::zone("Asia/Tokyo"),
        "CTT" => time::zone("Asia/Shanghai"),
        _ if is_offset => Some(TimeZone::UTC),
        _ => time::zone(name),
    }
    .ok_or_else(|| lacks(format_args!("the time zone {}", crate::stop::excerpt(name))))
}

fn moved(call: &Call, from: &TimeZone, to: &TimeZone) -> Outcome<Value> {
    let time = match &call[0] {
        Value::Text(text) => time::cast_timestamp(text)?,
        Value::Date(_) | Value::Timestamp(_) => Some(call.time(0)),
        Value::Int(millis) => {
            Some(TimeZone::UTC.to_datetime(jiff::Timestamp::from_millisecond(*millis).map_err(out_of_range)?))
        }
        _ => return Err(lacks(format_args!("{} as a timestamp", call.types[0]))),
    };
    give(time.map(|time| time::in_range(Ok(to.to_datetime(instant(time, from)?)))).transpose()?)
}
