//! `match`, `guard` and patterns.

use hako_runtime::Value;
use hako_syntax::ast::{self, NamedPattern, Pattern};

use super::declarations::Variant;
use super::expressions::{is_true, literal_value};
use super::{Activation, Flow, part};

/// Variables that a pattern has found, and that are declared if all of it fits.
type Bindings<'a> = Vec<(&'a str, Value)>;

impl<'a> Activation<'a> {
    pub(super) fn choose(&mut self, node: ast::MatchExpr<'a>) -> Flow {
        let subject = self.expr(part(node.subject()))?;
        let mut arms: Vec<_> = node.arms().collect();
        // An unguarded `_` is tried last, wherever it is written.
        arms.sort_by_key(|arm| matches!((arm.pattern(), arm.guard()), (Some(Pattern::Wildcard(_)), None)));
        let all_patterns: Vec<_> = arms.iter().flat_map(|arm| named_parts(part(arm.pattern()))).collect();
        for arm in arms {
            let taken = self.scoped(|this| -> Flow<_> {
                if !this.bind(part(arm.pattern()), &subject, &all_patterns) {
                    return Ok(None);
                }
                if let Some(guard) = arm.guard()
                    && !is_true(this.expr(guard)?)
                {
                    return Ok(None);
                }
                this.starts(part(arm.value()));
                this.expr(part(arm.value())).map(Some)
            })?;
            if let Some(value) = taken {
                return Ok(value);
            }
        }
        Err(self.runtime.match_error(&subject).into())
    }

    pub(super) fn guard(&mut self, node: ast::GuardStmt<'a>) -> Flow<()> {
        let Some(pattern) = node.pattern() else {
            if !self.holds(part(node.value()))? {
                self.block(part(node.else_block()))?;
            }
            return Ok(());
        };
        let subject = self.expr(part(node.value()))?;
        if self.bind(pattern, &subject, &named_parts(pattern)) {
            return Ok(());
        }
        self.block(part(node.else_block()))?;
        Err(self.runtime.match_error(&subject).into())
    }

    /// Gives whether the pattern fits, having declared its variables if so. `all` are the patterns of its match.
    fn bind(&mut self, pattern: Pattern<'a>, subject: &Value, all: &[NamedPattern<'a>]) -> bool {
        let mut bindings = Vec::new();
        let fits = self.fits(pattern, subject, all, &mut bindings);
        if fits {
            bindings.into_iter().for_each(|(name, value)| self.declare(name, value));
        }
        fits
    }

    fn fits(
        &self,
        pattern: Pattern<'a>,
        subject: &Value,
        all: &[NamedPattern<'a>],
        found: &mut Bindings<'a>,
    ) -> bool {
        let pattern = match pattern {
            Pattern::Wildcard(_) => return true,
            Pattern::Binding(binding) => {
                found.push((binding.name().text(), subject.clone()));
                return true;
            }
            Pattern::Literal(pattern) => {
                return pattern.literals().any(|literal| literal_value(literal) == *subject);
            }
            Pattern::Named(pattern) => pattern,
        };
        let name = part(pattern.name()).text();
        let own = self.declared_variants(pattern);
        let built_in = self.built_in_enum(pattern, all);

        let (fields, payloads): (&[String], &[Value]) = if own.is_empty() && built_in.is_none() {
            // A name that is no variant is a type.
            if !self.runtime.is_a(subject, &name.into()) {
                return false;
            }
            (&[], std::slice::from_ref(subject))
        } else if let Some(result @ (Ok(payload) | Err(payload))) = subject.as_result() {
            if built_in != Some("Result") || result.is_ok() != (name == "Ok") {
                return false;
            }
            (&[], std::slice::from_ref(payload))
        } else {
            let Some(value) = subject.as_enum() else { return false };
            let variants = self.declarations.variants.iter();
            let option =
                variants.filter(|variant| built_in.is_some() && variant.is_built_in && variant.name == name);
            match own.into_iter().chain(option).find(|variant| variant.id == value.variant()) {
                Some(variant) => (&variant.fields, value.payload()),
                None => return false,
            }
        };
        let named = pattern.record_bindings().map(|binding| {
            let place = part(fields.iter().position(|field| field == part(binding.field()).text()));
            (part(binding.pattern()), &payloads[place])
        });
        pattern
            .payloads()
            .zip(payloads)
            .chain(named)
            .all(|(inner, payload)| self.fits(inner, payload, all, found))
    }

    /// The program's own variants that the pattern takes, or else its record.
    fn declared_variants(&self, pattern: NamedPattern<'a>) -> Vec<&'a Variant> {
        let name = part(pattern.name()).text();
        let has_its_shape = |variant: &&Variant| {
            let is_field = |binding: ast::RecordBinding<'_>| {
                variant.fields.iter().any(|field| field == part(binding.field()).text())
            };
            variant.payloads == pattern.payloads().count() + pattern.record_bindings().count()
                && variant.fields.is_empty() != pattern.is_record()
                && pattern.record_bindings().all(is_field)
        };
        let is_named = |variant: &&Variant| {
            variant.name == name
                && pattern.enum_name().is_none_or(|enum_name| enum_name.text() == variant.enum_name)
        };
        let declared = self.declarations.variants.iter().filter(|variant| !variant.is_built_in);
        let variants: Vec<_> = declared.filter(is_named).filter(has_its_shape).collect();
        if variants.is_empty() {
            Vec::from_iter(self.declarations.record(name).filter(has_its_shape))
        } else {
            variants
        }
    }

    /// The built-in enum whose variant the pattern takes. The program's own variants hide `Option` only if their enum
    /// has that name, and hide `Result` unless another pattern of the match can mean nothing else.
    fn built_in_enum(&self, pattern: NamedPattern<'a>, all: &[NamedPattern<'a>]) -> Option<&'static str> {
        let spelled =
            |pattern: NamedPattern<'a>| match (part(pattern.name()).text(), pattern.payloads().count()) {
                _ if pattern.is_record() => None,
                ("Some", 1) | ("None", 0) => Some("Option"),
                ("Ok" | "Err", 1) => Some("Result"),
                _ => None,
            };
        let is_type = |pattern: NamedPattern<'a>| {
            let name = part(pattern.name()).text();
            pattern.enum_name().is_none()
                && (self.declarations.box_named(name).is_some()
                    || self.declarations.variants.iter().any(|variant| variant.enum_name == name))
        };
        let only = |pattern| {
            spelled(pattern).filter(|_| !is_type(pattern) && self.declared_variants(pattern).is_empty())
        };
        let own = self.declared_variants(pattern);
        let is_shared = |name: &&str| match *name {
            _ if pattern.enum_name().is_some() || own.is_empty() => false,
            "Option" => !is_type(pattern) && own.iter().all(|variant| variant.enum_name != "Option"),
            _ => all.iter().any(|&other| only(other) == Some("Result")),
        };
        only(pattern).or_else(|| spelled(pattern).filter(is_shared))
    }
}

/// The pattern and those inside it, as far as they name a variant or type.
fn named_parts(pattern: Pattern<'_>) -> Vec<NamedPattern<'_>> {
    let Pattern::Named(named) = pattern else { return Vec::new() };
    std::iter::once(named).chain(named.node().descendants().filter_map(NamedPattern::cast)).collect()
}
