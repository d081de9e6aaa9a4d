//! The fast cases of the built-ins that the compiler calls for a piece of syntax.

use hako_abi::{Helper, Kinds, layout};
use hako_builtins::{Builtin, Owner, SyntaxId};
use hako_infer::{Effects, InstFacts};

use super::Builder;
use super::split::{Need, Split};
use crate::graph::Use;

impl Builder<'_> {
    pub(super) fn syntax_builtin(
        &mut self,
        builtin: &Builtin,
        id: SyntaxId,
        args: &[Use],
        result: Kinds,
        facts: &InstFacts,
    ) -> Use {
        let mut split = Split::default();
        match id {
            SyntaxId::Items => {
                let (kinds, value) = (Kinds::ARRAY | Kinds::STRING, args[0]);
                let need = Need { value, kinds, valid: kinds | Kinds::MAP | Kinds::LIBRARY };
                self.case(&mut split, &[need], |_, [items]| items);
            }
            SyntaxId::IsOk | SyntaxId::IsErr => {
                if facts.library == Some(Owner::Result) {
                    self.case(&mut split, &[Need::fast(args[0], Kinds::LIBRARY)], |this, [subject]| {
                        let is_ok = this.is_ok(subject);
                        if id == SyntaxId::IsOk {
                            return is_ok;
                        }
                        let no = this.bool(false);
                        this.equal(is_ok, no)
                    });
                }
                self.case(&mut split, &[Need::fast(args[0], Kinds::ANY - Kinds::LIBRARY)], |this, _| {
                    this.bool(false)
                });
            }
            // A pattern reads this only once it has found a Result.
            SyntaxId::ResultPayload => {
                return self.load_slot(
                    args[0].within(Kinds::LIBRARY),
                    layout::RESULT_PAYLOAD,
                    result,
                    Effects::NONE,
                );
            }
            _ => {}
        }
        let words = [self.builtin_link(builtin), self.null()];
        self.otherwise(split, Helper::CallBuiltin, &[&words, args].concat(), result, facts.effects)
    }
}
