//! `DateTimeBox`: a moment together with the time zone in which it is seen. It never changes.

use std::fmt::Display;

use jiff::civil::DateTime;
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::fmt::temporal::{Pieces, TimeZoneAnnotationKind};
use jiff::tz::{Offset, TimeZone};
use jiff::{RoundMode, SignedDuration, Span, Timestamp, Unit, Zoned, ZonedRound};

use hako_builtins::{DateId, Owner};

use super::Code::{self, Plain, WithWorld};
use super::call::{Call, done, done_text};
use super::world::Permit;
use crate::objects::{Library, State};
use crate::{ErrorKind, Failure, Outcome, Value};

pub(super) const fn code(id: DateId) -> Code {
    match id {
        DateId::New => WithWorld(new),
        DateId::Of => WithWorld(of),
        DateId::Parse => WithWorld(parse),
        DateId::Year => Plain(|call| done(i64::from(this(call).year()))),
        DateId::Month => Plain(|call| done(i64::from(this(call).month()))),
        DateId::Day => Plain(|call| done(i64::from(this(call).day()))),
        DateId::Hour => Plain(|call| done(i64::from(this(call).hour()))),
        DateId::Minute => Plain(|call| done(i64::from(this(call).minute()))),
        DateId::Second => Plain(|call| done(i64::from(this(call).second()))),
        DateId::Millisecond => Plain(|call| done(i64::from(this(call).millisecond()))),
        DateId::Weekday => Plain(|call| done(i64::from(this(call).weekday().to_monday_one_offset()))),
        DateId::DayOfYear => Plain(|call| done(i64::from(this(call).day_of_year()))),
        DateId::Timestamp => Plain(|call| done(milliseconds(this(call)).div_euclid(1000))),
        DateId::TimestampMs => Plain(|call| done(milliseconds(this(call)))),
        DateId::ToIsoString => Plain(|call| done_text(&iso_text(this(call)))),
        DateId::Format => Plain(format),
        DateId::AddYears => Plain(|call| add_on_calendar(call, Span::try_years)),
        DateId::AddMonths => Plain(|call| add_on_calendar(call, Span::try_months)),
        DateId::AddDays => Plain(|call| add_on_calendar(call, Span::try_days)),
        DateId::AddHours => Plain(|call| add_time(call, 3600.0)),
        DateId::AddMinutes => Plain(|call| add_time(call, 60.0)),
        DateId::AddSeconds => Plain(|call| add_time(call, 1.0)),
        DateId::StartOf => Plain(start_of),
        DateId::InZone => WithWorld(|call, permit| date(this(call).with_time_zone(zone(call, permit, 0)?))),
        DateId::SecondsSince => Plain(|call| done(this(call).duration_since(other(call)?).as_secs_f64())),
        DateId::DaysSince => Plain(days_since),
        DateId::CompareTo => Plain(|call| done(this(call).cmp(other(call)?) as i64)),
    }
}

fn this<'a>(call: &Call<'a>) -> &'a Zoned {
    call.this_as(Value::as_date)
}

fn other<'a>(call: &mut Call<'a>) -> Outcome<&'a Zoned> {
    call.typed(0, "a DateTimeBox", Value::as_date)
}

fn date(date: Zoned) -> Outcome {
    done(Library::new(Owner::DateTime, State::Date(date)))
}

fn date_or_failure(call: &mut Call<'_>, result: Result<Zoned, jiff::Error>) -> Outcome {
    date(result.map_err(|problem| no_such_date(call, problem))?)
}

#[cold]
fn no_such_date(call: &mut Call<'_>, problem: impl Display) -> Failure {
    call.fail(ErrorKind::ValueError, format_args!("finds no such date: {problem}"))
}

/// Rounded down, also before 1970.
fn milliseconds(date: &Zoned) -> i64 {
    let moment = date.timestamp();
    moment.as_second() * 1000 + i64::from(moment.subsec_nanosecond().div_euclid(1_000_000))
}

/// As RFC 3339 has it, with the date's own offset.
pub(crate) fn iso_text(date: &Zoned) -> String {
    // The format has no room for the seconds that offsets had before there were time zones.
    let offset = if date.offset().seconds() % 60 == 0 { date.offset() } else { Offset::UTC };
    date.timestamp().display_with_offset(offset).to_string()
}

/// The zone that argument `index` names, or the local one if it is left out.
fn zone(call: &mut Call<'_>, permit: Permit, index: usize) -> Outcome<TimeZone> {
    let name = call.string_or(index, "local".into())?;
    match &*name.text() {
        "UTC" => Ok(TimeZone::UTC),
        "local" => Ok(call.world(permit).local_zone()),
        name => call.world(permit).zone(name).map_err(|_| {
            let known = "`UTC`, `local`, an offset such as `+09:00` or a name such as `Europe/Paris`";
            call.fail(ErrorKind::ValueError, format_args!("knows no time zone {name:?}: it takes {known}"))
        }),
    }
}

/// Argument 0 times `unit`, as a number of seconds.
fn duration(call: &mut Call<'_>, unit: f64) -> Outcome<SignedDuration> {
    let seconds = call.float(0)? * unit;
    // A Float of today's seconds is only good to a microsecond, and finer digits would be noise.
    let microseconds = SignedDuration::from_micros((seconds.fract() * 1e6).round() as i64);
    let whole = seconds.is_finite().then(|| SignedDuration::from_secs(seconds as i64));
    whole.map(|whole| whole + microseconds).ok_or_else(|| no_such_date(call, "the number is not finite"))
}

fn new(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let zone = zone(call, permit, 1)?;
    let moment = match call.args.first() {
        None => call.world(permit).timestamp(),
        Some(seconds) if seconds.as_number().is_some() => {
            Timestamp::from_duration(duration(call, 1.0)?).map_err(|problem| no_such_date(call, problem))?
        }
        Some(_) => read(call, permit, None, |_| Ok(zone.clone()))?.timestamp(),
    };
    date(moment.to_zoned(zone))
}

fn of(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let mut part =
        |index, allowed| if index < call.args.len() { call.int_within(index, allowed) } else { Ok(0) };
    let (year, month, day) = (part(0, 0..=9999)?, part(1, 1..=12)?, part(2, 1..=31)?);
    let (hour, minute, second) = (part(3, 0..=23)?, part(4, 0..=59)?, part(5, 0..=59)?);
    let zone = zone(call, permit, 6)?;
    let on_clock =
        DateTime::new(year as i16, month as i8, day as i8, hour as i8, minute as i8, second as i8, 0);
    date_or_failure(call, on_clock.and_then(|on_clock| on_clock.to_zoned(zone)))
}

fn parse(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let format = (call.args.len() > 1).then(|| call.string(1)).transpose()?;
    // A zone that is given is checked at once. The local one is looked up only for a text that needs it.
    let given = (call.args.len() > 2).then(|| zone(call, permit, 2)).transpose()?;
    let default_zone = |call: &mut Call<'_>| given.map_or_else(|| zone(call, permit, 2), Ok);
    date(read(call, permit, format.as_ref().map(|format| format.text()).as_deref(), default_zone)?)
}

/// What a text says of a date.
enum Written {
    /// Seconds since 1970.
    Moment(Timestamp),
    /// What a calendar and a clock show, and perhaps where.
    OnClock { date: DateTime, offset: Option<Offset>, zone_name: Option<String> },
}

impl Written {
    fn in_iso_form(text: &str) -> Result<Written, jiff::Error> {
        let pieces = Pieces::parse(text)?;
        let date = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        let (offset, zone_name) = match pieces.time_zone_annotation().map(|annotation| annotation.kind()) {
            Some(TimeZoneAnnotationKind::Named(name)) => {
                (pieces.to_numeric_offset(), Some(name.as_str().to_owned()))
            }
            Some(TimeZoneAnnotationKind::Offset(offset)) => {
                (pieces.to_numeric_offset().or(Some(*offset)), None)
            }
            _ => (pieces.to_numeric_offset(), None),
        };
        Ok(Written::OnClock { date, offset, zone_name })
    }

    fn in_format(text: &str, format: &str) -> Result<Written, jiff::Error> {
        // A final `Z` means UTC. The library refuses it for `%z`, and takes one in the format as a mere letter.
        let format_before_offset = ["%z", "%:z", "Z"].into_iter().find_map(|end| format.strip_suffix(end));
        let before_z = format_before_offset.filter(|rest| !rest.ends_with('%')).zip(text.strip_suffix('Z'));
        let (format, text) = before_z.unwrap_or((format, text));
        let mut parts = BrokenDownTime::parse(format, text)?;
        if before_z.is_some() {
            parts.set_offset(Some(Offset::UTC));
        }
        if let Some(moment) = parts.timestamp() {
            return Ok(Written::Moment(moment));
        }
        // The library takes `24` for `%Y` as the year 24, where the text means 2024.
        if let Some(year @ 0..100) = parts.year()
            && !text.contains(&format!("{year:04}"))
        {
            let problem = format_args!("the year needs four digits; `%y` reads one of two");
            return Err(jiff::Error::from_args(problem));
        }
        // A month without a day, as in `%Y-%m`, stands for its start.
        if parts.month().is_some() && parts.day().is_none() {
            parts.set_day(Some(1))?;
        }
        let zone_name = parts.iana_time_zone().map(str::to_owned);
        Ok(Written::OnClock { date: parts.to_datetime()?, offset: parts.offset(), zone_name })
    }
}

/// Reads argument 0. The date is in the text's own offset or zone, or else in `default_zone`.
fn read(
    call: &mut Call<'_>,
    permit: Permit,
    format: Option<&str>,
    default_zone: impl FnOnce(&mut Call<'_>) -> Outcome<TimeZone>,
) -> Outcome<Zoned> {
    let text = call.string(0)?;
    let unreadable = |call: &mut Call<'_>, problem| match call.runtime.inspect_briefly(&call.args[0]) {
        Ok(text) => {
            let form = format.unwrap_or("2024-01-31T09:30:00Z");
            call.fail(ErrorKind::ValueError, format_args!("cannot read {text} in the form {form}: {problem}"))
        }
        Err(failure) => failure,
    };
    let written = match format {
        Some(format) => Written::in_format(text.text().trim(), format.trim()),
        None => Written::in_iso_form(text.text().trim()),
    };
    let date = match written.map_err(|problem| unreadable(call, problem))? {
        Written::Moment(moment) => Ok(moment.to_zoned(default_zone(call)?)),
        Written::OnClock { date, offset: Some(offset), zone_name: None } => {
            date.to_zoned(TimeZone::fixed(offset))
        }
        // The offset tells the moment, even in an hour that the zone has twice. The zone is for later arithmetic.
        Written::OnClock { date, offset: Some(offset), zone_name: Some(name) } => {
            call.world(permit).zone(&name).and_then(|zone| Ok(offset.to_timestamp(date)?.to_zoned(zone)))
        }
        Written::OnClock { date, zone_name: Some(name), .. } => {
            call.world(permit).zone(&name).and_then(|zone| date.to_zoned(zone))
        }
        Written::OnClock { date, .. } => date.to_zoned(default_zone(call)?),
    };
    date.map_err(|problem| unreadable(call, problem))
}

fn format(call: &mut Call<'_>) -> Outcome {
    let format = call.string(0)?;
    match strtime::format(&*format.text(), this(call)) {
        Ok(text) => done_text(&text),
        Err(problem) => {
            Err(call.fail(ErrorKind::ValueError, format_args!("cannot use {format:?}: {problem}")))
        }
    }
}

fn add_on_calendar(call: &mut Call<'_>, span_of: fn(Span, i64) -> Result<Span, jiff::Error>) -> Outcome {
    let later = span_of(Span::new(), call.int(0)?).and_then(|span| this(call).checked_add(span));
    date_or_failure(call, later)
}

fn add_time(call: &mut Call<'_>, seconds_in_unit: f64) -> Outcome {
    let later = this(call).checked_add(duration(call, seconds_in_unit)?);
    date_or_failure(call, later)
}

fn start_of(call: &mut Call<'_>) -> Outcome {
    let (date, unit) = (this(call), call.string(0)?);
    let cut_to = |unit| date.round(ZonedRound::new().smallest(unit).mode(RoundMode::Trunc));
    let start = match &*unit.text() {
        "year" => date.first_of_year().and_then(|day| day.start_of_day()),
        "month" => date.first_of_month().and_then(|day| day.start_of_day()),
        "week" => {
            let since_monday = Span::new().days(date.weekday().to_monday_zero_offset());
            date.checked_sub(since_monday).and_then(|day| day.start_of_day())
        }
        "day" => date.start_of_day(),
        "hour" => cut_to(Unit::Hour),
        "minute" => cut_to(Unit::Minute),
        "second" => cut_to(Unit::Second),
        unknown => {
            let known = "`year`, `month`, `week`, `day`, `hour`, `minute` or `second`";
            return Err(call.fail(ErrorKind::ValueError, format_args!("needs {known}, not {unknown:?}")));
        }
    };
    date_or_failure(call, start)
}

fn days_since(call: &mut Call<'_>) -> Outcome {
    let date = this(call);
    let earlier_day = date.time_zone().to_datetime(other(call)?.timestamp()).date();
    done(date.date().duration_since(earlier_day).as_hours() / 24)
}
