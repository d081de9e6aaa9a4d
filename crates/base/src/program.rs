//! A whole program as a back end sees it: functions and boxes by reference, and how it starts.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{PluginLibrary, RoutineId, Text, encoding};

/// A top-level declaration: a box, enum, global, or the functions of one name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ItemRef {
    #[serde(with = "encoding::path")]
    pub file: Arc<Path>,
    pub name: Text,
}

impl ItemRef {
    /// An enum that every program has, and that no file declares.
    pub fn built_in(name: &str) -> ItemRef {
        ItemRef { file: Path::new("").into(), name: name.into() }
    }

    pub fn is_built_in(&self) -> bool {
        self.file.as_os_str().is_empty()
    }

    /// The version of this function that has `arity` parameters.
    pub fn function(&self, arity: u32) -> FunctionRef {
        let key = FunctionKey::new(FunctionKind::Function, None, self.name.clone(), arity);
        FunctionRef { file: self.file.clone(), key }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FunctionRef {
    #[serde(with = "encoding::path")]
    pub file: Arc<Path>,
    pub key: FunctionKey,
}

impl fmt::Display for FunctionRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.key, self.file.display())
    }
}

/// A function's own code, or a closure in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RoutineRef {
    pub function: FunctionRef,
    pub routine: RoutineId,
}

impl RoutineRef {
    /// What `perf` and `gdb` call its machine code: `Main.main`, or for a closure in that `Main.main.routine1`.
    pub fn symbol_name(&self) -> String {
        let function = self.function.key.plain_name();
        if self.routine == RoutineId::main() { function } else { format!("{function}.{}", self.routine) }
    }
}

impl From<FunctionRef> for RoutineRef {
    fn from(function: FunctionRef) -> RoutineRef {
        RoutineRef { function, routine: RoutineId::main() }
    }
}

impl fmt::Display for RoutineRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.function.key)?;
        if self.routine == RoutineId::main() { Ok(()) } else { write!(f, ":{}", self.routine) }
    }
}

/// A function's identity within its file. Position plays no part, so moving a function keeps it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FunctionKey {
    pub kind: FunctionKind,
    /// The box it is a member of.
    pub owner: Option<Text>,
    pub name: Text,
    /// The number of parameters, not counting `me`.
    pub arity: u32,
    /// How many functions with an otherwise equal key come before it.
    pub duplicate: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FunctionKind {
    /// A file's statements and `global` lines.
    TopLevel,
    Function,
    Method,
    /// Computes a field's initial value and stores it in `me`.
    FieldInitialiser,
    Property,
    StaticBlock,
}

impl FunctionKey {
    pub fn new(kind: FunctionKind, owner: Option<Text>, name: Text, arity: u32) -> FunctionKey {
        FunctionKey { kind, owner, name, arity, duplicate: 0 }
    }

    pub fn top_level() -> FunctionKey {
        FunctionKey::new(FunctionKind::TopLevel, None, Text::default(), 0)
    }

    /// The name that traces show and `--function` takes; overloads share it.
    pub fn plain_name(&self) -> String {
        let name = &self.name;
        let member = match self.kind {
            FunctionKind::TopLevel => "<top>".to_owned(),
            FunctionKind::StaticBlock => "<static>".to_owned(),
            FunctionKind::FieldInitialiser => format!("{name}<init>"),
            FunctionKind::Function | FunctionKind::Method | FunctionKind::Property => name.to_string(),
        };
        match &self.owner {
            Some(owner) => format!("{owner}.{member}"),
            None => member,
        }
    }
}

/// A name that no other function of the file has, such as `Tally.add/1`.
impl fmt::Display for FunctionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.plain_name())?;
        if matches!(self.kind, FunctionKind::Function | FunctionKind::Method) {
            write!(f, "/{}", self.arity)?;
        }
        if self.duplicate > 0 {
            write!(f, "#{}", self.duplicate + 1)?;
        }
        Ok(())
    }
}

/// A box with all that it inherits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BoxDecl {
    pub name: Text,
    /// The names that an instance passes `is` for: the box, its ancestors and their interfaces.
    pub type_names: Vec<Text>,
    /// Ancestors' fields first, each name once. `fini()` goes through the declared ones backwards.
    pub fields: Vec<Field>,
    pub properties: Vec<Property>,
    /// Each name and parameter count once, sorted by both.
    pub methods: Vec<FunctionRef>,
    /// What `new` runs on the fresh instance before the constructor.
    pub instance_init: Vec<InitStep>,
    /// What start-up runs on the shared instance.
    pub shared_init: Vec<InitStep>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub name: Text,
    pub is_weak: bool,
    /// False for a field that the box does not declare, and that exists only because some code assigns it.
    /// Such a field never shares its name with a method, so an instance can hold null there to mean "not set".
    pub is_declared: bool,
    /// Whether it is `static` in an ordinary box, so that `new` leaves it out.
    pub is_static: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Property {
    pub name: Text,
    pub kind: PropertyKind,
    pub function: FunctionRef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PropertyKind {
    Computed,
    Once,
    BirthOnce,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum InitStep {
    /// Calls an initialiser or static block, with the instance as `me`.
    Call(FunctionRef),
    /// Reads a `birth_once` property.
    Read(Text),
}

impl BoxDecl {
    /// `new` calls the first of these that the box has.
    pub const CONSTRUCTORS: [&str; 3] = ["birth", "pack", "init"];

    /// An instance's text comes from the first of these methods that its box has.
    pub const TEXT_METHODS: [&str; 3] = ["toString", "str", "stringify"];

    /// The methods of this name, fewest parameters first. Overloads of one name are called its *versions*.
    pub fn versions(&self, name: &str) -> &[FunctionRef] {
        let start = self.methods.partition_point(|method| method.key.name.as_str() < name);
        let count = self.methods[start..].partition_point(|method| method.key.name == name);
        &self.methods[start..start + count]
    }

    /// The version that a call with `arguments` arguments runs: the first with at least that many parameters.
    /// The parameters that are left over get null.
    pub fn method(&self, name: &str, arguments: usize) -> Option<&FunctionRef> {
        self.versions(name).iter().find(|function| function.key.arity as usize >= arguments)
    }

    /// The method that `new` calls with this many arguments. If there is none, `new` without arguments still
    /// succeeds, and `new` with arguments raises a `NameError`.
    pub fn constructor(&self, arguments: usize) -> Option<&FunctionRef> {
        let name = BoxDecl::CONSTRUCTORS.into_iter().find(|name| !self.versions(name).is_empty())?;
        let version = self.method(name, arguments)?;
        // Unlike other calls, a `new` without arguments does not fill parameters with null.
        if arguments == 0 && version.key.arity > 0 { None } else { Some(version) }
    }

    /// The names of its fields, and then those of its properties.
    pub fn member_names(&self) -> impl Iterator<Item = &Text> {
        let field_names = self.fields.iter().map(|field| &field.name);
        let property_names = self.properties.iter().map(|property| &property.name);
        field_names.chain(property_names)
    }

    /// Whether the box itself declares something that `Box.name(…)` could call.
    pub fn answers(&self, name: &str, arguments: usize) -> bool {
        self.method(name, arguments).is_some()
            || self.fields.iter().any(|field| field.is_declared && field.name == name)
            || self.properties.iter().any(|property| property.name == name)
            || (name, arguments) == ("fini", 0)
    }
}

/// What a run does: the steps in order, then the entry point.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Startup {
    pub steps: Vec<StartupStep>,
    pub entry: Option<EntryPoint>,
    /// What a program that embeds this one may call afterwards: any number of times, with any plain data.
    pub exports: Vec<EntryPoint>,
    pub plugins: Arc<[PluginLibrary]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StartupStep {
    /// Runs a box's `shared_init`. Boxes with nothing to run have no step.
    InitialiseShared(ItemRef),
    TopLevel(FunctionRef),
}

/// The function that a run calls after start-up. Its first parameter gets the command-line arguments, and any
/// others get null.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EntryPoint {
    pub receiver: Option<Receiver>,
    pub function: FunctionRef,
}

/// What `me` is, where the entry point is a method.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Receiver {
    Shared(ItemRef),
    /// An instance made by `new` with no arguments.
    New(ItemRef),
}
