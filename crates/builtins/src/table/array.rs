//! Arrays.

use crate::Type;

/// An element of the array that the method is called on.
const ELEMENT: Type = Type::ElementOf(&Type::Receiver);

/// What `reduce` has gathered so far: the value that it starts from, or the function's latest result.
const TOTAL: Type = Type::Either(&[Type::OrIfOmitted(&Type::Argument(1), &ELEMENT), Type::Returned]);

entries! {
    Array(ArrayId):

    /// An empty array.
    New: Constructor ["ArrayBox"] () -> NewArray(&Never),
        flow: [], effects: [];

    /// An array that holds the same value `count` times. An array or map is not copied for each place.
    Filled: Function ["Array.filled", "ArrayBox.filled"] (count: Int, value: Any) -> NewArray(&value),
        flow: [], effects: [Fails];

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

    /// Adds the elements of another array at the end.
    PushAll: Array ["pushAll"] (other: Array) -> Null,
        flow: [Appends { value: ElementOf(&other), to: Receiver }], effects: [];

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

    /// A new array of the same elements.
    Copy: Array ["copy"] () -> NewArray(&ELEMENT),
        flow: [], effects: [];

    /// A new array of these elements, followed by those of the other.
    Concat: Array ["concat"] (other: Array) -> NewArray(&Either(&[ELEMENT, ElementOf(&other)])),
        flow: [], effects: [];

    /// Removes every element.
    Clear: Array ["clear"] () -> Null,
        flow: [RemovesFrom(Receiver)], effects: [];

    /// Turns the order of this array around.
    Reverse: Array ["reverse"] () -> Null,
        flow: [Reorders(Receiver)], effects: [];

    /// A copy in the opposite order.
    Reversed: Array ["reversed"] () -> NewArray(&ELEMENT),
        flow: [], effects: [];

    /// Puts this array in rising order, keeping the order of equal elements. `compare(a, b)` gives a number
    /// below 0 if `a` goes first, and above 0 if `b` does. Without it, the elements must be all numbers (NaN
    /// goes last), all Strings, all dates or all arrays of those.
    Sort: Array ["sort"] ([compare: Closure]) -> Null,
        flow: [Calls { closure: compare, arguments: &[ELEMENT, ELEMENT] }, Reorders(Receiver)],
        effects: [Fails];

    /// A copy in the order that `sort` gives.
    Sorted: Array ["sorted"] ([compare: Closure]) -> NewArray(&ELEMENT),
        flow: [Calls { closure: compare, arguments: &[ELEMENT, ELEMENT] }], effects: [Fails];

    /// Sorts this array by what `key` gives for each element: a number, String, Bool or date, or an array of
    /// those. Elements with equal keys keep their order.
    SortBy: Array ["sortBy"] (key: Closure) -> Null,
        flow: [Calls { closure: key, arguments: &[ELEMENT] }, Reorders(Receiver)], effects: [Fails];

    /// A copy in the order that `sortBy` gives.
    SortedBy: Array ["sortedBy"] (key: Closure) -> NewArray(&ELEMENT),
        flow: [Calls { closure: key, arguments: &[ELEMENT] }], effects: [Fails];

    /// A new array of the function's result for each element.
    Map: Array ["map"] (function: Closure) -> NewArray(&Returned),
        flow: [Calls { closure: function, arguments: &[ELEMENT] }], effects: [Fails];

    /// A new array of the elements for which the function gives a true value.
    Filter: Array ["filter"] (function: Closure) -> NewArray(&ELEMENT),
        flow: [Calls { closure: function, arguments: &[ELEMENT] }], effects: [Fails];

    /// Calls the function with each element.
    ForEach: Array ["forEach"] (function: Closure) -> Null,
        flow: [Calls { closure: function, arguments: &[ELEMENT] }], effects: [Fails];

    /// Combines the elements from first to last, as `total = function(total, element)`. The total starts as
    /// `initial`, or as the first element; if there is neither, that raises a `ValueError`.
    Reduce: Array ["reduce"] (function: Closure, [initial: Any]) -> TOTAL,
        flow: [Calls { closure: function, arguments: &[TOTAL, ELEMENT] }], effects: [Fails];

    /// The first element for which the function gives a true value, or null.
    Find: Array ["find"] (function: Closure) -> OrNull(&ELEMENT),
        flow: [Calls { closure: function, arguments: &[ELEMENT] }], effects: [Fails];

    /// The position of the first element for which the function gives a true value, or -1.
    FindIndex: Array ["findIndex"] (function: Closure) -> Int,
        flow: [Calls { closure: function, arguments: &[ELEMENT] }], effects: [Fails];

    /// Whether the function gives a true value for some element. It stops at the first.
    Any: Array ["any", "some"] (function: Closure) -> Bool,
        flow: [Calls { closure: function, arguments: &[ELEMENT] }], effects: [Fails];

    /// Whether the function gives a true value for every element. It stops at the first that fails.
    All: Array ["all", "every"] (function: Closure) -> Bool,
        flow: [Calls { closure: function, arguments: &[ELEMENT] }], effects: [Fails];
}
