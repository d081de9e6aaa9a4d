//! Moves the loops of a huge routine into routines of their own, so that they can reach machine code.
//!
//! Making machine code takes more than linear time, so a huge routine stays in the VM. But its time goes into
//! its loops, and those are mostly small. Each becomes a *part*: a routine that the huge one, its *host*, calls
//! where the loop stood. A loop that is itself too large stays, and stretches of its body become parts instead.
//!
//! ```text
//! host                                      part
//!   r = call_value part, total, n             the loop, as it was
//!   if r is exit0: total = payload 0 of r     at its end:   return exit0(total)
//!   if r is exit1: found = payload 0 of r     at a `return`: return exit1(found)
//! ```
//!
//! What a part reads goes in as arguments. What it computes comes back in an enum value, with one variant for
//! each place where the host goes on. So no back end needs a new operation, and inference keeps the type of each
//! value apart. A program cannot tell that it was split:
//!
//! - A part's frame in a trace is named after its host, and the host's call of it adds none.
//! - An error that the host would handle is caught in the part, and handed back like any other value.
//! - An object dies at the same point as before, which `weak` could see. [`regions`] and [`extract`] say how.
//!
//! | Module | Job |
//! |---|---|
//! | [`draft`] | a form of the routine that is easy to change, and the way back from it |
//! | [`regions`] | choosing the blocks of each part |
//! | [`escapes`] | making each value that leaves a region do so through a PHI |
//! | [`extract`] | making the parts, and the host's calls of them |

mod draft;
mod escapes;
mod extract;
mod regions;

use std::sync::Arc;

use hako_base::{FunctionRef, ItemRef};

use self::draft::Draft;
use self::extract::Destination;
use crate::Function;

/// The sizes that guide the choice of parts. All count as [`Routine::size`](crate::Routine::size) does.
#[derive(Clone, Copy)]
struct Budget {
    /// The largest loop that moves whole. It leaves room for the code that passes values in and out.
    whole_loop: usize,
    /// How long a stretch of a larger loop's body grows. Short ones compile sooner, and only if they are hot.
    stretch: usize,
    /// A shorter stretch gains less than calling it costs.
    least_stretch: usize,
}

/// Splits each routine that is larger than `limit`, which outside tests is [`Routine::HUGE`](crate::Routine::HUGE).
/// `name` and `uses_weak` are asked only if there is one.
pub fn split_huge_routines(
    function: &mut Function,
    limit: usize,
    name: impl Fn() -> FunctionRef,
    uses_weak: impl Fn() -> bool,
) {
    let budget = Budget { whole_loop: limit / 4 * 3, stretch: limit / 8, least_stretch: limit / 400 };
    for host in function.routines.ids() {
        let routine = &function.routines[host];
        let has_loop = || routine.control_forms.iter().any(|form| form.as_loop().is_some());
        if routine.size() <= limit || !has_loop() {
            continue;
        }
        let mut draft = Draft::new(routine, budget.stretch, uses_weak());
        let regions = regions::choose(&draft, budget);
        if regions.list.is_empty() {
            continue;
        }
        escapes::route_through_phis(&mut draft, &regions);

        // No enum of the program can have this name.
        let FunctionRef { file, key } = name();
        let enumeration = ItemRef { file, name: format!("<{key}>").as_str().into() };
        let variants = &mut Arc::make_mut(&mut function.tables.symbols).variants;
        let destination = Destination { host, routines: &mut function.routines, enumeration, variants };
        extract::extract(draft, &regions, destination);
    }
}
