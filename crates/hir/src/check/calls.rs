//! The check of `Box.method(…)` and `new Box(…)` against what the box declares.

use hako_base::{Op, Symbols};
use hako_builtins as builtins;

use super::{Checker, did_you_mean};
use crate::body::ReferenceId;
use crate::diagnostic::counted;
use crate::resolve::{Anchor, Hint, Problem};
use crate::{File, Function, NameInModule, Severity, Target, WarningKind, box_info};

impl<'db> Checker<'db> {
    /// A warning if the call names a box that has no such method or constructor.
    ///
    /// This is checked here and not during resolution. There, every caller would depend on the box's list of
    /// methods, and would be lowered again whenever a method is added.
    pub(super) fn unanswered_call(
        &mut self,
        function: Function<'db>,
        symbols: &Symbols,
        reference: ReferenceId,
        target: &Target,
    ) -> Option<(WarningKind, Problem)> {
        let db = self.db;
        let &Target::Call { op: op @ (Op::CallStatic(item, _) | Op::New(item)), arity } = target else {
            return None;
        };
        let item = &symbols.items[item];
        let module = self.module.sibling(db, File::at(db, &item.file));
        let decl = &box_info(db, NameInModule::new(db, module, &item.name)).decl;
        let body = function.body(db);
        let arguments = counted(arity, "argument");
        let mut kind = WarningKind::ArgumentCount;
        let (message, hint) = match op {
            Op::CallStatic(_, name) => {
                let name = &body.texts[name];
                if decl.answers(name, arity as usize)
                    || builtins::builtin_method(builtins::Owner::Instance, name, arity as usize).is_some()
                {
                    return None;
                }
                match decl.versions(name).last() {
                    Some(widest) => (
                        format!(
                            "`{}.{name}` takes at most {}, not {arity}",
                            decl.name,
                            counted(widest.key.arity, "argument")
                        ),
                        None,
                    ),
                    None => {
                        kind = WarningKind::UnknownMethod;
                        let methods = decl.methods.iter().map(|method| method.key.name.as_str());
                        let hint = if self.may_search() { did_you_mean(name, methods) } else { None };
                        (format!("`{}` has no method `{name}`", decl.name), hint)
                    }
                }
            }
            _ if arity == 0 || decl.constructor(arity as usize).is_some() => return None,
            _ => (
                format!("no constructor of `{}` takes {arguments}", decl.name),
                Some("a box's constructor is its method `birth`".to_owned().into()),
            ),
        };
        let anchor = Anchor::Name(reference, body.references[reference].path.len() - 1);
        Some((
            kind,
            Problem {
                severity: Severity::Warning,
                anchor,
                message,
                hint: hint.map_or(Hint::None, Hint::Suggestion),
            },
        ))
    }
}
