//! The built-ins that programs spend their time in, as operations of their own.
//!
//! Any built-in can be called through the runtime, but that passes each argument through memory, with its
//! tag. For `length`, `get`, `substring` and the like, the call would cost more than the work. Each gets a
//! fast case here, for the usual kinds of its operands. One that is not listed is merely slower.

use hako_abi::{Helper, Kinds, Link, Tag};
use hako_base::BinaryOp;
use hako_builtins::{
    ArrayId, Builtin, EntryId, MapId, MathId, Owner, ProgramId, ResultId, StringId, ValueId, builtin_method,
    method_id,
};
use hako_infer::{Effects, InstFacts};

use super::Builder;
use super::math::OnNumber;
use super::split::{Need, Split};
use crate::graph::{Constant, Operation, Use};

/// The longest haystack whose positions fit the bytes of a table.
const LONGEST_TABLE: usize = 254;

/// With a receiver of more kinds than this, cases for each would be mostly dead code.
const MOST_RECEIVER_KINDS: usize = 4;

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
        match builtin.id {
            EntryId::Map(MapId::New) => return self.map(&[]),
            EntryId::Program(ProgramId::Str) => return self.concat(args, effects),
            EntryId::Result(id @ (ResultId::Ok | ResultId::Err)) if args.len() == 1 => {
                return self.new_result(id == ResultId::Ok, args[0]);
            }
            EntryId::Math(id) => self.math(&mut split, &[], id, args),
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
        self.link(Link::Builtin { index: builtin.index, name: format!("{builtin:?}").into() })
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
        if let &[type_name] = args
            && method_id(Owner::Any, name, 1) == Some(EntryId::Value(ValueId::Is))
        {
            self.basic_type_test(split, receiver, type_name);
        }
        let mut kinds = receiver.value.kinds & (receiver.valid - Kinds::INSTANCE);
        if kinds.tags().count() > MOST_RECEIVER_KINDS {
            kinds = kinds & (Kinds::STRING | Kinds::ARRAY | Kinds::MAP);
        }
        for tag in kinds.tags() {
            let Some(builtin) =
                tag.owner().or(facts.library).and_then(|owner| builtin_method(owner, name, args.len()))
            else {
                continue;
            };
            let receiver = Need { kinds: Kinds::of(tag), ..receiver };
            let fast_cases = split.done.len();
            match builtin.id {
                EntryId::String(StringId::ToInteger) if kinds & Kinds::STRING == Kinds::SHORT_STRING => self
                    .case(split, &[receiver], |this, [short]| {
                        this.digit_value(short, |this| {
                            this.call_builtin(builtin, short, args, result, facts.effects)
                        })
                    }),
                EntryId::String(id) => self.string_method(split, receiver, id, args),
                EntryId::Array(id) if facts.callback.is_some() => {
                    self.array_callback(split, receiver, id, args, facts)
                }
                EntryId::Array(id) => self.array_method(split, receiver, id, args, facts.stored),
                EntryId::Map(id) => self.map_method(split, receiver, id, args, result, facts),
                EntryId::Json(id) => self.json_node_method(split, receiver, id, args),
                EntryId::Result(ResultId::IsOk) => {
                    self.case(split, &[receiver], |this, [receiver]| this.is_ok(receiver))
                }
                EntryId::Result(id @ (ResultId::GetValue | ResultId::GetError)) => {
                    self.case(split, &[receiver], |this, [receiver]| {
                        this.result_payload(receiver, id == ResultId::GetValue, result)
                    })
                }
                EntryId::Math(MathId::NumberAbs) => self.number_method(split, &[], receiver, OnNumber::Abs),
                EntryId::Math(id) => self.math(split, &[receiver], id, args),
                EntryId::Value(ValueId::ToString) if receiver.kinds.is(Kinds::PLAIN) => {
                    self.case(split, &[receiver], |this, [value]| this.concat(&[value], Effects::NONE))
                }
                EntryId::Value(ValueId::ToInteger) if receiver.kinds.is(Kinds::NUMBER) => {
                    self.number_method(split, &[], receiver, OnNumber::ToInteger)
                }
                EntryId::Value(ValueId::ToFloat) if receiver.kinds.is(Kinds::NUMBER) => {
                    self.number_method(split, &[], receiver, OnNumber::ToFloat)
                }
                _ => {}
            }
            // Any other built-in of the only possible kind at least needs no look-up.
            if split.done.len() == fast_cases && tag != Tag::Null && kinds.is(receiver.kinds | Kinds::NULL) {
                self.case(split, &[receiver], |this, [receiver]| {
                    this.call_builtin(builtin, receiver, args, result, facts.effects)
                });
            }
        }
    }

    /// Adds the cases of `subject.is(name)` that the tag decides, if the name is a constant.
    pub(super) fn basic_type_test(&mut self, split: &mut Split, subject: Need, name: Use) {
        let Some(Constant::String(name)) = self.as_constant(name) else { return };
        let basic = Kinds::PLAIN | Kinds::ARRAY | Kinds::MAP | Kinds::CLOSURE;
        let named = basic
            .tags()
            .filter(|&tag| tag.owner().is_some_and(|owner| owner.is_named(name)))
            .fold(Kinds::NONE, |kinds, tag| kinds | Kinds::of(tag));
        for (kinds, answer) in [(named, true), (basic - named, false)] {
            self.case(split, &[Need { kinds, ..subject }], |this, _| this.bool(answer));
        }
    }

    fn is_empty(&mut self, length: Use) -> Use {
        let zero = self.int(0);
        self.equal(length, zero)
    }

    fn string_method(&mut self, split: &mut Split, string: Need, id: StringId, args: &[Use]) {
        let index = |position: usize| Need::only(args[position], Kinds::INT);
        // A number or Bool would be taken as its text.
        let part = || Need { value: args[0], kinds: Kinds::STRING, valid: Kinds::PLAIN - Kinds::NULL };
        match (id, args.len()) {
            (StringId::Length, _) => self.case(split, &[string], |this, [string]| this.string_length(string)),
            (StringId::IsEmpty, _) => self.case(split, &[string], |this, [string]| {
                let length = this.string_length(string);
                this.is_empty(length)
            }),
            (StringId::CharAt, _) => self.case(split, &[string, index(0)], |this, [string, index]| {
                this.pure(Operation::CharAt, &[string, index], Kinds::SHORT_STRING)
            }),
            (StringId::CharCodeAt, _) => self.case(split, &[string, index(0)], |this, [string, index]| {
                this.pure(Operation::CharCodeAt, &[string, index], Kinds::INT)
            }),
            (StringId::Substring, 1) => self.case(split, &[string, index(0)], |this, [string, start]| {
                let end = this.int(i64::MAX);
                this.helper(Helper::Substring, &[string, start, end], Kinds::STRING)
            }),
            (StringId::Substring, _) => {
                self.case(split, &[string, index(0), index(1)], |this, [string, start, end]| {
                    let (base, offset) = this.as_offset(start);
                    if this.as_offset(end) == (base, offset.wrapping_add(1)) {
                        this.pure(Operation::CharAt, &[string, start], Kinds::SHORT_STRING)
                    } else {
                        this.helper(Helper::Substring, &[string, start, end], Kinds::STRING)
                    }
                })
            }
            (StringId::IndexOf, 1) => {
                self.case(split, &[string, part()], |this, [string, part]| this.index_of(string, part))
            }
            (StringId::IndexOf, _) => {
                self.case(split, &[string, part(), index(1)], |this, [string, part, from]| {
                    this.helper(Helper::IndexOf, &[string, part, from], Kinds::INT)
                })
            }
            (StringId::StartsWith | StringId::EndsWith, _) => {
                let helper = if id == StringId::StartsWith { Helper::StartsWith } else { Helper::EndsWith };
                self.case(split, &[string, part()], |this, operands| {
                    this.helper(helper, &operands, Kinds::BOOL)
                })
            }
            (StringId::Contains, _) => self.case(split, &[string, part()], |this, [string, part]| {
                let (position, zero) = (this.index_of(string, part), this.int(0));
                this.int_binary(BinaryOp::GreaterOrEqual, position, zero)
            }),
            _ => {}
        }
    }

    /// The value of a String that is one digit, and otherwise the result of `other`.
    fn digit_value(&mut self, string: Use, other: impl FnOnce(&mut Self) -> Use) -> Use {
        let digits = (b'0'..=b'9').fold(0, |set, digit| set | 1 << digit);
        let is_digit = self.pure(Operation::IsInSet(digits), &[string], Kinds::BOOL);
        let ways = self.branch_on_truth(is_digit);
        let from_code = |this: &mut Self| {
            let (first, zero) = (this.int(0), this.int(b'0'.into()));
            let code = this.pure(Operation::CharCodeAt, &[string, first], Kinds::INT);
            this.int_binary(BinaryOp::Subtract, code, zero)
        };
        self.choose(ways, from_code, other)
    }

    fn string_length(&mut self, string: Use) -> Use {
        match self.as_constant(string) {
            Some(Constant::String(text)) => self.int(text.chars().count() as i64),
            _ => self.pure(Operation::StringLength, &[string], Kinds::INT),
        }
    }

    /// A search in a constant, as in `digits.indexOf(ch)` with `digits` captured, is a table look-up.
    fn index_of(&mut self, haystack: Use, part: Use) -> Use {
        if let Some(Constant::String(text)) = self.as_constant(haystack)
            && text.is_ascii()
            && text.len() <= LONGEST_TABLE
        {
            let is_run = !text.is_empty() && text.as_bytes().windows(2).all(|pair| pair[0] + 1 == pair[1]);
            let search =
                if is_run && self.is_digit_pos { Operation::RunIndexOf } else { Operation::TableIndexOf };
            return self.pure(search, &[haystack, part], Kinds::INT);
        }
        let start = self.int(0);
        self.helper(Helper::IndexOf, &[haystack, part, start], Kinds::INT)
    }

    /// `rows[i][j] + rows[i][j + 1]` loads the row once. An earlier load counts only if it has been found not to be
    /// null, since a `push` has no effects, and may have filled a position that was past the end.
    fn element(&mut self, array: Use, index: Use, elements: Kinds) -> Use {
        let get = Operation::ArrayGet(elements);
        let earlier = self.known.value(&get, &[array, index]).map(|element| self.known.refined(element));
        if let Some(element) = earlier.filter(|element| !element.kinds.may_be(Kinds::NULL)) {
            return element;
        }
        let element = self.emit(get.clone(), &[array, index], elements | Kinds::NULL, Effects::NONE);
        if earlier.is_none() {
            self.remember(get, &[array, index], element, Effects::ELEMENTS);
        }
        element
    }

    fn array_method(&mut self, split: &mut Split, array: Need, id: ArrayId, args: &[Use], elements: Kinds) {
        let index = || Need::only(args[0], Kinds::INT);
        let length =
            |this: &mut Self, array| this.emit(Operation::ArrayLength, &[array], Kinds::INT, Effects::NONE);
        match id {
            ArrayId::Length => self.case(split, &[array], |this, [array]| length(this, array)),
            ArrayId::IsEmpty => self.case(split, &[array], |this, [array]| {
                let length = length(this, array);
                this.is_empty(length)
            }),
            ArrayId::Get => self
                .case(split, &[array, index()], |this, [array, index]| this.element(array, index, elements)),
            ArrayId::Set => self.case(split, &[array, index()], |this, [array, index]| {
                let effects = if elements.may_be_counted() { Effects::ELEMENTS } else { Effects::NONE };
                this.known.forget_elements(elements);
                this.emit_fallible(
                    Operation::ArraySet(elements),
                    &[array, index, args[1]],
                    Kinds::NULL,
                    effects,
                )
            }),
            ArrayId::Push => self.case(split, &[array], |this, [array]| {
                let operands: Vec<_> =
                    [array, args[0]].into_iter().chain(this.rounds_left.into_iter().flatten()).collect();
                this.emit(Operation::ArrayPush(elements), &operands, Kinds::NULL, Effects::NONE)
            }),
            ArrayId::Remove => self.case(split, &[array, index()], |this, operands| {
                let remove = Operation::Helper(Helper::ArrayRemove);
                this.emit(remove, &operands, elements | Kinds::NULL, Effects::ELEMENTS)
            }),
            ArrayId::Pop => self.case(split, &[array], |this, [array]| {
                this.emit(
                    Operation::Helper(Helper::ArrayPop),
                    &[array],
                    elements | Kinds::NULL,
                    Effects::ELEMENTS,
                )
            }),
            _ => {}
        }
    }
}
