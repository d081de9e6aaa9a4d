//! Printing, stopping, assertions, the environment and the console.

entries! {
    Program(ProgramId):

    /// Writes the value's text as a line on standard output.
    Print: Function ["print", "println"] ([value: Any]) -> Null,
        flow: [Shows(value)], effects: [Prints];

    /// Writes `Error: ` and the value's text as a line on standard error. The program carries on.
    Error: Function ["error"] (value: Any) -> Null,
        flow: [Shows(value)], effects: [Prints];

    /// Ends the program without running handlers. The status is taken modulo 256, and is 0 if omitted.
    Exit: Function ["exit"] ([status: Int]) -> Never,
        flow: [], effects: [Exits];

    /// Raises a `Panic` whose message is the value's text, or raises a caught error again.
    Panic: Function ["panic"] ([value: Any]) -> Never,
        flow: [Shows(value)], effects: [Fails];

    /// Raises a `Panic` unless the condition is true.
    Assert: Function ["assert"] (condition: Any, [message: Any]) -> Null,
        flow: [Shows(message)], effects: [Fails];

    /// Raises a `Panic` that shows both values unless they are `==` or have equal contents.
    AssertEq: Function ["assert_eq"] (left: Any, right: Any) -> Null,
        flow: [], effects: [Fails];

    /// The value's text.
    Str: Function ["str"] (value: Any) -> String,
        flow: [Shows(value)], effects: [];

    /// Ignores its arguments. Upstream's programs use it for tracing.
    Ignore: Function ["__mir__.log", "__mir__.mark"] ([values: Rest]) -> Null,
        flow: [], effects: [];

    /// The value of an environment variable, or null if it is not set. A value that is not UTF-8 raises an
    /// `IOError`.
    EnvGet: Function ["env.get"] (name: Text) -> OrNull(&String),
        flow: [], effects: [World, Fails];

    /// Sets an environment variable for the rest of this run. Null sets it to the empty string.
    EnvSet: Function ["env.set"] (name: Text, value: Any) -> Null,
        flow: [Shows(value)], effects: [World];

    /// Writes the value's text as a line on standard output.
    EnvLog: Function ["env.console.log"] (value: Any) -> Null,
        flow: [Shows(value)], effects: [Prints];

    /// Writes `[warn] ` and the value's text as a line on standard error.
    EnvWarn: Function ["env.console.warn"] (value: Any) -> Null,
        flow: [Shows(value)], effects: [Prints];

    /// Writes `[error] ` and the value's text as a line on standard error.
    EnvError: Function ["env.console.error", "env.error"] (value: Any) -> Null,
        flow: [Shows(value)], effects: [Prints];

    /// Reads a line of standard input and drops its ending. Gives null when the input is over. A line that is
    /// not UTF-8 raises an `IOError`.
    EnvReadLine: Function ["env.console.readLine"] () -> OrNull(&String),
        flow: [], effects: [World, Fails];

    /// Standard input, output and error. Its methods also work without `new`.
    NewConsole: Constructor ["ConsoleBox", "console"] () -> Library(Owner::Console),
        flow: [], effects: [];

    /// Writes the value's text as a line on standard output.
    ConsoleLog: Console ["log", "println", "print", "info", "debug"] (value: Any) -> Null,
        flow: [Shows(value)], effects: [Prints];

    /// Writes `[warn] ` and the value's text as a line on standard error.
    ConsoleWarn: Console ["warn"] (value: Any) -> Null,
        flow: [Shows(value)], effects: [Prints];

    /// Writes `[error] ` and the value's text as a line on standard error.
    ConsoleError: Console ["error"] (value: Any) -> Null,
        flow: [Shows(value)], effects: [Prints];

    /// Reads a line of standard input and drops its ending. Gives null when the input is over. A line that is
    /// not UTF-8 raises an `IOError`.
    ConsoleReadLine: Console ["readLine"] () -> OrNull(&String),
        flow: [], effects: [World, Fails];

    /// Has no effect.
    ConsoleClear: Console ["clear"] () -> Null,
        flow: [], effects: [];
}
