//! The invariants of a fragment and its boundaries.
//!
//! | Rule | Says |
//! |---|---|
//! | V6 | A loop is entered by a call from its preheader to its header. |
//! | V7 | Its header is a `loop_step` of the module. |
//! | V10 | Its body's effects are in a continuation of their own, never in the header. |
//! | B1 | An input's value inside the loop collides with no other value. |
//! | B2 | The exit bindings are the parameters of `k_exit`, from which the exit PHIs are made. |
//! | C1 | A value inside the loop stands for only one value of the host. |
//! | C2 | A condition binding's value collides with no other value. |

use hako_base::{IdVec, Violation, ensure};
use hako_mir::{ControlForm, LoopShape, Terminator};

use crate::{Binding, ContId, ContKind, Fragment, JoinFrag, JoinModule, JoinValue};

type Checked = Result<(), Violation>;

/// What defines a value.
#[derive(Clone, Copy)]
enum Definition {
    None,
    /// It is an input, a parameter or the result of an instruction.
    Code,
    /// A boundary makes it a loop's name for this value of the host.
    Bound(JoinValue),
}

pub fn verify_frag(frag: &JoinFrag) -> Checked {
    frag.fragments.values().try_for_each(verify_fragment)
}

fn verify_fragment(Fragment { module, boundaries, meta }: &Fragment) -> Checked {
    let mut definitions = IdVec::filled(Definition::None, module.value_count as usize);
    let params = module.continuations.ids().flat_map(|id| module.params_of(id).iter().copied());
    let results = module.insts.iter().filter_map(|inst| inst.result);
    for value in module.inputs().chain(params).chain(results) {
        definitions[value] = Definition::Code;
    }

    let shapes: Vec<_> = meta.control_forms.iter().filter_map(ControlForm::as_loop).collect();
    let have_boundaries =
        shapes.iter().map(|shape| shape.id).eq(boundaries.iter().map(|boundary| boundary.loop_id));
    ensure!("B2", have_boundaries, "the loops and the boundaries do not pair up");
    for (shape, boundary) in shapes.into_iter().zip(boundaries) {
        check_shape(module, shape)?;
        check_bindings("B1", &boundary.inputs, &mut definitions)?;
        check_bindings("C2", &boundary.condition_bindings, &mut definitions)?;
        let exit_params = match shape.exit {
            Some(exit) => module.params_of(exit),
            None => &[],
        };
        let are_params = boundary.exit_bindings.iter().map(|binding| &binding.exit_value).eq(exit_params);
        ensure!("B2", are_params, "the exit bindings of {} are not the parameters of its k_exit", shape.id);
    }
    Ok(())
}

fn check_shape(module: &JoinModule, shape: &LoopShape<ContId>) -> Checked {
    let id = shape.id;
    let kind = |continuation| module.continuations.get(continuation).map(|continuation| continuation.kind);
    ensure!("V7", kind(shape.header) == Some(ContKind::LoopStep), "the header of {id} is no loop_step");

    let entry = module.continuations.get(shape.preheader).map(|preheader| preheader.terminator);
    let enters = matches!(entry, Some(Terminator::Jump(edge)) if module.calls[edge].callee == shape.header);
    ensure!("V6", enters, "the preheader of {id} does not call its header");

    let is_apart = shape.body.is_none_or(|body| body > shape.header && kind(body) == Some(ContKind::Body));
    ensure!("V10", is_apart, "the body of {id} has no continuation of its own");
    Ok(())
}

fn check_bindings(
    invariant: &'static str,
    bindings: &[Binding],
    definitions: &mut IdVec<JoinValue, Definition>,
) -> Checked {
    for &Binding { host_value, join_value, .. } in bindings {
        let earlier = definitions.get(join_value).copied();
        if let Some(Definition::Bound(other)) = earlier {
            ensure!("C1", other == host_value, "{join_value} stands for both {other} and {host_value}");
        }
        let is_free = matches!(earlier, Some(Definition::None | Definition::Bound(_)));
        ensure!(invariant, is_free, "{join_value} is not a value of the loop's own");
        definitions[join_value] = Definition::Bound(host_value);
    }
    Ok(())
}
