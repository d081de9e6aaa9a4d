//! The texts and declarations that a function's instructions refer to by id.

use std::ops::Index;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{IdVec, ItemRef, Text, define_id};

define_id!(
    /// A name or string literal written in the function.
    TextId, "text"
);
define_id!(
    /// A box, function or global that the function uses.
    ItemId, "item"
);
define_id!(VariantId, "variant");
define_id!(
    /// A built-in, by its dotted name.
    BuiltinId, "builtin"
);
define_id!(
    /// The message of an [`Op::LateError`](crate::Op::LateError).
    MessageId, "message"
);

/// What the ids in a function's instructions stand for. Every IR from the plan on shares one copy.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tables {
    /// From the body.
    pub texts: Arc<IdVec<TextId, Text>>,
    /// From name resolution.
    pub symbols: Arc<Symbols>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Symbols {
    pub items: IdVec<ItemId, ItemRef>,
    pub variants: IdVec<VariantId, Variant>,
    pub builtins: IdVec<BuiltinId, Text>,
    pub messages: IdVec<MessageId, Text>,
}

/// An enum's variant, with all that a back end needs to build, test and print it. A `record` is an enum with one
/// variant, whose name is empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variant {
    pub enumeration: ItemRef,
    pub name: Text,
    pub payloads: u32,
    /// The payloads' names in declared order; empty if they have none.
    pub fields: Vec<Text>,
}

/// `Enum::Variant`, or a record's name.
impl std::fmt::Display for Variant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.enumeration.name)?;
        if self.is_record() { Ok(()) } else { write!(f, "::{}", self.name) }
    }
}

impl Variant {
    pub fn is_record(&self) -> bool {
        self.name.is_empty()
    }

    /// The payload that `value.name` reads. Only a record has such fields.
    pub fn field(&self, name: &str) -> Option<u32> {
        let position = self.fields.iter().position(|field| field == name).filter(|_| self.is_record())?;
        Some(position as u32)
    }

    /// Whether it is `Result::Ok` or `Result::Err`. Only patterns name those as variants, and no instruction does.
    pub fn is_result(&self) -> bool {
        self.enumeration.is_built_in() && self.enumeration.name == "Result"
    }
}

/// Lets `tables[id]` look in the table that belongs to the id's type.
macro_rules! index_tables {
    ($($id:ty => $item:ty, $($table:ident).+;)*) => {$(
        impl Index<$id> for Tables {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$($table).+[id]
            }
        }
    )*};
}

index_tables! {
    TextId => Text, texts;
    ItemId => ItemRef, symbols.items;
    VariantId => Variant, symbols.variants;
    BuiltinId => Text, symbols.builtins;
    MessageId => Text, symbols.messages;
}

/// What a variable is called in dumps. Variables are told apart by id, so a made-up name cannot clash
/// with one of the user's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct VariableName {
    pub stem: TextId,
    pub form: NameForm,
}

/// Whether a variable is the user's own, or one that the compiler derived from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum NameForm {
    /// The name as the source has it.
    Written,
    /// The outcome of a promoted variable's test: `is_pos`.
    Flag,
    /// A promoted variable's value: `pos_value`.
    Value,
    /// The count of a `for` loop: `i.count`.
    Count,
    /// The end of a `for` loop's range: `i.end`.
    End,
    /// What a `for` loop over a collection indexes: `x.items`.
    Items,
    /// Any other variable of code that the compiler wrote.
    Generated,
}

impl VariableName {
    pub fn display(self, texts: &IdVec<TextId, Text>) -> String {
        let stem = &texts[self.stem];
        match self.form {
            NameForm::Written | NameForm::Generated => stem.to_string(),
            NameForm::Flag => format!("is_{stem}"),
            NameForm::Value => format!("{}_value", stem.strip_suffix("_pos").unwrap_or(stem)),
            NameForm::Count => format!("{stem}.count"),
            NameForm::Items => format!("{stem}.items"),
            NameForm::End => format!("{stem}.end"),
        }
    }
}
