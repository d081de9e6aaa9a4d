//! The syntax of Hakorune: text in, a lossless tree and its errors out.
//!
//! [`parse`] never fails. The tree is a rowan green tree that holds every byte of the input, and
//! [`ast`] gives typed views of it. To keep the tree small, a name, a literal, `break` and `continue`
//! are bare tokens. A node never starts or ends with *trivia* (white space, comments and stray characters),
//! so an edit between two functions changes the green node of neither.
//!
//! | Module | Job |
//! |---|---|
//! | `lexer` | cuts the text into tokens |
//! | `brackets` | guesses where the missing `}` of a broken file belong |
//! | `grammar` | the rules of the language, written with the tools of `parser` |
//! | `builder` | makes the tree |
//! | `cursor`, [`ast`], [`literal`] | read it: as plain nodes, as typed views, and as values |
//! | `reparse` | after an edit in one function, parses only that |
//! | `sharing` | after any other edit, lets the new tree reuse the nodes of the one before |
//! | `line_index` | turns offsets into lines and columns |

pub mod ast;
mod brackets;
mod builder;
mod cursor;
mod error;
mod grammar;
mod kind;
mod lexer;
mod line_index;
pub mod literal;
mod parser;
mod reparse;
mod sharing;

pub use rowan::{GreenNode, TextRange, TextSize};

pub use crate::{
    cursor::{Children, Element, Node, Token},
    error::{Severity, SyntaxError},
    kind::SyntaxKind,
    lexer::describe_character,
    line_index::{LineCol, LineIndex, Utf16Position},
    parser::parse,
};

/// How deep blocks, brackets and prefix operators may nest.
pub const MAX_NESTING: u32 = 1_000;

/// How deep an expression may be, where each link of a chain such as `a + b + c` is one level.
pub const MAX_EXPR_DEPTH: u32 = 10_000;

/// The longest source text, in bytes.
pub const MAX_SOURCE_LEN: usize = 1 << 30;

/// A parsed file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parse {
    green: GreenNode,
    errors: Vec<SyntaxError>,
    usings: Vec<Using>,
    has_weak: bool,
    has_unterminated: bool,
}

/// A `using` line.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Using {
    pub range: TextRange,
    /// The module name, or the decoded path.
    pub target: String,
    pub target_range: TextRange,
    pub alias: Option<(String, TextRange)>,
}

impl Parse {
    pub fn green(&self) -> &GreenNode {
        &self.green
    }

    pub fn root(&self) -> Node<'_> {
        Node::new(&self.green, 0.into())
    }

    pub fn file(&self) -> ast::SourceFile<'_> {
        ast::SourceFile::cast(self.root()).expect("the root is a source file")
    }

    /// Errors and warnings, in source order.
    pub fn errors(&self) -> &[SyntaxError] {
        &self.errors
    }

    /// Whether there is anything worse than a warning.
    pub fn has_errors(&self) -> bool {
        self.errors.iter().any(SyntaxError::is_error)
    }

    /// Every `using` line that has a target, at any depth, in source order.
    pub fn usings(&self) -> &[Using] {
        &self.usings
    }

    /// Whether a string or comment has no end.
    pub fn has_unterminated(&self) -> bool {
        self.has_unterminated
    }

    /// Whether the prefix operator `weak` occurs.
    pub fn has_weak(&self) -> bool {
        self.has_weak
    }
}
