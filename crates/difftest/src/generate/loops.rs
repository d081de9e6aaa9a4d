//! Loops, each with a counter that its body cannot assign.

use super::{Generator, Type};

/// The most times that nested loops together run a statement.
const MOST_ROUNDS: u32 = 100;

/// Tests of `p`, a result of `indexOf`: those that promote it, and near misses.
const POSITION_TESTS: &[&str] = &[
    "p $(<|>=) 0",
    "p $(<|>=) 0",
    "p $(==|!=|>|<=) -1",
    "0 $(>|<=) p",
    "-1 $(==|!=|<|>=) p",
    "!(p < 0)",
    "p $(>|<=|==|!=) 0",
    "p $(<|>=) $(-1|1|5)",
    "0 $(<|>=) p",
    "p < 0 $(&&|or) $B",
    "$B $(&&|or) p >= 0",
];

/// The same for `c`, a character.
const CHARACTER_TESTS: &[&str] = &[
    r#"c == " " || c == "$(a|,|é|日)""#,
    r#"c != " " && c != "$(a|,|7)" && c != "1""#,
    r#"c $(==|!=) "$( |,|l|2)""#,
    r#"c == " " $(&&|or) c != "a""#,
    r#"c != " " || c != "a""#,
    r#"!(c == "2" || c == "" || c == "ab")"#,
    r#"c >= "0" && c <= "9""#,
];

impl Generator {
    pub(super) fn any_loop(&mut self, depth: u32) -> Option<String> {
        let room = MOST_ROUNDS / self.context.rounds.max(1);
        let rounds = self.pick(&[0, 1, 2, 3, 3, 4, 5, 6, 9, 24]).min(room);
        let counter = self.fresh("i");
        (room > 1).then(|| {
            self.scoped(|this| {
                this.context.rounds = this.context.rounds.max(1) * rounds.max(2);
                match this.rng.u8(..18) {
                    0..2 => this.scan(&counter, rounds.max(4), depth),
                    2..4 => this.walk(&counter, depth),
                    4..9 => Some(this.kernel()),
                    9..12 => Some(this.for_each(&counter, depth)),
                    _ => None,
                }
                .unwrap_or_else(|| this.counted(&counter, rounds, depth))
            })
        })
    }

    fn counted(&mut self, i: &str, rounds: u32, depth: u32) -> String {
        let (head, step) = match self.rng.u8(..9) {
            0 | 1 => (format!("$(for|loop) {i} in 0..{rounds} {{"), String::new()),
            2 => (format!("for {i} in ($I % 3)..min($I, {rounds}) {{"), String::new()),
            3 => (format!("local {i} = 0\nloop({i} < {rounds}) {{"), format!("{i} = {i} + 1\n")),
            4 => {
                (format!("local {i} = {rounds}\nwhile {i} > 0 && ($B || $B) {{"), format!("{i} -= $(1|2)\n"))
            }
            5 => {
                (format!("local {i} = 0\nloop(({i} = {i} + 1) <= {rounds} && ($A || $B)) {{"), String::new())
            }
            6 => {
                (format!("local {i} = 0\nloop {{\n{i} += 1\nif {i} > {rounds} {{\nbreak\n}}"), String::new())
            }
            7 => (format!("local {i} = 0\nloop({i} < {rounds}) {{\n{i} = {i} + 1"), String::new()),
            _ => (
                format!("local {i} = 0\nloop(true) {{"),
                format!("{i} += 1\nif {i} >= {rounds} {{\nbreak\n}}\n"),
            ),
        };
        let (head, step) = (self.head(&head), self.write(&step, 0));
        self.declare(i, Type::Int, false);
        format!("{head}\n{}", self.body(&step, depth))
    }

    /// No jump may stand in a loop's head, where it could skip the counter's step.
    fn head(&mut self, form: &str) -> String {
        self.context.before_continue = None;
        self.write(form, 1)
    }

    /// The statements, the step and the closing brace.
    fn body(&mut self, step: &str, depth: u32) -> String {
        self.context.before_continue = Some(step.to_owned());
        let count = self.rng.u32(1..5);
        let mut body = self.statements(count, depth);
        if self.chance(30) {
            body += &self.report(self.block_start);
        }
        format!("{body}{step}}}")
    }

    /// Goes through a collection, which the body may change. The count ends a loop over an array that grows.
    fn for_each(&mut self, count: &str, depth: u32) -> String {
        self.context.before_continue = None;
        let (item, element) = (self.fresh("e"), self.usual_type());
        let (collection, ty) = match self.rng.u8(..5) {
            0 => (Type::String, Type::String),
            1 => (Type::Map(element.into()), Type::String),
            _ => (Type::Array(element.clone().into()), element),
        };
        let (keyword, collection) = (self.pick(&["for", "loop"]), self.expr(&collection, 1));
        self.declare(&item, ty, true);
        let head = format!(
            "local {count} = 0\n{keyword} {item} in {collection} {{\nguard ({count} = {count} + 1) < 9 else {{\nbreak\n}}"
        );
        format!("{head}\n{}", self.body("", depth))
    }

    /// Goes through an array, which the body may change.
    fn walk(&mut self, i: &str, depth: u32) -> Option<String> {
        let (array, copy) = (self.place(|place| matches!(place.ty, Type::Array(_)))?, self.fresh("a"));
        let (head, step) = match self.rng.u8(..3) {
            0 => (format!("for {i} in 0..min({copy}.length(), 9) {{"), String::new()),
            1 => (format!("local {i} = 0\nloop({i} < {copy}.length() && {i} < 9) {{"), format!("{i} += 1\n")),
            _ => {
                (format!("local {i} = min({copy}.length(), 9) - 1\nloop({i} >= 0) {{"), format!("{i} -= 1\n"))
            }
        };
        self.declare(i, Type::Int, false);
        self.declare(&copy, array.ty.clone(), false);
        self.declare(&format!("{copy}[{i}]"), array.ty.subject().clone(), true);
        Some(format!("local {copy} = {}\n{head}\n{}", array.text, self.body(&step, depth)))
    }

    /// Goes through a String, in the shapes that DigitPos and Trim look for.
    fn scan(&mut self, i: &str, rounds: u32, depth: u32) -> Option<String> {
        let [text, set, character, position] = ["s", "d", "c", "p"].map(|stem| self.fresh(stem));
        let set_form = match self.rng.u8(..8) {
            0 if !self.boxes.is_empty() => "$O",
            1 => "$S",
            2 => r#"["a", "2", " "]"#,
            _ => r#""$(0123456789|0123456789|abcdefgh12 |é日a2l )""#,
        };
        let head = self.head(&format!(
            "local {text} = $S + \"$(|12 a,7|é2 日)\"\nlocal {set} = {set_form}\nlocal {i} = 0\n\
             loop({i} < {text}.length() && {i} < {rounds}) {{\n\
             local {character} = {text}.substring({i}, {i} + $(1|1|1|1|2))\n\
             local {position} = {set}.indexOf({character})\n"
        ));
        let (step, is_assignable) = (format!("{i} = {i} + 1\n"), self.chance(15));
        self.context.before_continue = Some(step.clone());
        self.declare(i, Type::Int, false);
        self.declare(&character, Type::String, is_assignable);
        self.declare(&position, Type::Int, is_assignable);
        let mut tests = String::new();
        for _ in 0..self.rng.u32(1..3) {
            let test = match self.rng.bool() {
                true => self.pick(POSITION_TESTS).replace('p', &position),
                false => self.pick(CHARACTER_TESTS).replace('c', &character),
            };
            let (test, jump) = (self.write(&test, 0), self.jump().unwrap_or_else(|| "break".to_owned()));
            tests += &match self.rng.u8(..4) {
                0 => format!("if {test} {{\n{}}} else {{\nprint({position})\n}}\n", self.block(0)),
                1 => format!("print({test} ? {position} : {character})\n"),
                _ => format!("if {test} {{\n{jump}\n}}\nprint({position})\n"),
            };
        }
        Some(format!("{head}{tests}{}", self.body(&step, depth)))
    }
}
