//! Statements and blocks.

use super::{Generator, Type, forms};

impl Generator {
    /// The inside of a block.
    pub(super) fn block(&mut self, depth: u32) -> String {
        let count = self.rng.u32(1..4);
        self.scoped(|this| this.statements(count, depth))
    }

    pub(super) fn statements(&mut self, count: u32, depth: u32) -> String {
        let mut text = self.statement(depth) + "\n";
        for _ in 1..count.min(self.statements_left) {
            text += &self.statement(depth);
            text += "\n";
        }
        text
    }

    /// One statement, or a few that belong together.
    pub(super) fn statement(&mut self, depth: u32) -> String {
        self.statements_left = self.statements_left.saturating_sub(1);
        let inner = depth.checked_sub(1).filter(|_| self.statements_left > 0);
        let ty = self.place(|_| true).map_or(Type::Int, |place| place.ty);
        let expr_depth = if inner.is_some() { self.rng.u32(1..3) } else { self.statements_left.min(1) };
        let declared = self.places.len();
        let statement = match (self.rng.u8(..32), inner) {
            (0..5, Some(depth)) => self.any_loop(depth),
            (5..10, Some(depth)) => self.fill_any(forms::COMPOUNDS, &ty, depth),
            (10..13, _) => Some(self.local(expr_depth)),
            (13..17, _) if self.statements_left > 0 => self.exit(),
            (17..19, _) if self.statements_left > 0 => {
                self.fill_any(forms::LIFETIMES, ty.subject(), expr_depth)
            }
            (19, _) if self.wildness > 0 => self.fill_any(forms::RISKY_STATEMENTS, &ty, expr_depth),
            (20..27, _) if self.statements_left > 0 => {
                self.fill_any(forms::updates(&ty), ty.subject(), expr_depth)
            }
            (27 | 28, Some(_)) => self.fill_any(forms::TRAPS, &ty, 0),
            (29 | 30, Some(_)) => self.fill_any(forms::CYCLES, &ty, 0),
            _ => None,
        };
        let statement = statement
            .or_else(|| self.fill_any(&forms::UPDATES[..self.update_forms()], &ty, expr_depth))
            .unwrap_or_else(|| self.write("print($A)", expr_depth));
        if self.places.len() == declared && self.chance(self.wildness.min(15) * 2) {
            return guarded(&statement);
        }
        statement
    }

    /// How many of `UPDATES` may be used. The later ones contain a statement, and need one to be left.
    fn update_forms(&self) -> usize {
        forms::UPDATES.iter().take_while(|form| self.statements_left > 0 || !form.contains("$;")).count()
    }

    pub(super) fn local(&mut self, depth: u32) -> String {
        let (outer, own) = self.places.split_at(self.block_start);
        let shadowable = outer.iter().filter(|place| {
            place.text.starts_with('v')
                && place.is_assignable
                && own.iter().all(|inner| inner.text != place.text)
        });
        // The evaluator's closures keep alive a variable whose name they only shadow.
        let may_shadow = !(self.has_weak && self.context.in_closure);
        let name = match self.rng.choice(shadowable.map(|place| place.text.clone()).collect::<Vec<_>>()) {
            Some(name) if may_shadow && self.chance(25) => name,
            _ => self.fresh("v"),
        };
        let ty = self.usual_type();
        let value = if self.chance(40) { self.literal(&ty) } else { self.expr(&ty, depth) };
        self.declare(&name, ty, true);
        format!("{}{name} = {value}", self.pick(&["local ", "local ", "local ", "@"]))
    }

    /// A conditional `break`, `continue` or `return`, often straight after an update.
    fn exit(&mut self) -> Option<String> {
        let jump = self.jump()?;
        let form = self.pick(&["if $B {\n", "if $B {\n$;\n", "if $B {\n$;\n} else {\n$;\n"]);
        Some(format!("{}{jump}\n}}", self.write(form, 1)))
    }

    pub(super) fn jump(&mut self) -> Option<String> {
        match (self.rng.u8(..5), self.context.before_continue.clone()) {
            (0..2, Some(_)) => Some("break".to_owned()),
            (2..4, Some(step)) => Some(step + "continue"),
            _ => {
                let result = self.context.result.clone()?;
                Some(format!("return {}", self.expr(&result, 1)))
            }
        }
    }

    /// Prints the variables declared since `start`, so that a wrong value shows.
    pub(super) fn report(&mut self, start: usize) -> String {
        let mut shown = Vec::new();
        for place in &self.places[start..] {
            let text = &place.text;
            match place.ty {
                Type::Object => shown.extend(self.fields.iter().map(|(name, _)| format!("{text}.{name}"))),
                Type::Map(_) => shown.push(format!("{text}.values()")),
                _ => shown.push(text.clone()),
            }
        }
        // An array would make inference merge the types, so each program also has the other spelling.
        match self.rng.bool() {
            _ if shown.is_empty() => String::new(),
            true => format!("print([{}])\n", shown.join(", ")),
            false => format!("print(\"\" + {})\n", shown.join(" + \" \" + ")),
        }
    }
}

/// An error's message is no part of the language, so only its kind is printed.
pub(super) fn guarded(statements: &str) -> String {
    format!("{{\n{statements}\n}} catch (e) {{\nprint(e.kind)\n}}")
}
