//! Loops without calls, which get fast versions, windows, searches and vector code.
//!
//! A random statement nearly always makes a call, so these loops have forms of their own. Each makes its own
//! data, and prints all that it may have changed. Many are near misses: two names for one array, an array that
//! grows or changes its storage, a counter that wraps, text that is not ASCII, an error in the middle of a
//! round, or no round at all.

use super::Generator;

/// A word of a form that starts with `@` is a variable, which gets a name of its own in each kernel.
const VARIABLE_MARK: char = '@';

const LENGTHS: &[usize] = &[0, 1, 3, 4, 5, 8, 9, 13, 13, 20];

/// The start and the end of a loop over `@i`. `@n` is about the length of the data.
const RANGES: &[(&str, &str)] = &[
    ("for @i in 0..@n {", ""),
    ("for @i in 0..@n {", ""),
    ("for @i in $(1|2|-1|-3)..@n {", ""),
    ("for @i in 1..(@n - 1) {", ""),
    ("local @i = $(0|0|1|-2)\nloop(@i $(<|<|<=) @n) {", "@i += $(1|1|1|2|3)"),
    ("local @i = 0\nloop(@i < @a.length()) {", "@i += 1\nif @i > 70 {\nbreak\n}"),
    ("local @i = 0\nloop(@i + $(1|2) < @n) {", "@i += $(1|2)"),
    ("local @i = @n - $(1|1|0|2)\nloop(@i $(>=|>) $(0|0|1|-2)) {", "@i -= $(1|1|2)"),
    ("local @i = $(0|-1|2)\nloop(@i $(<|<=) @n) {", "@i += @k * @k + 1"),
    ("local @i = 0\nloop(@i < @n) {", "if @i % 3 == 0 {\n@i += 1\n}\n@i += 1"),
    ("local @i = -1\nloop(@i < @n) {\n@i += 1", ""),
];

/// Counters that wrap, with an offset `@k` that brings them into an array.
const WRAPPING_RANGES: &[(&str, &str)] = &[
    (
        "local @i = 9223372036854775807 - $(2|5|9)\n@k = $(0|1|-1) - @i\n\
         loop(@i $(<|<=) 9223372036854775807 && @i + @k < @n + 2) {",
        "@i += $(1|2|3)",
    ),
    ("local @i = 9223372036854775807 - $(0|3|6)\n@k = 0 - @i\nloop(@i + @k < @n) {", "@i += $(1|1|2)"),
    ("local @i = -9223372036854775807 + $(0|3)\n@k = @n - 1 - @i\nloop(@i + @k >= 0) {", "@i -= $(1|2)"),
];

const ARRAY_INDICES: &[&str] =
    &["@i", "@i", "@i", "@i", "@i", "@i - 1", "@i + 1", "@i + @k", "@k", "@n - 1 - @i"];

/// `#` is an index, and `~` a literal of the elements' kind.
const ELEMENT_WISE: &[&str] = &[
    "@a[#] = @b[#] $(+|-|*) @a[#]",
    "@a[#] = @b[#] $(+|-|*|/) ~",
    "@b[#] = @a[#] + @a[#] - @x",
    "@a[#] = ~",
    "@a[#] += @$(a|b)[$(@k|2|@n - 1)] * @b[#]",
    "@b[#] = @a[#]",
    "@sum $(+|+|-)= @a[#]",
    "@sum = @b[#] + @sum",
    "@count += $(1|3)",
];

const OTHER_ARRAY_STATEMENTS: &[&str] = &[
    "@a[#] = @sum",
    "@sum = @sum * 3 + @i",
    "if @a[#] $(<|>|==) @x {\n@count += 1\n}",
    "if @a[#] == $(null|~) {\nbreak\n}",
    "if @i > 0 {\n@sum += @b[#]\n}",
    "if @flag {\n@a[#] = ~\n} else {\n@sum += @b[#]\n}",
    "@flag = $(false|!@flag)",
    "if @i == $(2|6) {\n@a[#] = $(0.5|7|null|\"s\"|true)\n}",
    "if @i == $(1|5) {\n@b.$(pop|clear|reverse)()\n}",
    "if @i % 4 == 1 {\n@a.push(~)\n}",
    "@b.push(~)",
    "if @i == $(2|4) {\n@a = $(@b|null|[~])\n}",
    "local @t = @a\n@a = @b\n@b = @t",
    "local @u = @x\n@x = @sum\n@sum = @u",
    "@count += 100 / (@i - $(3|7|50))",
    "@count += @i % @k",
    "@rows[@k][#] = @rows[$(0|1|2)][#] + ~",
    "@sum += @rows[$(@k|0|1|@i % 2)][#]",
    "if @i == 3 {\n@rows[$(0|1)] = $(@a|@b|[~, ~])\n}",
    "if @i % 5 == 4 {\nprint(@sum)\n}",
];

/// `@p` and `@q` are instances of [`BOX`], and may be the same one.
const FIELD_STATEMENTS: &[&str] = &[
    "@p.at += 1",
    "@$(p|q).at = @$(p|q).at + @$(p|q).size",
    "@$(p|q).size = @i",
    "@count += @$(p|q).$(at|size)",
    "@sum += @p.items[$(#|@p.at)]",
    "@q.items[#] = ~",
    "if @i == $(1|4) {\n@$(p|q).items = @b\n}",
    "if @q.next != null {\n@count += @q.next.size\n}",
    "if @q.next != null {\n@q = @q.next\n}",
    "if @i == 2 {\n@p.next = $(null|@p|@q)\n}",
    "@q = @q.next",
    "if @i % 2 == 0 {\n@q = @q.next ?? @p\n}",
    "if @q.at > @i {\n@q = @q.next\n} else {\n@q = @q.next.next\n}",
];

pub(super) const BOX: &str = "box Kernel {\nat\nsize\nitems\nnext\n\
    birth(items, next) {\nme.at = 0\nme.size = items.length()\nme.items = items\nme.next = next\n}\n}\n";

const TEXT_PIECES: &[&str] = &[
    "0123456789012345678",
    "aaaaaaaaaaaaaaaaaaaaa",
    "the_quick_brown_fox",
    "42",
    "7",
    " ",
    ",",
    "\\n",
    "Z~",
    "x",
];

const CHARACTERS: &[&str] = &[
    "@a.substring(@i, @i + 1)",
    "@a.substring(@i, @i + 1)",
    "@a.charAt(@i)",
    "@a.charAt(@i $(+|-) 1)",
    "@a.charAt(@i + @k)",
];

const CHARACTER_TESTS: &[&str] = &[
    r#"@c $(==|==|!=) "$(,| |a|7|é||ab)""#,
    "@c $(==|==|!=) @x",
    r#"@c == @x || @c == "\n""#,
    r#"@c == " " || @c == "," || @c == "$(\n|Z|é|)""#,
    r#"@c != "a" && @c != "4" && @c != "$(2|_)""#,
    r#"@c $(<|<=) "$(0|a|00)" || @c $(>|>=) "$(9|z|é)""#,
    r#""0123456789".indexOf(@c) $(<|>=) 0"#,
    "@a.charCodeAt(@i) $(==|<|>) $(44|97|300|@k)",
    "@c $(==|!=|<) @b.charAt(@i)",
];

const REACTIONS: &[&str] = &[
    "break",
    "break",
    "return @i",
    "return @i",
    "return false",
    "@count += 1",
    "@sum = @sum * 10 + @i",
    "@b += @c",
    "@out += @c",
    "@out = @out + @c\n@out += @c",
    "@b = @out\n@out += @c",
];

impl Generator {
    pub(super) fn kernel(&mut self) -> String {
        let (form, shown) = if self.chance(35) { self.text_kernel() } else { self.array_kernel() };
        let (setup, code) = form.split_once("\n\n").expect("a form has its data first");
        let guarded = |code: &str| format!("try {{\n{code}\n}} catch (@error) {{\nprint(@error.kind)\n}}");
        // An error is caught either right around the loop, or outside its function.
        let (code, run) = match self.chance(40) {
            true => (guarded(code), "print(@run())".to_owned()),
            false => (code.to_owned(), guarded("print(@run())")),
        };
        let whole = format!(
            "local @run = fn() {{\n{setup}\nlocal @count = 0\nlocal @k = [0, 1, 2, -1][$(0|1|1|2|3)] ?? 0\n\
             {code}\nreturn [@count, @sum, {shown}]\n}}\n{run}"
        );
        let prefix = self.fresh("k") + "_";
        self.write(&whole, 0).replace(VARIABLE_MARK, &prefix)
    }

    /// The data and the loop, with an empty line between them, and the variables that show what it did.
    fn array_kernel(&mut self) -> (String, &'static str) {
        let literals: &[&str] = self.pick(&[
            &["1", "-7", "40", "4611686018427387904"][..],
            &["2", "3", "0", "11"],
            &["0.5", "-1.25", "3.0", "0.1"],
            &["0.3", "2.5", "1000000.7", "0.0"],
            &["1", "2.5", "3", "0.25"],
        ]);
        let length = self.pick(LENGTHS);
        let a = self.elements(literals, length);
        let b = match self.rng.u8(..10) {
            0..3 => "@a".to_owned(),
            3 => "[@a, null][$(0|0|1|2)]".to_owned(),
            4 => self.elements(literals, length / 2),
            _ => self.elements(literals, length + 2),
        };
        let mut setup = format!(
            "local @a = {a}\nlocal @b = {b}\nlocal @n = {length}$(|||| + 1| - 1)\nlocal @x = ~\nlocal @sum = $(0|~)\n\
             local @flag = @a.length() > 4\nlocal @rows = [@a, {}]",
            self.elements(literals, length + 1)
        );
        let has_fields = self.chance(30);
        if has_fields {
            self.has_kernel_box = true;
            setup += "\nlocal @p = new Kernel(@a, new Kernel(@a, new Kernel(@a, null)))\n\
                      local @q = [@p, @p.next, new Kernel(@a, @p)][$(0|1|2)]";
            if self.chance(30) {
                setup += "\n@p.next.next.next = @p";
            }
        }
        let mut body = String::new();
        let is_element_wise = !has_fields && self.chance(40);
        for _ in 0..self.rng.u8(1..4) {
            let forms = match self.rng.u8(..3) {
                _ if is_element_wise => ELEMENT_WISE,
                0 | 1 if has_fields => FIELD_STATEMENTS,
                0 => ELEMENT_WISE,
                _ => OTHER_ARRAY_STATEMENTS,
            };
            // A block, so that a form's own variable can be declared again.
            body += &format!("{{\n{}\n}}\n", self.pick(forms));
        }
        let wraps = self.chance(10);
        let (head, step) = self.pick(if wraps { WRAPPING_RANGES } else { RANGES });
        let mut form = String::new();
        for letter in format!("{setup}\n\n{head}\n{body}{step}\n}}").chars() {
            match letter {
                '#' => form += if wraps { "@i + @k" } else { self.pick(ARRAY_INDICES) },
                '~' => form += self.pick(literals),
                _ => form.push(letter),
            }
        }
        (form, if has_fields { "@a, @b, @rows, @p.at, @p.size, @q?.at" } else { "@a, @b, @rows, @x" })
    }

    fn elements(&mut self, literals: &[&str], length: usize) -> String {
        let elements: Vec<_> = (0..length).map(|_| self.pick(literals)).collect();
        format!("[{}]", elements.join(", "))
    }

    fn text_kernel(&mut self) -> (String, &'static str) {
        let [a, b] = [(); 2].map(|()| {
            let mut text: String = (0..self.rng.u8(..6)).map(|_| self.pick(TEXT_PIECES)).collect();
            text += self.pick(&["", "", "", "", ",", "é", "日1"]);
            text
        });
        // Taken from an array, so that they are not constants.
        let setup = format!(
            "local @a = [\"{a}\"][0]$(| ?? \"\")\nlocal @b = [\"{b}\", @a][$(0|1)]\nlocal @sum = 0\n\
             local @out = \"\"\n@out += $(\"\"|\"é\"|@a|\"ab\" * 109|@a * 12)\n\
             local @x = [\",\", \"7\", \"a\", \"\", \"é\", \"fox\", \"a longer needle\"][$(0|0|1|2|3|4|5|6)] ?? \"\"\n\
             local @n = @a.length()$(||| + 2| - 3)"
        );
        let (head, step) = if self.chance(50) { RANGES[0] } else { self.pick(RANGES) };
        let mut body = format!("local @c = {}\n", self.pick(CHARACTERS));
        for _ in 0..self.pick(&[1, 1, 1, 2]) {
            let (test, reaction) = (self.pick(CHARACTER_TESTS), self.pick(REACTIONS));
            let before = if reaction == "break" { "@count = @i\n" } else { "" };
            body += &format!("if {test} {{\n{before}{reaction}\n}}\n");
        }
        (format!("{setup}\n\n{head}\n{body}{step}\n}}"), "@b, @out")
    }
}
