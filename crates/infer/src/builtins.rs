//! What the built-ins do with the values they are given.
//!
//! The table of built-ins gives the result of most. Those that keep a value, hand one back, or call the
//! program's code are spelled out here.

use hako_abi::Kinds;
use hako_runtime::builtins::{self, Builtin, Owner};

use super::types::{Object, Type};
use super::{Inference, Place};
use crate::facts::Effects;
use crate::operators::arithmetic_kinds;

const RESULT_PAYLOAD: Place = Place::Wrapped(Kinds::LIBRARY);

impl Inference<'_> {
    /// A function or constructor, which name resolution has found to exist.
    pub(super) fn named_builtin(&mut self, builtin: Option<&'static Builtin>, arguments: &[Type]) -> Type {
        builtin.map_or(Type::NEVER, |builtin| self.builtin(builtin, Type::NULL, arguments))
    }

    pub(super) fn builtin(&mut self, builtin: &'static Builtin, this: Type, arguments: &[Type]) -> Type {
        let result = self.container_method(builtin, this, arguments).or_else(|| {
            self.may_make_text(arguments);
            self.may_make_text(&[this]);
            self.other_builtin(builtin, this, arguments)
        });
        result.unwrap_or_else(|| panic!("type inference does not know what {builtin:?} gives"))
    }

    /// The methods of arrays and maps that ask for no value's text.
    fn container_method(&mut self, builtin: &Builtin, this: Type, arguments: &[Type]) -> Option<Type> {
        let kinds = if builtin.owner == Owner::Array { Kinds::ARRAY } else { Kinds::MAP };
        // A map's values are never borrowed or remembered, so nobody needs to know that they change.
        let changes = if kinds == Kinds::ARRAY { Effects::ELEMENTS } else { Effects::NONE };
        Some(match (builtin.owner, builtin.names[0]) {
            (Owner::Array | Owner::Map, "get") => self.contents(this, kinds).or_null(),
            (Owner::Map, "getOr") => {
                let stored = self.contents(this, kinds);
                self.join(stored, arguments[1])
            }
            (Owner::Array, "push") => self.add_contents(this, kinds, arguments[0], Effects::NONE),
            (Owner::Array | Owner::Map, "set" | "insert") => {
                self.add_contents(this, kinds, arguments[1], changes)
            }
            (Owner::Array, "pop" | "remove") => {
                self.overwrites(changes);
                self.contents(this, kinds).or_null()
            }
            (Owner::Array, "clear" | "reverse" | "sort") => {
                self.overwrites(changes);
                Type::NULL
            }
            (Owner::Array, "slice") | (Owner::Map, "values") => {
                let elements = self.contents(this, kinds);
                self.new_container(Object::Array, elements)
            }
            (Owner::Array, name @ ("map" | "filter" | "forEach")) => {
                let elements = self.contents(this, kinds);
                let results = self.closure_call(arguments[0], &[elements]);
                match name {
                    "forEach" => Type::NULL,
                    _ => self.new_container(Object::Array, if name == "map" { results } else { elements }),
                }
            }
            (
                Owner::Array | Owner::Map,
                "length" | "size" | "isEmpty" | "has" | "delete" | "contains" | "indexOf",
            ) => self.declared_result(builtin)?,
            _ => return None,
        })
    }

    fn other_builtin(&mut self, builtin: &Builtin, this: Type, arguments: &[Type]) -> Option<Type> {
        let first = arguments.first().copied();
        Some(match (builtin.owner, builtin.names[0]) {
            (Owner::Constructor, "ArrayBox") => self.new_container(Object::Array, Type::NEVER),
            (Owner::Constructor, "MapBox") => self.new_container(Object::Map, Type::NEVER),
            (Owner::Constructor, "IntegerBox") => {
                self.method_call(first.unwrap_or(Type::plain(Kinds::INT)), &"toInteger".into(), &[])
            }
            (Owner::Constructor, "FloatBox") => {
                self.method_call(first.unwrap_or(Type::plain(Kinds::INT)), &"toFloat".into(), &[])
            }
            (Owner::Any, "as") => this,
            (Owner::Instance, "getField") => self.get_any_field(this),
            (Owner::Instance, "setField") => self.set_any_field(this, arguments[1]),
            (Owner::Closure, "call") => self.closure_call(this, arguments),
            (Owner::Weak, "weak_to_strong") => self.read(Place::Wrapped(Kinds::WEAK)).or_null(),
            (Owner::Function, "Result.Ok" | "Result.Err") => {
                self.write(RESULT_PAYLOAD, first?);
                self.declared_result(builtin)?
            }
            (Owner::Result, "getValue" | "getError") => self.read(RESULT_PAYLOAD).or_null(),
            (Owner::Result, "unwrap") => self.read(RESULT_PAYLOAD),
            (Owner::Function, "JSON.parse") => self.json(),
            (Owner::Random, "choice") => self.contents(first?, Kinds::ARRAY).or_null(),
            (Owner::Random, "shuffle") => {
                let elements = self.contents(first?, Kinds::ARRAY);
                self.new_container(Object::Array, elements)
            }
            (Owner::Number | Owner::Function | Owner::Math, "abs") => {
                Type::plain(first.unwrap_or(this).kinds & Kinds::NUMBER)
            }
            (Owner::Function | Owner::Math, "min" | "max") => {
                Type::plain(arithmetic_kinds(arguments[0].kinds, arguments[1].kinds))
            }
            (Owner::String, "toInteger") => Type::plain(Kinds::INT).or_null(),
            (Owner::String, "toFloat") => Type::plain(Kinds::FLOAT).or_null(),
            (Owner::Function, "env.get" | "env.file.read" | "env.console.readLine")
            | (Owner::Console, "readLine")
            | (Owner::File, "read") => Type::STRING.or_null(),
            (Owner::String | Owner::Regex, "split") | (Owner::Regex, "findAll") | (Owner::Map, "keys") => {
                self.new_container(Object::Array, Type::STRING)
            }
            (Owner::Buffer, "readAll" | "read") => self.new_container(Object::Array, Type::plain(Kinds::INT)),
            (Owner::File, "readBytes") => {
                self.new_container(Object::Array, Type::plain(Kinds::INT)).or_null()
            }
            _ => self.declared_result(builtin)?,
        })
    }

    /// `None` where the table does not say enough.
    fn declared_result(&mut self, builtin: &Builtin) -> Option<Type> {
        Some(Type::plain(match builtin.result {
            builtins::Type::Never => Kinds::NONE,
            builtins::Type::Null => Kinds::NULL,
            builtins::Type::Bool => Kinds::BOOL,
            builtins::Type::Int => Kinds::INT,
            builtins::Type::Float => Kinds::FLOAT,
            builtins::Type::String => Kinds::STRING,
            builtins::Type::Library(owner) => return Some(self.types.object(Object::Library(owner)).1),
            builtins::Type::Any | builtins::Type::Array | builtins::Type::Map => return None,
        }))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use hako_base::{BoxDecl, FunctionRef, ItemRef};
    use hako_mir::{Function, Program};

    use super::*;

    struct Empty;

    impl Program for Empty {
        fn function(&self, _: &FunctionRef) -> Arc<Function> {
            unreachable!("the program has no functions")
        }

        fn box_decl(&self, _: &ItemRef) -> Arc<BoxDecl> {
            unreachable!("the program has no boxes")
        }

        fn uses_weak(&self) -> bool {
            false
        }
    }

    #[test]
    fn every_builtin_has_a_known_result() {
        let mut inference = Inference::new(&Empty);
        let unknown = builtins::all().filter(|builtin| {
            let arguments = vec![Type::STRING; builtin.min_args];
            let known = inference.container_method(builtin, Type::NEVER, &arguments);
            known.or_else(|| inference.other_builtin(builtin, Type::NEVER, &arguments)).is_none()
        });
        assert_eq!(unknown.collect::<Vec<_>>(), Vec::<&Builtin>::new());
    }
}
