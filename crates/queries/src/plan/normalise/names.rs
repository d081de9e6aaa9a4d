//! Lowers the values, places and calls that begin with a name from outside the function. The resolution says
//! what each such name means.

use hako_base::{BuiltinId, ItemId, Literal, Op, Span, TextId, VariantId};
use hako_hir::Target;
use hako_hir::body::{Expr, ExprId, ReferenceId};
use hako_joinir::Operand;

use super::Normaliser;
use super::expressions::Operands;

impl Normaliser<'_> {
    /// The value of `x.a.b`, where `op` gives `x`, and `fields` are the names after it.
    pub(super) fn fields_of(&mut self, op: Op, fields: &[TextId], at: ExprId) -> Operand {
        let mut value =
            if let Op::LoadGlobal(_) = op { self.load(op, &[], at) } else { self.compute(op, &[], at) };
        for &name in fields {
            value = self.compute(Op::GetField(name), &[value], at);
        }
        value
    }

    pub(super) fn path(&mut self, reference: ReferenceId, at: ExprId) -> Operand {
        match self.resolution.targets[reference] {
            Target::Value { op, names } => {
                self.fields_of(op, &self.body.references[reference].path[names..], at)
            }
            Target::Late { message, .. } => self.compute(Op::LateError(message), &[], at),
            _ => self.constant(Literal::Null, at),
        }
    }

    /// The table that `receiver[index]` reads, if it is one. That must not copy the table first.
    pub(super) fn indexed_table(
        &self,
        receiver: ExprId,
        method: TextId,
        args: Span<ExprId>,
    ) -> Option<ItemId> {
        let Expr::Path(reference) = self.body.exprs[receiver] else { return None };
        self.resolution.targets[reference]
            .table()
            .filter(|_| self.body.texts[method] == "get" && args.len() == 1)
    }

    /// The operations that read and write a place, and their operands.
    pub(super) fn place(&mut self, reference: ReferenceId, at: ExprId) -> Option<(Op, Op, Operands)> {
        let Target::Value { op, names } = self.resolution.targets[reference] else {
            // Raises the late error, if it is one.
            self.path(reference, at);
            return None;
        };
        match (op, self.body.references[reference].path[names..].split_last()) {
            (_, Some((&name, fields))) => {
                let object = self.fields_of(op, fields, at);
                Some((Op::GetField(name), Op::SetField(name), Operands::from_slice(&[object])))
            }
            (Op::LoadGlobal(global), None) => Some((op, Op::StoreGlobal(global), Operands::new())),
            _ => None,
        }
    }

    pub(super) fn named_call(&mut self, reference: ReferenceId, args: Span<ExprId>, at: ExprId) -> Operand {
        let path = &self.body.references[reference].path;
        let me = self.body.receiver().map(|me| Operand::Variable(self.variable(me)));
        match self.resolution.targets[reference] {
            Target::OwnMethod => self.call(Op::CallMethod(path[0]), me, args, at),
            Target::Parent(parent) => self.call(Op::CallParent(parent, path[1]), me, args, at),
            Target::Value { op, names } => {
                let (call, fields) = match path[names..].split_last() {
                    Some((&method, fields)) => (Op::CallMethod(method), fields),
                    None => (Op::CallValue, &[][..]),
                };
                let first = self.fields_of(op, fields, at);
                self.call(call, Some(first), args, at)
            }
            Target::Call { op, arity } => {
                let mut operands = self.operands(None, args);
                operands.resize_with(arity as usize, || self.constant(Literal::Null, at));
                self.compute(op, &operands, at)
            }
            Target::NewPlugin(make) => self.foreign_call(make, Literal::String(path[0]), args, at),
            Target::HostFunction { call, number } => {
                self.foreign_call(call, Literal::Int(number.into()), args, at)
            }
            Target::Record(variant) => {
                let written = self.operands(None, args);
                let mut payloads = written.clone();
                for (index, operand) in written.into_iter().enumerate() {
                    payloads[self.payload_index(reference, variant, index)] = operand;
                }
                self.compute(Op::Variant(variant), &payloads, at)
            }
            Target::With { ref records, failure } => self.with(reference, args, records, failure, at),
            Target::Some { variant, failure } => self.some(variant, failure, args, at),
            Target::Brand { .. } => {
                let argument = self.operands(None, args)[0];
                self.hold(argument)
            }
            Target::Late { message, evaluates_arguments } => {
                if evaluates_arguments {
                    self.operands(None, args);
                }
                self.compute(Op::LateError(message), &[], at)
            }
            Target::Variants(_) | Target::Type | Target::Invalid => self.constant(Literal::Null, at),
        }
    }

    /// `callee` tells the built-in which box or function is meant.
    fn foreign_call(
        &mut self,
        builtin: BuiltinId,
        callee: Literal,
        args: Span<ExprId>,
        at: ExprId,
    ) -> Operand {
        let mut operands = self.operands(None, args);
        operands.insert(0, self.constant(callee, at));
        self.compute(Op::CallBuiltin(builtin), &operands, at)
    }

    /// A record or pattern may list its fields in any order. Gives the declared position of the one that it
    /// lists at `index`. For payloads without names, that is `index` itself.
    pub(super) fn payload_index(&self, reference: ReferenceId, variant: VariantId, index: usize) -> usize {
        let declared = &self.resolution.symbols.variants[variant].fields;
        let written = self.body.references[reference].usage.fields().get(index);
        written
            .and_then(|&field| declared.iter().position(|name| *name == self.body.texts[field]))
            .unwrap_or(index)
    }
}
