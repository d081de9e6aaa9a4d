//! `map`, `filter`, `forEach`, `reduce` and the searches such as `find`, as loops in the caller.
//!
//! The runtime's versions call the closure through a pointer, once for each element. Where inference has
//! found that only one closure can be passed, the loop is written out here, and the closure can be inlined
//! into it.

use hako_abi::{Helper, Kinds};
use hako_base::{BinaryOp, RoutineRef};
use hako_builtins::{ArrayId, EntryId};
use hako_infer::{Effects, InstFacts};

use super::Builder;
use super::split::{Need, Split};
use crate::graph::{Exit, Loop, NumberOp, Operation, Use, Uses};

/// The closure that a loop calls, and the one routine that it can have.
#[derive(Clone, Copy)]
struct Callback<'a> {
    routine: &'a RoutineRef,
    closure: Use,
}

/// What a loop goes through.
#[derive(Clone, Copy)]
struct Elements {
    array: Use,
    kinds: Kinds,
    /// Whether the closure may remove some. The loop then ends early if the array does.
    may_shrink: bool,
}

/// What one round of a loop has.
struct Round {
    index: Use,
    /// The index at which the loop ends.
    end: Use,
    element: Use,
    /// The value that the round before gave, if the loop carries one.
    total: Option<Use>,
}

impl Builder<'_> {
    pub(super) fn array_callback(
        &mut self,
        split: &mut Split,
        array: Need,
        method: ArrayId,
        args: &[Use],
        facts: &InstFacts,
    ) {
        let Some(routine) = &facts.callback else { return };
        let initial = args.get(1).copied();
        // The runtime's own loop decides when elements and results die, which a weak reference could see.
        let handled = facts.stored | self.source.summary(routine).result;
        let handled = initial.map_or(handled, |initial| handled | initial.kinds);
        if self.handles_watched && !handled.is(Kinds::PLAIN) {
            return;
        }
        self.case(split, &[array, Need::only(args[0], Kinds::CLOSURE)], |this, [array, closure]| {
            let may_shrink = facts.effects.touches(Effects::ELEMENTS);
            let elements = Elements { array, kinds: facts.stored, may_shrink };
            let callback = Callback { routine, closure };
            match (method, initial) {
                (ArrayId::Map | ArrayId::Filter | ArrayId::ForEach, _) => {
                    this.collect(elements, callback, method)
                }
                (ArrayId::Reduce, Some(initial)) => this.reduce(elements, callback, 0, initial),
                (ArrayId::Reduce, None) => this.reduce_from_first(elements, callback),
                _ => this.search(elements, callback, method),
            }
        });
    }

    fn collect(&mut self, mut elements: Elements, callback: Callback<'_>, method: ArrayId) -> Use {
        // These visit the elements that the array had at the start, whatever the closure does to it.
        if std::mem::take(&mut elements.may_shrink) {
            elements.array = self.snapshot(elements.array);
        }
        let kept = if method == ArrayId::ForEach { self.null() } else { self.array(&[]) };
        self.for_each_element(elements, 0, None, |this, round| {
            let ([element], result) = this.call_back(callback, [round.element]);
            match method {
                ArrayId::Map => this.keep(kept, result, &[round.index, round.end]),
                ArrayId::Filter => {
                    let [is_true, is_false] = this.branch_on_truth(result);
                    this.join(Vec::from_iter(is_true));
                    this.keep(kept, element, &[]);
                    let ways = this.take_edge([]).into_iter().chain(is_false).collect();
                    this.join(ways);
                }
                _ => {}
            }
            None
        });
        kept
    }

    /// `find`, `findIndex`, `any` or `all`.
    fn search(&mut self, elements: Elements, callback: Callback<'_>, method: ArrayId) -> Use {
        let mut ends = Vec::new();
        self.for_each_element(elements, 0, None, |this, round| {
            let ([element], result) = this.call_back(callback, [round.element]);
            let [is_true, is_false] = this.branch_on_truth(result);
            let [stops, goes_on] =
                if method == ArrayId::All { [is_false, is_true] } else { [is_true, is_false] };
            this.resume(stops);
            let answer = match method {
                ArrayId::Find => element,
                ArrayId::FindIndex => round.index,
                _ => this.bool(method == ArrayId::Any),
            };
            ends.extend(this.take_edge([answer]));
            this.resume(goes_on);
            None
        });
        let answer_at_end = match method {
            ArrayId::Find => self.null(),
            ArrayId::FindIndex => self.int(-1),
            _ => self.bool(method == ArrayId::All),
        };
        ends.extend(self.take_edge([answer_at_end]));
        self.join_value(ends)
    }

    /// Folds the elements from position `first` on into `initial`.
    fn reduce(&mut self, elements: Elements, callback: Callback<'_>, first: i64, initial: Use) -> Use {
        let kinds = initial.kinds | self.source.summary(callback.routine).result;
        let total = self.for_each_element(elements, first, Some((initial, kinds)), |this, round| {
            round.total.map(|total| this.call_back(callback, [total, round.element]).1)
        });
        total.expect("the loop carries a total")
    }

    /// `reduce` without an initial value. For an empty array, the runtime raises the error.
    fn reduce_from_first(&mut self, elements: Elements, callback: Callback<'_>) -> Use {
        let (zero, length) = (self.int(0), self.length_of(elements));
        let has_first = self.int_binary(BinaryOp::Less, zero, length);
        let ways = self.branch_on_truth(has_first);
        let with_first = |this: &mut Self| {
            let first = this.element_at(elements, zero);
            this.reduce(elements, callback, 1, first)
        };
        self.choose(ways, with_first, |this| {
            let reduce = EntryId::Array(ArrayId::Reduce).builtin();
            this.call_builtin(reduce, elements.array, &[callback.closure], Kinds::NONE, Effects::NONE)
        })
    }

    /// A copy of the array, to loop over if the closure may overwrite elements of the original.
    fn snapshot(&mut self, array: Use) -> Use {
        let slice = EntryId::Array(ArrayId::Slice).builtin();
        let args = [self.builtin_link(slice), array, self.int(0)];
        self.helper(Helper::CallBuiltin, &args, Kinds::ARRAY)
    }

    /// Calls the closure. Gives the arguments, narrowed to the kinds that the closure was inferred to take, and
    /// the closure's result.
    fn call_back<const N: usize>(&mut self, callback: Callback<'_>, args: [Use; N]) -> ([Use; N], Use) {
        let summary = self.source.summary(callback.routine);
        // The closure itself is the routine's first input.
        let args: [Use; N] = std::array::from_fn(|index| args[index].within(summary.inputs[index + 1]));
        if args.iter().any(|arg| arg.kinds.is_empty()) {
            self.close(Exit::Unreachable);
        }
        (args, self.call(callback.routine, callback.closure, &args, true))
    }

    /// Adds a value to the resulting array. Nothing else adds to that, so its elements have the value's
    /// kinds. For `rounds`, see [`Operation::ArrayPush`].
    fn keep(&mut self, array: Use, value: Use, rounds: &[Use]) {
        let operands = [&[array, value], rounds].concat();
        self.emit(Operation::ArrayPush(value.kinds), &operands, Kinds::NULL, Effects::NONE);
    }

    fn length_of(&mut self, elements: Elements) -> Use {
        self.emit(Operation::ArrayLength, &[elements.array], Kinds::INT, Effects::NONE)
    }

    /// For an index that is known to be in range.
    fn element_at(&mut self, Elements { array, kinds, .. }: Elements, index: Use) -> Use {
        self.emit(Operation::ArrayGet(kinds), &[array, index], kinds | Kinds::NULL, Effects::NONE)
            .within(kinds)
    }

    /// A loop over the positions from `first` on. Elements that `body` adds are not visited.
    ///
    /// If `total` has a first value and the kinds of all later ones, each round gives the next value, and the
    /// result is the last.
    fn for_each_element(
        &mut self,
        elements: Elements,
        first: i64,
        total: Option<(Use, Kinds)>,
        body: impl FnOnce(&mut Self, Round) -> Option<Use>,
    ) -> Option<Use> {
        let length = self.length_of(elements);
        let (first, one) = (self.int(first), self.int(1));
        let (starts, kinds): (Uses, Vec<Kinds>) = [(first, Kinds::INT)].into_iter().chain(total).unzip();
        self.loop_depth += 1;
        let (header, carried) = self.begin_loop(starts, kinds);
        let (index, total) = (carried[0], carried.get(1).copied());
        let steps = vec![(index.node, 1)];
        self.graph.loops.push(Loop { header, origin: None, steps, sums: Vec::new(), is_scan: false });
        let end = if elements.may_shrink {
            let lengths = [length, self.length_of(elements)];
            self.pure(Operation::Number(NumberOp::Min), &lengths, Kinds::INT)
        } else {
            length
        };
        let has_more = self.int_binary(BinaryOp::Less, index, end);
        let [inside, after] = self.branch_on_truth(has_more);

        self.resume(inside);
        let element = self.element_at(elements, index);
        let next_total = body(self, Round { index, end, element, total });
        let next = self.int_binary(BinaryOp::Add, index, one);
        self.poll();
        if let Some(edge) = self.take_edge([next].into_iter().chain(next_total)) {
            self.jump(edge, header);
        }
        self.loop_depth -= 1;
        self.resume(after);
        total
    }
}
