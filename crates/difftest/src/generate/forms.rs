//! The pieces that programs are made of. [`super::template`] explains the holes.
//!
//! An expression form must be able to stand before `.`. A form listed twice is used twice as often.

use super::Type;

#[rustfmt::skip]
pub(super) fn literals(ty: &Type) -> &'static [&'static str] {
    match ty {
        Type::Int => &[
            "0", "1", "1", "2", "$(3|4|5|7|10)", "$(3|4|5|7|10)", "(-$(1|1|2|8))", "$(63|64|100|255|0xFF00)",
            "$(2147483647|4294967296|9007199254740993|9223372036854775807)", "(-9223372036854775808)",
        ],
        Type::Float => &[
            "$(0.0|0.5|1.0|2.0)", "$(0.1|1.5|3.25|1e3)", "(-$(0.0|1.0|2.5))", "(0.0 % 0.0)",
            "$(9007199254740992.0|9223372036854775808.0|1e19|1e-7)", "(1e308 * $(10.0|-10.0))",
        ],
        Type::Number => &["$(0|1|3)", "$(0.5|1.0)"],
        Type::Bool => &["true", "false"],
        Type::String => &[
            r#""$(|a|b|0|7| )""#, r#""$(ab|12|-3|1.5|a,b)""#, r#""$(seven77|eight888|0123456789)""#,
            r#""$(é|日本語|😀|a😀é)""#, r#""$(  42 apples, 7 pears |héllo, wörld 日本 2048px)""#,
            r#"$('q\t'|r"\d"|"\u00e9\n")"#,
        ],
        Type::Any => &["null"],
        Type::Enum => &["E::Zero", "E$(::|.)One($I)", "E::Two($S, $A)", "E::Rec { y: $A, x: $N }"],
        Type::Array(_) => &["[]", "[$T]", "[$T, $T]", "[$T, $T, $T]", "[$T, $T, $T, $T, $T]", "(new ArrayBox())"],
        Type::Map(_) => &["(new MapBox())", r#"(%{"a" => $T, "1" => $T})"#, "({a: $T, b: $T, a: $T})",
            "({$(a|b|c): $T})", "({b: $T, long_name: $T, a: $T})", "({long_name: $t, c: $t, d: $t, e: $t, f: $t, g: $t, $(a|h): $t, b: $t})"],
        Type::Closure(_) => &["$c"],
        Type::Result(_) => &["Result.Ok($T)", "Result::Ok($T)", "Result$(::|.)Err($S)"],
        Type::Record(_) => &["Near { item: $T, tag: $A }", "Near { tag: $I, item: $T }", "Far { item: $T, pad: $I, tag: $S }"],
        Type::Weak => &["(weak [$A])", "(weak $O)", "(weak $o)"],
        Type::Object => &[],
    }
}

#[rustfmt::skip]
pub(super) fn operations(ty: &Type) -> &'static [&'static str] {
    match ty {
        Type::Int => &[
            "($I + $I)", "($I - $I)", "($I * $I)", "($I $(+|-) 1)", "($I $(/|%) $(2|3|8|10|-1|-4))",
            "($I $(/|%) ($I | 1))", "($I $(&|^|<<|>>) $I)", "($I | $I)", "($I * 10 + $I)", "($(-|~)$I)",
            "($I $(+|-|*|<<|&) $I $(+|-|*|>>|^) $I)", "$I.abs()", "$(min|max|Math.min|MathBox.max)($I, $I)",
            "$N.toInteger()", "Math.$(floor|ceil|round)($N)", "$B.toInteger()", "$S.$(length|len|size)()",
            "$S.$(indexOf|lastIndexOf)($S)", "$S.indexOf($S, $i)", "$S.charCodeAt($i)", "($S.toInteger() ?? $I)",
            "($S[$i].toInteger() ?? $I)", "$L.findIndex($C)", "$S.compareTo($S)", "Math.$(trunc|sign)($N)", "$I.toBase(7).parseInteger(7)",
            "$L.length()", "$L.indexOf($N)", "$M.size()", "(new RandomBox($I)).randInt(0, 9)",
            "(check \"c\" { \"a\": $B, $A, \"b\": $B })", "Sizes[$I & 3]", "Sizes.length()",
            "(externcall \"hako_intrin_$(clz|ctz|popcnt)_i64\"($I))",
            "(externcall \"hako_atomic_slot_fetch_add_i64\"($i, $I))",
        ],
        Type::Float => &[
            "($F $(+|-|*) $N)", "($N $(+|-|*|%) $F)", "($F $(+|-|*) $F)", "($F / $(2|3.0|-0.5))", "(-$F)",
            "$N.toFloat()", "$F.abs()", "Math.sqrt($N)", "$(min|max)($F, $N)", "($S.toFloat() ?? $F)",
            "Math.get$(Pi|E|Infinity)()",
        ],
        Type::Number => &["($N $(+|-|*) $N)", "($N $(/|%) $(2|3|0.5))", "(-$N)", "abs($N)", "$(min|max)($N, $N)"],
        Type::Bool => &[
            "($I $(<|<=|>|>=|==|!=) $I)", "($I $(<|<=|>|>=|==|!=) $I)", "($I % $(2|3) == $(0|1))",
            "($N $(<|<=|>|>=|==|!=) $N)", "(!($F $(<|<=|>|>=) $N))", "($S $(<|<=|>|>=|==|!=) $S)",
            "($A $(==|!=) $A)", "($A $(==|!=) null)", "($B $(&&|and) $B)", "($B || $B)", "($A $(&&|or) $A)",
            "($(!|not )$A)", "$A.equals($A)", "$S.$(contains|startsWith|endsWith)($S)", "$S.isEmpty()",
            r#"$A.is("$(Integer|Float|String|Array|Map|Null|Bool|Base|Left|Shape|E)")"#, "$M.has($k)",
            "$L.$(any|all)($C)", "$N.$(isNaN|isFinite)()",
            "($A.$(length|keys|m0|abs) != null)", "($E $(==|!=) $E)", "($A $(==|!=) E::Zero)", "($F == $(0|1|2))",
            "($P $(==|!=) $P)", "(Option::Some([$A]) != Option::None)",
        ],
        Type::String => &[
            "($S + $S)", "($S + $A)", "($A + $S)", r#"("<" + $A + $S + $A + ">")"#, "($S + $I + $F + $B)",
            "$S.substring($i, $i)", "$S.substring($i)", "$S.charAt($i)", "$S[$i]", "($S * ($I % 3))", "str($A)",
            "$A.$(toString|type_name)()", "$S.$(trim|toUpperCase|toLowerCase|stringify)()", r#"$S.replace("a", $S)"#,
            r#"$L.join("-")"#, r#"$S.split("$(,| |)").join("/")"#, r#"$M.keys().join("")"#,
            "JSON.stringify([$I, $S, $B]$(|, 1))", "inspect([$N, {a: $S}, $B])", "$N.toFixed($(0|2|20))",
            r#"$S.$(padStart|padEnd)($i % 12$(|, "é-"))"#, "$S.$(trimStart|trimEnd)()", "String.fromCharCode($I & 0x7FF)",
            "EncodingBox.base64Decode(EncodingBox.base64Encode($S))", "EncodingBox.hexEncode($S)",
        ],
        Type::Any => &[
            "$L.find($C)", "$M.entries().pop()",
            "$L[$i]", "$L.pop()", "$L.remove($i)", "$M[$k]", "$M.$(a|b)", "$R.$(getValue|getError)()",
            "$S.toInteger()", "$O.$(next|extra)", "$O.next?.$(next|extra)", "$O.next?.toString()",
            r#"$O.getField("extra")"#, "$W.weak_to_strong()", "JSON.parse(JSON.stringify([$I, {k: $S}]))",
        ],
        Type::Object => &["($O.next ?? $O)", "amongObjects($O)", "amongObjects($O)"],
        Type::Weak => &["(weak $O)", "(weak $o)", "($O.watched ?? $W)"],
        Type::Array(_) => &["$L.slice($i)", "$L.slice($i, $i)", "$L.$(map|filter)($C)", "$M.values()",
            "$L.$(copy|reversed)()", "$L.concat($L).slice(0, 20)", "Array.filled($(0|1|3), $T)"],
        Type::Closure(_) => &["$c", "amongClosures($C)"],
        Type::Record(_) => &["$P with { item: $T }", "$P with { tag: $A }", "$P with { tag: $A, item: $P.item }"],
        Type::Map(_) | Type::Result(_) | Type::Enum => literals(ty),
    }
}

/// Ways for a value of any type to travel.
pub(super) const FLOWS: &[&str] = &[
    "($B ? $T : $T)",
    "($A ? $T : $T)",
    "($L[$i] ?? $T)",
    "$L.reduce(fn($n, b$n) { $(b|)$n }, $T)",
    "[$T, $T].reduce(fn($n, b$n) { $C($(b|)$n) })",
    "($L.find($C) ?? $T)",
    "($l[$i] ?? $T)",
    "($l.pop() ?? $T)",
    "($m.get($k) ?? $T)",
    "($M.$(a|b) ?? $T)",
    "$M.getOr($k, $T)",
    "($m.long_name ?? $T)",
    "({a: $T, long_name: $T}).$(a|long_name)",
    "([$T, $T][$(0|1|2|-1)] ?? $T)",
    "({a: $C, b: $C}).$(a|b)($T)",
    "[$T, $T][$(0|1)]",
    // A container that has held nothing else, so that inference must follow this one store.
    "({\nlocal $n = []\n$n.push($T)\n$n[0]\n})",
    "({\nlocal $n = []\n$n.$(insert|set)(0, $T)\n$n.pop()\n})",
    "({\nlocal $n = %{}\n$n.set(1, $T)\n$n.values()[0]\n})",
    "$C($T)",
    "$C.call($T)",
    "($T |> $C.call)",
    "($R.getValue() ?? $T)",
    "Result.Ok($T).unwrap()",
    "$P.item",
    "$P.item",
    "(new Near($T, $A)).item",
    "Near { item: $C, tag: 0 }.item($T)",
    "$(Mark|Mark.unwrap)($T)",
    "({\nlocal $n = new Queue()\n$n.put($T)\n$(0|1) > 0 ? $n.slice(0)[0] : $n.pop()\n})",
    "(match $R {\nOk($n) => $<$T$>,\nErr(_) => $T\n})",
    "(match $B ? Option::Some([$T]) : Option::None {\nSome($n) => $n[0],\nNone => $T\n})",
    "(match $P {\nNear { item: $n, tag: 0 | 1 } => $<$T$>,\nFar { tag: String(_), pad: _, item } if $B => item,\n_ => $T\n})",
    "(match Result::Ok(E::Two($S, $R)) {\nOk(Two(\"\", Err(_))) => $T,\nOk(Two(_, Ok($n))) => $<$T$>,\n_ => $T\n})",
    "({\nguard let Ok($n) = $R else {\n$;\npanic($#)\n}\n$<$T$>\n})",
    "({\nprint($#)\n$T\n})",
    "({\n$;\n$T\n})",
    "({\nlocal $n = $T\n$<$;\n$T$>\n})",
    "({\n$x = $T\n$T\n})",
    "({\nnowait $n = $T\nawait $n\n})",
    "(match $I {\n0 => $T,\n1 | -1 | 2.0 => $T,\n_ if $B => $T,\n_ => $T\n})",
    "(match $A {\n_ => $T,\nnull | true => $T,\n\"a\" | \"\" | 1 => $T\n})",
    "(match $A {\n$(Integer|String|Array|Base) if $B => $T,\nFloat => $T,\n_ => $T\n})",
    "(match $E {\nZero => $T,\nOne(_) if $B => $T,\nE::Two(_, _) => $T,\n_ => $T\n})",
    "(match amongVariants(E::Two($S, $T)) {\nTwo(_, $n) => $<$T$>,\n_ => $t\n})",
    "(match E::Two($S, $T) {\nTwo(_, $n) => $<$T$>,\n_ => $t\n})",
    "(match E::Rec { x: 0, y: $T } {\nRec { x: _, y: $n } => $<$T$>,\n_ => $t\n})",
];

/// Ways for a value to come out of one whose type is not known.
pub(super) fn narrowings(ty: &Type) -> &'static [&'static str] {
    match ty {
        Type::Int => &[
            "(match $A {\nInteger($n) => $<($n + $T)$>,\n_ => $T\n})",
            "(match $E {\nZero => $T,\nOne($n) => $<($n + $T)$>,\nTwo($n, _) => $n.length(),\nRec { x, y } => x.toInteger()\n})",
            "({\nlocal $n = $A\n$n.is(\"Integer\") ? $n * 2 : $T\n})",
        ],
        Type::String => &["(match $A {\nString($n) => $<($n + $T)$>,\n_ => $T\n})"],
        Type::Object => &["(match $A {\nBase($n) => $n,\n_ => $T\n})"],
        Type::Any => &["(match $E {\nTwo(_, $n) => $n,\nRec { x, y } => y,\n_ => $T\n})"],
        _ => FLOWS,
    }
}

/// Expressions that may well fail.
pub(super) const RISKS: &[&str] = &[
    "($I $(/|%) $I)",
    "($N $(/|%) $N)",
    "($A $(+|-|*|<|&) $A)",
    "$L[$i]",
    "$M[$A]",
    "$R.unwrap()",
    "$A.$(length|next|abs|isOk|nothing)()",
    "$A.$(next|extra|a)",
    "$A[$A]",
    "$A.item",
    "($A with { $(item|pad): $A }).item",
    "Sizes[$I]",
    "Option::Some($A)",
    "$A.as(\"$(Integer|String|Base)\")",
    "$C($T, $T)",
    "$C()",
    "($(-|~|await )$A)",
    "(weak $A)",
    "panic($A)",
    "$(Nowhere.m|new Nowhere|env.nowhere)($A)",
    "(match $A {\nZero => $T,\nOne(_) => $T,\nTwo(_, _) => $T,\nRec { x, y } => E::Zero\n})",
];

/// Statements about the type of some place.
pub(super) const UPDATES: &[&str] = &[
    "$x = $T",
    "$x = $T",
    "$x = $T",
    "$x = $T",
    "$x = $y",
    "local $n = $x\n$x = $y\n$y = $n",
    "local $n = $x\n$x = $y\n$y = $n",
    "local $n = $x\n$x = $T\nprint($n)",
    "local $n = $x\n$;\nprint([$n, $x])",
    "$x = $T\n$;\nprint($x)",
    "$x = $T\n$y = $T\nprint($x)",
    "if $B {\n$x = $T\n} else {\n$y = $T\n}",
    "print($T)",
];

/// More statements about a place of this type.
#[rustfmt::skip]
pub(super) fn updates(ty: &Type) -> &'static [&'static str] {
    match ty {
        Type::Int => &["$x $(+|-|*)= $I", "$x = $x + $(1|2)", "$x = $x * 10 + $I", "$x $(/|%)= $(3|7)", "$x = $x + $y"],
        Type::Float | Type::Number => &["$x $(+|-|*)= $N", "$x = $x * 10 + $I", "$x /= 2"],
        Type::String => &[
            "$x += $A", "$x = $x + $S", "$x = $x + $I + $S", "$x = $S + $x", "$x = ($x + $y).substring(0, 20)",
            "local $n = $x\n$x = $x + $S\n$y = $n + $S", "local $n = $x + $I\nprint($n + $A)\nprint($n + $S)",
        ],
        Type::Array(_) => &[
            "$l.push($T)", "$L.push($T)", "$l[0] = $T", "$L.set(0, $T)", "$l[$l.length()] = $T", "$l.insert(0, $T)",
            "if $l.length() > 1 {\n$l[1] = $T\n}", "$l.$(pop|pop|reverse|clear)()", "$L.forEach($C)",
            "local $n = $l[0]\n$L[0] = $T\nprint([$n, $l[0]])", "local $n = $l[0]\n$l.$(pop|clear)()\n$;\nprint($n)",
            "$l.pushAll($L.slice(0, 3))", "$l.sort(fn($n, b$n) { $(-1|0|1) })", "$l.sortBy(fn($n) { $I }) catch {\nprint($#)\n}",
            "$l.sort() catch (TypeError $n) {\nprint($#)\n}",
        ],
        Type::Map(_) => &[
            "$m[$k] = $T", "$M.set($k, $T)", "$m.$(a|b) = $T", "$m.delete($k)", "print($m.values())",
            "local $n = $m.a\n$m.a = $T\nprint($n)", "$m.long_name = $T", r#"$m["long" + "_name"] = $T"#,
            "local $n = $m.a\n$;\nprint([[$T], $n, $m.a])", r#"$M.delete("$(a|b|long_name)")"#, "$m.clear()",
            "for $n in 0..$(3|9) {\n$m[$n] = $T\n}",
        ],
        Type::Object => &[
            "$O.next = $O", "$o.next = null", "$O.extra = $A", r#"$O.setField("extra", $A)"#, "$O.watched = $W",
            "local $n = $o.next\n$O.next = $O\nprint($n)", "local $n = $o.extra\n$;\nprint([$n, $o.extra])",
            "local $n = $O\nprint(\"\" + $I + $n + $S + $O)",
        ],
        Type::Closure(_) => &["print($C($T))"],
        Type::Bool | Type::Any | Type::Enum | Type::Weak | Type::Result(_) => &["print($A)"],
        Type::Record(_) => &["$x = $x with { item: $T }", "$x = $y with { tag: $x.item }", "print($P.tag ?? $x.item)"],
    }
}

/// Statements with blocks.
pub(super) const COMPOUNDS: &[&str] = &[
    "if $B {\n$*}",
    "if $A {\n$*}",
    "if $B {\n$*} else {\n$*}",
    "if $B {\n$*} else {\n$*}",
    "if $B {\n$*} else if $B {\n$*} else {\n$*}",
    "{\n$*}",
    "$(try |){\n$*} catch {\n$*}",
    "{\n$*} cleanup {\n$!}",
    "{\n$*if $B {\npanic($A)\n}\n$;\n} catch ($(Panic|Error) $n) {\nprint($n.kind)\n$*} cleanup {\n$!}",
    "{\n$x = $T\nprint($I / ($I % 2))\n$x = $T\n} catch (TypeError $n) {\n$*} catch {\nprint($x)\n}",
    "{\n{\n$*panic($S)\n} catch ($n) {\n$*panic($n)\n}\n} catch {\n$*}",
    "fini {\n$!}",
    "guard $B else {\n$*}",
    "{\nguard let Near { item: $n, tag: _ } = $P else {\n$*}\n$<$*$>} catch (MatchError b$n) {}",
    "match $I % 3 {\n0 => {\n$*}\n1 => {\n$*}\n_ => {}\n}",
];

/// Shapes in which an optimiser's shortcut is wrong, too particular to come about by chance.
pub(super) const TRAPS: &[&str] = &[
    // One object under two names.
    "local $n = $O\nlocal b$n = [$n][0]\n$n.n = $I\nb$n.n = $I\nprint($n.n)",
    // A load whose place is overwritten before its use.
    "local $n = [[$T]]\nlocal b$n = $n[0]\n$n[0] = [$T, $T]\nprint([[$T], b$n])",
    // A text that changes in the middle of a join.
    "local $n = [1]\nlocal b$n = $S + $n\n$n.$(pop|clear)()\nprint(b$n + $S)",
    // A new type that arrives by another spelling of a store.
    "local $n = {a: 1}\n$n.a = $A\nprint($n[\"a\"])",
    "local $n = $O\n$n.setField(\"$(next|spare)\", $A)\nprint([$n.next, $n.spare])",
    // A map's value that is replaced under another name of the map, or by another spelling of the key.
    "local $n = {a: [$T], b: $T}\nlocal b$n = [$n, {}][$I & 1]\nlocal c$n = $n.a\nb$n.$(set|setField)(\"a\", [$T])\nprint([[$T], c$n, $n.a])",
    "local $n = {a: [$T]}\nlocal b$n = $n.a\n[1].forEach(fn(i) {\n$n.$(clear|size)()\n})\nprint([[$T], b$n, $n.a])",
    "local $n = %{}\n$n[1] = $T\n$n[\"1\"] = $A\nprint($n[1])",
    // Keys with types of their own, in a map that may mix with too many others.
    "local $n = {a: $I, b: $S}\n$n[$k] = $A\n$n.set(\"$(a|c)\", $F)\nprint([$n.a, $n.get(\"b\"), $n[$k], $n.getOr(\"c\", $B)])",
    "local $n = {a: $I, b: $S}\nlocal b$n = [$n, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}]\nb$n[0].$(a|b) = $A\n$n.c = $F\nprint([$n.a, b$n[0].b, b$n[0].c])",
    // An entry that is found, and moves before it is used.
    "local $n = {a: $T}\nlocal k$n = $k\nprint($n.has(k$n))\nfor b$n in 0..$(0|1|9) {\n$n[b$n] = $T\n}\n$n[k$n] = $n[k$n] ?? $T\nprint($n.values())",
    "local $n = $M\nlocal k$n = $k\nprint($n[k$n])\n$n.$(delete|has)($k)\n$n[k$n] = $T\nprint([$n.getOr(k$n, $A), $n.size()])",
    "local $n = $O\nlocal b$n = $n.spare\n$O.$(spare|other) = [$T]\n$n.third = $A\nprint([[$T], b$n, $n.spare])",
    // One access that meets its key in several places.
    "local $n = [{a: $T, b: $T}, {b: $T, a: $T}, {b: $T}, $M]\nfor b$n in 0..8 {\nprint($n[b$n & 3].a)\n$n[b$n % 3].$(a|b|c) = $T\n}",
    // A field that is called, whatever it holds.
    "local $n = $O\n$n.$(next|extra) = $C\nprint($n.$(next|extra)($T)) catch (b$n) {\nprint(b$n.kind)\n}",
    "local $n = new Base()\n$n.spare = $B ? $C : $A\n$O.spare = $C\nprint($n.spare($T)) catch (b$n) {\nprint(b$n.kind)\n}",
    // A short array that outgrows its room or its kind.
    "local $n = []\nfor b$n in 0..$(4|5|9|30) {\n$n.push($T)\n}\n$n.remove(0)\n$n.push($T)\nprint($n)",
    "local $n = [$T, $T, $T, $T]\n$n.remove(0)\n$n.push($A)\n$n.push($T)\nprint($n)",
    // A record that goes round loops as its fields, and is needed whole afterwards or now and then.
    "local $n = Near { item: $T, tag: 0 }\nfor b$n in 0..$(0|3|9) {\nif $B {\n$n = $n with { tag: $n.tag + b$n }\n$(continue|break|)\n}\n$n = Near { item: $B ? $T : $n.item, tag: $n.tag }\n}\nprint($n)",
    "local $n = Near { item: [$T], tag: 0 }\nlocal c$n = $n\nfor b$n in 0..3 {\nfor d$n in 0..$(1|4) {\nlocal e$n = $n\n$n = c$n with { tag: e$n.item }\nc$n = e$n with { item: [d$n] }\n}\nprint($n$(|.tag|.item))\n}\nprint(c$n)",
    "local $n = Near { item: $T, tag: 1 }\n{\nfor b$n in 0..5 {\n$n = $n with { tag: $n.tag + 12 / ($(3|9) - b$n) }\n}\n} catch {\nprint($n.tag)\n}\nprint($n)",
    // Operands at the edge, where the compiler cannot see them.
    "local $n = [-9223372036854775808, -1, $I]\nprint($n[0] $(/|%|<<|*) $n[$(1|1|2)])",
];

/// Statements that make cycles. Some are garbage at once, and some are read after more has been allocated.
pub(super) const CYCLES: &[&str] = &[
    "for $n in 0..$(3|40) {\nlocal b$n = [$T, $A]\nb$n.push([b$n])\n}",
    "for $n in 0..$(3|40) {\nlocal b$n = {a: $T}\nb$n.b = Result.Ok(b$n)\n}",
    "local $n = [$T]\n$n.push({a: $n})\n$n = $n[1]\n$;\nprint($n.a[0])",
    "local $n = [$T]\nnowait b$n = $n\n$n.push(b$n)\n$n = null\n$;\nprint((await b$n)[0])",
    "local $n = [$T]\n$n.push(E::Two($S, $n))\n$;\nprint(match $n[1] {\nTwo(_, b$n) => b$n[0],\n_ => 0\n})",
    "for $n in 0..$(2|20) {\nlocal b$n\nb$n = fn(i) {\ni == 0 ? [$n] : b$n(i - 1)\n}\nprint(b$n(2))\n}",
    "local $n = {a: $T}\n$n.b = fn() {\n$n.a\n}\n$;\nprint($n.b())",
    "local $n = $O\n$n.next = $O\n$n.next.next = $n\n$;\nprint($n.n)",
    "local $n = $O\n$n.extra = [$n, $n.indexOf]\n$;\nprint($n.n)",
    // The program borrows from a cycle for as long as it holds nothing else of it.
    "local $n = [[$T]]\n$n.push($n)\nlocal b$n = $n[0]\n$n = null\nprint([[[$T]], {a: [$T]}, b$n])",
];

/// Statements that show how long an object lives.
pub(super) const LIFETIMES: &[&str] = &[
    "local $n = [$T]\nlocal w$n = weak $n\n$;\nprint(w$n)\n$n = null\nprint(w$n)",
    "local $n\n{\nlocal o$n = [$T]\n$n = weak o$n\n$;\nprint($n)\n}\nprint($n)",
    "local $n = weak $(%{}|[1])\nprint($n)",
    "local $n = weak $l\n$;\nprint($n)",
    "local $n = weak $o\n$;\nprint($n)",
    "print($W)",
    "local $n = [[$T]]\nlocal w$n = weak $n[0]\nfor b$n in $n {\n$n.pop()\nprint(w$n)\n}\nprint(w$n)",
    "local $n = Near { item: [$T], tag: 0 }\nlocal w$n = weak $n.item\n$n = $n with { $(item|tag): 1 }\nprint(w$n)",
    "local $n\n{\nguard let Some(b$n) = Option::Some([$T]) else {}\n$n = weak b$n\n$;\nprint($n)\n}\nprint($n)",
    "local $n = [$(\"eight888\" + 1|[1]), $T]\nlocal w$n = weak $n\nlocal b$n = $n[0]\n$n = null\nprint(w$n)\nprint(b$n)",
    "for $n in 0..2 {\nlocal o$n = [$T]\nlocal w$n = weak o$n\nif $B {\nprint(w$n)\n$(break|continue)\n}\n}",
    "{\nlocal $n = [$T]\nlocal w$n = weak $n\nprint(w$n)\npanic($A)\n} catch {}",
];

/// Statements that may well fail, or make later ones fail.
pub(super) const RISKY_STATEMENTS: &[&str] = &[
    "$O.fini()",
    "$(Nowhere.m|env.nowhere)({\n$x = $T\n$;\n}) catch {}",
    "$L[$i] = $A",
    "$L[$i] += $A",
    "$A.$(next|extra|watched) = $A",
    "$x = $A",
    "if $B {\n$x = $A\n}",
    "for $n in $A {\nprint($n)\n}",
    "$P.item = $A",
    "for $n in 0..$A % 3 {\nprint($n)\n}",
];
