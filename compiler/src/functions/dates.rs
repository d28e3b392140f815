use super::vocabulary::*;

const PATTERN: Parameter = role(TEXT, Role::DatePattern { constant: false });
const FIXED_PATTERN: Parameter = role(TEXT, Role::DatePattern { constant: true });
const ZONE: Parameter = role(SCALAR, Role::TimeZone);
const PART_OF: &[Parameter] = &[of(MOMENT.family.or(Family::INTERVAL))];
const FLOOR_OF: &[Parameter] = &[of(Family::TIMESTAMP)];

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    scalar("current_date()", &[], DATE, "Today, in the workflow's time zone.").changing(Stability::PerStatement).needing(Needs::TimeZone),
    scalar("current_timestamp()", &[], TIMESTAMP, "When the statement began.").changing(Stability::PerStatement).needing(Needs::TimeZone),
    scalar("year(date)", PART_OF, INT, "The year."),
    scalar("quarter(date)", &[MOMENT], INT, "The quarter, from 1 to 4."),
    scalar("month(date)", PART_OF, INT, "The month, from 1 to 12."),
    scalar("weekofyear(date)", &[MOMENT], INT, "The ISO week."),
    scalar("day(date)", PART_OF, INT, "The day of the month.").or(&["dayofmonth"]),
    scalar("dayofweek(date)", &[MOMENT], INT, "1 for Sunday, up to 7 for Saturday.").needing(Needs::RowByRowOnText),
    scalar("hour(timestamp)", PART_OF, INT, "The hour."),
    scalar("minute(timestamp)", PART_OF, INT, "The minute."),
    scalar("second(timestamp)", PART_OF, INT, "The second."),
    scalar("to_date(timestamp)", &[MOMENT], DATE, "The date without its time."),
    scalar("date_add(date, days)", &[MOMENT, SMALL], DATE, "That many days later."),
    scalar("date_sub(date, days)", &[MOMENT, SMALL], DATE, "That many days earlier."),
    scalar("datediff(end, start)", &[MOMENT, MOMENT], INT, "The days from start to end."),
    scalar("add_months(date, months[, pattern])", &[MOMENT, SMALL, FIXED_PATTERN], STRING, "That many months later, as text. A month's last day stays the last."),
    scalar("months_between(end, start[, rounded])", &[MOMENT, MOMENT, constant(TRUTH)], DOUBLE, "The months from start to end."),
    scalar("last_day(date)", &[MOMENT], STRING, "The last day of its month, as text."),
    scalar("next_day(date, weekday)", &[MOMENT, TEXT], STRING, "The next such weekday, as text."),
    scalar("trunc(value[, unit])", &[of(MOMENT.family.or(Family::NUMBER)), of(Family::TEXT.or(Family::INTEGER))], truncated, "A date's first day of the `MM`, `Q` or `YYYY`, as text. A number cut to that many decimals.").needing(Needs::RowByRow),
    scalar("date_format(date, pattern)", &[MOMENT, FIXED_PATTERN], STRING, "As text, by a pattern of `java.time`.").needing(Needs::TimeZone),
    scalar("unix_timestamp([timestamp, pattern])", &[MOMENT, PATTERN], BIGINT, "Seconds since 1970, of the time in the workflow's zone.").changing(Stability::PerStatement).needing(Needs::TimeZone),
    scalar("to_unix_timestamp(timestamp[, pattern])", &[MOMENT, PATTERN], BIGINT, "Seconds since 1970, of the time in the workflow's zone.").needing(Needs::TimeZone),
    scalar("from_unixtime(seconds[, pattern])", &[of(Family::INTEGER), PATTERN], STRING, "The time in the workflow's zone, as text.").needing(Needs::TimeZone),
    scalar("to_epoch_milli(timestamp)", FLOOR_OF, BIGINT, "Milliseconds since 1970.").needing(Needs::TimeZone),
    scalar("from_utc_timestamp(timestamp, zone)", &[SCALAR, ZONE], TIMESTAMP, "What clocks in the zone showed at that time in UTC."),
    scalar("to_utc_timestamp(timestamp, zone)", &[SCALAR, ZONE], TIMESTAMP, "The time in UTC when clocks in the zone showed that."),
    scalar("floor_year(timestamp)", FLOOR_OF, FIRST, "The start of its year. Also `floor(timestamp TO YEAR)`, and so on."),
    scalar("floor_quarter(timestamp)", FLOOR_OF, FIRST, "The start of its quarter."),
    scalar("floor_month(timestamp)", FLOOR_OF, FIRST, "The start of its month."),
    scalar("floor_week(timestamp)", FLOOR_OF, FIRST, "The start of its week."),
    scalar("floor_day(timestamp)", FLOOR_OF, FIRST, "The start of its day."),
    scalar("floor_hour(timestamp)", FLOOR_OF, FIRST, "The start of its hour."),
    scalar("floor_minute(timestamp)", FLOOR_OF, FIRST, "The start of its minute."),
    scalar("floor_second(timestamp)", FLOOR_OF, FIRST, "The start of its second."),
];

fn truncated(operands: &[Expr]) -> Option<Type> {
    match (&operands[0].data_type, operands.get(1).map(|unit| &unit.data_type)) {
        (date, Some(unit)) if date.is(MOMENT.family) && unit.fits(Family::TEXT) => Some(Type::String),
        (Type::Decimal(precision, scale), None) => (precision > scale).then(|| Type::Decimal(precision - scale, 0)),
        (Type::Decimal(..), Some(digits)) if digits.fits(Family::INTEGER) => Some(Type::Decimal(38, 18)),
        (number, digits) if number.fits(Family::NUMBER) && digits.is_none_or(|it| it.fits(Family::INTEGER)) => {
            FIRST(operands)
        }
        _ => None,
    }
}
