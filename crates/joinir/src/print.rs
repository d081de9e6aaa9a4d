//! Plans and fragments as text, JSON and graphs.

mod frag;
mod plan;

pub use frag::{frag_graphs, frag_json, frag_text};
pub use plan::{carrier_init, plan_json, plan_text};
