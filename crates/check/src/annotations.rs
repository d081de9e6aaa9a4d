//! What a type annotation says. Annotations do nothing at run time, so they are read from the syntax tree.

use std::sync::Arc;

use hako_base::{ItemRef, Text};
use hako_builtins::Owner;
use hako_hir::lookup::{self, NamedType, TypeKind};
use hako_hir::{Db, Module, NameInModule, TypeDeclaration, TypeRef, is_plugin_box, outline};
use hako_infer::{Alternative, InferredType};
use hako_syntax::{Element, Node, SyntaxKind, TextSize, Token, ast};

/// Upstream's names for numbers of a fixed size, and other usual names of the basic types.
const OTHER_NAMES: [(Owner, &[&str]); 6] = [
    (Owner::Int, &["i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize", "int", "Int"]),
    (Owner::Float, &["f32", "f64", "float"]),
    (Owner::Bool, &["bool", "Boolean"]),
    (Owner::String, &["str", "string"]),
    (Owner::Null, &["void"]),
    (Owner::Closure, &["Function", "Fn"]),
];

/// Types that say nothing which can be checked.
const UNCHECKED_NAMES: [&str; 9] =
    ["Any", "any", "Box", "Object", "Value", "Number", "Self", "Optional", "PackedArray"];

/// Aliases may form a cycle.
const MOST_NESTING: u32 = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Annotation {
    /// As it is written, without type arguments.
    pub(crate) text: String,
    pub(crate) described: InferredType,
    /// Two files may declare the same brand, so it goes by its name.
    pub(crate) brand: Option<Text>,
}

impl Annotation {
    /// `None` if it says nothing that can be checked: it names an interface, a type parameter or nothing at all.
    pub(crate) fn read(db: &dyn Db, module: Module, written: ast::Type<'_>) -> Option<Annotation> {
        Annotation::of(db, module, &TypeRef::of(written), 0).filter(|read| read.described.is_certain())
    }

    /// `None` if the name means nothing.
    pub(crate) fn named(db: &dyn Db, module: Module, path: &[Text]) -> Option<Annotation> {
        Annotation::of(db, module, &TypeRef { path: path.to_vec(), ..TypeRef::default() }, 0)
    }

    fn of(db: &dyn Db, module: Module, written: &TypeRef, nesting: u32) -> Option<Annotation> {
        let inner = |module, written: &TypeRef| {
            (nesting < MOST_NESTING).then(|| Annotation::of(db, module, written, nesting + 1))?
        };
        let contents = |described| Arc::new(InferredType { is_open: true, ..described });
        let argument = |position: usize| {
            let argument = written.arguments.get(position).and_then(|argument| inner(module, argument));
            contents(argument.map(|argument| argument.described).unwrap_or_default())
        };
        let mut brand = None;
        let mut described = match lookup::type_named(db, module, &written.path) {
            Some(NamedType { item, kind: TypeKind::Box, .. }) => Alternative::Instance(item).into(),
            Some(NamedType { item, kind: TypeKind::Enum, .. }) => Alternative::Enum(item).into(),
            Some(NamedType { kind: TypeKind::Interface, .. }) => InferredType::unknown(),
            Some(NamedType { module, item, kind: TypeKind::OtherName }) => {
                let meant = match outline(db, module.file(db)).type_declaration(&item.name)? {
                    TypeDeclaration::Brand(base) => {
                        brand = Some(item.name);
                        inner(module, base)
                    }
                    TypeDeclaration::Alias(meant) => {
                        inner(module, meant).inspect(|meant| brand = meant.brand.clone())
                    }
                    TypeDeclaration::Record { .. } => None,
                };
                meant.map_or(InferredType::unknown(), |meant| meant.described)
            }
            None => match (&written.path[..], builtin_named(written.path.last()?)) {
                ([_], Some(Owner::Array)) => Alternative::Array(argument(0)).into(),
                ([_], Some(Owner::Map)) => Alternative::Map(argument(1)).into(),
                ([_], Some(Owner::Result)) => Alternative::Result(argument(0)).into(),
                ([_], Some(owner)) => Alternative::of_owner(owner).into(),
                ([name], None) if name == "Option" => Alternative::Enum(ItemRef::built_in(name)).into(),
                ([name], None) if UNCHECKED_NAMES.contains(&name.as_str()) => InferredType::unknown(),
                ([name], None) if is_plugin_box(db, NameInModule::new(db, module, name)) => {
                    InferredType::unknown()
                }
                _ => return None,
            },
        };
        // Deeper arrays would say no more, since inference describes containers only two deep.
        for _ in 0..written.dimensions.min(3) {
            (described, brand) = (Alternative::Array(contents(described)).into(), None);
        }
        Some(Annotation { text: written.path.join(".") + &"[]".repeat(written.dimensions), described, brand })
    }
}

fn builtin_named(name: &str) -> Option<Owner> {
    let is_named = |owner: &Owner| owner.is_named(name) || owner.name().strip_suffix("Box") == Some(name);
    let other = || OTHER_NAMES.iter().find(|(_, names)| names.contains(&name)).map(|&(owner, _)| owner);
    builtin_types().find(is_named).or_else(other)
}

/// The owners that are types. The others are described in lower case, as "number" is.
fn builtin_types() -> impl Iterator<Item = Owner> {
    Owner::ALL.iter().copied().filter(|owner| owner.name().starts_with(char::is_uppercase))
}

/// For suggestions.
pub(crate) fn builtin_type_names<'a>() -> impl Iterator<Item = &'a str> {
    builtin_types().flat_map(|owner| [owner.short_name(), owner.name()]).chain(["Result"])
}

/// The types between the `<` and `>` of a type or a declaration.
pub(crate) fn type_arguments(node: Node<'_>) -> impl Iterator<Item = ast::Type<'_>> {
    let list = node.children().find(|child| child.kind() == SyntaxKind::TypeArgs);
    list.and_then(Element::into_node).into_iter().flat_map(Node::children).filter_map(ast::Type::cast)
}

/// The annotation of a field or a property, or that of a function's result.
pub(crate) fn own_annotation(node: Node<'_>) -> Option<ast::Type<'_>> {
    node.children().find_map(ast::Type::cast)
}

/// The names in a list of parameters or a `local` statement, each with its annotation.
pub(crate) fn annotated_names(node: Node<'_>) -> Vec<(Token<'_>, Option<ast::Type<'_>>)> {
    let mut names = Vec::new();
    for child in node.children() {
        match (child, names.last_mut()) {
            (Element::Token(name), _) if name.kind() == SyntaxKind::Name => names.push((name, None)),
            (_, Some((_, annotation @ None))) => *annotation = ast::Type::cast(child),
            _ => {}
        }
    }
    names
}

/// The annotation of the variable or parameter whose name starts at this offset, somewhere below `node`.
pub(crate) fn annotation_at(mut node: Node<'_>, offset: TextSize) -> Option<ast::Type<'_>> {
    while let Element::Node(inner) = node.children().find(|child| child.range().contains(offset))? {
        node = inner;
    }
    let declares_variables = matches!(node.kind(), SyntaxKind::LocalStmt | SyntaxKind::ParamList);
    let names = if declares_variables { annotated_names(node) } else { Vec::new() };
    names.into_iter().find(|(name, _)| name.range().start() == offset)?.1
}
