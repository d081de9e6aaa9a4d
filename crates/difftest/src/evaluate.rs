//! The evaluator: says what a program should do, by walking the syntax of one file that compiles without
//! errors.
//!
//! It shares the parser and the runtime with the back ends, and nothing that lies between them. So a fault in
//! lowering, inference, the optimiser or a back end shows as a difference from it. It is written to be
//! plainly right, not fast.

mod budget;
mod calls;
mod declarations;
mod expressions;
mod patterns;
mod statements;
mod watch;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use hako_builtins::{EntryId, SyntaxId};
use hako_driver::Captured;
use hako_runtime::{
    Array, Console, Engine, ErrorKind, Failure, FunctionId, HeapOptions, Host, Outcome, Runtime, Stop, Str,
    Value, VarCell, configure_heap,
};
use hako_syntax::ast::{Delegate, Item, SourceFile};
use hako_syntax::{Node, Parse};

use self::budget::Budget;
use self::declarations::{Code, Declarations};
pub use self::watch::{Watcher, evaluate_watched};
use crate::Behaviour;

/// What the program should do. Gives `None` if it imports a file, passes the bounds on steps, depth or size,
/// or has no single right behaviour.
pub fn evaluate(parse: &Parse) -> Option<Behaviour> {
    if !parse.usings().is_empty() {
        return None;
    }
    // When a cycle is freed is unspecified, and a weak reference can tell. So a program that has made one runs
    // first with cycles kept and again with them freed at once, and must do the same.
    let has_made_weak = Rc::new(Cell::new(false));
    configure_heap(HeapOptions { keeps_cycles: true, ..HeapOptions::default() });
    let behaviour = run(parse, Program { has_made_weak: has_made_weak.clone(), ..Program::default() });
    configure_heap(HeapOptions::default());
    let behaviour = behaviour?;
    if has_made_weak.get()
        && run(parse, Program { frees_cycles_at_once: true, ..Program::default() })? != behaviour
    {
        return None;
    }
    Some(behaviour)
}

fn run(parse: &Parse, program: Program) -> Option<Behaviour> {
    let output = Captured::default();
    let program = Rc::new(program);
    let console = Console { stdout: Box::new(output.clone()), ..Console::default() };
    let host = Host { console, stack_bytes: 4 << 20, ..Host::default() };
    let runtime = &mut Runtime::new(host, program.clone());
    // Dropped before the runtime, which then releases the program's values before it ends the heap.
    let program = program;
    program.declarations.get_or_init(|| Declarations::new(parse.file(), runtime, &program.code));

    let (status, error) = match Activation::new(&program, runtime, Value::NULL, None).start(parse.file()) {
        Ok(ref result) | Err(Jump::Return(ref result)) if let Some(Err(reason)) = result.as_result() => {
            // The reason's `toString` may print.
            runtime.text(reason).ok()?;
            (1, Some("Err".to_owned()))
        }
        Ok(result) | Err(Jump::Return(result)) => {
            let status = match result.as_int() {
                Some(status) => status as u8,
                None => u8::from(result.as_bool() == Some(true)),
            };
            (status, None)
        }
        Err(_) => match runtime.take_stop().0 {
            Stop::Error(error) => (1, Some(error.kind().name().to_owned())),
            Stop::Exit(status) => (status, None),
            _ => return None,
        },
    };
    runtime.flush().ok()?;
    Some(Behaviour { output: output.text(), status, error })
}

#[derive(Default)]
struct Program {
    declarations: OnceCell<Declarations>,
    /// By [`FunctionId`]. Closures join it when they are first made.
    code: RefCell<Vec<Rc<Code>>>,
    budget: Budget,
    has_made_weak: Rc<Cell<bool>>,
    frees_cycles_at_once: bool,
    watcher: Option<Watcher>,
}

impl Engine for Program {
    fn call(&self, runtime: &mut Runtime, function: FunctionId, this: &Value, args: &[Value]) -> Outcome {
        let code = self.code.borrow()[function.0 as usize].clone();
        if let Some((method, count)) = &code.forwards {
            let field = part(Delegate::cast(Node::new(&code.green, code.offset)).and_then(Delegate::field));
            let (field, method) = (runtime.intern(field.text()), runtime.intern(method));
            let target = runtime.get_field(this, field)?;
            return runtime.call_method(&target, method, &args[..args.len().min(*count)]);
        }
        let mut activation = Activation::new(self, runtime, this.clone(), code.owner.as_deref());
        if let Some(closure) = this.as_closure() {
            let cells = closure.captures().iter().filter_map(Value::as_cell).cloned();
            activation.variables.extend(code.captures.iter().map(String::as_str).zip(cells));
            activation.me = activation.variable("me").map(|me| me.get()).into();
        }
        match activation.run(Node::new(&code.green, code.offset), args) {
            Ok(value) | Err(Jump::Return(value)) => Ok(value),
            Err(_) => Err(Failure::PENDING),
        }
    }
}

/// Why a piece of code did not reach its end.
enum Jump {
    Break,
    Continue,
    Return(Value),
    /// The runtime holds the details.
    Fail,
}

impl From<Failure> for Jump {
    fn from(_: Failure) -> Jump {
        Jump::Fail
    }
}

type Flow<T = Value> = Result<T, Jump>;

/// One call that is under way.
struct Activation<'a> {
    program: &'a Program,
    declarations: &'a Declarations,
    runtime: &'a mut Runtime,
    me: Value,
    /// The box in which the code is written.
    owner: Option<&'a str>,
    /// Innermost last.
    variables: Vec<(&'a str, VarCell)>,
    /// Where the innermost block's variables start.
    block_start: usize,
    /// What the statements under way have computed, which weak references can see.
    temporaries: Vec<Value>,
}

impl<'a> Activation<'a> {
    fn new(program: &'a Program, runtime: &'a mut Runtime, me: Value, owner: Option<&'a str>) -> Self {
        let declarations = program.declarations.get().expect("declarations are gathered before code runs");
        let (variables, temporaries) = Default::default();
        Activation { program, declarations, runtime, me, owner, variables, block_start: 0, temporaries }
    }

    /// Runs the program: initialises the shared instances, runs the top level, and calls `main` if there is
    /// one.
    fn start(&mut self, file: SourceFile<'a>) -> Flow {
        let Declarations { boxes, functions, .. } = self.declarations;
        for declared in boxes {
            self.initialise(&declared.shared, &declared.shared_steps)?;
        }
        let mut top_level =
            file.items().filter(|item| matches!(item, Item::Stmt(_) | Item::Global(_))).peekable();
        let has_statements = top_level.clone().any(|item| matches!(item, Item::Stmt(_)));
        self.scoped(|this| this.sequence(&mut top_level))?;

        let boxes_with_main: Vec<_> = boxes
            .iter()
            .filter_map(|declared| Some((declared, declared.methods.get("main")?.last()?)))
            .collect();
        let named_main = boxes_with_main.iter().find(|(declared, _)| declared.name == "Main");
        let first_static = boxes_with_main.iter().find(|(declared, _)| declared.is_static);
        let (receiver, version) = if let Some(&(main, version)) = named_main {
            (if main.is_static { main.shared.clone() } else { self.construct(main, &[])? }, version)
        } else if let Some(version) = functions.get("main").and_then(|main| main.versions.last()) {
            (Value::NULL, version)
        } else if let Some(&(first, version)) = first_static
            && !has_statements
        {
            (first.shared.clone(), version)
        } else {
            return Ok(Value::NULL);
        };
        Ok(self.runtime.call_function(version.function, &receiver, &[Array::new().into()])?)
    }

    fn variable(&self, name: &str) -> Option<VarCell> {
        self.variables.iter().rfind(|(known, _)| *known == name).map(|(_, cell)| cell.clone())
    }

    fn declare(&mut self, name: &'a str, value: Value) {
        self.variables.push((name, VarCell::new(value)));
    }

    /// Runs `work` as a block, whose variables end with it.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.block_start, self.variables.len());
        let result = work(self);
        self.variables.truncate(std::mem::replace(&mut self.block_start, outer));
        result
    }

    /// Runs `work` as a statement, whose temporaries end with it.
    fn full<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.temporaries.len();
        let result = work(self);
        self.temporaries.truncate(mark);
        result
    }

    /// Raises an error in the words that the compiled program would use.
    fn fail<T>(&mut self, failure: SyntaxId, details: &[Value]) -> Flow<T> {
        self.runtime.call_builtin(EntryId::Syntax(failure).builtin(), &Value::NULL, details)?;
        unreachable!("{failure:?} does not take {details:?}")
    }

    fn name_error<T>(&mut self, name: &str) -> Flow<T> {
        Err(self.runtime.raise(ErrorKind::NameError, format_args!("nothing fits `{name}`")).into())
    }
}

fn string(text: &str) -> Value {
    Str::from(text).into()
}

/// Unwraps a part of the syntax that is missing only in a program with errors.
#[track_caller]
fn part<T>(part: Option<T>) -> T {
    part.expect("the program has no errors")
}
