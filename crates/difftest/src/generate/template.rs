//! Fills the holes of a form. `T` is the type that the form is about.
//!
//! | Hole | Becomes |
//! |---|---|
//! | `$I` `$F` `$N` `$B` `$S` `$A` | an Integer, Float, number, Bool, String, or any value |
//! | `$O` `$E` `$W` | an object, enum value or weak reference |
//! | `$T` `$L` `$M` `$C` `$R` `$P` | a `T`, or an array, map, closure, Result or record of `T` |
//! | `$t` `$c` | a variable or literal of `T`; a closure literal |
//! | `$i` `$k` `$#` | a likely index; a likely key; a number that marks this place in the output |
//! | `$x` `$y` `$l` `$m` `$o` | the same throughout: two assignable places of `T`; an array, a map, an object |
//! | `$n` | a new name, the same throughout |
//! | `$<` … `$>` | nothing, but between them `$n` is a variable of `T` |
//! | `$;` `$*` `$!` | a statement; some statements; some statements that stay in their block |
//! | `$(a\|b)` | `a` or `b` |

use super::{Generator, Type};

impl Generator {
    /// `None` if the form needs a variable or feature that is not at hand.
    pub(super) fn fill(&mut self, form: &str, subject: &Type, depth: u32) -> Option<String> {
        let lacks =
            |holes: &[&str], is_there: bool| !is_there && holes.iter().any(|hole| form.contains(hole));
        if lacks(&["$O", "$o"], !self.boxes.is_empty())
            || lacks(&["$E", "E::", "E."], self.has_enums)
            || lacks(&["$W", "weak"], self.has_weak)
            || lacks(&["among"], self.has_crowds)
        {
            return None;
        }
        let inner = || Box::new(subject.clone());
        let mut fixed = Vec::new();
        for hole in ["$x", "$y", "$l", "$m", "$o", "$n"].into_iter().filter(|hole| form.contains(hole)) {
            let text = match hole {
                "$l" => self.place(|place| place.ty == Type::Array(inner()))?.text,
                "$m" => self.place(|place| place.ty == Type::Map(inner()))?.text,
                "$o" => self.place(|place| place.ty == Type::Object)?.text,
                "$n" => self.fresh("n"),
                _ => self.place(|place| place.is_assignable && place.ty == *subject)?.text,
            };
            fixed.push((hole, text));
        }
        let fixed = |wanted: &str| {
            let (_, text) = fixed.iter().find(|(hole, _)| *hole == wanted).expect("the hole is known");
            text.clone()
        };

        let (mut text, mut rest, mut visible) = (String::new(), form, 0);
        while let Some(start) = rest.find('$') {
            text += &rest[..start];
            let hole = &rest[start..start + 2];
            rest = &rest[start + 2..];
            text += &match hole {
                "$I" => self.expr(&Type::Int, depth),
                "$F" => self.expr(&Type::Float, depth),
                "$N" => self.expr(&Type::Number, depth),
                "$B" => self.expr(&Type::Bool, depth),
                "$S" => self.expr(&Type::String, depth),
                "$A" => self.expr(&Type::Any, depth),
                "$O" => self.expr(&Type::Object, depth),
                "$E" => self.expr(&Type::Enum, depth),
                "$W" => self.expr(&Type::Weak, depth),
                "$T" => self.expr(subject, depth),
                "$L" => self.expr(&Type::Array(inner()), depth),
                "$M" => self.expr(&Type::Map(inner()), depth),
                "$C" => self.expr(&Type::Closure(inner()), depth),
                "$R" => self.expr(&Type::Result(inner()), depth),
                "$P" => self.expr(&Type::Record(inner()), depth),
                "$t" => self.expr(subject, 0),
                "$c" => self.closure(subject, depth),
                "$i" => self.index(),
                "$k" => self.key(),
                "$#" => self.fresh(""),
                "$;" => self.scoped(|this| {
                    // It has no block of its own, so it must shadow nothing.
                    this.block_start = 0;
                    this.statement(depth)
                }),
                "$*" => self.block(depth),
                "$!" => self.scoped(|this| {
                    (this.context.result, this.context.before_continue) = (None, None);
                    this.block(depth)
                }),
                "$<" => {
                    visible = self.places.len();
                    self.declare(&fixed("$n"), subject.clone(), false);
                    continue;
                }
                "$>" => {
                    self.places.truncate(visible);
                    continue;
                }
                "$(" => {
                    let choices;
                    (choices, rest) = rest.split_once(')').expect("a choice is closed");
                    self.pick(&choices.split('|').collect::<Vec<_>>()).to_owned()
                }
                _ => fixed(hole),
            };
        }
        Some(text + rest)
    }

    /// Fills a form that needs nothing to be at hand.
    pub(super) fn write(&mut self, form: &str, depth: u32) -> String {
        self.fill(form, &Type::Int, depth).expect("the form needs nothing")
    }

    /// Fills one of the forms that this program uses.
    pub(super) fn fill_any(&mut self, forms: &[&str], subject: &Type, depth: u32) -> Option<String> {
        (0..4).find_map(|_| {
            let index = self.rng.usize(..forms.len());
            let is_disabled = self.disabled_forms.rotate_left((index + forms.len()) as u32) & 1 == 1;
            if is_disabled { None } else { self.fill(forms[index], subject, depth) }
        })
    }
}
