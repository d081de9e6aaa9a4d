//! Arguments that are missing, and those that the function or built-in cannot use.

use hako_abi::Kinds;
use hako_base::{FunctionRef, Op};
use hako_builtins::{self as builtins, Builtin, EntryId, Owner, ResultId, SyntaxId};
use hako_hir::body::Expr;
use hako_hir::{Diagnostic, WarningKind, counted};
use hako_mir::{Inst, Value};

use super::{Checker, shown, warning};
use crate::demands::accepted_by;
use crate::members::Method;

impl Checker<'_> {
    /// A call that names a function or a box. Name resolution has reported one with too many arguments.
    pub(super) fn named_call(&self, inst: &Inst<Value>) -> Option<Diagnostic> {
        let mut arguments = self.operands(inst);
        let function;
        let method = match inst.op {
            Op::CallFunction(item) => {
                function = self.tables[item].function(arguments.len() as u32);
                // Nulls have been added for the arguments that were left out.
                if let Expr::Call { args, .. } = self.expr_of(inst) {
                    arguments = arguments.get(..args.len())?;
                }
                Method::Declared(&function)
            }
            Op::CallStatic(item, name) => {
                let decl = &self.view.trusted_box(&self.tables[item])?.decl;
                Method::Declared(decl.method(&self.tables[name], arguments.len())?)
            }
            Op::New(item) => {
                let decl = &self.view.trusted_box(&self.tables[item])?.decl;
                match (decl.constructor(arguments.len()), decl.method("birth", 1)) {
                    (Some(constructor), _) => Method::Declared(constructor),
                    (None, Some(birth)) if arguments.is_empty() => return self.skipped_birth(inst, birth),
                    (None, _) => return None,
                }
            }
            Op::CallBuiltin(name) => Method::Builtin(builtins::function(&self.tables[name])?),
            Op::NewBuiltin(name) => Method::Builtin(builtins::constructor(&self.tables[name])?),
            _ => return None,
        };
        self.arguments(inst, &[method], arguments, false)
    }

    /// Reports only if the arguments suit none of the methods that the call may reach. `is_by_name` says that those
    /// are all the methods of the name, and so in no particular order.
    pub(super) fn arguments(
        &self,
        inst: &Inst<Value>,
        methods: &[Method<'_>],
        arguments: &[Value],
        is_by_name: bool,
    ) -> Option<Diagnostic> {
        // Of several boxes with one method, some may have no use for a parameter. That does not make it optional.
        let may_be_left_out = |method: &Method<'_>| match *method {
            Method::Declared(function) => {
                self.view.omission(function, arguments.len()).is_none_or(|omission| omission.is_next_tested)
            }
            Method::Builtin(_) => true,
        };
        let is_one_short = !is_by_name && !methods.iter().any(may_be_left_out);

        let complaint = |method: &Method<'_>| match *method {
            Method::Declared(function) => self.arguments_of_function(inst, function, arguments),
            Method::Builtin(builtin) => self.arguments_of_builtin(inst, builtin, arguments),
        };
        let complaints = methods.iter().map(complaint);
        let mut complaints: Vec<_> = match is_one_short {
            true => complaints
                .flatten()
                .filter(|found| methods.len() == 1 || found.kind == Some(WarningKind::ArgumentCount))
                .collect(),
            false => complaints.collect::<Option<_>>()?,
        };
        if is_by_name {
            complaints.sort_by(|one, other| (&one.message, &one.hint).cmp(&(&other.message, &other.hint)));
        }
        complaints.into_iter().next()
    }

    fn arguments_of_builtin(
        &self,
        inst: &Inst<Value>,
        builtin: &Builtin,
        arguments: &[Value],
    ) -> Option<Diagnostic> {
        for (position, &argument) in arguments.iter().enumerate() {
            let of_argument = self.type_of(argument);
            let has_items =
                of_argument.kinds().may_be(Kinds::ARRAY | Kinds::MAP | Kinds::STRING | Kinds::LIBRARY);
            let message = match accepted_by(builtin, position) {
                _ if !self.is_settled(argument) => continue,
                _ if builtin.id == EntryId::Syntax(SyntaxId::Items)
                    && (!has_items || self.is_result(argument)) =>
                {
                    format!("cannot loop over {}", shown(of_argument))
                }
                _ if builtin.owner.is_hidden() => continue,
                Some((kinds, accepted)) if !of_argument.kinds().may_be(kinds) => {
                    let name = builtin.parameters[position].name;
                    format!("`{builtin}` needs {accepted} as `{name}`, not {}", shown(of_argument))
                }
                None if builtin.id == EntryId::Result(ResultId::Ok) && self.is_result(argument) => {
                    "this wraps a Result in another".to_owned()
                }
                _ => continue,
            };
            if !self.may_be_guarded(argument) {
                let found = warning(WarningKind::InvalidOperation, self.range_of(inst), message);
                return Some(self.with_origin(found, argument));
            }
        }
        None
    }

    fn arguments_of_function(
        &self,
        inst: &Inst<Value>,
        function: &FunctionRef,
        arguments: &[Value],
    ) -> Option<Diagnostic> {
        let parameters = &self.view.signature(function)?.parameters;
        if let Some(needed) = self.view.omission(function, arguments.len()).and_then(|found| found.needed) {
            let (name, expected) = (function.key.plain_name(), counted(function.key.arity, "argument"));
            let message = format!("`{name}` takes {expected}, not {}", arguments.len());
            let hint =
                format!("`{}` would be null, and `{name}` does not allow for that", parameters[needed].name);
            return Some(warning(WarningKind::ArgumentCount, self.range_of(inst), message).hint(hint));
        }
        let mut passed = parameters.iter().zip(arguments).enumerate();
        passed.find_map(|(position, (parameter, &argument))| match &parameter.annotation {
            Some(annotation) => {
                let holder = || format!("`{}` of `{}`", parameter.name, function.key.plain_name());
                self.unfitting_value(inst, argument, self.operand_expr(inst, position), annotation, holder)
            }
            None => self.unusable_argument(inst, function, position, &parameter.name, argument),
        })
    }

    fn unusable_argument(
        &self,
        inst: &Inst<Value>,
        function: &FunctionRef,
        position: usize,
        parameter: &str,
        argument: Value,
    ) -> Option<Diagnostic> {
        let of_argument = self.type_of(argument);
        if !self.is_settled(argument) {
            return None;
        }
        let demand = self.view.unmet_demand(function, position, of_argument)?;
        if self.may_be_guarded(argument) {
            return None;
        }
        let (name, usage) = (function.key.plain_name(), demand.describe(parameter));
        let message = format!("`{name}` {usage}, which fails for {}", shown(of_argument));
        Some(self.with_origin(warning(WarningKind::InvalidOperation, self.range_of(inst), message), argument))
    }

    /// `new Box()` calls no `birth` that has parameters.
    fn skipped_birth(&self, inst: &Inst<Value>, birth: &FunctionRef) -> Option<Diagnostic> {
        let calls_birth_itself = self.tables.texts.values().any(|text| text == "birth");
        let (owner, expected) = (birth.key.owner.as_ref()?, counted(birth.key.arity, "argument"));
        let message = format!("`{owner}.birth` takes {expected}, not 0");
        let found = warning(WarningKind::ArgumentCount, self.range_of(inst), message);
        (!calls_birth_itself).then(|| found.hint("without arguments, `new` does not call it at all"))
    }

    /// Whether all that the value has been seen to be is a Result.
    pub(super) fn is_result(&self, value: Value) -> bool {
        matches!(self.type_of(value).present(), [only] if only.owner() == Owner::Result)
    }
}
