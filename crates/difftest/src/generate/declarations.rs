//! The declarations of a program, and the code that starts it.

use super::statements::guarded;
use super::{Callable, Context, Generator, Type};

const ENUM: &str = "enum E { Zero, One(Integer), Two(String, Any), Rec { x: Any, y: Any } }\n";

/// Declarations that a program gets if it has one of the words before them.
const ON_DEMAND: [(&[&str], &str); 4] = [
    (
        &["item", "with {"],
        "record Near { item: Any, tag: Any }\nrecord Far { pad: Integer, tag: Any, item: Any }\n",
    ),
    (&["Sizes"], "static const Sizes: u16[] = [0, 1 << 3, 65535, 2 + 3]\n"),
    (&["Mark"], "brand Mark: Any\n"),
    (&["Queue"], "box Queue {\nheld = []\ndelegate held exposes { push as put, pop, slice }\n}\n"),
];

impl Generator {
    pub(super) fn program(&mut self) -> String {
        self.palette = (0..self.rng.u8(1..5)).map(|_| self.new_type()).collect();
        self.palette.extend(self.palette.clone().iter().map(|ty| ty.subject().clone()));
        self.palette.push(Type::Int);
        if self.has_weak {
            self.palette.push(Type::Weak);
        }

        let mut text = if self.has_enums { ENUM.to_owned() } else { String::new() };
        let mut boxes = if self.has_boxes { self.boxes() } else { Vec::new() };
        for _ in 0..self.rng.u8(..3) {
            let (name, ty) = (self.fresh("g"), self.usual_type());
            text += &format!("global {name} = {}\n", self.literal(&ty));
            self.declare(&name, ty, true);
        }
        let mut shared = String::new();
        if self.chance(30) {
            let ty = self.usual_type();
            // Shared instances are initialised before globals.
            let value = self.without_places(|this| this.literal(&ty));
            shared += &format!("held = {value}\n");
            self.declare("S.held", ty, true);
        }
        for _ in 0..self.rng.u8(..4) {
            match self.rng.u8(..4) {
                0 | 1 if self.has_boxes => self.method(&mut boxes),
                2 if !shared.is_empty() => shared += &self.function("S.", ""),
                _ => text += &self.function("", "function "),
            }
        }
        if !shared.is_empty() {
            text += &format!("static box S {{\n{shared}}}\n");
        }
        for members in &boxes {
            text.extend([members, "}\n"]);
        }
        text += &self.entry();
        for (words, declaration) in ON_DEMAND {
            if words.iter().any(|word| text.contains(word)) {
                text += declaration;
            }
        }
        if text.contains("among") {
            text += &super::crowds::declarations();
        }
        text
    }

    fn without_places(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let places = std::mem::take(&mut self.places);
        let text = write(self);
        self.places = places;
        text
    }

    /// The text of each box so far, without its closing brace.
    fn boxes(&mut self) -> Vec<String> {
        let mut base = "box Base {\nnext\n".to_owned() + if self.has_weak { "weak watched\n" } else { "" };
        let mut birth = "me.n = n\n".to_owned();
        self.fields.push(("n".to_owned(), Type::Int));
        for _ in 0..self.rng.u8(1..4) {
            let (name, ty) = (self.fresh("f"), self.usual_type());
            // An object that held a new object would never be complete.
            let ty = if holds_objects(&ty) { Type::Any } else { ty };
            let value = self.literal(&ty);
            match self.rng.u8(..3) {
                0 => base += &format!("{name} = {value}\n"),
                1 => birth += &format!("me.{name} = {value}\n"),
                _ => {
                    base += &format!("init {{ {name} }}\n");
                    birth += &format!("me.{name} = {value}\n");
                }
            }
            self.fields.push((name, ty));
        }
        base += &format!("{}(n) {{\n{birth}}}\n", self.pick(&["birth", "birth", "pack"]));
        base += "indexOf(c) {\nme.n += 1\nreturn me.n % 4 - 2\n}\n";
        base += self.pick(&[
            "",
            "toString() {\nreturn \"#\" + me.n\n}\n",
            "toString() {\nme.n += 1\nreturn me.n\n}\nfini() {\nprint(me.n)\n}\n",
        ]);
        let mut boxes = vec![
            base,
            self.write("box Left from Base implements Shape {\nextra = $A\n", 0),
            self.write("box Right from Base {\n$(|static )own = $S\n$(|next\n)", 0),
            "box Both from Left, Right {\n".to_owned(),
        ];
        boxes.truncate(self.rng.usize(1..=4));
        self.boxes = ["Base", "Left", "Right", "Both"][..boxes.len()].to_vec();
        boxes
    }

    /// Adds a method or property to the first box, and now and then another version to its heirs.
    fn method(&mut self, boxes: &mut [String]) {
        let mut callable = self.signature(".m");
        let property = self.chance(25).then(|| self.pick(&["", "", "once "]));
        if property.is_some() {
            callable.parameters = None;
        }
        let name = &callable.name[1..];
        for (index, members) in boxes.iter_mut().enumerate() {
            if index > 0 && self.chance(60) {
                continue;
            }
            *members += &self.scoped(|this| {
                this.declare("me", Type::Object, false);
                this.context.in_box = true;
                match property {
                    Some(kind) => format!("{kind}{name}: Any {}", this.routine(&callable, None)),
                    None if index > 0 && this.rng.bool() => {
                        format!(
                            "override {name}{}",
                            this.routine(&callable, Some(&format!("from Base.{name}")))
                        )
                    }
                    None => format!("{name}{}", this.routine(&callable, None)),
                }
            });
        }
        self.callables.push(callable);
    }

    fn function(&mut self, owner: &str, keyword: &str) -> String {
        let callable = self.signature(&format!("{owner}f"));
        let name = &callable.name[owner.len()..];
        let mut text = format!("{keyword}{name}{}", self.routine(&callable, None));
        if self.chance(20) {
            let (recursive, result) = (self.fresh("r"), callable.result.clone());
            let [last, step] = [(); 2].map(|()| self.call(&callable, 1));
            text += &format!(
                "{keyword}{recursive}(depth) {{\nif depth % 4 <= 0 {{\nreturn {last}\n}}\n\
                 local deeper = {recursive}(depth % 4 - 1)\nprint({step})\nreturn deeper\n}}\n"
            );
            let parameters = Some(vec![Type::Int]);
            self.callables.push(Callable { name: format!("{owner}{recursive}"), parameters, result });
        }
        self.callables.push(callable);
        text
    }

    fn signature(&mut self, stem: &str) -> Callable {
        let parameters = Some((0..self.rng.u8(..4)).map(|_| self.usual_type()).collect());
        Callable { name: self.fresh(stem), parameters, result: self.usual_type() }
    }

    /// The parameters, body and handlers. The body starts by passing its arguments to `delegate`.
    fn routine(&mut self, callable: &Callable, delegate: Option<&str>) -> String {
        self.scoped(|this| {
            let result = &callable.result;
            this.context = Context { result: Some(result.clone()), rounds: 6, ..this.context.clone() };
            let start = this.places.len();
            let mut names = Vec::new();
            for ty in callable.parameters.iter().flatten() {
                names.push(this.fresh("v"));
                this.declare(&names[names.len() - 1], ty.clone(), true);
            }
            let parameters =
                callable.parameters.as_ref().map_or(String::new(), |_| format!("({})", names.join(", ")));
            // Small routines are inlined, and large ones called.
            let size = this.pick(&[0, 0, 1, 2, 4, 8]);
            let body = this.scoped(|this| {
                let mut body =
                    delegate.map_or(String::new(), |callee| format!("print({callee}{parameters})\n"));
                this.statements_left = size;
                if size > 0 {
                    body += &this.statements(size, 3);
                }
                if size > 2 {
                    body += &this.report(start);
                }
                body + "return " + &this.expr(result, 2)
            });
            let handlers = this.pick(&["", "", "", "", "", " catch {\nreturn $T\n}", " cleanup {\n$!}"]);
            format!("{parameters} {{\n{body}\n}}{}\n", this.fill(handlers, result, 1).unwrap_or_default())
        })
    }

    fn entry(&mut self) -> String {
        self.block_start = self.places.len();
        self.context = Context { rounds: 1, ..Context::default() };
        self.statements_left = 2;
        let mut body: String = (0..self.rng.u8(2..6)).map(|_| self.local(1) + "\n").collect();
        self.statements_left = self.rng.u32(4..16);
        while self.statements_left > 0 {
            let statement = self.scoped(|this| match this.chance(40) {
                true => this.any_loop(3).unwrap_or_default(),
                false => this.statement(3),
            });
            // Its own block keeps the statement's names from clashing with later ones.
            body += &if self.chance(40) { guarded(&statement) } else { format!("{{\n{statement}\n}}") };
            body += "\n";
        }
        for callable in self.callables.clone() {
            let call = self.scoped(|this| {
                this.declare("round", Type::Int, false);
                format!("print({})", this.call(&callable, 1))
            });
            body += &format!(
                "for round in 0..3 {{\n{}\n}}\n",
                if self.wildness > 0 { guarded(&call) } else { call }
            );
        }
        body += &self.report(0);
        let ending = self.pick(&["", "", "", "return $I\n", "return $A\n", "exit($I)\n", "panic($A)\n"]);
        body += &self.write(ending, 0);
        match self.rng.u8(..4) {
            0 => format!("function main() {{\n{body}}}\n"),
            1 => format!("{}box Main {{\nmain(args) {{\n{body}}}\n}}\n", self.pick(&["", "static "])),
            _ => body,
        }
    }
}

fn holds_objects(ty: &Type) -> bool {
    *ty == Type::Object || (ty.subject() != ty && holds_objects(ty.subject()))
}
