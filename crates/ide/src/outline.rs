//! What a file declares and where, with each declaration's heading and comments.

use hako_base::Text;
use hako_hir::{Db, File, parse};
use hako_syntax::{Element, Node, SyntaxKind, TextRange, Token, ast};
use rustc_hash::FxHashMap;

use crate::Note;
use crate::cursor::nodes_before;

/// What a name or token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Module,
    Box,
    Interface,
    Record,
    Brand,
    /// What `type A = …` declares.
    TypeAlias,
    Enum,
    Variant,
    Function,
    Method,
    /// A stored field or a property.
    Field,
    Global,
    /// What `static const` declares.
    Table,
    Parameter,
    Variable,
    Keyword,
    Comment,
    String,
    Number,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub kind: Kind,
    pub name: Text,
    /// The box, interface or enum that it is a member of.
    pub owner: Option<Text>,
    pub name_range: TextRange,
    pub range: TextRange,
    /// Whether it has no declaration of its own, and a use stands in for one: the first `me.name = …` of a field,
    /// or the `B` of `static function B.m()`.
    pub is_implicit: bool,
    /// All before the body or value.
    pub(crate) heading: TextRange,
    /// The lines of comment directly above it.
    comments: TextRange,
}

/// Names a declaration with all its overloads. Fields and methods have separate namespaces.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub(crate) owner: Option<Text>,
    pub(crate) name: Text,
    pub(crate) is_field: bool,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Declarations {
    list: Vec<Declaration>,
    by_key: FxHashMap<Key, Vec<usize>>,
}

#[salsa::tracked]
pub fn declarations(db: &dyn Db, file: File) -> Declarations {
    let mut found = Declarations::default();
    let root = parse(db, file).root();
    found.collect(root, None);
    found.collect_implicit(root);
    found
}

impl Key {
    pub(crate) fn item(name: impl Into<Text>) -> Key {
        Key { owner: None, name: name.into(), is_field: false }
    }

    pub(crate) fn member(owner: &Text, name: &str, is_field: bool) -> Key {
        Key { owner: Some(owner.clone()), name: name.into(), is_field }
    }
}

impl Declarations {
    /// In source order, the implicit ones last.
    pub fn iter(&self) -> impl Iterator<Item = &Declaration> + Clone {
        self.list.iter()
    }

    /// In source order, without the implicit ones.
    pub fn written(&self) -> impl Iterator<Item = &Declaration> {
        self.list.iter().filter(|declaration| !declaration.is_implicit)
    }

    /// The overloads that share the key.
    pub(crate) fn versions(&self, key: &Key) -> impl Iterator<Item = &Declaration> + use<'_> {
        self.by_key.get(key).into_iter().flatten().map(|&index| &self.list[index])
    }

    pub(crate) fn get(&self, key: &Key) -> Option<&Declaration> {
        self.versions(key).next()
    }

    fn add(&mut self, declaration: Declaration) {
        let versions = self.by_key.entry(declaration.key()).or_default();
        if versions.is_empty() || !declaration.is_implicit {
            versions.push(self.list.len());
            self.list.push(declaration);
        }
    }

    fn collect(&mut self, parent: Node<'_>, owner: Option<&Text>) {
        for (node, comments) in with_comments(parent) {
            let function = ast::Function::cast(node);
            let owner =
                function.and_then(ast::Function::owner).map(|name| name.text().into()).or(owner.cloned());
            let kind = match node.kind() {
                SyntaxKind::BoxDecl => Kind::Box,
                SyntaxKind::RecordDecl => Kind::Record,
                SyntaxKind::InterfaceDecl => Kind::Interface,
                SyntaxKind::BrandDecl => Kind::Brand,
                SyntaxKind::AliasDecl => Kind::TypeAlias,
                SyntaxKind::EnumDecl => Kind::Enum,
                SyntaxKind::GlobalDecl => Kind::Global,
                SyntaxKind::TableDecl => Kind::Table,
                SyntaxKind::Variant => Kind::Variant,
                SyntaxKind::Function if owner.is_none() => Kind::Function,
                SyntaxKind::Function | SyntaxKind::MethodSignature | SyntaxKind::Exposure => Kind::Method,
                SyntaxKind::Field | SyntaxKind::Property => Kind::Field,
                SyntaxKind::FieldList | SyntaxKind::Delegate => {
                    self.collect(node, owner.as_ref());
                    continue;
                }
                _ => continue,
            };
            let name = match (function, ast::Exposure::cast(node)) {
                (Some(function), _) => function.name(),
                (_, Some(exposure)) => exposure.name(),
                _ => node.token(SyntaxKind::Name),
            };
            let Some(name) = name else { continue };
            self.add(Declaration {
                range: node.range(),
                is_implicit: false,
                heading: heading(node, name),
                comments,
                ..Declaration::implicit(kind, name, owner)
            });
            if matches!(kind, Kind::Box | Kind::Interface | Kind::Record | Kind::Enum) {
                self.collect(node, Some(&name.text().into()));
            }
        }
    }

    fn collect_implicit(&mut self, root: Node<'_>) {
        for item in root.children().filter_map(ast::Item::cast) {
            let (owner, node) = match item {
                ast::Item::Box(declaration) => (declaration.name(), declaration.node()),
                ast::Item::Function(function) => (function.owner(), function.node()),
                _ => continue,
            };
            let Some(owner) = owner else { continue };
            self.add(Declaration::implicit(Kind::Box, owner, None));
            for assignment in node.descendants().filter_map(ast::AssignStmt::cast) {
                if let Some(ast::Expr::Field(field)) = assignment.target()
                    && let (Some(ast::Expr::Me(_)), Some(name)) = (field.receiver(), field.name())
                {
                    self.add(Declaration::implicit(Kind::Field, name, Some(owner.text().into())));
                }
            }
        }
    }
}

impl Declaration {
    fn implicit(kind: Kind, name: Token<'_>, owner: Option<Text>) -> Declaration {
        Declaration {
            kind,
            name: name.text().into(),
            owner,
            name_range: name.range(),
            range: name.range(),
            is_implicit: true,
            heading: name.range(),
            comments: TextRange::default(),
        }
    }

    pub(crate) fn key(&self) -> Key {
        Key { owner: self.owner.clone(), name: self.name.clone(), is_field: self.kind == Kind::Field }
    }

    /// Whether it is the `m` of `delegate field exposes { m }`. No other method is nothing but its name.
    pub(crate) fn is_bare_exposure(&self) -> bool {
        self.kind == Kind::Method && self.range == self.name_range
    }

    /// Its node, in its file's tree. `None` if it is implicit.
    pub(crate) fn node<'a>(&self, root: Node<'a>) -> Option<Node<'a>> {
        nodes_before(root, self.name_range.end()).first().copied().filter(|_| !self.is_implicit)
    }

    /// The heading on one line. `text` is the file's.
    pub fn signature(&self, text: &str) -> String {
        on_one_line(&text[self.heading])
    }

    pub(crate) fn note(&self, text: &str) -> Note {
        self.note_with_signature(text, self.signature(text))
    }

    pub(crate) fn note_with_signature(&self, text: &str, signature: String) -> Note {
        let lines = text[self.comments].lines().map(|line| {
            let line =
                line.trim().trim_end_matches("*/").trim_start_matches(['/', '#']).trim_start_matches('*');
            line.strip_prefix(' ').unwrap_or(line).trim_end()
        });
        let prose = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
        let code = match &self.owner {
            Some(owner) if signature.starts_with(&*self.name) => format!("{owner}.{signature}"),
            _ => signature,
        };
        Note { code, prose }
    }
}

pub(crate) fn on_one_line(code: &str) -> String {
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn heading(node: Node<'_>, name: Token<'_>) -> TextRange {
    use SyntaxKind::{AliasDecl, Attribute, Block, Comma, Contract, Eq, FatArrow, LBrace, Variant};
    if matches!(node.kind(), Variant | AliasDecl) {
        return node.range();
    }
    // A property may begin with its block.
    let parts = node
        .children()
        .filter(|part| !part.kind().is_trivia())
        .skip_while(|part| matches!(part.kind(), Attribute | Block));
    let parts =
        parts.take_while(|part| !matches!(part.kind(), Block | Contract | LBrace | Eq | FatArrow | Comma));
    parts.map(Element::range).fold(name.range(), TextRange::cover)
}

/// Each child node, with the lines of comment directly above it.
fn with_comments(parent: Node<'_>) -> impl Iterator<Item = (Node<'_>, TextRange)> {
    // The comments on the lines that have ended, and those on the present line.
    let mut above: Option<TextRange> = None;
    let mut on_this_line: Option<TextRange> = None;
    // A comment that follows code on its line belongs to that code.
    let mut follows_code = false;
    parent.children().filter_map(move |child| {
        match (child.kind(), child) {
            (SyntaxKind::Whitespace, Element::Token(space)) => {
                let breaks = space.text().matches('\n').count();
                if breaks > 0 {
                    above = above.into_iter().chain(on_this_line.take()).reduce(TextRange::cover);
                    // A blank line parts the comments from what follows.
                    above = above.filter(|_| breaks == 1);
                    follows_code = false;
                }
            }
            (SyntaxKind::Comment, _) if !follows_code => {
                on_this_line = Some(on_this_line.unwrap_or(child.range()).cover(child.range()))
            }
            (SyntaxKind::Comment | SyntaxKind::Attribute, _) => {}
            _ => {
                (follows_code, on_this_line) = (true, None);
                let comments = above.take().unwrap_or_default();
                return Some((child.into_node()?, comments));
            }
        }
        None
    })
}
