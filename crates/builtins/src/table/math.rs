//! `MathBox`, and the functions and methods that repeat parts of it.

entries! {
    Math(MathId):

    /// The number without its sign. The lowest Integer stays as it is.
    NumberAbs: Number ["abs"] () -> Arithmetic(&[Receiver]),
        flow: [], effects: [];

    /// Whether the number is NaN, which `==` cannot tell.
    IsNan: Number ["isNaN"] () -> Bool,
        flow: [], effects: [];

    /// Whether the number is neither infinite nor NaN.
    IsFinite: Number ["isFinite"] () -> Bool,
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

    /// Rounds towards zero, to an Integer.
    Trunc: Math ["trunc"] (x: Number) -> Int,
        flow: [], effects: [];

    /// -1 for a negative number, 1 for a positive one, and 0 for zero or NaN.
    Sign: Math ["sign"] (x: Number) -> Int,
        flow: [], effects: [];

    /// The square root.
    Sqrt: Math ["sqrt"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The cube root.
    Cbrt: Math ["cbrt"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The distance from the origin to a point, without overflow on the way.
    Hypot: Math ["hypot"] (x: Number, y: Number) -> Float,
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

    /// The angle, in radians, that has this sine.
    Asin: Math ["asin"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The angle, in radians, that has this cosine.
    Acos: Math ["acos"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The angle, in radians, that has this tangent.
    Atan: Math ["atan"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The angle of a point, in radians from -π to π.
    Atan2: Math ["atan2"] (y: Number, x: Number) -> Float,
        flow: [], effects: [];

    /// The hyperbolic sine.
    Sinh: Math ["sinh"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The hyperbolic cosine.
    Cosh: Math ["cosh"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The hyperbolic tangent.
    Tanh: Math ["tanh"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The inverse of `sinh`.
    Asinh: Math ["asinh"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The inverse of `cosh`.
    Acosh: Math ["acosh"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The inverse of `tanh`.
    Atanh: Math ["atanh"] (x: Number) -> Float,
        flow: [], effects: [];

    /// e to the power `x`.
    Exp: Math ["exp"] (x: Number) -> Float,
        flow: [], effects: [];

    /// `exp(x) - 1`, and accurate for a small `x`.
    Expm1: Math ["expm1"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The logarithm to base e.
    Log: Math ["log"] (x: Number) -> Float,
        flow: [], effects: [];

    /// `log(1 + x)`, and accurate for a small `x`.
    Log1p: Math ["log1p"] (x: Number) -> Float,
        flow: [], effects: [];

    /// The logarithm to base 2.
    Log2: Math ["log2"] (x: Number) -> Float,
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

    /// The Float that is greater than every other.
    Infinity: Math ["getInfinity"] () -> Float,
        flow: [], effects: [];

    /// The Float that is not a number, and equals nothing.
    Nan: Math ["getNaN"] () -> Float,
        flow: [], effects: [];
}
