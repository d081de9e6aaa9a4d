//! `DateTimeBox`. What may need the clock, the local time zone or the system's list of zones touches the world.

use crate::{Owner, Type};

const DATE: Type = Type::Library(Owner::DateTime);

entries! {
    Date(DateId):

    /// A moment as it is seen in a time zone, by default the local one. It is now, or seconds since the start
    /// of 1970, or a text such as `2024-01-31`, `2024-01-31 09:30:00` or `2024-01-31T09:30:00Z`.
    New: Constructor ["DateTimeBox"] ([moment: Text, zone: Text]) -> DATE,
        flow: [], effects: [World, Fails];

    /// The moment at this date and time of day, in `zone` or in local time.
    Of: Function ["DateTimeBox.of"] (
        year: Int, month: Int, day: Int, [hour: Int, minute: Int, second: Int, zone: Text]
    ) -> DATE,
        flow: [], effects: [World, Fails];

    /// Reads a text in a `strftime` format, or as `new` does. The date keeps the text's own offset; without
    /// one it is in `zone` or in local time. A text that does not fit raises a `ValueError`.
    Parse: Function ["DateTimeBox.parse"] (text: Text, [format: Text, zone: Text]) -> DATE,
        flow: [], effects: [World, Fails];

    /// The year.
    Year: DateTime ["year"] () -> Int,
        flow: [], effects: [];

    /// The month, from 1 to 12.
    Month: DateTime ["month"] () -> Int,
        flow: [], effects: [];

    /// The day of the month, from 1.
    Day: DateTime ["day"] () -> Int,
        flow: [], effects: [];

    /// The hour, from 0 to 23.
    Hour: DateTime ["hour"] () -> Int,
        flow: [], effects: [];

    /// The minute, from 0 to 59.
    Minute: DateTime ["minute"] () -> Int,
        flow: [], effects: [];

    /// The second, from 0 to 59.
    Second: DateTime ["second"] () -> Int,
        flow: [], effects: [];

    /// The millisecond, from 0 to 999.
    Millisecond: DateTime ["millisecond"] () -> Int,
        flow: [], effects: [];

    /// The day of the week, from 1 for Monday to 7 for Sunday.
    Weekday: DateTime ["weekday"] () -> Int,
        flow: [], effects: [];

    /// The day of the year, from 1.
    DayOfYear: DateTime ["dayOfYear"] () -> Int,
        flow: [], effects: [];

    /// Whole seconds since the start of 1970, UTC.
    Timestamp: DateTime ["timestamp"] () -> Int,
        flow: [], effects: [];

    /// Whole milliseconds since the start of 1970, UTC.
    TimestampMs: DateTime ["timestamp_ms"] () -> Int,
        flow: [], effects: [];

    /// The text that RFC 3339 defines, such as `2024-01-31T09:30:00+01:00`.
    ToIsoString: DateTime ["toISOString"] () -> String,
        flow: [], effects: [];

    /// The text in a `strftime` format, such as `%d %b %Y`.
    Format: DateTime ["format"] (format: Text) -> String,
        flow: [], effects: [Fails];

    /// The date so many years later. 29 February may become the 28th.
    AddYears: DateTime ["addYears"] (years: Int) -> DATE,
        flow: [], effects: [Fails];

    /// The date so many months later, or the last day of that month if it is too short.
    AddMonths: DateTime ["addMonths"] (months: Int) -> DATE,
        flow: [], effects: [Fails];

    /// The same time of day so many days later, even if the clocks change.
    AddDays: DateTime ["addDays"] (days: Int) -> DATE,
        flow: [], effects: [Fails];

    /// The moment so many hours later.
    AddHours: DateTime ["addHours"] (hours: Number) -> DATE,
        flow: [], effects: [Fails];

    /// The moment so many minutes later.
    AddMinutes: DateTime ["addMinutes"] (minutes: Number) -> DATE,
        flow: [], effects: [Fails];

    /// The moment so many seconds later.
    AddSeconds: DateTime ["addSeconds"] (seconds: Number) -> DATE,
        flow: [], effects: [Fails];

    /// The first moment of its `year`, `month`, `week` (from Monday), `day`, `hour`, `minute` or `second`.
    StartOf: DateTime ["startOf"] (unit: Text) -> DATE,
        flow: [], effects: [Fails];

    /// The same moment in another zone: `UTC`, `local`, an offset such as `+09:00`, or a name such as
    /// `Europe/Paris`.
    InZone: DateTime ["inZone"] (zone: Text) -> DATE,
        flow: [], effects: [World, Fails];

    /// The seconds from the other moment to this one.
    SecondsSince: DateTime ["secondsSince"] (other: Library(DateTime)) -> Float,
        flow: [], effects: [];

    /// The days on the calendar from the other date to this one, in this one's zone.
    DaysSince: DateTime ["daysSince"] (other: Library(DateTime)) -> Int,
        flow: [], effects: [];

    /// -1, 0 or 1, as this moment is before the other, the same or after it.
    CompareTo: DateTime ["compareTo"] (other: Library(DateTime)) -> Int,
        flow: [], effects: [];
}
