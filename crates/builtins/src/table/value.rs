//! Methods of all values, and those of scalars, instances, closures and weak references.

entries! {
    Value(ValueId):

    /// The value's text.
    ToString: Any ["toString", "to_string"] () -> String,
        flow: [Shows(Receiver)], effects: [];

    /// Text that shows what a value holds, down to `depth` levels or 32, and tells `"1"`, `1` and `1.0` apart.
    /// It runs none of the program's code.
    Inspect: Function ["inspect"] (value: Any, [depth: Int]) -> String,
        flow: [], effects: [Fails];

    /// The same as `==`.
    Equals: Any ["equals"] (other: Any) -> Bool,
        flow: [], effects: [];

    /// Whether the value has the named type, or inherits from it or implements it.
    Is: Any ["is"] (name: Text) -> Bool,
        flow: [], effects: [];

    /// The value itself if `is` holds, and otherwise a `TypeError`.
    As: Any ["as"] (name: Text) -> Receiver,
        flow: [], effects: [Fails];

    /// The name of the value's box or enum, such as `IntegerBox`.
    TypeName: Any ["type_name"] () -> String,
        flow: [], effects: [];

    /// Null.
    NewNull: Constructor ["NullBox", "VoidBox"] () -> Null,
        flow: [], effects: [];

    /// Whether the value counts as true; false if omitted.
    NewBool: Constructor ["BoolBox"] ([value: Any]) -> Bool,
        flow: [], effects: [];

    /// The result of `value.toInteger()`; 0 if omitted.
    NewInteger: Constructor ["IntegerBox"] ([value: Any]) -> Returned,
        flow: [CallsMethod { receiver: OrIfOmitted(&value, &Int), name: "toInteger" }], effects: [Fails];

    /// The result of `value.toFloat()`; 0.0 if omitted.
    NewFloat: Constructor ["FloatBox"] ([value: Any]) -> Returned,
        flow: [CallsMethod { receiver: OrIfOmitted(&value, &Int), name: "toFloat" }], effects: [Fails];

    /// The value's text; empty if omitted.
    NewString: Constructor ["StringBox"] ([value: Any]) -> String,
        flow: [Shows(value)], effects: [];

    /// The value's text.
    NullStringify: Null ["stringify"] () -> String,
        flow: [], effects: [];

    /// The value's text.
    ScalarStringify: Scalar ["stringify"] () -> String,
        flow: [], effects: [];

    /// Drops a Float's fraction, stopping at the ends of the Integer range. NaN and false give 0, true gives
    /// 1.
    ToInteger: Scalar ["toInteger"] () -> Int,
        flow: [], effects: [];

    /// The closest Float. False gives 0 and true gives 1.
    ToFloat: Scalar ["toFloat"] () -> Float,
        flow: [], effects: [];

    /// Whether the value counts as true.
    ToBool: Scalar ["toBool"] () -> Bool,
        flow: [], effects: [];

    /// Reads the field or property with this name.
    GetField: Instance ["getField"] (name: Text) -> OrNull(&Returned),
        flow: [ReadsField(Receiver)], effects: [Fails];

    /// Writes the field with this name.
    SetField: Instance ["setField"] (name: Text, value: Any) -> Null,
        flow: [Stores { value, into: Receiver }], effects: [Fails];

    /// Runs the box's own `fini`, then finalises the instances in its declared fields and clears them.
    Fini: Instance ["fini"] () -> Null,
        flow: [Finalises(Receiver)], effects: [];

    /// Calls the closure.
    Call: Closure ["call"] ([arguments: Rest]) -> Returned,
        flow: [Calls { closure: Receiver, arguments: &[arguments] }], effects: [Fails];

    /// The target, or null if it has been released or finalised.
    WeakToStrong: Weak ["weak_to_strong"] () -> OrNull(&TargetOf(&Receiver)),
        flow: [], effects: [];
}
