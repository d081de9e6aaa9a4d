//! Machine code: that the tiers agree, what an edit recompiles, and how runs are replayed and stopped.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hako_driver::optimise::Unit;
use hako_driver::{Backend, Console, EarlyEnd, Request, Tiering, execute, with_large_stack};
use salsa::plumbing::FromId;

use crate::support::{Project, test_data};

const NATIVE: [Backend; 3] =
    [Backend::Jit, Backend::Auto(Tiering::After(2)), Backend::Auto(Tiering::ThreadedAfter(2))];

const PROGRAM: &str = "
function unused(n) { try { return 70 / n } catch (e) { return 0 } }
function tiny(n) { return n + 11 }
function guarded(n) { try { return n * 22 } catch (e) { return 0 } }
function apart(n) { try { return n - 33 } catch (e) { return 0 } }
function work(n) { try { return tiny(n) + guarded(n) } catch (e) { return 0 } }
function main() {
  local sum = 0
  for i in 0..100 { sum = sum + work(i) + apart(i) }
  if sum == 0 { unused(sum) }
  print(sum)
}";

/// How many pieces of machine code have been generated since the executions were last taken.
fn compiled(project: &Project) -> usize {
    project.db.take_executions().keys("machine_code").len()
}

/// Edits and runs. Gives the functions that were optimised again, and those that got new machine code.
fn redone_after(project: &mut Project, old: &str, new: &str) -> [Vec<String>; 2] {
    project.db.take_executions();
    project.replace("main.hako", old, new);
    assert!(!project.run().0.replayed);
    let (db, executions) = (&project.db, project.db.take_executions());
    let name = |&id| Unit::from_id(id).routine(db).routine(db).function.key.plain_name();
    ["optimised", "machine_code"].map(|work| {
        let mut names: Vec<_> = executions.keys(work).iter().map(name).collect();
        names.sort();
        names
    })
}

#[test]
fn outcomes_and_traces_are_the_same_wherever_the_tiers_meet() {
    with_large_stack(|| {
        for name in ["nested_loops", "failing_loops", "weak_in_loops"] {
            let text = std::fs::read_to_string(test_data(&format!("programs/tiers/{name}.hako"))).unwrap();
            let expected = Project::on(Backend::Vm, &text).run();
            let tiered = [1, 2, 3, 5, 8, 13].map(|runs| Backend::Auto(Tiering::After(runs)));
            for backend in tiered.into_iter().chain([Backend::Jit, Backend::Auto(Tiering::ThreadedAfter(1))])
            {
                let project = Project::on(backend, &text);
                assert_eq!(project.run(), expected, "{name} on {backend:?}");
                assert!(compiled(&project) > 0, "{name} on {backend:?}");
            }
        }
    });
}

#[test]
fn auto_compiles_nothing_for_a_short_loop() {
    let project = Project::on(Backend::default(), "local n = 0\nfor i in 0..100 { n = n + 2 }\nprint(n)");
    assert_eq!(project.run().1, "200\n");
    let executions = project.db.take_executions();
    assert_eq!((executions.keys("optimised"), executions.keys("machine_code")), (&[][..], &[][..]));
}

/// No run waits for its code, so the loop is made longer until the code is there in time.
#[test]
fn auto_compiles_a_long_loop() {
    let is_compiled = |rounds: u64| {
        let text = format!("local n = 0\nfor i in 0..{rounds} {{ n = n + 2 }}\nprint(n)");
        let project = Project::on(Backend::default(), &text);
        assert_eq!(project.run().1, format!("{}\n", 2 * rounds));
        compiled(&project) == 1
    };
    assert!((20..30).any(|doublings| is_compiled(1 << doublings)));
}

#[test]
fn an_edit_compiles_what_changed_what_inlines_it_and_what_has_new_facts() {
    let mut project = Project::on(Backend::Jit, PROGRAM);
    project.run();
    assert_eq!(redone_after(&mut project, "22", "23"), [["guarded"]; 2]);
    assert_eq!(redone_after(&mut project, "11", "12"), [["work"]; 2]);
    assert_eq!(redone_after(&mut project, "33", "0.5"), [["apart", "main"]; 2]);
}

#[test]
fn code_that_is_reused_gets_the_strings_and_globals_of_its_run() {
    let text = "global count = 0
      function note() { try { count = count + 1  return \"a long constant \" + count } catch (e) { return e } }
      function main() { note()  print(note() + \" first\") }";
    let mut project = Project::on(Backend::Jit, text);
    project.run();
    project.db.take_executions();
    project.replace("main.hako", "first", "second");
    assert_eq!((project.run().1.as_str(), compiled(&project)), ("a long constant 2 second\n", 1));
}

#[test]
fn a_run_is_replayed_until_code_that_it_ran_is_edited() {
    for backend in NATIVE {
        let mut project = Project::on(backend, PROGRAM);
        let printed = project.run().1;
        assert!(compiled(&project) > 0);

        // Inference has seen this function, and the edit changes the facts of one that ran.
        project.replace("main.hako", "return 70", "return apart(0.5)");
        let (execution, replayed) = project.run();
        assert_eq!((execution.replayed, replayed), (true, printed.clone()), "{backend:?}");

        project.replace("main.hako", "11", "12");
        let (execution, changed) = project.run();
        assert!(!execution.replayed && changed != printed, "{backend:?}");
    }
}

#[test]
fn a_run_depends_on_the_box_of_a_call_that_was_resolved() {
    let text = "box Base { name() { return \"base\" } }
      box Heir from Base { /**/ }
      function main() { print(Heir.name()) }";
    let mut project = Project::on(Backend::Jit, text);
    assert_eq!(project.run().1, "base\n");
    project.replace("main.hako", "/**/", "name() { return \"heir\" }");
    assert_eq!(project.run().1, "heir\n");
}

/// Raises the flag once the program has printed.
struct Interrupter(Arc<AtomicBool>);

impl Write for Interrupter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let flag = self.0.clone();
        std::thread::spawn(move || flag.store(true, Ordering::Relaxed));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn an_interrupt_stops_endless_native_code_and_passes_handlers() {
    let endless_loop = "local i = 0\nloop(true) { i = i + 1\nif i == 1000 { print(i) } }";
    let endless_calls = "for i in 0..8 { tree(i) }\nprint(0)\ntree(200)";
    for (backend, body) in
        NATIVE.into_iter().flat_map(|backend| [(backend, endless_loop), (backend, endless_calls)])
    {
        let text = format!(
            "function tree(n) {{ if n == 0 {{ return 1 }}\nreturn tree(n - 1) + tree(n - 1) }}
             function main() {{ try {{ {body} }} catch (e) {{ return 3 }} }}"
        );
        let project = Project::on(backend, &text);
        let interrupt = Arc::<AtomicBool>::default();
        let stdout = Box::new(Interrupter(interrupt.clone()));
        let console = Console { stdout, interrupt, line_buffered: true, ..Console::default() };
        let outcome = execute(&project.db, &Request::main(project.program, Vec::new()), console).outcome;
        assert_eq!(outcome.stop, Some(EarlyEnd::Interrupted), "{backend:?}");
        assert!(compiled(&project) > 0);
    }
}

#[test]
fn the_code_of_edited_and_removed_functions_is_freed() {
    let text = "function step10(n) { try { return n + 1 } catch (e) { return 0 } }\nprint(step10(1))";
    let mut project = Project::on(Backend::Jit, text);
    let sizes: Vec<_> = (10..60)
        .map(|round| {
            project.replace("main.hako", &format!("step{round}"), &format!("step{}", round + 1));
            assert_eq!(project.run().1, "2\n");
            assert_eq!(compiled(&project), 2);
            hako_execute::machine_code_bytes(&project.db)
        })
        .collect();
    assert_eq!(sizes[49], sizes[24]);
}
