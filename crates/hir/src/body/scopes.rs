//! Block scopes, with constant-time look-up however many variables a function has.

use hako_base::{Id, TextId};

use super::LocalId;

#[derive(Default)]
pub(super) struct Scopes {
    /// For each name, its innermost variable and the depth of the block that declares it.
    visible: Vec<Option<(LocalId, u32)>>,
    /// For each declaration in the open blocks, its name and what `visible` held for that name before.
    /// Closing a block puts those back.
    shadowed: Vec<(TextId, Option<(LocalId, u32)>)>,
    depth: u32,
}

/// The length that `Scopes::shadowed` had when the scope was opened.
#[must_use]
pub(super) struct OpenScope(usize);

impl Scopes {
    pub(super) fn with_capacity(names: usize) -> Scopes {
        Scopes { visible: vec![None; names], shadowed: Vec::with_capacity(names), depth: 0 }
    }

    pub(super) fn open(&mut self) -> OpenScope {
        self.depth += 1;
        OpenScope(self.shadowed.len())
    }

    /// The variables that the innermost scope has declared.
    pub(super) fn declared_in(&self, scope: &OpenScope) -> impl Iterator<Item = LocalId> {
        self.shadowed[scope.0..].iter().filter_map(|&(name, _)| self.find(name))
    }

    pub(super) fn close(&mut self, OpenScope(start): OpenScope) {
        self.depth -= 1;
        for (name, hidden) in self.shadowed.drain(start..).rev() {
            self.visible[name.index()] = hidden;
        }
    }

    pub(super) fn declare(&mut self, name: TextId, local: LocalId) {
        if self.visible.len() <= name.index() {
            self.visible.resize(2 * name.index() + 1, None);
        }
        let hidden = self.visible[name.index()].replace((local, self.depth));
        self.shadowed.push((name, hidden));
    }

    #[inline]
    pub(super) fn find(&self, name: TextId) -> Option<LocalId> {
        let (local, _) = (*self.visible.get(name.index())?)?;
        Some(local)
    }

    pub(super) fn find_in_this_block(&self, name: TextId) -> Option<LocalId> {
        let (local, depth) = (*self.visible.get(name.index())?)?;
        (depth == self.depth).then_some(local)
    }
}
