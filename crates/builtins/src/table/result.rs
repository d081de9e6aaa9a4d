//! `Result.Ok`, `Result.Err` and their methods.

entries! {
    Result(ResultId):

    /// A result that stands for success.
    Ok: Function ["Result.Ok", "ResultBox.Ok"] (value: Any) -> NewResult(&value),
        flow: [], effects: [];

    /// A result that stands for failure.
    Err: Function ["Result.Err", "ResultBox.Err"] (error: Any) -> NewResult(&error),
        flow: [], effects: [];

    /// Whether `Result.Ok` made it.
    IsOk: Result ["isOk", "is_ok"] () -> Bool,
        flow: [], effects: [];

    /// Whether `Result.Err` made it.
    IsErr: Result ["isErr", "is_err"] () -> Bool,
        flow: [], effects: [];

    /// The value of a success, or null.
    GetValue: Result ["getValue", "get_value"] () -> OrNull(&PayloadOf(&Receiver)),
        flow: [], effects: [];

    /// The error of a failure, or null.
    GetError: Result ["getError", "get_error"] () -> OrNull(&PayloadOf(&Receiver)),
        flow: [], effects: [];

    /// The value of a success. A failure passes its error to `panic`.
    Unwrap: Result ["unwrap"] () -> PayloadOf(&Receiver),
        flow: [Shows(PayloadOf(&Receiver))], effects: [Fails];
}
