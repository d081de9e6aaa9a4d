//! Text, JSON and DOT for the MIR, and the pieces that the earlier IRs print with too.

mod function;
mod graph;
mod inst;

use std::fmt::{Display, Write};

pub use function::{function_graphs, function_json, function_lines};
pub use graph::{Graph, GraphNode, dot, labelled_edges};
pub use inst::{InstPrinter, describe, inst_text, literal, signature, terminator_json};

use crate::Site;

/// Appends a line to a `String`, which cannot fail.
#[macro_export]
macro_rules! push_line {
    ($out:expr, $($format:tt)*) => {{
        use ::std::fmt::Write as _;
        let _ = writeln!($out, $($format)*);
    }};
}

/// A line of a dump, with the expression that it came from.
pub struct Line {
    pub text: String,
    pub site: Option<Site>,
}

impl Line {
    pub fn indented(self, levels: usize) -> Line {
        Line { text: "  ".repeat(levels) + &self.text, ..self }
    }
}

impl From<String> for Line {
    fn from(text: String) -> Line {
        Line { text, site: None }
    }
}

pub fn comma_list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut list = String::new();
    for (index, item) in items.into_iter().enumerate() {
        let _ = write!(list, "{}{item}", if index > 0 { ", " } else { "" });
    }
    list
}

pub fn strings<T: Display>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}
