//! Random programs, the same for each seed.
//!
//! A program is put together from *forms*: pieces of source with holes, such as `($I + $I)`, which `template`
//! fills with further forms.
//!
//! The generator tracks a type for every variable, field and result, so that most operations succeed and
//! inference has something to find. A *wild* program breaks those types now and then. Every loop has a
//! counter that its body cannot assign, and a function calls only earlier ones. The few programs that recurse
//! through a stored closure, or double a value too often, are left to the evaluator's bounds.

mod crowds;
mod declarations;
mod expressions;
mod forms;
mod kernels;
mod loops;
mod statements;
mod template;
mod types;

use fastrand::Rng;

use self::types::Type;

pub fn generate(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut generator = Generator {
        wildness: *pick(&mut rng, &[0, 0, 0, 3, 10, 40]),
        has_weak: rng.u8(..10) < 3,
        has_boxes: rng.u8(..10) < 6,
        has_enums: rng.u8(..10) < 4,
        has_crowds: rng.u8(..10) < 2,
        // Leaving out a random part of the language makes the rest meet more often.
        disabled_forms: rng.u64(..) & rng.u64(..),
        rng,
        ..Generator::default()
    };
    let program = generator.program();
    indent(&format!("{}{program}", if generator.has_kernel_box { kernels::BOX } else { "" }))
}

/// A program that is one [kernel](kernels). It is several times as quick to check as one of [`generate`].
pub fn generate_loop(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), ..Generator::default() };
    let kernel = generator.kernel();
    indent(&format!("{}{kernel}", if generator.has_kernel_box { kernels::BOX } else { "" }))
}

#[derive(Default)]
struct Generator {
    rng: Rng,
    /// Of a thousand expressions, how many ignore the type that is wanted.
    wildness: u32,
    has_weak: bool,
    has_boxes: bool,
    has_enums: bool,
    has_crowds: bool,
    /// Whether a kernel has used its box.
    has_kernel_box: bool,
    /// A bit that is set leaves some of the forms out of this program.
    disabled_forms: u64,
    /// The types of this program's variables.
    palette: Vec<Type>,
    /// The boxes that `new` may make here. All have the same fields and methods.
    boxes: Vec<&'static str>,
    fields: Vec<(String, Type)>,
    callables: Vec<Callable>,
    /// Innermost last.
    places: Vec<Place>,
    /// Where the innermost block's places start.
    block_start: usize,
    context: Context,
    names_made: u32,
    /// How many more statements the routine may have.
    statements_left: u32,
}

/// A variable, or an expression that stands for one such as `a[i]`.
#[derive(Clone)]
struct Place {
    text: String,
    ty: Type,
    is_assignable: bool,
}

#[derive(Clone)]
struct Callable {
    /// A method's starts with `.`.
    name: String,
    /// `None` for a property.
    parameters: Option<Vec<Type>>,
    result: Type,
}

/// What the code around a statement allows.
#[derive(Clone, Default)]
struct Context {
    /// What `return` gives, if it may be used.
    result: Option<Type>,
    /// The statements that must precede a `continue`, if one may be used.
    before_continue: Option<String>,
    /// How many times the loops around may run this code.
    rounds: u32,
    in_closure: bool,
    in_box: bool,
}

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        pick(&mut self.rng, items).clone()
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}{}", self.names_made)
    }

    fn declare(&mut self, text: &str, ty: Type, is_assignable: bool) {
        self.places.push(Place { text: text.to_owned(), ty, is_assignable });
    }

    /// Forgets the places that `write` declares, and what it changes in the context.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let (context, outer) = (self.context.clone(), self.block_start);
        let start = self.places.len();
        self.block_start = start;
        let written = write(self);
        self.places.truncate(start);
        (self.context, self.block_start) = (context, outer);
        written
    }
}

fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

/// Indents by braces, and drops empty lines.
pub(crate) fn indent(source: &str) -> String {
    let (mut text, mut depth) = (String::new(), 0usize);
    for line in source.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let level = if line.starts_with('}') { depth.saturating_sub(1) } else { depth };
        text.extend([&"  ".repeat(level), line, "\n"]);
        depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
    }
    text
}
