//! `MathBox`, and the functions and methods that repeat parts of it.

entries! {
    Math(MathId):

    /// The number without its sign. The lowest Integer stays as it is.
    NumberAbs: Number ["abs"] () -> Arithmetic(&[Receiver]),
        flow: [], effects: [];

    /// The number without its sign. The lowest Integer stays as it is.
    BareAbs: Function ["abs"] (x: Number) -> Arithmetic(&[x]),
        flow: [], effects: [];

    /// The lesser number: an Integer if both are, and NaN if either is.
    BareMin: Function ["min"] (a: Number, b: Number) -> Arithmetic(&[a, b]),
        flow: [], effects: [];

    /// The greater number: an Integer if both are, and NaN if either is.
    BareMax: Function ["max"] (a: Number, b: Number) -> Arithmetic(&[a, b]),
        flow: [], effects: [];

    /// The sine of an angle in radians.
    BareSin: Function ["sin"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The cosine of an angle in radians.
    BareCos: Function ["cos"] (x: Number) -> Float,
        flow: [], effects: [];

    /// Mathematical functions. They also work without `new`.
    New: Constructor ["MathBox", "Math"] () -> Library(Owner::Math),
        flow: [], effects: [];

    /// The number without its sign. The lowest Integer stays as it is.
    Abs: Math ["abs"] (x: Number) -> Arithmetic(&[x]),
        flow: [], effects: [];

    /// The lesser number: an Integer if both are, and NaN if either is.
    Min: Math ["min"] (a: Number, b: Number) -> Arithmetic(&[a, b]),
        flow: [], effects: [];

    /// The greater number: an Integer if both are, and NaN if either is.
    Max: Math ["max"] (a: Number, b: Number) -> Arithmetic(&[a, b]),
        flow: [], effects: [];

    /// Rounds down to an Integer.
    Floor: Math ["floor"] (x: Number) -> Int,
        flow: [], effects: [];

    /// Rounds up to an Integer.
    Ceil: Math ["ceil"] (x: Number) -> Int,
        flow: [], effects: [];

    /// Rounds to the closest Integer; a tie goes away from zero.
    Round: Math ["round"] (x: Number) -> Int,
        flow: [], effects: [];

    /// The square root.
    Sqrt: Math ["sqrt"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The sine of an angle in radians.
    Sin: Math ["sin"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The cosine of an angle in radians.
    Cos: Math ["cos"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The tangent of an angle in radians.
    Tan: Math ["tan"] (x: Number) -> Float,
        flow: [], effects: [];

    /// e to the power `x`.
    Exp: Math ["exp"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The logarithm to base e.
    Log: Math ["log"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The logarithm to base 10.
    Log10: Math ["log10"] (x: Number) -> Float,
        flow: [], effects: [];

    /// `x` to the power `y`.
    Pow: Math ["pow"] (x: Number, y: Number) -> Float,
        flow: [], effects: [];

    /// The constant π.
    Pi: Math ["getPi"] () -> Float,
        flow: [], effects: [];

    /// The constant e.
    E: Math ["getE"] () -> Float,
        flow: [], effects: [];
}
