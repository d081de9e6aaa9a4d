//! Makes a new tree share its unchanged parts with an earlier one.
//!
//! Each definition holds on to its own green node, and keeps the old one when a save leaves it equal. Without
//! sharing, the old nodes and the new tree would be two copies of nearly the whole file.

use rowan::{GreenNode, GreenNodeData, NodeOrToken};

use crate::Parse;

/// Deep enough for the members of a box.
const LEVELS: usize = 3;

impl Parse {
    /// An equal tree, which uses the nodes of `earlier` wherever they are the same.
    pub(crate) fn sharing_with(self, earlier: &GreenNode) -> Parse {
        Parse { green: shared(&self.green, earlier, LEVELS), ..self }
    }
}

fn shared(new: &GreenNodeData, old: &GreenNodeData, levels: usize) -> GreenNode {
    if levels == 0 || new.kind() != old.kind() {
        return new.to_owned();
    }
    let new_nodes: Vec<_> = new.children().filter_map(NodeOrToken::into_node).collect();
    let old_nodes: Vec<_> = old.children().filter_map(NodeOrToken::into_node).collect();
    // An edit may add or remove children. Those before it pair up counting from the front, and the rest
    // counting from the back.
    let equal_at_front = new_nodes.iter().zip(&old_nodes).take_while(|(new, old)| new == old).count();
    let mut nodes = new_nodes.iter().enumerate().map(|(index, &new_node)| {
        if index < equal_at_front {
            return old_nodes[index].to_owned();
        }
        let distance_from_back = new_nodes.len() - index;
        let Some(old_index) = old_nodes.len().checked_sub(distance_from_back) else {
            return new_node.to_owned();
        };
        let old_node = old_nodes[old_index];
        if old_node == new_node { old_node.to_owned() } else { shared(new_node, old_node, levels - 1) }
    });
    let children = new.children().map(|child| match child {
        NodeOrToken::Node(_) => nodes.next().expect("there is one for each node").into(),
        NodeOrToken::Token(token) => token.to_owned().into(),
    });
    GreenNode::new(new.kind(), children)
}
