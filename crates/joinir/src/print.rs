//! Plans and fragments as text, JSON and graphs.

mod frag;
mod plan;

pub use frag::{frag_graphs, frag_json, frag_lines};
pub use plan::{carrier_init, plan_json, plan_lines};
