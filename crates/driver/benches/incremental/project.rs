//! A project of a chosen size: a tree of modules that all import `shared.hako`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

const METHODS: usize = 30;
const CHILDREN: usize = 3;

const BODIES: [&str; 3] = [
    "    local count = salt
    local at = 0
    loop(at < text.length()) {
      local letter = text.substring(at, at + 1)
      at = at + 1
      if letter == \" \" {
        continue
      }
      count = count + 1
    }
    return Shared.wrap(count, size)",
    "    local squares = new ArrayBox()
    local next = 1
    loop(true) {
      if next * next > size + salt {
        break
      }
      squares.push(next * next)
      next = next + 1
    }
    return squares.length()",
    "    local steps = 0
    local value = size + salt + 1
    loop(value > 1) {
      if value % 2 == 0 {
        value = value / 2
      } else {
        value = value * 3 + 1
      }
      steps = steps + 1
    }
    return steps",
];

const SHARED: &str = "static box Shared {
  wrap(value, size) {
    local salt = 0
    return (value + salt) % size
  }
}
";

pub(crate) fn generate(lines: usize) -> BTreeMap<PathBuf, String> {
    let count = lines.div_ceil(module(0, 0).lines().count());
    let modules = (0..count).map(|index| (format!("/part{index}.hako").into(), module(index, count)));
    modules.chain([("/shared.hako".into(), SHARED.to_owned())]).collect()
}

fn module(index: usize, count: usize) -> String {
    let mut text = "using \"shared.hako\" as Shared\n".to_owned();
    for child in (index * CHILDREN + 1..count).take(CHILDREN) {
        _ = writeln!(text, "using \"part{child}.hako\" as Part{child}");
    }
    _ = writeln!(text, "\nstatic box Part{index} {{");
    for method in 0..METHODS {
        let body = BODIES[(index + method) % BODIES.len()];
        _ = writeln!(text, "  step{method}(text, size) {{\n    local salt = {method}\n{body}\n  }}\n");
    }
    text + "}\n"
}
