//! A bound on the time that LLVM takes, by leaving some functions of a very large program unoptimised.
//!
//! Sizes are in instructions of the low-level IR, of which LLVM optimises some 10,000 a second.

use hako_lir::Function;

/// Beyond this, some of LLVM's passes take quadratic time.
const MOST_IN_FUNCTION: usize = 20_000;
const MOST_IN_PROGRAM: usize = 300_000;

/// A function with a loop competes as if it were this many times smaller.
const LOOP_PREFERENCE: usize = 4;

/// For each function, in order: whether LLVM should optimise it.
pub(crate) fn worth_optimising<'a>(functions: impl Iterator<Item = &'a Function>) -> Vec<bool> {
    let measure = |lir: &Function| {
        let size = lir.blocks.values().map(|block| block.insts.len() + 1).sum();
        // Blocks are in reverse postorder, so only a loop jumps backwards.
        let loops =
            lir.blocks.iter().any(|(label, block)| block.exit.targets().iter().any(|&to| to <= label));
        (size, loops)
    };
    choose(&functions.map(measure).collect::<Vec<_>>())
}

/// Takes each function's size and whether it has a loop. The budget goes to the smallest first.
fn choose(functions: &[(usize, bool)]) -> Vec<bool> {
    let mut order: Vec<_> = functions.iter().copied().enumerate().collect();
    order.sort_by_key(|&(_, (size, loops))| if loops { size } else { size * LOOP_PREFERENCE });
    let (mut chosen, mut left) = (vec![false; functions.len()], MOST_IN_PROGRAM);
    for (index, (size, _)) in order {
        if size <= left.min(MOST_IN_FUNCTION) {
            chosen[index] = true;
            left -= size;
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_function_is_left_out() {
        assert_eq!(choose(&[(MOST_IN_FUNCTION + 1, true), (MOST_IN_FUNCTION, false)]), [false, true]);
    }

    #[test]
    fn loops_come_first_in_a_huge_program() {
        let mut functions = vec![(1000, false); MOST_IN_PROGRAM / 1000];
        functions.push((2000, true));
        let chosen = choose(&functions);
        assert_eq!((chosen.last(), chosen.iter().filter(|&&is_chosen| !is_chosen).count()), (Some(&true), 2));
    }
}
