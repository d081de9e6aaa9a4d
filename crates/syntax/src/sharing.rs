//! Makes a new tree share its unchanged parts with an earlier one.

use rowan::{GreenNode, GreenNodeData, NodeOrToken};

use crate::Parse;

/// Deep enough for the members of a box.
const LEVELS: usize = 3;

impl Parse {
    /// An equal tree, made of the nodes of `earlier` where they are the same. Whoever still holds those
    /// nodes then keeps no second copy of the file alive.
    pub fn sharing_with(self, earlier: &GreenNode) -> Parse {
        Parse { green: shared(&self.green, earlier, LEVELS), ..self }
    }
}

fn shared(new: &GreenNodeData, old: &GreenNodeData, levels: usize) -> GreenNode {
    if levels == 0 || new.kind() != old.kind() {
        return new.to_owned();
    }
    let [news, olds] = [new, old].map(|it| Vec::from_iter(it.children().filter_map(NodeOrToken::into_node)));
    // Children pair up from the front as long as they are equal, and the rest from the back.
    let same = news.iter().zip(&olds).take_while(|(new, old)| new == old).count();
    let mut nodes = news.iter().enumerate().map(|(index, &new)| {
        match (index + olds.len()).checked_sub(news.len()).map(|it| olds[it]) {
            _ if index < same => olds[index].to_owned(),
            Some(old) if old == new => old.to_owned(),
            Some(old) => shared(new, old, levels - 1),
            None => new.to_owned(),
        }
    });
    let children = new.children().map(|child| match child {
        NodeOrToken::Node(_) => nodes.next().expect("there is one for each node").into(),
        NodeOrToken::Token(token) => token.to_owned().into(),
    });
    GreenNode::new(new.kind(), children)
}
