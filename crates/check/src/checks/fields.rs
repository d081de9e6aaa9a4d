//! Fields that nothing writes, misspelt ones, and methods that are named without being called. None of these fails
//! at run time: a field that is not there is null, and assigning one makes it.

use hako_abi::Kinds;
use hako_base::{BinaryOp, Op, Text};
use hako_builtins::{self as builtins, Owner};
use hako_hir::body::Expr;
use hako_hir::{Diagnostic, Fix, Suggestion, WarningKind};
use hako_infer::{Alternative, InferredType};
use hako_mir::{Inst, Value};
use hako_syntax::TextRange;

use super::{Checker, expr_id, shown, warning};
use crate::members::may_have_fields;
use crate::words::{COMPUTED_NAME, Entry, Role};

/// What reading a name finds on one type, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Found {
    Nothing,
    /// A declared field that no code assigns.
    EmptyField,
    Method,
    Value,
}

impl<'a> Checker<'a> {
    pub(super) fn field_read(&self, inst: &Inst<Value>, name: &Text) -> Option<Diagnostic> {
        let object = self.operands(inst)[0];
        let of_object = self.type_of(object);
        if of_object.present().is_empty() {
            return self.field_of_null(inst, object, name).or_else(|| self.uncalled_on_unknown(inst, name));
        }
        let found = of_object.present().iter().map(|alternative| self.find_field(alternative, name)).max()?;
        if found == Found::Value || matches!(self.expr_of(inst), Expr::Store(_)) && found != Found::EmptyField
        {
            return None;
        }
        let is_elsewhere = self.view.word(name).may_be_stored();
        let may_be_other = !self.is_settled(object) || self.uses().tests(object).of_type;
        match found {
            // An empty field is itself in the vocabulary, so only assignments can tell there.
            Found::EmptyField if may_be_other => None,
            Found::EmptyField => self.empty_field(inst, name),
            _ if may_be_other && is_elsewhere => None,
            Found::Method => self.uncalled_method(inst, name),
            _ => self.unknown_field(inst, object, name),
        }
    }

    fn find_field(&self, object: &Alternative, name: &Text) -> Found {
        let otherwise =
            if builtins::has_method(object.owner(), name) { Found::Method } else { Found::Nothing };
        match object {
            Alternative::Instance(item) => match self.view.trusted_box(item) {
                Some(facts) if !self.view.may_be_assigned(facts, name) => {
                    if facts.decl.properties.iter().any(|property| property.name == *name) {
                        Found::Value
                    } else if !facts.decl.versions(name).is_empty() {
                        Found::Method
                    } else if facts.declares(name) {
                        Found::EmptyField
                    } else {
                        otherwise
                    }
                }
                _ => Found::Value,
            },
            Alternative::Map(values) if values.is_open || self.view.may_be_key(name) => Found::Value,
            Alternative::Map(_) => Found::Nothing,
            Alternative::Enum(item)
                if self.view.record(item).is_none_or(|fields| !fields.contains_key(name)) =>
            {
                otherwise
            }
            Alternative::Builtin(Owner::Error) if !builtins::ERROR_FIELDS.contains(&name.as_str()) => {
                otherwise
            }
            _ if may_have_fields(object) => Found::Value,
            _ => otherwise,
        }
    }

    fn field_of_null(&self, inst: &Inst<Value>, object: Value, name: &Text) -> Option<Diagnostic> {
        if !self.type_of(object).is_certain() || self.may_be_guarded(object) {
            return None;
        }
        let message = format!("null has no field `{name}`");
        Some(self.with_origin(
            warning(WarningKind::InvalidOperation, self.range_of_name(inst, name)?, message),
            object,
        ))
    }

    fn is_tested(&self, read: &Inst<Value>) -> bool {
        read.result.is_some_and(|result| self.uses().tests(result).allow_for_null())
    }

    fn may_set_any_field(&self) -> bool {
        self.view.word(&COMPUTED_NAME).has(Role::AssignedFromOutside)
    }

    fn empty_field(&self, inst: &Inst<Value>, name: &Text) -> Option<Diagnostic> {
        let is_computed_with = inst.result.is_some_and(|result| self.is_computed_with(result));
        if self.is_tested(inst) || self.may_set_any_field() || !is_computed_with {
            return None;
        }
        let message = format!("the field `{name}` is never assigned, so it is always null");
        Some(warning(WarningKind::UnknownField, self.range_of_name(inst, name)?, message))
    }

    fn unknown_field(&self, inst: &Inst<Value>, object: Value, name: &Text) -> Option<Diagnostic> {
        let (range, of_object) = (self.range_of_name(inst, name)?, self.type_of(object));
        let may_be_map = of_object.owners().any(|owner| owner == Owner::Map);
        let mut suggestion = self.field_meant(object, name);
        if may_be_map {
            suggestion =
                suggestion.or_else(|| self.view.suggest_from_project(name, |word| word.has(Role::Key), []));
        }
        // Other code may give a map more keys, and a test may be asking whether the member is there. A key that is also
        // tested is probably optional, however much it resembles another.
        let is_tested = self.is_tested(inst);
        let may_be_other =
            of_object.is_open && (of_object.boxes().next().is_none() || self.uses().tests(object).of_type);
        let is_doubtful = may_be_map || may_be_other || is_tested || self.may_set_any_field();
        let is_surely_result = self.is_result(object) && self.is_settled(object);
        if (is_doubtful && suggestion.is_none() && !is_surely_result) || (may_be_map && is_tested) {
            return None;
        }
        let message = match may_be_map {
            true => format!("no map is given the key `{name}`"),
            false => format!("{} has no field `{name}`", shown(of_object)),
        };
        Some(self.with_origin(warning(WarningKind::UnknownField, range, message).suggest(suggestion), object))
    }

    fn field_meant(&self, object: Value, name: &Text) -> Option<Suggestion> {
        let of_object = self.type_of(object);
        let boxes = of_object.boxes().filter_map(|item| self.view.box_facts(item));
        let own = boxes.flat_map(|facts| facts.decl.member_names().chain(&facts.assigned)).map(Text::as_str);
        let of_error = builtins::ERROR_FIELDS
            .into_iter()
            .filter(|_| of_object.owners().any(|owner| owner == Owner::Error));
        let records = of_object.alternatives.iter().filter_map(|alternative| match alternative {
            Alternative::Enum(item) => self.view.record(item),
            _ => None,
        });
        let of_records = records.flat_map(|fields| fields.keys()).map(Text::as_str);
        self.view.suggest(name, own.chain(of_records).chain(of_error)).or_else(|| {
            of_object.boxes().next()?;
            let is_assigned = |word: &Entry| word.has(Role::AssignedFromOutside) || word.has(Role::Field);
            // The field may be inherited, or be one that only other code assigns.
            let may_have_others = of_object.boxes().any(|item| {
                self.view.box_facts(item).is_some_and(|facts| facts.has_parents || facts.assigned.is_empty())
            });
            may_have_others.then(|| self.view.suggest_from_project(name, is_assigned, []))?
        })
    }

    /// Whether an operator or a member access takes the value. No closure would do there.
    fn is_computed_with(&self, value: Value) -> bool {
        self.routine.insts.iter().any(|inst| match (inst.op, self.operands(inst)) {
            (Op::Binary(BinaryOp::Equal | BinaryOp::NotEqual), &[left, right]) => {
                [(left, right), (right, left)].into_iter().any(|(one, other)| {
                    let is_plain =
                        |of: &InferredType| !of.present().is_empty() && of.kinds().is(Kinds::PLAIN);
                    one == value && is_plain(self.type_of(other))
                })
            }
            (Op::Binary(_) | Op::Unary(_), operands) => operands.contains(&value),
            (Op::CallMethod(name), &[receiver, ..]) => {
                receiver == value && !builtins::has_method(Owner::Closure, &self.tables[name])
            }
            (Op::GetField(_) | Op::SetField(_), &[object, ..]) => object == value,
            (Op::CallBuiltin(name), operands) => self.tables[name] == "print" && operands.contains(&value),
            _ => false,
        })
    }

    /// A bound method is a fine value to pass or to store. It is a slip where a Bool or a number is wanted.
    fn uncalled_method(&self, inst: &Inst<Value>, name: &Text) -> Option<Diagnostic> {
        let result = inst.result?;
        let tests = self.uses().tests(result);
        let is_called_here = |expr: &Expr| matches!(*expr, Expr::MethodCall { name: called, .. } if self.body.texts[called] == *name);
        // `if x.close { x.close() }` asks whether there is such a method.
        let is_condition = tests.of_truth && !self.body.exprs.values().any(is_called_here);
        let is_discarded = self.is_discarded(expr_id(inst));
        if tests.for_null || !(is_condition || is_discarded || self.is_computed_with(result)) {
            return None;
        }
        let range = self.range_of_name(inst, name)?;
        let found = warning(WarningKind::MissingCall, range, format!("the method `{name}` is not called"));
        let found = if is_condition { found.label("a method always counts as true") } else { found };
        let fix = Fix { range: TextRange::empty(range.end()), replacement: "()".to_owned() };
        let found = Diagnostic { fix: Some(fix), ..found.hint(format!("write `{name}()`")) };
        Some(self.with_origin(found, self.operands(inst)[0]))
    }

    /// An unknown value may be a map from JSON, with any keys. But these two are very unlikely keys.
    fn uncalled_on_unknown(&self, inst: &Inst<Value>, name: &Text) -> Option<Diagnostic> {
        let is_unlikely_key =
            matches!(name.as_str(), "length" | "isEmpty") && !self.view.word(name).may_be_stored();
        is_unlikely_key.then(|| self.uncalled_method(inst, name))?
    }

    pub(super) fn field_write(&self, inst: &Inst<Value>, name: &Text) -> Option<Diagnostic> {
        let &[object, value] = self.operands(inst) else { return None };
        let of_object = self.type_of(object);
        if of_object.present().is_empty() {
            return self.field_of_null(inst, object, name);
        }
        if of_object.is_certain() && !of_object.present().iter().any(may_have_fields) {
            let message = format!("cannot assign the field `{name}` of {}", shown(of_object));
            let found = warning(WarningKind::InvalidOperation, self.range_of_name(inst, name)?, message);
            return (!self.may_be_guarded(object)).then(|| self.with_origin(found, object));
        }
        if let [Alternative::Instance(item)] = of_object.present()
            && let Some(annotation) = self.view.box_facts(item)?.annotations.get(name)
        {
            return self.unfitting_value(inst, value, self.operand_expr(inst, 0), annotation, || {
                format!("`{}.{name}`", item.name)
            });
        }
        self.misspelt_field(inst, object, name)
    }

    /// A field that is made by assigning it, that nothing reads, and whose name is nearly that of another.
    fn misspelt_field(&self, inst: &Inst<Value>, object: Value, name: &Text) -> Option<Diagnostic> {
        let of_object = self.type_of(object);
        if self.view.word(name).has(Role::Read) || of_object.owners().any(|owner| owner != Owner::Null) {
            return None;
        }
        let boxes = of_object.boxes().map(|item| self.view.trusted_box(item)).collect::<Option<Vec<_>>>()?;
        if boxes.iter().any(|facts| facts.declares(name)) {
            return None;
        }
        // Two similar fields that one function assigns are both meant, as are `x1` and `x2`.
        let is_assigned_here = |other: &Text| {
            self.routine
                .insts
                .iter()
                .any(|inst| matches!(inst.op, Op::SetField(field) if self.tables[field] == *other))
        };
        let without_digits = |name: &'_ str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        let undeclared = boxes.iter().flat_map(|facts| &facts.assigned);
        let undeclared =
            undeclared.filter(|other| self.view.word(other).has(Role::Read) && !is_assigned_here(other));
        let others =
            boxes.iter().flat_map(|facts| facts.decl.member_names()).chain(undeclared).map(Text::as_str);
        let suggestion =
            self.view.suggest(name, others.filter(|other| without_digits(other) != without_digits(name)))?;
        let message = format!("{} has no field `{name}`", shown(of_object));
        let found = warning(WarningKind::UnknownField, self.range_of_name(inst, name)?, message);
        Some(self.with_origin(
            found.label("this makes a new field, which nothing reads").suggest(Some(suggestion)),
            object,
        ))
    }
}
