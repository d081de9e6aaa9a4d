//! `RandomBox`.

entries! {
    Random(RandomId):

    /// A SplitMix64 generator. With a seed, every run draws the same numbers; without one, they differ.
    New: Constructor ["RandomBox"] ([seed: Int]) -> Library(Owner::Random),
        flow: [], effects: [World];

    /// Starts again from a seed.
    Seed: Random ["seed"] (seed: Int) -> Null,
        flow: [], effects: [ChangesReceiver];

    /// A Float that is at least 0 and less than 1.
    Fraction: Random ["random"] () -> Float,
        flow: [], effects: [ChangesReceiver];

    /// An Integer from `low` to `high`, inclusive.
    Integer: Random ["randInt"] (low: Int, high: Int) -> Int,
        flow: [], effects: [ChangesReceiver, Fails];

    /// True or false, with equal chances.
    Bool: Random ["randBool"] () -> Bool,
        flow: [], effects: [ChangesReceiver];

    /// True with a chance between 0 and 1.
    Probability: Random ["probability"] (chance: Number) -> Bool,
        flow: [], effects: [ChangesReceiver];

    /// One of the array's elements, or null if it has none.
    Choice: Random ["choice"] (array: Array) -> OrNull(&ElementOf(&array)),
        flow: [], effects: [ChangesReceiver];

    /// A copy of the array in a random order.
    Shuffle: Random ["shuffle"] (array: Array) -> NewArray(&ElementOf(&array)),
        flow: [], effects: [ChangesReceiver];

    /// A string of ASCII letters and digits.
    String: Random ["randString"] (length: Int) -> String,
        flow: [], effects: [ChangesReceiver];
}
