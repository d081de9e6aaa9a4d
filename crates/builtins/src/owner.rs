//! The built-in types, as the owners of methods.

macro_rules! owners {
    ($($(#[$doc:meta])* $owner:ident = $name:literal,)*) => {
        /// What a built-in belongs to: the type of its receiver, if it has one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Owner { $($(#[$doc])* $owner,)* }

        impl Owner {
            pub const ALL: &[Owner] = &[$(Owner::$owner,)*];

            /// For a built-in type, the result of `type_name()`.
            pub fn name(self) -> &'static str {
                match self { $(Owner::$owner => $name,)* }
            }
        }
    };
}

owners! {
    /// Called by a possibly dotted name.
    Function = "function",
    /// Functions that only a piece of syntax calls. No program can spell their names.
    Syntax = "syntax",
    /// What a `for` loop reads lines through. No program gets hold of one.
    Lines = "lines",
    /// The same for the records of a CSV reader.
    Records = "records",
    /// Any box of a plugin. Its own methods come before those that all values have.
    Plugin = "plugin box",
    /// Called by `new`.
    Constructor = "constructor",
    /// Methods that all values have.
    Any = "value",
    /// Methods that Integers, Floats and Bools have.
    Scalar = "number or Bool",
    /// Methods that Integers and Floats have.
    Number = "number",
    Null = "NullBox",
    Bool = "BoolBox",
    Int = "IntegerBox",
    Float = "FloatBox",
    String = "StringBox",
    Array = "ArrayBox",
    Map = "MapBox",
    Instance = "instance",
    Enum = "enum value",
    Closure = "FunctionBox",
    Future = "FutureBox",
    Weak = "WeakRef",
    Error = "ErrorBox",
    Console = "ConsoleBox",
    File = "FileBox",
    CsvReader = "CsvReaderBox",
    CsvWriter = "CsvWriterBox",
    Path = "PathBox",
    Math = "MathBox",
    Time = "TimeBox",
    Timer = "TimerBox",
    DateTime = "DateTimeBox",
    Random = "RandomBox",
    Result = "ResultBox",
    JsonDoc = "JsonDocBox",
    JsonNode = "JsonNodeBox",
    Toml = "TOMLBox",
    Encoding = "EncodingBox",
    Regex = "RegexBox",
    Buffer = "BufferBox",
}

/// The fields of a caught error, which are all Strings.
pub const ERROR_FIELDS: [&str; 3] = ["kind", "message", "trace"];

impl Owner {
    /// Whether a receiver of type `receiver` has this owner's methods.
    pub fn includes(self, receiver: Owner) -> bool {
        match self {
            Owner::Any => receiver.has_receiver(),
            Owner::Scalar => matches!(receiver, Owner::Bool | Owner::Int | Owner::Float),
            Owner::Number => matches!(receiver, Owner::Int | Owner::Float),
            Owner::Syntax => matches!(receiver, Owner::Syntax | Owner::Function),
            _ => self == receiver,
        }
    }

    /// Whether its entries are methods, and not functions or constructors.
    pub fn has_receiver(self) -> bool {
        !matches!(self, Owner::Function | Owner::Syntax | Owner::Constructor)
    }

    /// Whether only the compiler uses its entries, so that the manual and the editor leave them out.
    pub fn is_hidden(self) -> bool {
        matches!(self, Owner::Syntax | Owner::Lines | Owner::Records | Owner::Plugin)
    }

    /// The names of a basic type besides that of its box.
    #[inline]
    fn short_names(self) -> &'static [&'static str] {
        match self {
            Owner::Null => &["Null", "Void", "VoidBox"],
            Owner::Bool => &["Bool"],
            Owner::Int => &["Integer"],
            Owner::Float => &["Float"],
            Owner::String => &["String"],
            Owner::Array => &["Array"],
            Owner::Map => &["Map"],
            _ => &[],
        }
    }

    /// What messages and the manual call the type.
    pub fn short_name(self) -> &'static str {
        if self == Owner::Null { "null" } else { self.short_names().first().copied().unwrap_or(self.name()) }
    }

    /// The result of `value.is(name)` for a value of this type, which the program has not declared.
    #[inline]
    pub fn is_named(self, name: &str) -> bool {
        self.short_names().contains(&name) || self.name() == name
    }
}
