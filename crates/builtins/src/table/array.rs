//! Arrays.

use crate::Type;

/// An element of the array that the method is called on.
const ELEMENT: Type = Type::ElementOf(&Type::Receiver);

entries! {
    Array(ArrayId):

    /// An empty array.
    New: Constructor ["ArrayBox"] () -> NewArray(&Never),
        flow: [], effects: [];

    /// The number of elements.
    Length: Array ["length", "len", "size"] () -> Int,
        flow: [], effects: [];

    /// Whether there are no elements.
    IsEmpty: Array ["isEmpty", "is_empty"] () -> Bool,
        flow: [], effects: [];

    /// The element at a position, or null if there is none.
    Get: Array ["get"] (index: Int) -> OrNull(&ELEMENT),
        flow: [], effects: [];

    /// Overwrites an element, or appends if `index` is the length. Other positions raise an `IndexError`.
    Set: Array ["set"] (index: Int, value: Any) -> Null,
        flow: [Stores { value, into: Receiver }], effects: [Fails];

    /// Adds an element at the end.
    Push: Array ["push"] (value: Any) -> Null,
        flow: [Appends { value, to: Receiver }], effects: [];

    /// Takes the last element out, or gives null if there is none.
    Pop: Array ["pop"] () -> OrNull(&ELEMENT),
        flow: [RemovesFrom(Receiver)], effects: [];

    /// Adds an element at a position from 0 to the length. Other positions raise an `IndexError`.
    Insert: Array ["insert"] (index: Int, value: Any) -> Null,
        flow: [Stores { value, into: Receiver }], effects: [Fails];

    /// Takes the element at a position out, or gives null if there is none.
    Remove: Array ["remove", "removeAt"] (index: Int) -> OrNull(&ELEMENT),
        flow: [RemovesFrom(Receiver)], effects: [];

    /// The position of the first element that is `==` to the value, or -1.
    IndexOf: Array ["indexOf"] (value: Any) -> Int,
        flow: [], effects: [];

    /// Whether any element is `==` to the value.
    Contains: Array ["contains"] (value: Any) -> Bool,
        flow: [], effects: [];

    /// One string made of each element's text, with the separator between them.
    Join: Array ["join"] (separator: Text) -> String,
        flow: [Shows(ELEMENT)], effects: [];

    /// A copy of the elements from `start` up to `end`, or to the end of the array.
    Slice: Array ["slice"] (start: Int, [end: Int]) -> NewArray(&ELEMENT),
        flow: [], effects: [];

    /// Removes every element.
    Clear: Array ["clear"] () -> Null,
        flow: [RemovesFrom(Receiver)], effects: [];

    /// Turns the order of this array around.
    Reverse: Array ["reverse"] () -> Null,
        flow: [Reorders(Receiver)], effects: [];

    /// Puts an array of numbers, or of Strings, in rising order. Equal elements keep their order, and NaN
    /// goes last.
    Sort: Array ["sort"] () -> Null,
        flow: [Reorders(Receiver)], effects: [Fails];

    /// A new array of the function's result for each element.
    Map: Array ["map"] (function: Closure) -> NewArray(&Returned),
        flow: [Calls { closure: function, arguments: &[ELEMENT] }], effects: [Fails];

    /// A new array of the elements for which the function gives a true value.
    Filter: Array ["filter"] (function: Closure) -> NewArray(&ELEMENT),
        flow: [Calls { closure: function, arguments: &[ELEMENT] }], effects: [Fails];

    /// Calls the function with each element.
    ForEach: Array ["forEach"] (function: Closure) -> Null,
        flow: [Calls { closure: function, arguments: &[ELEMENT] }], effects: [Fails];
}
