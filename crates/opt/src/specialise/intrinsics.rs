//! The built-ins that programs spend their time in, as operations of their own.

use hako_abi::{Helper, Kinds, Link};
use hako_base::BinaryOp;
use hako_infer::{Effects, InstFacts};
use hako_runtime::builtins::{self, Builtin, Owner, builtin_method};

use super::split::{Need, Split};
use super::{Builder, Origin};
use crate::graph::{Constant, NumberOp, Operation, Use};

/// The longest haystack whose positions fit the bytes of a table.
const LONGEST_TABLE: usize = 254;

/// With a receiver of more kinds than this, cases for each would be mostly dead code.
const MOST_RECEIVER_KINDS: usize = 4;

const KEY: Kinds = Kinds::INT.with(Kinds::STRING);

impl Builder<'_> {
    pub(super) fn builtin_function(
        &mut self,
        builtin: Option<&'static Builtin>,
        args: &[Use],
        result: Kinds,
        effects: Effects,
    ) -> Use {
        let builtin = builtin.expect("name resolution found the built-in");
        let mut split = Split::default();
        match (builtin.owner, builtin.names[0]) {
            (Owner::Constructor, "ArrayBox") => return self.array(&[]),
            (Owner::Constructor, "MapBox") => return self.map(&[]),
            (Owner::Function, "str") => return self.concat(args, effects),
            (Owner::Function, name @ ("Result.Ok" | "Result.Err")) if args.len() == 1 => {
                return self.new_result(name == "Result.Ok", args[0]);
            }
            (Owner::Function, name) => self.math(&mut split, &[], name, args),
            _ => {}
        }
        let words = [self.builtin_link(builtin), self.null()];
        self.otherwise(split, Helper::CallBuiltin, &[&words, args].concat(), result, effects)
    }

    pub(super) fn call_builtin(
        &mut self,
        builtin: &Builtin,
        this: Use,
        args: &[Use],
        result: Kinds,
        effects: Effects,
    ) -> Use {
        let args = [&[self.builtin_link(builtin), this], args].concat();
        self.emit_fallible(Operation::Helper(Helper::CallBuiltin), &args, result, effects)
    }

    pub(super) fn builtin_link(&mut self, builtin: &Builtin) -> Use {
        let index = builtins::all().position(|other| other == builtin).expect("it is one of them");
        self.link(Link::Builtin { index, name: format!("{builtin:?}").into() })
    }

    /// Adds a case for each kind of receiver whose method is one of the fast ones.
    pub(super) fn builtin_methods(
        &mut self,
        split: &mut Split,
        receiver: Need,
        name: &str,
        args: &[Use],
        result: Kinds,
        facts: &InstFacts,
    ) {
        if let ("is", &[type_name]) = (name, args) {
            self.basic_type_test(split, receiver, type_name);
        }
        let mut kinds = receiver.value.kinds & (receiver.valid - Kinds::INSTANCE);
        if kinds.tags().count() > MOST_RECEIVER_KINDS {
            kinds = kinds & (Kinds::STRING | Kinds::ARRAY | Kinds::MAP);
        }
        for tag in kinds.tags() {
            let Some(builtin) = Owner::of_tag(tag)
                .or(facts.library)
                .and_then(|owner| builtin_method(owner, name, args.len()))
            else {
                continue;
            };
            let receiver = Need { kinds: Kinds::of(tag), ..receiver };
            let fast_cases = split.done.len();
            match (builtin.owner, builtin.names[0]) {
                (Owner::String, name) => self.string_method(split, receiver, name, args),
                (Owner::Array, name @ ("map" | "filter" | "forEach")) => {
                    self.array_callback(split, receiver, name, args[0], facts)
                }
                (Owner::Array, name) => self.array_method(split, receiver, name, args, facts.stored),
                (Owner::Map, name) => self.map_method(split, receiver, name, args, result),
                (Owner::Result, "isOk") => self.case(split, &[receiver], |this, it| this.is_ok(it[0])),
                (Owner::Result, name @ ("getValue" | "getError")) => {
                    self.case(split, &[receiver], |this, it| {
                        this.result_payload(it[0], name == "getValue", result)
                    })
                }
                (Owner::Math, name) => self.math(split, &[receiver], name, args),
                (Owner::Any, "toString") if receiver.kinds.is(Kinds::PLAIN) => {
                    self.case(split, &[receiver], |this, it| this.concat(it, Effects::NONE))
                }
                (Owner::Scalar | Owner::Number, name) if receiver.kinds.is(Kinds::NUMBER) => {
                    self.number_method(split, &[], receiver, name)
                }
                _ => {}
            }
            // Any other built-in of the only possible kind at least needs no look-up.
            if split.done.len() == fast_cases && (kinds - Kinds::NULL) == receiver.kinds {
                self.case(split, &[receiver], |this, it| {
                    this.call_builtin(builtin, it[0], args, result, facts.effects)
                });
            }
        }
    }

    /// Adds the cases of `subject.is(name)` that the tag decides, if the name is a constant.
    pub(super) fn basic_type_test(&mut self, split: &mut Split, subject: Need, name: Use) {
        let Some(Constant::String(name)) = self.as_constant(name) else { return };
        let basic = Kinds::PLAIN | Kinds::ARRAY | Kinds::MAP;
        let named = basic
            .tags()
            .filter(|&tag| Owner::of_tag(tag).is_some_and(|owner| owner.is_named(name)))
            .fold(Kinds::NONE, |kinds, tag| kinds | Kinds::of(tag));
        for (kinds, answer) in [(named, true), (basic - named, false)] {
            self.case(split, &[Need { kinds, ..subject }], |this, _| this.bool(answer));
        }
    }

    fn is_empty(&mut self, length: Use) -> Use {
        let zero = self.int(0);
        self.equal(length, zero)
    }

    fn string_method(&mut self, split: &mut Split, string: Need, name: &str, args: &[Use]) {
        let index = |position: usize| Need::only(args[position], Kinds::INT);
        // A number or Bool would be taken as its text.
        let part = || Need { value: args[0], kinds: Kinds::STRING, valid: Kinds::PLAIN - Kinds::NULL };
        match (name, args.len()) {
            ("length", _) => self.case(split, &[string], |this, it| this.string_length(it[0])),
            ("isEmpty", _) => self.case(split, &[string], |this, it| {
                let length = this.string_length(it[0]);
                this.is_empty(length)
            }),
            ("charAt", _) => self.case(split, &[string, index(0)], |this, it| {
                this.pure(Operation::CharAt, it, Kinds::SHORT_STRING)
            }),
            ("charCodeAt", _) => self.case(split, &[string, index(0)], |this, it| {
                this.pure(Operation::CharCodeAt, it, Kinds::INT)
            }),
            ("substring", 1) => self.case(split, &[string, index(0)], |this, it| {
                let end = this.int(i64::MAX);
                this.helper(Helper::Substring, &[it[0], it[1], end], Kinds::STRING)
            }),
            ("substring", _) => self.case(split, &[string, index(0), index(1)], |this, it| {
                match this.origins.get(&it[2].node) {
                    Some(&Origin::Successor(start)) if start == it[1].node => {
                        this.pure(Operation::CharAt, &it[..2], Kinds::SHORT_STRING)
                    }
                    _ => this.helper(Helper::Substring, it, Kinds::STRING),
                }
            }),
            ("indexOf", 1) => self.case(split, &[string, part()], |this, it| this.index_of(it[0], it[1])),
            ("indexOf", _) => self.case(split, &[string, part(), index(1)], |this, it| {
                this.helper(Helper::IndexOf, it, Kinds::INT)
            }),
            ("contains", _) => self.case(split, &[string, part()], |this, it| {
                let (position, zero) = (this.index_of(it[0], it[1]), this.int(0));
                this.int_binary(BinaryOp::GreaterOrEqual, position, zero)
            }),
            _ => {}
        }
    }

    fn string_length(&mut self, string: Use) -> Use {
        match self.as_constant(string) {
            Some(Constant::String(text)) => self.int(text.chars().count() as i64),
            _ => self.pure(Operation::StringLength, &[string], Kinds::INT),
        }
    }

    /// A search in a constant, as in `digits.indexOf(ch)` with `digits` captured, is a table look-up.
    fn index_of(&mut self, haystack: Use, part: Use) -> Use {
        if matches!(self.as_constant(haystack), Some(Constant::String(text)) if text.is_ascii() && text.len() <= LONGEST_TABLE)
        {
            return self.pure(Operation::TableIndexOf, &[haystack, part], Kinds::INT);
        }
        let start = self.int(0);
        self.helper(Helper::IndexOf, &[haystack, part, start], Kinds::INT)
    }

    fn array_method(&mut self, split: &mut Split, array: Need, name: &str, args: &[Use], elements: Kinds) {
        let index = || Need::only(args[0], Kinds::INT);
        let length =
            |this: &mut Self, it: &[Use]| this.emit(Operation::ArrayLength, it, Kinds::INT, Effects::NONE);
        match name {
            "length" => self.case(split, &[array], length),
            "isEmpty" => self.case(split, &[array], |this, it| {
                let length = length(this, it);
                this.is_empty(length)
            }),
            "get" => self.case(split, &[array, index()], |this, it| {
                this.emit(Operation::ArrayGet(elements), it, elements | Kinds::NULL, Effects::NONE)
            }),
            "set" => self.case(split, &[array, index()], |this, it| {
                let effects = if elements.may_be_counted() { Effects::ELEMENTS } else { Effects::NONE };
                this.emit_fallible(
                    Operation::ArraySet(elements),
                    &[it[0], it[1], args[1]],
                    Kinds::NULL,
                    effects,
                )
            }),
            "push" => self.case(split, &[array], |this, it| {
                this.emit(Operation::ArrayPush(elements), &[it[0], args[0]], Kinds::NULL, Effects::NONE)
            }),
            "pop" => self.case(split, &[array], |this, it| {
                this.emit(Operation::Helper(Helper::ArrayPop), it, elements | Kinds::NULL, Effects::ELEMENTS)
            }),
            _ => {}
        }
    }

    fn map_method(&mut self, split: &mut Split, map: Need, name: &str, args: &[Use], result: Kinds) {
        let key = || Need { value: args[0], kinds: KEY, valid: Kinds::PLAIN };
        match name {
            "size" => self.case(split, &[map], |this, it| this.helper(Helper::MapLength, it, Kinds::INT)),
            "has" => self.case(split, &[map, key()], |this, it| this.helper(Helper::MapHas, it, Kinds::BOOL)),
            "get" => self.case(split, &[map, key()], |this, it| this.helper(Helper::MapGet, it, result)),
            "set" => self.case(split, &[map, key()], |this, it| {
                this.helper(Helper::MapSet, &[it[0], it[1], args[1]], Kinds::NULL)
            }),
            _ => {}
        }
    }

    /// `before` is the need of the `Math` box itself, if there is one.
    fn math(&mut self, split: &mut Split, before: &[Need], name: &str, args: &[Use]) {
        let number = |index: usize, kinds| Need { value: args[index], kinds, valid: Kinds::NUMBER };
        match name {
            "abs" | "floor" | "sqrt" => [Kinds::INT, Kinds::FLOAT]
                .into_iter()
                .for_each(|kinds| self.number_method(split, before, number(0, kinds), name)),
            "min" | "max" => {
                let op = Operation::Number(if name == "min" { NumberOp::Min } else { NumberOp::Max });
                let needs = [before, &[number(0, Kinds::INT), number(1, Kinds::INT)]].concat();
                self.case(split, &needs, |this, it| this.pure(op, &it[before.len()..], Kinds::INT));
            }
            _ => {}
        }
    }

    /// `number` asks for an Integer or for a Float.
    fn number_method(&mut self, split: &mut Split, before: &[Need], number: Need, name: &str) {
        let (op, result) = match (name, number.kinds == Kinds::INT) {
            ("abs", true) => (Some(NumberOp::IntAbs), Kinds::INT),
            ("abs", false) => (Some(NumberOp::FloatAbs), Kinds::FLOAT),
            ("sqrt", _) => (Some(NumberOp::Sqrt), Kinds::FLOAT),
            ("toFloat", _) => (Some(NumberOp::ToFloat), Kinds::FLOAT),
            ("toInteger" | "floor", true) => (None, Kinds::INT),
            ("toInteger", false) => (Some(NumberOp::Truncate), Kinds::INT),
            ("floor", false) => (Some(NumberOp::Floor), Kinds::INT),
            _ => return,
        };
        self.case(split, &[before, &[number]].concat(), |this, it| {
            let operand = it[before.len()];
            op.map_or(operand, |op| this.pure(Operation::Number(op), &[operand], result))
        });
    }
}
