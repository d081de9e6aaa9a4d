//! A *pack* is many programs of one loop, which become one executable. Starting LLVM and linking take several times
//! as long as compiling such a program does.
//!
//! Each program is a file of its own, unchanged, and a main file imports them in order. They share no name or box,
//! so one does not change the types that are inferred for another.

use crate::compare::compare_in_process;
use crate::outside::Import;
use crate::{Behaviour, Outside, Reach, Verdict, generate_loop};

/// Most packs of this size stay one unit of code generation, as each of their programs would be.
const PROGRAMS_IN_PACK: u64 = 32;

/// A comment, so that the shrinker can read the whole pack as one text.
const SEPARATOR: &str = "// the next file\n";

/// Consecutive seeds give the programs of consecutive seeds of [`generate_loop`].
pub fn generate_pack(seed: u64) -> String {
    let first = seed.wrapping_mul(PROGRAMS_IN_PACK);
    let programs: Vec<_> = (0..PROGRAMS_IN_PACK).map(|index| generate_loop(first + index)).collect();
    programs.join(SEPARATOR)
}

/// Compares each program by itself in this process, and all together outside it.
pub fn compare_pack(pack: &str, outside: &Outside) -> Verdict {
    let mut reach = Reach::All;
    let mut imports = Vec::new();
    let mut together = Behaviour { output: String::new(), status: 0, error: None };
    for (index, source) in pack.split(SEPARATOR).enumerate() {
        match compare_in_process(source)? {
            None => reach = Reach::Part,
            Some(Behaviour { output, status: 0, error: None }) => {
                together.output += &output;
                imports.push(Import { name: format!("loop{index}.hako"), source });
            }
            // Its failure would keep the later ones from running.
            Some(failing) => outside.compare(source, &[], &failing)?,
        }
    }
    let main: String = imports.iter().map(|import| format!("using \"{}\"\n", import.name)).collect();
    outside.compare(&main, &imports, &together).map(|()| reach)
}
