//! The tests that a file declares.

use hako_base::{EntryPoint, Receiver};

use crate::item_tree::ItemKind;
use crate::{Db, Module, outline};

const PREFIX: &str = "test_";

/// The parameterless functions and methods of static boxes that are named `test_*`, in source order.
#[salsa::tracked]
pub fn test_entries(db: &dyn Db, module: Module) -> Vec<EntryPoint> {
    let mut entries = Vec::new();
    for item in &outline(db, module.file(db)).items {
        let owner = module.item_ref(db, &item.name);
        match &item.kind {
            ItemKind::Functions(arities) if item.name.starts_with(PREFIX) && arities.contains(&0) => {
                entries.push(EntryPoint { receiver: None, function: owner.function(0) });
            }
            ItemKind::Box(declared) if declared.is_static => {
                for method in &declared.methods {
                    if method.name.starts_with(PREFIX) && method.arity == 0 {
                        let function = module.function_ref(db, method.key(&item.name));
                        entries
                            .push(EntryPoint { receiver: Some(Receiver::Shared(owner.clone())), function });
                    }
                }
            }
            _ => {}
        }
    }
    entries
}
