//! The methods of a `JsonNodeBox`, which is a record whose one slot holds a parsed value.
//!
//! Each step of `root.at(i).get("id").int()` makes a node. Written out here, those are records that do not
//! escape, and so are never allocated.

use hako_abi::{Kinds, Tag};
use hako_builtins::JsonId;
use hako_infer::Effects;

use super::Builder;
use super::split::{Need, Split};
use crate::graph::{Constant, Operation, Use};

/// All that a parsed text can hold.
const PARSED: Kinds = Kinds::PLAIN.with(Kinds::ARRAY).with(Kinds::MAP);

impl Builder<'_> {
    pub(super) fn json_node_method(&mut self, split: &mut Split, node: Need, id: JsonId, args: &[Use]) {
        let mut scalar = |this: &mut Self, kinds, default| {
            this.case(split, &[node], |this, [node]| {
                this.with_content(node, kinds, default, |_, value| value)
            })
        };
        match id {
            JsonId::NodeStr => scalar(self, Kinds::STRING, Constant::String(Default::default())),
            JsonId::NodeInt => scalar(self, Kinds::INT, Constant::Int(0)),
            JsonId::NodeBool => scalar(self, Kinds::BOOL, Constant::Bool(false)),
            JsonId::NodeGet => self.case(
                split,
                &[node, Need { valid: Kinds::PLAIN, ..Need::only(args[0], Kinds::STRING) }],
                |this, [node, key]| {
                    let member = this.with_content(node, Kinds::MAP, Constant::Null, |this, map| {
                        this.map_get(map, key, PARSED)
                    });
                    this.json_node(member)
                },
            ),
            JsonId::NodeAt => {
                self.case(split, &[node, Need::only(args[0], Kinds::INT)], |this, [node, index]| {
                    let element = this.with_content(node, Kinds::ARRAY, Constant::Null, |this, array| {
                        this.emit(Operation::ArrayGet(PARSED), &[array, index], PARSED, Effects::NONE)
                    });
                    this.json_node(element)
                })
            }
            _ => {}
        }
    }

    fn json_node(&mut self, content: Use) -> Use {
        self.record(Tag::Library, Constant::Int(0), Constant::Int(0), &[content])
    }

    /// What `read` makes of the node's content if that is one of `kinds`, and otherwise `default`.
    fn with_content(
        &mut self,
        node: Use,
        kinds: Kinds,
        default: Constant,
        read: impl FnOnce(&mut Self, Use) -> Use,
    ) -> Use {
        let content = self.load_slot(node, 0, PARSED, Effects::NONE);
        let ways = self.branch_on_kinds(content, kinds, false);
        self.choose(ways, |this| read(this, content.within(kinds)), |this| this.constant(default))
    }
}
