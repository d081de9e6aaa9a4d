//! Clocks and sleeping.

entries! {
    Time(TimeId):

    /// The time in milliseconds since the start of 1970, UTC.
    EnvNowMs: Function ["env.now_ms"] () -> Int,
        flow: [], effects: [World];

    /// The clock. Its methods also work without `new`.
    New: Constructor ["TimeBox"] () -> Library(Owner::Time),
        flow: [], effects: [];

    /// The time in whole seconds since the start of 1970, UTC.
    Now: Time ["now"] () -> Int,
        flow: [], effects: [World];

    /// The time in milliseconds since the start of 1970, UTC.
    NowMs: Time ["now_ms"] () -> Int,
        flow: [], effects: [World];

    /// Pauses the program.
    Sleep: Time ["sleep"] (milliseconds: Int) -> Null,
        flow: [], effects: [World];

    /// A stopwatch, already running.
    NewTimer: Constructor ["TimerBox"] () -> Library(Owner::Timer),
        flow: [], effects: [World];

    /// The time in milliseconds since the start of 1970, UTC.
    TimerNow: Timer ["now", "now_ms"] () -> Int,
        flow: [], effects: [World];

    /// How many milliseconds the stopwatch has run.
    TimerElapsed: Timer ["elapsed"] () -> Int,
        flow: [], effects: [World];

    /// Starts again from 0.
    TimerReset: Timer ["reset"] () -> Null,
        flow: [], effects: [World, ChangesReceiver];
}
