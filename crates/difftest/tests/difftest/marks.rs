//! What the debugger and the count of lines see of a run, against what the evaluator does.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::panic::catch_unwind;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use hako_base::{MarkRole, RoutineId};
use hako_debug::{Debuggee, parts, preview};
use hako_difftest::{Behaviour, evaluate, evaluate_watched, generate};
use hako_driver::{
    Captured, Console, Coverage, Database, Marking, MemoryFiles, Module, Options, Request, with_large_stack,
};
use hako_runtime::{Outcome, Runtime, Value};
use hako_syntax::LineIndex;
use hako_vm::{Observer, Suspended};

use crate::known_programs::programs;

/// The variables are compared this many times at each statement. The order of the statements always is.
const PASSES_COMPARED: usize = 4;

type Variables = BTreeMap<String, String>;

/// The statements of a run, by their offsets.
#[derive(Default)]
struct Trace {
    statements: Vec<(u32, Variables)>,
    passes: BTreeMap<u32, usize>,
}

impl Trace {
    fn add(&mut self, offset: u32, variables: impl FnOnce() -> Variables) {
        let passes = self.passes.entry(offset).or_default();
        *passes += 1;
        self.statements
            .push((offset, if *passes <= PASSES_COMPARED { variables() } else { Variables::new() }));
    }
}

/// The evaluator has a variable for each `_` of a pattern, and the compiler has none.
fn describe_all<N: AsRef<str>>(runtime: &mut Runtime, variables: Vec<(N, Value)>) -> Variables {
    let named = variables.into_iter().filter(|(name, _)| name.as_ref() != "_");
    named.map(|(name, value)| (name.as_ref().to_owned(), describe(runtime, &value, 2))).collect()
}

/// Leaves out what the language does not define: the layout of an instance, the message of an error, and when a cycle is freed.
fn describe(runtime: &mut Runtime, value: &Value, depth: usize) -> String {
    let is_instance = value.as_instance().is_some();
    let mut inner = parts(runtime, value, 0..if is_instance { usize::MAX } else { 8 });
    if value.as_weak().is_some() {
        return "weak".to_owned();
    } else if let Some(error) = value.as_error() {
        return error.kind().name().to_owned();
    } else if inner.is_empty() && !is_instance {
        return preview(runtime, value);
    }
    inner.retain(|(_, part)| depth > 0 && !part.is_null());
    let inner: Variables =
        inner.into_iter().map(|(name, part)| (name, describe(runtime, &part, depth - 1))).collect();
    format!("{} {inner:?}", runtime.type_name(value))
}

/// Looks at the variables at every statement, as a breakpoint there would.
struct Onlooker<'a> {
    debuggee: &'a Debuggee,
    trace: RefCell<Trace>,
    /// The statements that lie in closures.
    in_closures: RefCell<BTreeSet<u32>>,
    /// The names of the variables that can change in the middle of a statement.
    changeable: BTreeSet<String>,
    /// By the number of a call: the bits of its variables at the start of its latest statement.
    latest: RefCell<BTreeMap<u64, Bits>>,
}

/// The tag and payload of each variable.
type Bits = BTreeMap<String, (u8, u64)>;

impl Onlooker<'_> {
    fn bits(&self, run: &Suspended<'_>, index: usize) -> Bits {
        let variables = self.debuggee.variables(run, index).into_iter();
        let steady = variables.filter(|(name, _)| !self.changeable.contains(name.as_str()));
        steady.map(|(name, value)| (name.to_string(), (value.tag() as u8, value.payload()))).collect()
    }
}

impl Observer for Onlooker<'_> {
    fn at_statement(&self, run: &mut Suspended<'_>, role: MarkRole) -> Outcome<()> {
        let innermost = run.innermost();
        let location = self.debuggee.locate(run, innermost).unwrap();
        self.latest.borrow_mut().insert(run.call(innermost).number, self.bits(run, innermost));
        if role == MarkRole::Round {
            return Ok(());
        }
        if location.routine != RoutineId::main() {
            self.in_closures.borrow_mut().insert(location.statement.into());
        }
        self.trace.borrow_mut().add(location.statement.into(), || {
            // The caller is in the middle of a statement, and must still have what it had at the start.
            if let Some(caller) = innermost.checked_sub(1)
                && let Some(before) = self.latest.borrow().get(&run.call(caller).number)
            {
                for (name, bits) in self.bits(run, caller) {
                    assert_eq!(before.get(&name).unwrap_or(&bits), &bits, "`{name}` of the caller");
                }
            }
            let variables = self.debuggee.variables(run, innermost);
            describe_all(run.runtime, variables)
        });
        Ok(())
    }
}

fn open(source: &str, marking: Marking) -> (Database, Module) {
    let files = MemoryFiles::default();
    files.write("/main.hako", source);
    let db = Database::new(Arc::new(files), Options { marking, ..Options::default() });
    let program = db.program(Path::new("/main.hako"));
    (db, program)
}

/// The variables that a closure or an expression assigns.
fn changeable_names(db: &Database, program: Module) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for body in hako_hir::functions(db, program).iter().map(|function| function.body(db)) {
        let changeable =
            body.locals.iter().filter(|(_, local)| local.is_cell() || local.is_assigned_in_expression);
        names.extend(changeable.map(|(id, _)| body.local_name(id)));
    }
    names
}

/// The names that several variables of one function have, so that one may hide another.
fn repeated_names(db: &Database, program: Module) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for body in hako_hir::functions(db, program).iter().map(|function| function.body(db)) {
        let mut seen = BTreeSet::new();
        names.extend(
            body.locals.iter().map(|(id, _)| body.local_name(id)).filter(|name| !seen.insert(name.clone())),
        );
    }
    names
}

fn check_debugger(name: &str, source: &str, expected: &Trace, behaviour: &Behaviour) {
    let (db, program) = open(source, Marking::Variables);
    let repeated = repeated_names(&db, program);
    let changeable = changeable_names(&db, program).union(&repeated).cloned().collect();
    let debuggee = &Debuggee::new(db, program);
    let (trace, in_closures, latest) = Default::default();
    let onlooker = Onlooker { debuggee, trace, in_closures, changeable, latest };
    let output = Captured::default();
    let console = Console { stdout: Box::new(output.clone()), ..Console::default() };
    let summary =
        debuggee.launch(None, console, |launch, startup| launch.run_observed(&onlooker, startup, &[]));
    assert_eq!((&output.text(), summary.status), (&behaviour.output, behaviour.status), "{name}");

    let (seen, in_closures) = (onlooker.trace.take().statements, onlooker.in_closures.take());
    let lines = LineIndex::new(source);
    for ((offset, variables), (expected_offset, expected_variables)) in seen.iter().zip(&expected.statements)
    {
        let place = lines.line_col((*expected_offset).into());
        assert_eq!(lines.line_col((*offset).into()), place, "{name}: the next statement");
        // The evaluator's closures also capture an outer variable that they only hide.
        let mut expected_variables = expected_variables.clone();
        if in_closures.contains(offset) {
            expected_variables.retain(|name, _| variables.contains_key(name) || !repeated.contains(name));
        }
        assert_eq!(variables, &expected_variables, "{name}: at {place:?}");
    }
    assert_eq!(seen.len(), expected.statements.len(), "{name}: the number of statements");
}

/// How often each line ran, if it did. `None` if the program used files, the clock or the like, so that two runs
/// of it may differ anyway.
fn count_lines(source: &str) -> Option<BTreeMap<u32, u64>> {
    let (db, program) = open(source, Marking::Statements);
    let mut coverage = Coverage::default();
    let summary = coverage.run(&db, &Request::main(program, Vec::new()), Console::default());
    let lines = coverage.files(&db, &[program]).into_iter().flat_map(|file| file.lines);
    (!summary.used_world).then(|| lines.filter(|&(_, count)| count > 0).collect())
}

fn check_coverage(name: &str, source: &str, expected: &Trace, counted: BTreeMap<u32, u64>) {
    let (lines, mut expected_counts) = (LineIndex::new(source), BTreeMap::<u32, u64>::new());
    for (&offset, &passes) in &expected.passes {
        let count = expected_counts.entry(lines.line_col(offset.into()).line).or_default();
        *count = (passes as u64).max(*count);
    }
    assert_eq!(counted, expected_counts, "{name}");
}

/// Gives whether the evaluator could say what the program does.
fn check(name: &str, source: &str) -> bool {
    let parse = hako_syntax::parse(source);
    let Some(behaviour) = evaluate(&parse) else { return false };
    let Some(counted) = count_lines(source) else { return false };
    let trace = Rc::new(RefCell::new(Trace::default()));
    let watched = trace.clone();
    evaluate_watched(
        &parse,
        Box::new(move |runtime, offset, variables| {
            watched.borrow_mut().add(offset, || describe_all(runtime, variables))
        }),
    );
    check_debugger(name, source, &trace.borrow(), &behaviour);
    check_coverage(name, source, &trace.borrow(), counted);
    true
}

/// Checks each named source, and fails only after the last. Gives how many could be compared.
fn check_all(sources: impl Iterator<Item = (String, String)> + Send) -> usize {
    with_large_stack(|| {
        let verdicts: Vec<_> =
            sources.map(|(name, source)| catch_unwind(|| check(&name, &source)).map_err(|_| name)).collect();
        let differing: Vec<_> = verdicts.iter().filter_map(|verdict| verdict.as_ref().err()).collect();
        assert!(differing.is_empty(), "{differing:?}");
        verdicts.iter().filter(|&verdict| *verdict == Ok(true)).count()
    })
}

#[test]
fn the_test_programs_have_the_evaluators_lines_and_variables() {
    let paths = with_large_stack(programs).into_iter();
    let sources = paths.map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap()));
    // Other tests run the same programs meanwhile, in the same directory, and so with the same files.
    assert!(check_all(sources.filter(|(_, source)| !source.contains("File"))) > 100);
}

#[test]
fn generated_programs_have_the_evaluators_lines_and_variables() {
    let count = std::env::var("HAKO_MARKED_PROGRAMS").map_or(40, |count| count.parse().unwrap());
    let sources = (0..count).map(|seed| (format!("seed {seed}"), generate(seed)));
    assert!(check_all(sources) as u64 > count / 2);
}
