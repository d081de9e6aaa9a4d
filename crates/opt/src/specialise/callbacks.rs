//! `map`, `filter` and `forEach` as loops in the caller.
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
use crate::graph::{Exit, Loop, Operation, Use};

impl Builder<'_> {
    pub(super) fn array_callback(
        &mut self,
        split: &mut Split,
        array: Need,
        method: ArrayId,
        closure: Use,
        facts: &InstFacts,
    ) {
        let Some(routine) = &facts.callback else { return };
        // The runtime's own loop decides when elements and results die, which a weak reference could see.
        let handled = facts.stored | self.source.summary(routine).result;
        if self.handles_watched && !handled.is(Kinds::PLAIN) {
            return;
        }
        self.case(split, &[array, Need::only(closure, Kinds::CLOSURE)], |this, [array, closure]| {
            let array = if facts.effects.touches(Effects::ELEMENTS) { this.snapshot(array) } else { array };
            let kept = if method == ArrayId::ForEach { this.null() } else { this.array(&[]) };
            this.for_each_element(array, facts.stored, |this, element| {
                let (element, result) = this.call_back(routine, closure, element);
                match method {
                    ArrayId::Map => this.keep(kept, result),
                    ArrayId::Filter => {
                        let [is_true, is_false] = this.branch_on_truth(result);
                        this.join(Vec::from_iter(is_true));
                        this.keep(kept, element);
                        let ways = this.take_edge([]).into_iter().chain(is_false).collect();
                        this.join(ways);
                    }
                    ArrayId::ForEach => {}
                    _ => unreachable!("{method:?} has no loop"),
                }
            });
            kept
        });
    }

    /// A copy of the array, to loop over if the closure may overwrite elements of the original.
    fn snapshot(&mut self, array: Use) -> Use {
        let slice = EntryId::Array(ArrayId::Slice).builtin();
        let args = [self.builtin_link(slice), array, self.int(0)];
        self.helper(Helper::CallBuiltin, &args, Kinds::ARRAY)
    }

    /// Calls the closure on an element. Gives the element, narrowed to the kinds that the closure was
    /// inferred to take, and the closure's result.
    fn call_back(&mut self, routine: &RoutineRef, closure: Use, element: Use) -> (Use, Use) {
        let element = element.within(self.source.summary(routine).inputs[1]);
        if element.kinds.is_empty() {
            self.close(Exit::Unreachable);
        }
        (element, self.call(routine, closure, &[element], true))
    }

    /// Adds a value to the resulting array. Nothing else adds to that, so its elements have the value's
    /// kinds.
    fn keep(&mut self, array: Use, value: Use) {
        self.emit(Operation::ArrayPush(value.kinds), &[array, value], Kinds::NULL, Effects::NONE);
    }

    /// `body` may add elements to the array, which are not visited, but must change no others.
    fn for_each_element(&mut self, array: Use, elements: Kinds, body: impl FnOnce(&mut Self, Use)) {
        let length = self.emit(Operation::ArrayLength, &[array], Kinds::INT, Effects::NONE);
        let (zero, one) = (self.int(0), self.int(1));
        let (header, index) = self.begin_loop([zero].into_iter().collect(), [Kinds::INT]);
        self.graph.loops.push(Loop { header, origin: None, steps: vec![(index[0].node, 1)], is_scan: false });
        let has_more = self.int_binary(BinaryOp::Less, index[0], length);
        let [inside, after] = self.branch_on_truth(has_more);

        self.resume(inside);
        self.loop_depth += 1;
        let get = Operation::ArrayGet(elements);
        let element = self.emit(get, &[array, index[0]], elements | Kinds::NULL, Effects::NONE);
        body(self, element.within(elements));
        self.loop_depth -= 1;
        let next = self.int_binary(BinaryOp::Add, index[0], one);
        self.poll();
        if let Some(edge) = self.take_edge([next]) {
            self.jump(edge, header);
        }
        self.resume(after);
    }
}
