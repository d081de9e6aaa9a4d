//! Functions that give back their argument, but only after it has mixed with so many other boxes, closures or
//! variants that inference stops telling them apart.

use std::fmt::Write;

/// More than inference keeps in one type.
const SIZE: usize = 34;

/// Declares `amongObjects`, `amongClosures` and `amongVariants`.
pub(super) fn declarations() -> String {
    let mut text = String::new();
    let list = |item: fn(usize) -> String| (0..SIZE).map(item).collect::<Vec<_>>().join(", ");
    // Some share a name with the program's own boxes, in another slot and with another type.
    for index in 0..SIZE {
        let members = ["", "spare = 0.5\nn = \"text\"\n", "next = [1]\n", "indexOf(c) {\nreturn 1.5\n}\n"];
        _ = write!(text, "box Extra{index} {{\n{}}}\n", members.get(index).unwrap_or(&""));
    }
    _ = writeln!(text, "enum Extra {{ {} }}", list(|index| format!("Extra{index}Of(Any)")));

    let crowds = [
        ("Objects", list(|index| format!("new Extra{index}()"))),
        ("Closures", list(|index| format!("fn(a) {{ {index} }}"))),
        ("Variants", list(|index| format!("Extra::Extra{index}Of({index})"))),
    ];
    // No call passes null, so the others are never made.
    for (name, others) in crowds {
        _ = write!(text, "function among{name}(one) {{\nreturn one ?? [{others}][0]\n}}\n");
    }
    text
}
