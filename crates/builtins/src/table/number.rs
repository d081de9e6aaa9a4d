//! Numbers as text, and numbers from text.

entries! {
    Number(NumberId):

    /// The number's text with 0 to 20 digits after the point. It rounds the exact value; a tie goes away from
    /// zero.
    ToFixed: Number ["toFixed"] (digits: Int) -> String,
        flow: [], effects: [Fails];

    /// The digits in a base from 2 to 36, with small letters, after a `-` if the number is negative.
    ToBase: Int ["toBase"] (base: Int) -> String,
        flow: [], effects: [Fails];

    /// Reads an Integer in a base from 2 to 36, or in 10. It may have white space around it, a sign, and its
    /// base's `0x`, `0o` or `0b`. Any other text raises a `ValueError`.
    ParseInteger: String ["parseInteger"] ([base: Int]) -> Int,
        flow: [], effects: [Fails];

    /// Reads a decimal number, `inf` or `NaN`, ignoring white space around it. Any other text, or a number
    /// that is too large, raises a `ValueError`.
    ParseFloat: String ["parseFloat"] () -> Float,
        flow: [], effects: [Fails];
}
