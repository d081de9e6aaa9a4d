//! What a file declares, without bodies or positions: all that other files can see of it.

use std::sync::Arc;

use hako_base::{FunctionKey, FunctionKind, PropertyKind, Text};
use hako_syntax::ast;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::damage::Damage;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    pub(crate) usings: Vec<Using>,
    /// In source order, one for each name.
    pub(crate) items: Vec<Item>,
    pub(crate) by_name: FxHashMap<Text, usize>,
    pub(crate) has_statements: bool,
    /// Statements or `global` lines.
    pub(crate) has_top_level_code: bool,
    pub(crate) damage: Damage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Using {
    pub(crate) target: String,
    pub(crate) alias: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Item {
    pub(crate) name: Text,
    pub(crate) kind: ItemKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ItemKind {
    Box(BoxItem),
    /// The name and parameter count of each method.
    Interface(Vec<(Text, u32)>),
    Enum(Arc<[VariantItem]>),
    /// The parameter count of each version, ascending.
    Functions(SmallVec<[u32; 4]>),
    Global,
    /// A record is an enum with one variant, whose name is empty. `types` has the type of each field.
    Record {
        variant: Arc<[VariantItem]>,
        types: Vec<TypeRef>,
    },
    Brand(TypeRef),
    Alias(TypeRef),
    /// A `static const`, with its length.
    Table(u32),
}

/// A type as an annotation writes it. Its names mean what they do in the file where it stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TypeRef {
    /// Empty where a syntax error left the type out.
    pub path: Vec<Text>,
    pub arguments: Vec<TypeRef>,
    /// How many `[]` follow.
    pub dimensions: usize,
}

impl TypeRef {
    pub fn of(ty: ast::Type<'_>) -> TypeRef {
        TypeRef {
            path: ty.path().map(|name| name.text().into()).collect(),
            arguments: ty.arguments().map(TypeRef::of).collect(),
            dimensions: ty.dimensions(),
        }
    }
}

/// What a `record`, `brand` or `type` line says about types.
#[derive(Clone, Copy, Debug)]
pub enum TypeDeclaration<'a> {
    /// The two lists run side by side.
    Record {
        fields: &'a [Text],
        types: &'a [TypeRef],
    },
    Brand(&'a TypeRef),
    Alias(&'a TypeRef),
}

/// `Name` or `Alias.Name`.
pub(crate) type TypePath = Vec<Text>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct BoxItem {
    pub(crate) is_static: bool,
    pub(crate) parents: Vec<TypePath>,
    pub(crate) interfaces: Vec<TypePath>,
    pub(crate) methods: Vec<MethodItem>,
    /// Fields and properties, in source order.
    pub(crate) members: Vec<MemberItem>,
    pub(crate) static_blocks: Vec<FunctionKey>,
    /// The field that each `delegate` line names. The methods that it makes are among `methods`.
    pub(crate) delegates: Vec<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MethodItem {
    pub(crate) name: Text,
    pub(crate) arity: u32,
    pub(crate) is_override: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MemberItem {
    pub(crate) name: Text,
    pub(crate) kind: MemberKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum MemberKind {
    Field { is_weak: bool, is_static: bool, initialiser: Option<FunctionKey> },
    Property(PropertyKind, FunctionKey),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct VariantItem {
    pub(crate) name: Text,
    pub(crate) payloads: u32,
    /// Empty unless it is a record.
    pub(crate) fields: Vec<Text>,
}

impl Outline {
    /// The file's record, brand or type alias of this name.
    pub fn type_declaration(&self, name: &str) -> Option<TypeDeclaration<'_>> {
        match &self.item(name)?.kind {
            ItemKind::Record { variant, types } => {
                Some(TypeDeclaration::Record { fields: &variant[0].fields, types })
            }
            ItemKind::Brand(ty) => Some(TypeDeclaration::Brand(ty)),
            ItemKind::Alias(ty) => Some(TypeDeclaration::Alias(ty)),
            _ => None,
        }
    }

    pub(crate) fn item(&self, name: &str) -> Option<&Item> {
        self.by_name.get(name).map(|&index| &self.items[index])
    }

    pub(crate) fn box_named(&self, name: &str) -> Option<&BoxItem> {
        self.item(name)?.as_box()
    }

    pub(crate) fn boxes(&self) -> impl Iterator<Item = (&Text, &BoxItem)> {
        self.items.iter().filter_map(|item| Some((&item.name, item.as_box()?)))
    }
}

impl Item {
    /// The names by which code can mean it without naming it: a pattern takes an enum's variant, and `with` a
    /// record's field.
    pub(crate) fn part_names(&self) -> Vec<&Text> {
        match &self.kind {
            ItemKind::Enum(variants) => variants.iter().map(|variant| &variant.name).collect(),
            ItemKind::Record { variant, .. } => variant[0].fields.iter().collect(),
            _ => Vec::new(),
        }
    }

    fn as_box(&self) -> Option<&BoxItem> {
        if let ItemKind::Box(item) = &self.kind { Some(item) } else { None }
    }
}

impl MethodItem {
    pub(crate) fn key(&self, owner: &Text) -> FunctionKey {
        FunctionKey::new(FunctionKind::Method, Some(owner.clone()), self.name.clone(), self.arity)
    }
}

impl VariantItem {
    /// Whether a constructor or pattern with these payloads suits the variant.
    pub(crate) fn fits(&self, payloads: u32, fields: &[&Text]) -> bool {
        let same_fields =
            self.fields.len() == fields.len() && self.fields.iter().all(|field| fields.contains(&field));
        self.payloads == payloads && same_fields
    }

    /// How to write it: `Rect { w, h }`, `Line(_)` or `Dot`.
    pub(crate) fn shape(&self) -> String {
        match self.payloads {
            0 => self.name.to_string(),
            count if self.fields.is_empty() => {
                format!("{}({})", self.name, vec!["_"; count as usize].join(", "))
            }
            _ => format!("{} {{ {} }}", self.name, self.fields.join(", ")),
        }
    }
}
