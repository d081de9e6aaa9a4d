//! Builds the green tree from the bottom up.
//!
//! Tokens and finished nodes are pushed on a stack. To make a node, the parser names a *checkpoint*, an
//! earlier height of the stack, and everything above it becomes the node's children. Equal tokens are shared
//! through a cache, which saves most allocations.

use std::cell::Cell;

use rowan::{GreenNode, GreenToken, NodeOrToken};

use crate::{SyntaxKind, lexer::Lexeme};

pub(crate) struct TreeBuilder<'t> {
    text: &'t str,
    /// The end of the text that is in the tree.
    offset: u32,
    /// The comments and stray characters not yet in the tree.
    trivia: &'t [Lexeme],
    stack: Vec<NodeOrToken<GreenNode, GreenToken>>,
    cache: TokenCache,
}

thread_local! {
    /// Files have most tokens in common, so each thread keeps its cache between them.
    static CACHE: Cell<Option<TokenCache>> = const { Cell::new(None) };
}

impl<'t> TreeBuilder<'t> {
    pub(crate) fn new(text: &'t str, trivia: &'t [Lexeme]) -> Self {
        let cache = TokenCache::for_text(text, CACHE.take());
        Self { text, offset: 0, trivia, stack: Vec::with_capacity(256), cache }
    }

    /// The place where a node would start.
    #[inline]
    pub(crate) fn checkpoint(&self) -> u32 {
        self.stack.len() as u32
    }

    /// Adds a token, and before it the trivia that precede it. Trivia wait until the next token comes, so
    /// that they never end up as the last children of a node.
    #[inline]
    pub(crate) fn token(&mut self, kind: SyntaxKind, start: u32, end: u32) {
        if self.offset < start {
            self.trivia_until(start);
        }
        self.push(kind, end);
    }

    /// Makes a node of everything since `checkpoint`, less the leading trivia.
    #[inline]
    pub(crate) fn node(&mut self, checkpoint: u32, kind: SyntaxKind) {
        let mut first = checkpoint as usize;
        // The trivia are the first kinds, up to `Stray`.
        while let Some(NodeOrToken::Token(token)) = self.stack.get(first)
            && token.kind() <= SyntaxKind::Stray.into()
        {
            first += 1;
        }
        let node = GreenNode::new(kind.into(), self.stack.drain(first..));
        self.stack.push(node.into());
    }

    pub(crate) fn finish(mut self) -> GreenNode {
        self.trivia_until(self.text.len() as u32);
        CACHE.set(Some(self.cache));
        GreenNode::new(SyntaxKind::SourceFile.into(), self.stack)
    }

    #[inline]
    fn trivia_until(&mut self, end: u32) {
        while let [next, rest @ ..] = self.trivia
            && next.start < end
        {
            self.trivia = rest;
            self.whitespace_until(next.start);
            self.push(next.kind, next.end);
        }
        self.whitespace_until(end);
    }

    #[inline]
    fn whitespace_until(&mut self, end: u32) {
        if self.offset < end {
            self.push(SyntaxKind::Whitespace, end);
        }
    }

    #[inline]
    fn push(&mut self, kind: SyntaxKind, end: u32) {
        let token = self.cache.get(kind, self.text, self.offset as usize, end as usize);
        self.stack.push(token.into());
        self.offset = end;
    }
}

/// Recently made tokens, for sharing. A token's hash selects one slot, and a token that wants an occupied
/// slot takes it over. So the size is fixed, and a collision only costs an allocation.
///
/// Each slot has a key: a byte for the kind, a byte for the length, and six bytes for the text. A short text
/// fits there whole, so equal keys mean equal tokens. A longer one is hashed, and has to be compared.
struct TokenCache {
    /// Their number is a power of two.
    slots: Box<[Option<(u64, GreenToken)>]>,
}

impl TokenCache {
    const MOST_INDEX_BITS: u32 = 12;
    /// The longest text that fits in a key.
    const INLINE_LEN: usize = 6;
    /// Longer tokens seldom repeat, and are not cached.
    const MAX_LEN: usize = 80;
    /// An odd multiplier that spreads a word's bits over its upper part: 2^64 divided by the golden ratio.
    const MIX: u64 = 0x9e37_79b9_7f4a_7c15;

    /// Clearing a cache of the full size takes longer than parsing a short script, so the size follows the text's.
    fn for_text(text: &str, earlier: Option<TokenCache>) -> Self {
        let size = text.len().min(1 << Self::MOST_INDEX_BITS).next_power_of_two();
        let large_enough = earlier.filter(|cache| cache.slots.len() >= size);
        large_enough.unwrap_or_else(|| Self { slots: vec![None; size].into() })
    }

    #[inline]
    fn get(&mut self, kind: SyntaxKind, source: &str, start: usize, end: usize) -> GreenToken {
        let (bytes, len) = (source.as_bytes(), end - start);
        let eight_at = |at: usize| bytes[at..].first_chunk().map(|chunk| u64::from_le_bytes(*chunk));
        // A token in the last few bytes of the file cannot be read as a whole word, and is not cached either.
        let head = match eight_at(start) {
            Some(head) if len <= Self::MAX_LEN => head,
            _ => return Self::create(kind, source, start, end),
        };
        let is_inline = len <= Self::INLINE_LEN;
        // Six bytes: the text itself, or a hash of its two ends.
        let content = if is_inline {
            head & ((1 << (8 * len)) - 1)
        } else {
            let tail = eight_at(end.saturating_sub(8).max(start)).unwrap_or(0);
            ((head << 8).wrapping_mul(Self::MIX) ^ (tail << 8)).wrapping_mul(Self::MIX) >> 16
        };
        let key = content | (len as u64) << 48 | (kind as u64) << 56;
        let hash = (key.wrapping_mul(Self::MIX) >> (64 - Self::MOST_INDEX_BITS)) as usize;
        let slot = &mut self.slots[hash & (self.slots.len() - 1)];
        if let Some((cached_key, token)) = slot
            && *cached_key == key
            && (is_inline || token.text().as_bytes() == &bytes[start..end])
        {
            return token.clone();
        }
        let token = Self::create(kind, source, start, end);
        *slot = Some((key, token.clone()));
        token
    }

    #[inline(never)]
    fn create(kind: SyntaxKind, source: &str, start: usize, end: usize) -> GreenToken {
        GreenToken::new(kind.into(), &source[start..end])
    }
}
