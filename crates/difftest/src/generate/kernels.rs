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
    ("local @step = $(1|1|2|3)\nlocal @i = 0\nloop(@i < @n) {", "@i += @step"),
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
    "@a[#] = @x * $(0.5|0.5|2)",
    "@$(a|b)[$(@k|@k|0|2)] $(+|-)= @b[#] * @a[#]",
    "@rows[@k][1] = @rows[$(@k|@k|0)][1] + @$(a|b)[#]",
];

const OTHER_ARRAY_STATEMENTS: &[&str] = &[
    "@a[#] = @sum",
    "@sum += @a[@k]\nif @b[#] $(>|!=) @x {\n@$(a|a|b)[$(@k|@k|1)] = $(@b[#]|@i|@sum * 0.5)\n}\n@sum += @a[@k]",
    "if @a[#] + @b[#] < @a[#] {\n@a[#] = @b[#] + @a[@k]\n}",
    "@sum += $(2|2.0|3) * Math.pow(@a[#], $(2|2.0|3|@k + 1))",
    "local @t = $(@flag ? 0.5 : @a[#] * 0.5|@x * @a[#] * 0.5|@flag ? 1 : 2)\n@sum += @t * @rows[$(@k|1|2)][$(0|@k|30)]",
    "@a[#] = @i * 0.5",
    "local @e = @a.length()\n@sum += @a[@e] ?? 1\n@$(a|b).push(~)\n@sum += @a[@e] ?? 2",
    "@b[@b.length() - 1] = 0\n@a[@a.length() - 1] = $(1.5|1.5|1)",
    "@sum += @rows[@k][#]\n@rows[$(@k|0|1)]$(|[0]) = $(@b|[~]|~)\n@sum += @rows[@k][0]",
    "if @a[@i] != null {\n@b[$(@i|0)] = $(~|@i|null)\n@sum += @a[@i]\n}",
    "@sum += @a[@i] ?? 1\n@b.$(push|push|remove|indexOf)(1)\n@sum += @a[@i] ?? 2",
    "local @t = @flag ? @rows[0] : $(@rows[1]|@rows[1]|null|@b)\n$(|@rows[0] = [~]|@rows[1] = [~]|@rows = [@b, @a])\n@sum += @t[0]",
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
    "@b.clear()\n@b.push(@i % 3 == $(0|1) ? $(true|0.5|null|@i) : ~)\n@x = @b.$(pop|length)()",
    "@sum += min(Math.getInfinity(), @a[#]) * Math.get$(Pi|E)()",
    "if @i == $(2|4) {\n@a = $(@b|null|[~])\n}",
    "local @t = @a\n@a = @b\n@b = @t",
    "local @u = @x\n@x = @sum\n@sum = @u",
    "@count += 100 / (@i - $(3|7|50))",
    "@count += @i % @k",
    "@rows[@k][#] = @rows[$(0|1|2)][#] + ~",
    "@sum += @rows[$(@k|0|1|@i % 2)][#]",
    "if @i == 3 {\n@rows[$(0|1)] = $(@a|@b|[~, ~])\n}",
    "if @i % 5 == 4 {\nprint(@sum)\n}",
    "@a[@a.length()$(|| + 1| - 1)] = $(~|@sum)",
    "@sum += @$(a|b).remove($(0|0|1|@i)) ?? 0",
    "@sum = $(min|max)(@sum, @a[#]) + Math.$(round|ceil|floor)(@b[#] * $(0.5|-1.5|1e300|-1e300))",
    "@count += match @$(i|a[@i]) { 0 => 5, 1 | 2 => 7, 3 => @i, 5 => 1, 2 => 4, 7 => 2, $(8|1024|-1|2000) => 9, _ => 3 }",
];

/// `@g` is one of the closures `@gs`, or null, and `@m` a map whose keys are mostly small Integers.
const CHOICE_STATEMENTS: &[&str] = &[
    "@sum += @g(@a[#])",
    "@b[#] = @g(@a[#]) + @g(@x)",
    "if @flag {\n@sum += @gs[@k](@i)\n}",
    "if @i == $(2|5) {\n@g = @gs[$(0|1|2|3)]\n}",
    "@m.set($(#|@i * 7|@i + 30|-@i|\"\" + @i), (@m.get(#) ?? 1) + ~)",
    "if @m.has(@i * $(1|3)) {\n@m.delete(@i * $(1|3))\n@count += @m.size()\n}",
];

const CHOICE_SETUP: &str = "\nlocal @gs = [fn(@e) { @e * ~ }, fn(@e) { @e + @b[$(0|1)] }, fn(@e) { $(~|@rows[0][0]|@x) }]\n\
    local @g = @gs[$(0|1|2|3)]\nlocal @m = new MapBox()\nfor @e in $(0|1|5)..$(7|20|40) {\n@m.set(@e * $(1|1|2), ~)\n}";

/// For elements of any kind. `@y` is one that is not a constant.
const COMPARISONS: &[&str] = &[
    "if @$(a|b)[#] $(==|==|!=|<) @y {\n@count += 1\n}",
    "if @y == @a[#] {\n$(break|return @i|@b[#] = @y)\n}",
    "if @a[#] == @b[#] || @y == @x {\n@count += 2\n}",
    "@count += @y.length() + @a[#].length()",
    "@y = $(@a[#]|@x)",
];

const NOT_NUMBERS: &[&[&str]] = &[
    &[r#""ab""#, r#""a longer text""#, r#""another long one""#, r#""""#],
    &[r#""ab""#, r#""a longer text""#, "null"],
    &[r#""a longer text""#, "7", "2.5", "[1]", "true"],
    &["@one", "@two", "@float", "@nested", "Option::None"],
    &["@one", "@two", "Option::None", "null", "1"],
];

/// Values for [`NOT_NUMBERS`], which can have no parentheses as they go into holes.
const OPTIONS: &str = "local @one = Option::Some(1), @two = Option::Some(2)\n\
    local @float = Option::Some(1.0), @nested = Option::Some(Option::None)\n";

/// `@p` and `@q` are instances of [`BOX`], and may be the same one. `@v` is a pair of numbers.
const FIELD_STATEMENTS: &[&str] = &[
    "@p.at += 1",
    "@$(p|q).size += @x * @a[#] $(|* 0.5)",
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
    "local @t = @i % 2 == 0 ? @q.items : $(@q.next.items|@p.items|null)\n$(||@p.items = [~]|@q.next = @p)\n@sum += @t[0]",
    "local @t = @q.other(@i)\n$(||@q.next = null|@q = @p)\n@count += @t.size",
    "local @w = new KernelPair(~, [@i])\nif @i % 3 == 1 {\n@w.left = $(@i|\"a long text \" + @i)\n@w.right = $(@a|[~]|null)\n}\n\
     @count += @w.right.length()\n@x = @w.left\n$(|||@v = @w)",
    "local @t = ~\n@q.each(fn(@e) {\n@t $(+|-)= @e\n})\n@sum += @t",
    "local @t = [~]\n@$(p|q).each(fn(@e) {\n@t = [@e + 1, @t[0]]\n@$(b|t|t).$(pop|reverse|length)()\n})\n@x = @t",
    "local @t = 0\n@p.each(fn(@e) {\n@q.each(fn(@f) {\n@t += @e $(*|/|-) @f\n})\n})\n@count += @t",
    "local @t = @i\nlocal @f = fn(@e) {\n@t += 1\nreturn @e + @t\n}\n@sum += @f$(|.call)(~)\n$(||@p.items = [@f])\n@count += @t",
    "@$(p|q).setField([\"extra\", \"at\", \"7\"][@i % $(1|2|3|4)], $(~|@i|@a))\n@x = @q.getField(\"$(extra|at|none)\" + \"\")",
    "@v = new KernelPair(@v.right, @v.left + ~)",
    "if @i % 3 == 1 {\n@v = $(new KernelPair|new KernelPair|@p.swapped)(@i, @v.left)\n}",
    "local @w = @v\n@v = new KernelPair(~, @w.right)\n@sum += @w.left\n$(||@v.left = 3|@p.items = [@w])",
    "if @i % 2 == 0 {\n@q = @q.next ?? @p\n}",
    "if @q.at > @i {\n@q = @q.next\n} else {\n@q = @q.next.next\n}",
];

/// `@r` and `@s` are maps from literals, and may be the same one. Some of these take a key from them or add one.
const RECORD_STATEMENTS: &[&str] = &[
    "@$(r|s).$(x|y) += ~",
    "@$(r|s).$(x|y) = @$(r|s).$(x|y) $(+|*|-) @a[#]",
    "@sum += @$(r|s).$(x|y)",
    "@sum += @r.get(\"y\") + @s.getOr(\"x\", 1)",
    "@$(r|s).set(\"$(x|y)\", $(~|~|null|@b))",
    "@$(r|s).description += $(\"ab\"|@i|@r.description[0])",
    "local @t = @r.description\n@r.description = @r.description + \"-\" + @i\n@count += @t.length()",
    "@sum += @r[[\"x\", \"y\"][@i % 2]] ?? 0",
    "if @i == $(1|3) {\n@$(r|s).delete(\"$(x|a)\")\n}",
    "if @i == $(1|3) {\n@$(r|s).clear()\n}",
    "if @i > 1 {\n@$(r|s).set($(\"z\"|@i|\"x\" + \"\"), ~)\n}",
    "@s = {$(x: @s.y, y: @r.x|y: ~, x: ~|x: ~, x: @i, y: ~), description: @s.description}",
    "@s = new MapBox()\n@s.x = ~\nif @i % 3 == $(0|5) {\n@s.$(x|z) = @r\n}\n@s.set(\"y\", @i)\n@s.description = \"new\"",
];

/// The entries that a record has before its `x`. With the last it is too large for its own room.
const LEADING_ENTRIES: &[&str] = &[
    "",
    "",
    "a: 1, ",
    "\"7\": 1, ",
    "a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, ",
    "a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 9, j: 0, k: 1, l: 2, m: 3, ",
];

pub(super) const BOX: &str = "box Kernel {\nat\nsize\nitems\nnext\n\
    birth(items, next) {\nme.at = 0\nme.size = items.length()\nme.items = items\nme.next = next\n}\n\
    each(action) {\nfor i in 0..me.size {\naction(me.items[i])\n}\n}\n\
    other(i) {\nif i % 3 == 0 {\nreturn me\n}\nreturn me.next\n}\n\
    swapped(left, right) {\nreturn new KernelPair(right, left)\n}\n}\n\
    box KernelPair {\nleft\nright\nbirth(left, right) {\nme.left = left\nme.right = right\n}\n}\n";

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
    "@a.substring(@i $(- 1|+ 1), @i$(| + 2))",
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
    r#"@c == "Z" || @b.charAt(@i) == "$(,|7|x|q)""#,
    r#"@c == "Z" || @a.charAt(@i + 1) == "$(,|7|x|q)""#,
];

const DIGIT_POSITION: &str = "local @pos = $(@digits|@digits|\"abcdef\"|\"0123456798\"|\"7\").indexOf(@c)\n\
    $(||@count += @pos)\nif @pos $(<|<|>=|>) 0 {\n$(break|@count += 1|return @pos)\n}\n$(|@sum = @sum * 10 + @pos)\n";

const REACTIONS: &[&str] = &[
    "break",
    "break",
    "return @i",
    "return @i",
    "return false",
    "@count += 1",
    "@sum = @sum * 10 + @i",
    "@sum += @c.toInteger()$(| ?? 100)",
    "@out += @c.to$(Upper|Lower)Case()",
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
            &["0", "0", "0", "0", "0", "0", "-0.5"],
        ]);
        let only_compares = self.chance(12);
        let literals = if only_compares { self.pick(NOT_NUMBERS) } else { literals };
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
        if only_compares {
            setup.insert_str(0, OPTIONS);
            setup += "\nlocal @y = [~, ~, ~][$(0|1|2|3)]$(| ?? ~)";
        }
        let has_fields = !only_compares && self.chance(30);
        if has_fields {
            self.has_kernel_box = true;
            setup += "\nlocal @p = new Kernel(@a, new Kernel(@a, new Kernel(@a, null)))\n\
                      local @q = [@p, @p.next, new Kernel(@a, @p)][$(0|1|2)]\nlocal @v = new KernelPair(0, ~)";
            if self.chance(30) {
                setup += "\n@p.next.next.next = @p";
            }
        }
        let has_records = !only_compares && !has_fields && self.chance(35);
        if has_records {
            let [first, second] = [(); 2].map(|()| self.pick(LEADING_ENTRIES));
            setup += &format!(
                "\nlocal @r = {{{first}x: ~, y: ~, description: \"a longer text\"}}\n\
                 local @s = $(@r|{{{first}x: ~, y: 0, description: \"\"}}|{{{second}x: 0, y: ~, description: \"b\"}})"
            );
        }
        let has_choices = !only_compares && !has_fields && !has_records && self.chance(20);
        if has_choices {
            setup += CHOICE_SETUP;
        }
        let mut body = String::new();
        let is_element_wise = !has_fields && !has_records && !has_choices && self.chance(40);
        for _ in 0..self.rng.u8(1..4) {
            let forms = match self.rng.u8(..3) {
                _ if only_compares => COMPARISONS,
                _ if is_element_wise => ELEMENT_WISE,
                0 | 1 if has_fields => FIELD_STATEMENTS,
                0 | 1 if has_choices => CHOICE_STATEMENTS,
                _ if has_records => RECORD_STATEMENTS,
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
        let shown = match (has_fields, has_records) {
            (true, _) => "@a, @b, @rows, @p.at, @p.size, @q?.at, @x, @v.left, @v.right",
            (_, true) => "@r.values(), @s.keys(), @s.values()",
            _ if has_choices => "@a, @b, @m.keys(), @m.values()",
            _ => "@a, @b, @rows, @x",
        };
        (form, shown)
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
             local @digits = \"0123456789\"\n\
             local @out = \"\"\n@out += $(\"\"|\"é\"|@a|\"ab\" * 109|@a * 12)\n\
             local @x = [\",\", \"7\", \"a\", \"\", \"é\", \"fox\", \"a longer needle\"][$(0|0|1|2|3|4|5|6)] ?? \"\"\n\
             local @n = @a.length()$(||| + 2| - 3)"
        );
        let (head, step) = if self.chance(50) { RANGES[0] } else { self.pick(RANGES) };
        let mut body = format!("local @c = {}\n", self.pick(CHARACTERS));
        if self.chance(25) {
            body += DIGIT_POSITION;
        }
        for _ in 0..self.pick(&[0, 1, 1, 1, 1, 2]) {
            let (test, reaction) = (self.pick(CHARACTER_TESTS), self.pick(REACTIONS));
            let before = if reaction == "break" { "@count = @i\n" } else { "" };
            body += &format!("if {test} {{\n{before}{reaction}\n}}\n");
        }
        (format!("{setup}\n\n{head}\n{body}{step}\n}}"), "@b, @out")
    }
}
