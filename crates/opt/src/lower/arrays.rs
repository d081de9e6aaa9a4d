//! Reading and writing the elements of arrays.
//!
//! An array has one of five *storages*. One that has only ever held Integers, only Floats or only Bools
//! stores them *unboxed*, without tags. Any other stores whole values, unless a built-in has filled it with bytes.
//! Often the kinds of the elements leave just one storage possible. Where they leave several, the code asks the
//! array, and has a version for each.

use hako_abi::{ElementKind, Helper, Kinds, Link, layout};
use hako_builtins::{ArrayId, EntryId};
use hako_lir::{Address, BinaryOpcode, Label, Operand, Region, Relation, Type, Width};

use super::Lowerer;
use super::emit::{at, test};
use super::records::Place;
use super::values::Held;
use crate::loops::SHORTCUT_TEST;

const UNBOXED: [(Kinds, ElementKind); 3] =
    [(Kinds::INT, ElementKind::Int), (Kinds::FLOAT, ElementKind::Float), (Kinds::BOOL, ElementKind::Bool)];

/// The ways in which an array with these elements may store them, each with the kinds that it can hold.
fn storages(elements: Kinds) -> Vec<(Kinds, ElementKind)> {
    let mut storages = Vec::new();
    let is_always_unboxed = UNBOXED.iter().any(|&(kinds, _)| elements == kinds);
    if !is_always_unboxed {
        storages.push((elements, ElementKind::Any));
    }
    storages.extend(UNBOXED.into_iter().filter(|&(kinds, _)| elements.may_be(kinds)));
    // The likeliest comes first. Numbers mostly get their `null` from a `get` that might have missed.
    if elements.is(Kinds::SCALAR) && !is_always_unboxed {
        storages.rotate_left(1);
    }
    if elements.may_be(Kinds::INT) && elements.may_be(Kinds::NULL) {
        storages.push((Kinds::INT, ElementKind::Byte));
    }
    storages
}

/// The size of a word in bytes, as a power of 2.
const WORD_BITS: i64 = 3;

/// Whether the elements are Integers and Floats, as when a row of `0`s gets Floats. Any of three storages is
/// likely then. The runtime unboxes such a row once its last Integer has gone, so Floats are tried first, and one
/// piece of code serves the other two.
fn has_mixed_numbers(elements: Kinds) -> bool {
    elements - Kinds::NULL == Kinds::NUMBER
}

fn width(storage: ElementKind) -> Width {
    if storage.size() == 1 { Width::Byte } else { Width::Word }
}

impl Lowerer<'_> {
    /// Loads the array's length, capacity or data pointer.
    fn head(&mut self, array: Held, offset: usize) -> Operand {
        self.read(at(array.payload, offset, Width::Word, Region::ArrayHead))
    }

    pub(super) fn array_length(&mut self, array: Held) -> Operand {
        self.head(array, layout::ARRAY_LEN)
    }

    fn storage(&mut self, array: Held) -> Operand {
        self.read(at(array.payload, layout::ARRAY_ELEMENT_KIND, Width::Half, Region::ArrayHead))
    }

    fn element(&mut self, array: Held, index: Operand, storage: ElementKind) -> Place {
        let data = self.head(array, layout::ARRAY_DATA);
        let offset = self.binary(BinaryOpcode::ShiftLeft, index, i64::from(storage.size().ilog2()));
        let region = if storage == ElementKind::Any { Region::Element } else { Region::Unboxed };
        Place { base: self.binary(BinaryOpcode::Add, data, offset), offset: 0, region }
    }

    /// Has `access` make one version of the code for each possible storage whose kinds `wanted` accepts. An
    /// array with any other storage goes to `otherwise`.
    fn by_storage(
        &mut self,
        array: Held,
        elements: Kinds,
        wanted: impl Fn(Kinds) -> bool,
        otherwise: Label,
        access: impl Fn(&mut Self, Kinds, ElementKind),
    ) {
        let all = storages(elements);
        let after = self.next_block();
        for (index, &(kinds, storage)) in all.iter().enumerate().filter(|(_, (kinds, _))| wanted(*kinds)) {
            let next = self.next_block();
            let is_the_only_one_left = index + 1 == all.len() && all.iter().all(|(kinds, _)| wanted(*kinds));
            if !is_the_only_one_left {
                let actual = self.storage(array);
                self.require(test(actual, Relation::Equal, storage as i64), next);
            }
            access(self, kinds, storage);
            self.jump_and_go_on(after, next);
        }
        self.jump_and_go_on(otherwise, after);
    }

    pub(super) fn array_get(&mut self, array: Held, index: Held, elements: Kinds, result: Held) {
        let inside = |this: &mut Self, outside| {
            let length = this.array_length(array);
            this.require(test(index.payload, Relation::Below, length), outside);
            if has_mixed_numbers(elements) {
                return this.get_mixed_number(array, index.payload, elements, result);
            }
            this.by_storage(
                array,
                elements,
                |kinds| !kinds.is_empty(),
                outside,
                |this, kinds, storage| {
                    let place = this.element(array, index.payload, storage);
                    if storage == ElementKind::Any {
                        let region =
                            if kinds.may_be(Kinds::NUMBER) { place.region } else { Region::NoNumber };
                        return this.load_narrower(Place { region, ..place }, kinds, result);
                    }
                    let ty = if storage == ElementKind::Float { Type::Float } else { Type::Word };
                    let payload = this.read_as(ty, at(place.base, 0, width(storage), place.region));
                    this.assign(result, Held::of(kinds, payload));
                },
            );
        };
        self.either(true, inside, |this| this.assign(result, Held::NULL));
    }

    /// Stores a value, or goes to `otherwise` if the array's storage cannot take it. `old` is the kinds of
    /// the element that it replaces, and `None` for a new element.
    fn store_element(
        &mut self,
        array: Held,
        index: Operand,
        value: Held,
        elements: Kinds,
        old: Option<Kinds>,
        otherwise: Label,
    ) {
        if has_mixed_numbers(elements) {
            return self.store_mixed_number(array, index, value, old.is_some(), otherwise);
        }
        self.by_storage(
            array,
            elements,
            |kinds| value.kinds.may_be(kinds),
            otherwise,
            |this, kinds, storage| {
                let fits = this.is_kind(value, kinds);
                this.require(fits, otherwise);
                if storage == ElementKind::Byte {
                    this.require(test(value.payload, Relation::Below, 256), otherwise);
                }
                let place = this.element(array, index, storage);
                match (storage, old) {
                    (ElementKind::Any, Some(old)) => this.overwrite(place, value, old),
                    (ElementKind::Any, None) => this.initialise(place, value),
                    _ => this.write(at(place.base, 0, width(storage), place.region), value.payload),
                }
            },
        );
    }

    pub(super) fn array_set(&mut self, array: Held, index: Held, value: Held, elements: Kinds) {
        self.hand_over_operands();
        let in_place = |this: &mut Self, otherwise| {
            let length = this.array_length(array);
            this.require(test(index.payload, Relation::Below, length), otherwise);
            this.store_element(array, index.payload, value, elements, Some(elements), otherwise);
        };
        let at_end = |this: &mut Self, otherwise| {
            let length = this.array_length(array);
            this.require(test(index.payload, Relation::Equal, length), otherwise);
            this.push_in_place(array, value, elements, otherwise);
        };
        let by_runtime = |this: &mut Self| {
            let name =
                Held::int(this.link(Link::Symbol(EntryId::Array(ArrayId::Set).builtin().name().into())));
            let (tag, _) = this.call_helper(Helper::CallMethod, &[name, array, index, value]);
            this.release(value);
            this.leave_if_failed(tag);
        };
        if self.is_rare() {
            return by_runtime(self);
        }
        self.either(true, in_place, |this| this.either(true, at_end, by_runtime));
    }

    /// The result takes over the array's reference to the element.
    pub(super) fn array_pop(&mut self, array: Held, result: Held) {
        let from_end = |this: &mut Self, empty| {
            let length = this.array_length(array);
            this.require(test(length, Relation::NotEqual, 0), empty);
            let last = this.binary(BinaryOpcode::Subtract, length, 1);
            this.write(at(array.payload, layout::ARRAY_LEN, Width::Word, Region::ArrayHead), last);
            let take = |this: &mut Self, kinds, storage| {
                let place = this.element(array, last, storage);
                let value = match storage {
                    ElementKind::Any => this.peek(place, kinds),
                    _ => Held::of(kinds, this.read(at(place.base, 0, width(storage), place.region))),
                };
                this.assign(result, value);
            };
            this.by_storage(array, result.kinds, |_| true, empty, take);
        };
        self.either(true, from_end, |this| this.assign(result, Held::NULL));
    }

    /// `rounds` is empty, or has the counter and the bound of a loop that pushes in each round.
    pub(super) fn array_push(&mut self, array: Held, value: Held, rounds: &[Held], elements: Kinds) {
        self.hand_over_operands();
        let in_place = |this: &mut Self, otherwise| this.push_in_place(array, value, elements, otherwise);
        self.shortcut(true, in_place, |this| match rounds {
            [counter, bound] => {
                let left = Held::int(this.binary(BinaryOpcode::Subtract, bound.payload, counter.payload));
                this.call_helper_into(Helper::ArrayPushFirst, &[array, value, left], Held::NULL);
            }
            _ => this.call_helper_into(Helper::ArrayPush, &[array, value], Held::NULL),
        });
    }

    fn push_in_place(&mut self, array: Held, value: Held, elements: Kinds, otherwise: Label) {
        let (length, capacity) = (self.array_length(array), self.head(array, layout::ARRAY_CAPACITY));
        self.require(test(length, Relation::Below, capacity), otherwise);
        self.store_element(array, length, value, elements, None, otherwise);
        let longer = self.binary(BinaryOpcode::Add, length, 1);
        self.write(at(array.payload, layout::ARRAY_LEN, Width::Word, Region::ArrayHead), longer);
    }

    /// Finds an element of an array of [mixed numbers](has_mixed_numbers), without a branch. Gives the array's
    /// storage, the address of the element and that of its payload.
    fn mixed_number(&mut self, array: Held, index: Operand) -> (Operand, Address, Address) {
        let storage = self.storage(array);
        let has_tags = self.compare(test(storage, Relation::Equal, ElementKind::Any as i64));
        let size_bits = self.binary(BinaryOpcode::Add, has_tags, WORD_BITS);
        let tag_bytes = self.binary(BinaryOpcode::ShiftLeft, has_tags, WORD_BITS);
        let (data, offset) =
            (self.head(array, layout::ARRAY_DATA), self.binary(BinaryOpcode::ShiftLeft, index, size_bits));
        let payloads = self.binary(BinaryOpcode::Add, data, tag_bytes);
        let [element, payload] = [data, payloads]
            .map(|start| at(self.binary(BinaryOpcode::Add, start, offset), 0, Width::Word, Region::Number));
        (storage, element, payload)
    }

    fn get_mixed_number(&mut self, array: Held, index: Operand, elements: Kinds, result: Held) {
        let from_words = |this: &mut Self, bytes| {
            let (storage, element, payload) = this.mixed_number(array, index);
            if elements.may_be(Kinds::NULL) {
                this.require(test(storage, Relation::NotEqual, ElementKind::Byte as i64), bytes);
            }
            let (first_word, payload) = (this.read(element), this.read(payload));
            let tag = this.tag_by_storage(storage, first_word);
            let value = this.trusted(tag, payload, elements);
            this.assign(result, value);
        };
        let from_bytes = |this: &mut Self| {
            let place = this.element(array, index, ElementKind::Byte);
            let byte = this.read(at(place.base, 0, Width::Byte, place.region));
            this.assign(result, Held::int(byte));
        };
        let from_floats = |this: &mut Self, other| {
            let element = this.unboxed_float(array, index, other);
            let float = this.read_as(Type::Float, element);
            this.assign(result, Held::of(Kinds::FLOAT, float));
        };
        self.either(false, from_floats, |this| this.either(true, from_words, from_bytes));
    }

    /// `replaces` is false for a new element.
    fn store_mixed_number(
        &mut self,
        array: Held,
        index: Operand,
        value: Held,
        replaces: bool,
        otherwise: Label,
    ) {
        let in_words = |this: &mut Self| {
            let (storage, element, payload) = this.mixed_number(array, index);
            let tag = this.tag(value);
            let fitting_tag = this.tag_by_storage(storage, tag);
            this.require(test(fitting_tag, Relation::Equal, tag), otherwise);
            if replaces && value.kinds.may_be(Kinds::FLOAT) {
                // The runtime has to see a Float replace the last Integer of a row.
                let (next, length) = (this.binary(BinaryOpcode::Add, index, 1), this.array_length(array));
                this.when(test(next, Relation::Equal, length), |this| {
                    let first_word = this.read(element);
                    let old_tag = this.tag_by_storage(storage, first_word);
                    this.require(test(tag, Relation::LessOrEqual, old_tag), otherwise);
                });
            }
            // Where the elements have no tags, the payload overwrites this one.
            this.write(element, tag);
            this.write(payload, value.payload);
        };
        if !value.kinds.may_be(Kinds::FLOAT) {
            return in_words(self);
        }
        let in_floats = |this: &mut Self, other| {
            let element = this.unboxed_float(array, index, other);
            let is_float = this.is_kind(value, Kinds::FLOAT);
            this.require(is_float, otherwise);
            this.write(element, value.payload);
        };
        self.either(false, in_floats, in_words);
    }

    /// The address of an element, if the array stores Floats without tags. This is only a shortcut: the code at
    /// `otherwise` has to be right for such an array too, since [a loop may go there](crate::loops::SHORTCUT_TEST)
    /// without the test.
    fn unboxed_float(&mut self, array: Held, index: Operand, otherwise: Label) -> Address {
        let storage =
            self.read(at(array.payload, layout::ARRAY_ELEMENT_KIND, SHORTCUT_TEST, Region::ArrayHead));
        self.require(test(storage, Relation::Equal, ElementKind::Float as i64), otherwise);
        let place = self.element(array, index, ElementKind::Float);
        at(place.base, 0, Width::Word, place.region)
    }

    /// An unboxed storage has the number of its elements' tag. That of bytes is no tag, so no value fits it.
    fn tag_by_storage(&mut self, storage: Operand, if_boxed: Operand) -> Operand {
        self.select(test(storage, Relation::Equal, ElementKind::Any as i64), if_boxed, storage)
    }
}
