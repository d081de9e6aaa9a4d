//! The uses of a `static const` table.
//!
//! As a value, a table's name calls the function that gives a copy of its elements. So no code can change the
//! table, and the uses that look as if they did are errors.

use hako_base::{FunctionKind, Literal, Op};
use hako_builtins::{ArrayId, EntryId, Owner, method_id};
use la_arena::ArenaMap;

use super::{Anchor, Hint, Path, Problem, Resolver, Target};
use crate::body::{Expr, Place, ReferenceId, Usage};
use crate::names::{Declaration, DeclarationKind, declared};
use crate::{NameInModule, Severity};

impl Resolver<'_> {
    /// What a table's name means in the table's own look-up function: the global that keeps the elements, and in a
    /// call the function that makes them. The source does not spell these references.
    pub(super) fn within_table(&mut self, path: Path<'_>, usage: &Usage) -> Option<Target> {
        let key = self.function.key(self.db);
        let names_itself = key.kind == FunctionKind::Function && path.names == [&key.name];
        let own = || declared(self.db, NameInModule::new(self.db, self.module, &key.name));
        if !names_itself || !own().is_some_and(|own| matches!(own.kind, DeclarationKind::Table(_))) {
            return None;
        }
        let table = self.symbols.items.push(self.module.item_ref(self.db, &key.name));
        Some(match usage {
            Usage::Call(_) => Target::Call { op: Op::CallFunction(table), arity: 0 },
            _ => Target::Value { op: Op::LoadGlobal(table), names: 1 },
        })
    }

    /// `TABLE.method(…)`
    pub(super) fn table_call(
        &mut self,
        path: Path<'_>,
        table: &Declaration,
        length: u32,
        arguments: u32,
    ) -> Target {
        let op = match method_id(Owner::Array, path.names[path.last()], arguments as usize) {
            Some(EntryId::Array(ArrayId::Get)) => Op::CallFunction(self.item(table)),
            Some(EntryId::Array(ArrayId::Length)) => Op::Const(Literal::Int(length.into())),
            _ => {
                let message = format!("the table `{}` has only `get(index)` and `length()`", table.name);
                return self.error(path, path.last(), message, copy_hint(&table.name));
            }
        };
        Target::Call { op, arity: arguments }
    }

    /// Reports each `TABLE[index] = …`.
    pub(super) fn check_table_stores(&mut self, targets: &ArenaMap<ReferenceId, Target>) {
        if targets.values().all(|target| target.table().is_none()) {
            return;
        }
        for (id, expr) in self.body.exprs.iter() {
            if let Expr::Store(store) = expr
                && let Place::Index { object, .. } = store.place
                && let Expr::Path(reference) = self.body.exprs[object]
                && let Some(table) = targets[reference].table()
            {
                let name = &self.symbols.items[table].name;
                self.problems.push(Problem {
                    severity: Severity::Error,
                    anchor: Anchor::Expr(id),
                    message: format!("the table `{name}` is constant, and cannot be assigned"),
                    hint: copy_hint(name),
                });
            }
        }
    }
}

impl Target {
    /// The table that the path starts with.
    pub fn table(&self) -> Option<hako_base::ItemId> {
        if let Target::Value { op: Op::CallFunction(table), .. } = *self { Some(table) } else { None }
    }
}

fn copy_hint(table: &str) -> Hint {
    Hint::Text(format!("`local copy = {table}` gives its elements as an array"))
}
