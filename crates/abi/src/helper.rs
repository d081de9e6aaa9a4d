//! The signatures of the *helpers*: the runtime's operations, as C functions that machine code calls.
//!
//! Every helper takes words and gives a [`Pair`](crate::Pair), which the caller owns. Their code is in
//! `hako_runtime_interface`, which fails to compile if it disagrees with this table.

/// How a helper takes one parameter. It takes over the reference of an *owned* one, and only borrows any
/// other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// A number, or the payload of a value.
    Word,
    /// A string whose reference the helper takes over.
    OwnedWord,
    /// A tag and a payload.
    Value,
    OwnedValue,
    /// The address and number of all remaining values.
    List,
}

/// What a helper may do besides giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It writes no memory at all.
    None,
    /// It may update a cache in its arguments, such as a string's hash or its place in non-ASCII text. No
    /// program can tell, but a code generator must not be told that memory stays as it is.
    Caches,
    Any,
}

macro_rules! effect {
    (pure) => {
        Effect::None
    };
    (caching) => {
        Effect::Caches
    };
    () => {
        Effect::Any
    };
}

impl Helper {
    /// Whether a call can be left out if nothing reads its result.
    pub fn is_removable(self) -> bool {
        self.effect() != Effect::Any
    }

    /// How many words it takes, the context included.
    pub fn words(self) -> usize {
        let words = |pass: &Pass| if matches!(pass, Pass::Word | Pass::OwnedWord) { 1 } else { 2 };
        usize::from(self.takes_context()) + self.parameters().iter().map(words).sum::<usize>()
    }
}

macro_rules! signatures {
    (
        leaves { $($(#[$leaf_doc:meta])* $leaf:ident($($leaf_param:ident: $leaf_pass:ident),*) $($effect:ident)?;)* }
        with_context { $($(#[$doc:meta])* $name:ident($($param:ident: $pass:ident),*);)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Helper {
            $($(#[$leaf_doc])* $leaf,)*
            $($(#[$doc])* $name,)*
        }

        impl Helper {
            pub const ALL: &[Helper] = &[$(Helper::$leaf,)* $(Helper::$name,)*];

            /// Whether the helper takes the context as its first argument. Only those that do can fail. The
            /// others are called *leaves*.
            pub const fn takes_context(self) -> bool {
                matches!(self, $(Helper::$name)|*)
            }

            /// Its parameters, other than the context.
            pub const fn parameters(self) -> &'static [Pass] {
                match self {
                    $(Helper::$leaf => &[$(Pass::$leaf_pass),*],)*
                    $(Helper::$name => &[$(Pass::$pass),*],)*
                }
            }

            pub fn effect(self) -> Effect {
                match self {
                    $(Helper::$leaf => effect!($($effect)?),)*
                    _ => Effect::Any,
                }
            }
        }
    };
}

signatures! {
    leaves {
        /// Frees an object whose count has reached 0. It gives nothing.
        Destroy(object: Word);
        /// Gives up a reference to any value.
        Release(value: OwnedValue);
        Equal(a: Value, b: Value) caching;
        /// -1, 0 or 1.
        CompareStrings(a: Word, b: Word) pure;
        FloatRemainder(a: Word, b: Word) pure;
        Sine(angle: Word) pure;
        Cosine(angle: Word) pure;
        Exponential(exponent: Word) pure;
        Logarithm(number: Word) pure;
        Power(base: Word, exponent: Word) pure;
        EqualStrings(a: Word, b: Word) pure;
        CharAt(string: Word, index: Word) caching;
        CharCodeAt(string: Word, index: Word) caching;
        IndexOf(string: Word, part: Word, from: Word) caching;
        ArrayPop(array: Word);
        ArrayRemove(array: Word, index: Word);
        StartsWith(string: Word, part: Word) pure;
        EndsWith(string: Word, part: Word) pure;
        /// Gives the address, as an Integer, of a key's entry, or else that of an entry of two nulls. The key of
        /// this and the other map helpers is an Integer or a String.
        MapFind(map: Word, key: Value) caching;
        /// The same for a constant that spells no Integer. It updates a [hint](crate::Link::Hint).
        MapFindName(map: Word, name: Word, hint: Word) caching;
        MapDelete(map: Word, key: Value);
        /// Gives false if `fini()` has been called on the instance before.
        BeginFinalising(instance: Word);
        /// Marks it dead and clears its fields, none of which holds an instance to finalise.
        EndFinalising(instance: Word);
        MapLength(map: Word) pure;
    }

    with_context {
        /// Gives the address, as an Integer, of room for an object of this size.
        Allocate(size: Word);
        Substring(string: Word, start: Word, end: Word);
        /// Adds the text of one value.
        Append(string: OwnedWord, tail: Value);
        /// Adds the text of several.
        Concat(string: OwnedWord, tails: List);
        NewArray(items: List);
        /// For a literal too long to be made at once.
        ExtendArray(array: Word, items: List);
        ArrayPush(array: Word, item: OwnedValue);
        /// The same, for the first of `count` elements that are expected.
        ArrayPushFirst(array: Word, item: OwnedValue, count: Word);
        /// Takes String keys and their values in turn.
        NewMap(entries: List);
        /// Of a live instance whose box has no member by that name.
        SetDynamicField(instance: Word, name: Word, item: OwnedValue);
        MapSet(map: Word, key: Value, item: OwnedValue);
        /// For a key that the map lacks.
        MapAdd(map: Word, key: Value, item: OwnedValue);
        /// The operator of this and `Unary` is given as its number.
        Binary(op: Word, a: Value, b: Value);
        Unary(op: Word, operand: Value);
        IsType(subject: Value, name: Word);
        GetField(name: Word, owner: Value);
        SetField(name: Word, owner: Value, item: OwnedValue);
        /// The list of this and the other calls begins with the receiver or callee.
        CallMethod(name: Word, values: List);
        CallParent(parent: Word, name: Word, values: List);
        CallValue(values: List);
        /// Leaves a routine that has no machine code of its own to the runtime's engine.
        Interpret(routine: Word, values: List);
        CallBuiltin(builtin: Word, values: List);
        /// Gives the error under way. Fails again if the run is being stopped by an exit or an interrupt.
        Catch();
        /// Adds the frames of one trace point to the stack trace of the error under way.
        Trace(table: Word, point: Word);
        /// Fails, because the run has been interrupted.
        Poll();
        /// This and those below always fail.
        Raise(error: Value);
        LateError(message: Word);
        NoMatch(subject: Value);
        BadRangeBound(bound: Value);
        NoConstructor(of: Word, arguments: Word);
        NoStaticMethod(of: Word, name: Word, arguments: Word);
        Halt(result: Value);
        StackOverflow();
        /// A value was not of the kinds that inference gave it. Only code compiled for checking asks.
        WrongKind(found: Word, expected: Word);
    }
}
