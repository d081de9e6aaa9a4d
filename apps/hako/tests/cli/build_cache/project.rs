//! A program that is large enough to be built in several units, and edits to it.

use std::fmt::Write;

use fastrand::Rng;

const MODULES: usize = 6;
const FUNCTIONS_IN_MODULE: usize = 10;

/// Each has a `toString` and can be added to a String, whatever its type.
const VALUES: [&str; 6] = ["7", "2.5", "\"a string too long for a word\"", "null", "[1, 2]", "true"];

#[derive(Clone)]
pub(crate) struct Project {
    pub(crate) shapes: Vec<Shape>,
    /// In the order of their modules. Each may call only those after it.
    pub(crate) functions: Vec<Function>,
}

#[derive(Clone, Default)]
pub(crate) struct Shape {
    /// Fields that come before the one that is read.
    padding: usize,
    value: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Function {
    pub(crate) literal: u32,
    pub(crate) statements: usize,
    pub(crate) callee: Option<usize>,
    pub(crate) label: String,
    /// A method of its own that it calls.
    pub(crate) helper: Option<String>,
    value: usize,
    /// It calls a method on this many kinds of shape, and as many closures.
    targets: usize,
}

impl Project {
    pub(crate) fn new() -> Project {
        let function = |index| Function { targets: 1 + index % 6, ..Function::default() };
        let functions = (0..MODULES * FUNCTIONS_IN_MODULE).map(function).collect();
        Project { shapes: vec![Shape::default(); 6], functions }
    }

    /// Changes a literal, a type, a layout, the set of boxes or methods, or what is called.
    pub(crate) fn edit(&mut self, rng: &mut Rng) {
        let (count, shapes) = (self.functions.len(), self.shapes.len());
        let index = rng.usize(..count);
        let (function, shape) = (&mut self.functions[index], &mut self.shapes[rng.usize(..shapes)]);
        match rng.usize(..10) {
            0 => function.literal = rng.u32(..1000),
            1 => function.statements = rng.usize(..4),
            2 => function.callee = rng.choice(index + 1..count),
            3 => function.label = format!("the label of number {}", rng.u32(..)),
            4 => function.helper = rng.bool().then(|| format!("helper{}_{index}", rng.u8(..))),
            5 => function.value = rng.usize(..VALUES.len()),
            6 => function.targets = rng.usize(1..8),
            7 => shape.padding = rng.usize(..4),
            8 => shape.value = rng.usize(..VALUES.len()),
            _ => self.shapes.resize(rng.usize(2..9), Shape::default()),
        }
    }

    /// The name and text of each file. The program ends with an error, so that its output has a trace.
    pub(crate) fn files(&self) -> Vec<(String, String)> {
        let mut main = imports(0);
        for index in 0..self.functions.len() {
            // Code that runs only once is too small to fill several units.
            writeln!(main, "for n in 5..7 {{ print({}(n)) }}", name(index)).unwrap();
        }
        writeln!(main, "print({}(0))", name(FUNCTIONS_IN_MODULE)).unwrap();
        let modules = (0..MODULES).map(|module| (format!("m{module}.hako"), self.module(module)));
        modules.chain([("main.hako".to_owned(), main), ("shapes.hako".to_owned(), self.shapes())]).collect()
    }

    fn shapes(&self) -> String {
        let shape = |(index, Shape { padding, value }): (usize, &Shape)| {
            let fields = String::from_iter((0..*padding).map(|field| format!("  pad{field}\n")));
            let birth = format!("birth() {{ me.value = {} }}", VALUES[*value]);
            format!(
                "box S{index} {{\n{fields}  value\n  {birth}\n  show() {{ return \"{index}:\" + me.value }}\n}}\n"
            )
        };
        self.shapes.iter().enumerate().map(shape).collect()
    }

    fn module(&self, module: usize) -> String {
        let functions =
            (0..FUNCTIONS_IN_MODULE).map(|index| self.function(module * FUNCTIONS_IN_MODULE + index));
        let (imports, functions) = (imports(module + 1), String::from_iter(functions));
        format!("using \"shapes.hako\"\n{imports}static box M{module} {{\n{functions}}}\n")
    }

    fn function(&self, index: usize) -> String {
        let Function { literal, statements, callee, label, helper, value, targets } = &self.functions[index];
        let list = |item: &dyn Fn(usize) -> String| Vec::from_iter((0..*targets).map(item)).join(", ");
        let shapes = list(&|target| format!("new S{}()", target % self.shapes.len()));
        let closures = list(&|target| format!("fn(x) {{ return x + {target} }}"));
        let mut steps = "    total = total * 3 + n\n".repeat(*statements);
        if let Some(callee) = callee {
            writeln!(steps, "    text = text + {}(n).length()", name(*callee)).unwrap();
        }
        let mut definition = String::new();
        if let Some(helper) = helper {
            writeln!(steps, "    text = text + me.{helper}(total)").unwrap();
            writeln!(definition, "  {helper}(x) {{ return x + 1 }}").unwrap();
        }
        format!(
            "{definition}  f{index}(n) {{
    local total = {literal} + 100 / n
    local text = \"{label}\" + {value}
    local shapes = [{shapes}], closures = [{closures}]
    for i in 0..shapes.length() {{
      local step = closures[i]
      text = text + shapes[i].show()
      total = step(total)
    }}
{steps}    return text + total
  }}\n",
            value = VALUES[*value]
        )
    }
}

fn name(function: usize) -> String {
    format!("M{}.f{function}", function / FUNCTIONS_IN_MODULE)
}

fn imports(first_module: usize) -> String {
    (first_module..MODULES).map(|module| format!("using \"m{module}.hako\"\n")).collect()
}
