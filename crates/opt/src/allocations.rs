//! The objects that a routine's code still makes, once inlining has done away with those that it can.

use hako_abi::{Link, Tag};
use hako_base::{Id, Text};
use hako_lir::OriginId;

use crate::graph::{Constant, Graph, Inst, Operation};

/// An object that generated code makes itself. Those of built-ins and other helpers do not count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub tag: Tag,
    /// The box of an instance, or the enum or `record` of an enum value.
    pub type_name: Option<Text>,
    pub origin: OriginId,
}

/// Those outside cold blocks.
pub(crate) fn remaining(graph: &Graph) -> Vec<Allocation> {
    let allocation = |inst: &Inst| {
        let (tag, type_name) = match &inst.op {
            Operation::ArrayLiteral { .. } => (Tag::Array, None),
            Operation::MapLiteral { .. } => (Tag::Map, None),
            Operation::Record { tag, id, .. } if !graph.in_variables.contains_key(&inst.result?) => {
                (*tag, type_name(id))
            }
            _ => return None,
        };
        Some(Allocation { tag, type_name, origin: OriginId::new(inst.point?.index()) })
    };
    let usual_blocks = graph.blocks.values().filter(|block| !block.is_cold);
    usual_blocks.flat_map(|block| &block.insts).filter_map(allocation).collect()
}

fn type_name(id: &Constant) -> Option<Text> {
    match id {
        Constant::Link(Link::Class(item)) => Some(item.name.clone()),
        Constant::Link(Link::Variant(variant)) => Some(variant.enumeration.name.clone()),
        _ => None,
    }
}
