//! Expressions of a wanted type.

use super::{Callable, Context, Generator, Place, Type, forms};

impl Generator {
    pub(super) fn expr(&mut self, wanted: &Type, depth: u32) -> String {
        let is_wild = self.rng.u32(..1000) < self.wildness;
        if is_wild
            && depth > 0
            && self.rng.bool()
            && let Some(risk) = self.fill_any(forms::RISKS, wanted, depth - 1)
        {
            return risk;
        }
        let ty = &match wanted {
            _ if is_wild && depth > 0 => self.new_type(),
            Type::Any if depth > 0 && self.chance(60) => self.usual_type(),
            Type::Any if self.chance(60) => self.pick(&[Type::Int, Type::String, Type::Float, Type::Bool]),
            Type::Number if self.chance(70) => self.pick(&[Type::Int, Type::Float]),
            _ => wanted.clone(),
        };
        let composed = depth.checked_sub(1).and_then(|depth| match self.rng.u8(..20) {
            0..8 => self.fill_any(forms::operations(ty), ty.subject(), depth),
            8..10 => self.fill_any(forms::FLOWS, ty, depth),
            10 => self.rarity(ty, depth),
            11..15 => self.call_giving(ty, depth),
            _ => None,
        });
        composed.unwrap_or_else(|| self.leaf(ty))
    }

    fn leaf(&mut self, ty: &Type) -> String {
        match self.place(|place| place.ty.fits(ty)) {
            Some(place) if self.chance(75) => place.text,
            _ => self.literal(ty),
        }
    }

    pub(super) fn literal(&mut self, ty: &Type) -> String {
        if *ty == Type::Object {
            // While the boxes' own initialisers are written, `new` would recurse.
            let Some(name) = self.rng.choice(self.boxes.clone()) else { return "me".to_owned() };
            return self.write(&format!("(new {name}($I))"), 0);
        }
        loop {
            let form = self.pick(forms::literals(ty));
            if let Some(text) = self.fill(form, ty.subject(), 0) {
                return text;
            }
        }
    }

    /// An assignment used as a value, a `?`, or a value narrowed from a wider type.
    fn rarity(&mut self, ty: &Type, depth: u32) -> Option<String> {
        match self.rng.u8(..3) {
            0 => {
                let is_variable = |place: &Place| place.is_assignable && !place.text.contains(['.', '[']);
                let place = self.place(|place| place.ty == *ty && is_variable(place))?;
                Some(format!("({} = {})", place.text, self.expr(ty, depth)))
            }
            1 if matches!(self.context.result, Some(Type::Any | Type::Result(_))) => {
                self.fill("($R?)", ty, depth)
            }
            _ => self.fill_any(forms::narrowings(ty), ty, depth),
        }
    }

    /// A visible variable, or a field of one, that `accepts` takes. Recent ones are likelier.
    pub(super) fn place(&mut self, accepts: impl Fn(&Place) -> bool) -> Option<Place> {
        let mut found = Vec::new();
        for (index, place) in self.places.iter().enumerate() {
            if self.places[index + 1..].iter().any(|later| later.text == place.text) {
                continue;
            }
            for (name, ty) in self.fields.iter().filter(|_| place.ty == Type::Object) {
                found.push(Place {
                    text: format!("{}.{name}", place.text),
                    ty: ty.clone(),
                    is_assignable: true,
                });
            }
            found.push(place.clone());
        }
        found.retain(accepts);
        let index = self.rng.choice(0..found.len())?.max(self.rng.usize(..found.len()));
        Some(found.swap_remove(index))
    }

    fn call_giving(&mut self, ty: &Type, depth: u32) -> Option<String> {
        let fitting: Vec<_> =
            self.callables.iter().filter(|callable| callable.result.fits(ty)).cloned().collect();
        let callable = self.rng.choice(fitting)?;
        Some(self.call(&callable, depth))
    }

    pub(super) fn call(&mut self, callable: &Callable, depth: u32) -> String {
        let is_method = callable.name.starts_with('.');
        let receiver = if is_method { self.expr(&Type::Object, depth) } else { String::new() };
        let callee = receiver + &callable.name;
        let Some(parameters) = &callable.parameters else { return callee };
        let mut args: Vec<_> = parameters.iter().map(|ty| self.expr(ty, depth)).collect();
        if parameters.last() == Some(&Type::Any) && self.chance(30) {
            args.pop();
        }
        match self.rng.u8(..20) {
            0 if !args.is_empty() => format!("({} |> {callee}({}))", args[0], args[1..].join(", ")),
            1 => format!("({callee})({})", args.join(", ")),
            2 => format!("[{callee}][0]({})", args.join(", ")),
            3..9 if is_method && self.context.in_box => {
                format!("{}({})", &callable.name[1..], args.join(", "))
            }
            _ => format!("{callee}({})", args.join(", ")),
        }
    }

    pub(super) fn closure(&mut self, ty: &Type, depth: u32) -> String {
        self.scoped(|this| {
            let Context { rounds, in_box, .. } = this.context;
            let result = Some(ty.clone());
            this.context =
                Context { result, before_continue: None, rounds: rounds * 3, in_closure: true, in_box };
            // Calling a variable's closure from the closure that replaces it would never end.
            let hidden: Vec<_> =
                this.places.iter().filter(|place| matches!(place.ty, Type::Closure(_))).cloned().collect();
            for place in &hidden {
                this.declare(&place.text, Type::Any, false);
            }
            let parameter = this.fresh("p");
            this.declare(&parameter, ty.clone(), true);
            let body = if this.statements_left > 0 && this.rng.bool() {
                this.statement(depth)
            } else {
                String::new()
            };
            let keyword = this.pick(&["", "", "return "]);
            format!("(fn({parameter}) {{\n{body}\n{keyword}{}\n}})", this.expr(ty, depth))
        })
    }

    pub(super) fn index(&mut self) -> String {
        let form = self.pick(&["0", "1", "$(2|3|-1)", "$I", "($I % 4)"]);
        self.write(form, 0)
    }

    pub(super) fn key(&mut self) -> String {
        let form = self.pick(&["\"a\"", "\"$(b|1)\"", "1", "$S", "($I % 3)", "$(1.0|true|null)"]);
        self.write(form, 0)
    }
}
