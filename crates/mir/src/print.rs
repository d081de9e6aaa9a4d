//! Text, JSON and DOT for the MIR, and the pieces that the earlier IRs print with too.

mod function;
mod graph;
mod inst;

pub use function::{function_graphs, function_json, function_lines};
pub use graph::{Graph, GraphNode, dot, labelled_edges};
pub use inst::{InstPrinter, describe, inst_text, signature, terminator_json};
