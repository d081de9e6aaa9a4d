//! The crate as a host uses it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Duration;
use std::{fs, thread};

use hako_embed::{Builder, Error, Permissions, Script, Value};

const COUNTER: &str = "global count = 0\nfunction next() { count += 1 return count }\n";

fn load(text: &str) -> Script {
    Builder::new().memory_limit(8 << 20).load_text(text).unwrap()
}

fn map(entries: &[(&str, Value)]) -> Value {
    Value::Map(BTreeMap::from_iter(entries.iter().map(|(key, value)| (key.to_string(), value.clone()))))
}

#[track_caller]
fn failure(result: Result<Value, Error>) -> String {
    result.unwrap_err().to_string()
}

#[derive(Clone, Default)]
struct Printed(Rc<RefCell<Vec<u8>>>);

impl Write for Printed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn values_come_back_whole_through_both_directions() {
    let builder = Builder::new().function("mirror", |args| Ok(args[0].clone()));
    let mut script = builder.load_text("function through(value) { return mirror(value) }").unwrap();
    let plain =
        [Value::Null, true.into(), i64::MIN.into(), 0.5.into(), "".into(), "箱 and a longer text".into()];
    let nested = map(&[("list", plain.to_vec().into()), ("7", map(&[])), ("numbers", vec![1, 2].into())]);
    for value in plain.into_iter().chain([nested]) {
        assert_eq!(script.call("through", std::slice::from_ref(&value)), Ok(value));
    }
}

#[test]
fn functions_and_static_methods_are_found_by_name_and_count() {
    let mut script = load(
        "function f() { return 0 }\nfunction f(a, b) { return [a, b] }\nfunction main() { panic() }\n\
         static box Shop { stock = 3\nsell() { me.stock -= 1 return me.stock } }\nrecord Point { x: Integer }\n\
         function point() { return Result.Ok(Point { x: 1 }) }",
    );
    assert_eq!(script.call("f", &[]), Ok(0.into()));
    assert_eq!(script.call("f", &[1.into()]), Ok(vec![Some(1), None].into()));
    assert_eq!([script.call("Shop.sell", &[]), script.call("Shop.sell", &[])], [Ok(2.into()), Ok(1.into())]);
    assert_eq!(script.call("point", &[]), Ok(map(&[("x", 1.into())])));
    assert_eq!(
        failure(script.call("f", &vec![Value::Null; 3])),
        "the script has no function `f` for 3 arguments"
    );
    assert_eq!([script.has_function("Shop.sell"), script.has_function("sell")], [Ok(true), Ok(false)]);
}

#[test]
fn hot_code_still_takes_any_argument() {
    let mut script =
        load("function total(items) { local sum = 0\nfor item in items { sum += item }\nreturn sum }");
    let numbers = [Value::from(vec![1; 1000])];
    for _ in 0..2000 {
        assert_eq!(script.call("total", &numbers), Ok(1000.into()));
    }
    assert_eq!(script.call("total", &[vec![0.5, 1.0].into()]), Ok(1.5.into()));
    assert_eq!(script.call("total", &["ab".into()]), Ok("0ab".into()));
    assert!(failure(script.call("total", &[1.into()])).starts_with("TypeError"));
}

#[test]
fn an_error_has_its_trace_and_leaves_the_state() {
    let text = format!(
        "{COUNTER}function inner() {{ refuse() }}\nfunction outer() {{ inner() }}\n\
         function caught() {{ refuse() catch (e) {{ return e.message }} }}\nfunction err() {{ return Result.Err(\"no\") }}\n\
         function closure() {{ return fn() {{ 1 }} }}\nfunction cycle() {{ local a = [] a.push(a) return a }}"
    );
    let mut script =
        Builder::new().function("refuse", |_| Err("not today".to_owned())).load_text(text).unwrap();
    assert_eq!(script.call("next", &[]), Ok(1.into()));
    assert_eq!(
        failure(script.call("outer", &[])),
        "Panic: not today\n  at inner (main.hako:3:20)\n  at outer (main.hako:4:20)"
    );
    assert_eq!(script.call("caught", &[]), Ok("not today".into()));
    assert_eq!(failure(script.call("err", &[])), "Err: no");
    assert!(failure(script.call("closure", &[])).contains("cannot be given a value of the type FunctionBox"));
    assert!(failure(script.call("cycle", &[])).contains("holds itself"));
    assert_eq!(script.call("next", &[]), Ok(2.into()));
}

#[test]
fn a_script_that_cannot_start_is_not_loaded() {
    let error = |builder: Builder, text| builder.load_text(text).err().unwrap();
    assert!(error(Builder::new(), "\nabsent()").to_string().contains("main.hako:2:1"));
    assert!(error(Builder::new(), "print(1 / 0)").to_string().starts_with("DivisionByZero"));
    assert_eq!(error(Builder::new(), "if true { return 3 }\nglobal late = 1"), Error::Exited(3));
    assert!(
        error(Builder::new().function("print", |_| Ok(Value::Null)), "").to_string().contains("built-in")
    );
    assert!(matches!(Builder::new().load_file("absent.hako"), Err(Error::Setup(_))));
}

#[test]
fn output_arrives_by_the_end_of_each_call() {
    let printed = Printed::default();
    let mut script =
        Builder::new().output(printed.clone()).load_text("print(1)\nfunction f() { print(2) }").unwrap();
    script.call("f", &[]).unwrap();
    assert_eq!(*printed.0.borrow(), b"1\n2\n");
}

#[test]
fn a_runaway_script_is_ended_and_starts_afresh() {
    let mut script = load(&format!(
        "{COUNTER}global hoard = []\n\
         function arrays() {{ loop(true) {{ hoard.push([1, 2, 3]) catch (e) {{ }} }} }}\n\
         function text() {{ local s = \"long enough\" loop(true) {{ s += s }} }}\n\
         function keys() {{ local m = {{}} local i = 0 loop(true) {{ m.set(i, i) i += 1 }} }}\n\
         function blocks() {{ loop(true) {{ externcall \"hako_mem_alloc\"(8) }} }}\n\
         function at_once() {{ return \"x\" * 4000000000 }}\n\
         function shared() {{ local a = [1] for i in 0..100 {{ a = [a, a] }} return a }}\n\
         function deep() {{ return deep() + 1 }}\nfunction leave() {{ exit(3) }}"
    ));
    let mut bystander = load(COUNTER);
    let out_of_memory =
        ["arrays", "text", "keys", "blocks", "at_once", "shared"].map(|name| (name, Error::OutOfMemory));
    let all = out_of_memory.into_iter().chain([("deep", Error::StackOverflow), ("leave", Error::Exited(3))]);
    for ((name, error), round) in all.zip(1..) {
        assert_eq!(script.call("next", &[]), Ok(1.into()), "before {name}");
        assert_eq!(script.call(name, &[]), Err(error), "{name}");
        assert_eq!(bystander.call("next", &[]), Ok(round.into()), "after {name}");
        assert!(hako_runtime::heap_bytes() < 4 << 20, "after {name}");
    }
}

#[test]
fn what_a_built_in_needs_outside_the_heap_counts_too() {
    let shared = "local a = [\"x\".repeat(1000)] for i in 0..40 { a = [a, a] }";
    let greedy = [
        &format!("{shared} JSON.stringify(a)"),
        &format!("{shared} TOML.stringify({{ a: a }})"),
        &format!("{shared} inspect(a)"),
        "CSV.stringify([Array.filled(100000, \"x\".repeat(100000))])",
        "new RandomBox().randString(10000000000)",
        "TOML.parse(\"a = [\" + \"1,\".repeat(1000000) + \"]\")",
        "new RegexBox(\"a+\").replaceAll(\"a\".repeat(100000), \"$0\".repeat(100000))",
        r#"new RegexBox("\\w".repeat(200000))"#,
        r#"new RegexBox("(a)".repeat(3000))"#,
        r#"local kept = [] for i in 0..100 { kept.push(new RegexBox("\\w{30}" + i)) }"#,
    ];
    for code in greedy {
        let mut script = load(&format!("function f() {{ {code}\nreturn }}"));
        assert_eq!(script.call("f", &[]), Err(Error::OutOfMemory), "{code}");
    }
}

#[test]
fn an_endless_loop_is_stopped_from_another_thread() {
    let stop_soon = |stopper: hako_embed::Stopper| {
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(300));
            stopper.stop();
        })
    };
    let mut script = load(&format!(
        "{COUNTER}function spin() {{ loop(true) {{ next() catch (e) {{ }} }} }}\nfunction nap() {{ new TimeBox().sleep(100000000) }}"
    ));
    for name in ["spin", "nap"] {
        stop_soon(script.stopper());
        assert_eq!(script.call(name, &[]), Err(Error::Stopped));
        assert_eq!(script.call("next", &[]), Ok(1.into()));
    }
    script.stopper().stop();
    assert_eq!([script.call("next", &[]), script.call("next", &[])], [Err(Error::Stopped), Ok(1.into())]);

    let builder = Builder::new();
    stop_soon(builder.stopper());
    assert_eq!(builder.load_text("loop(true) {}").err(), Some(Error::Stopped));
}

#[test]
fn a_host_function_may_call_another_script() {
    let mut inner = load("function grow() { local a = [] loop(true) { a.push([1]) } }");
    let builder = Builder::new().function("ask", move |_| Ok(failure(inner.call("grow", &[])).into()));
    let mut outer = builder
        .load_text("function f() { local said = ask() for i in 0..9 { said += \".\" } return said }")
        .unwrap();
    assert_eq!(outer.call("f", &[]), Ok("the script ran out of memory.........".into()));
}

#[test]
fn a_panic_of_the_host_passes_through() {
    let mut script =
        Builder::new().function("bug", |_| panic!("the host's")).load_text("function f() { bug() }").unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| script.call("f", &[]))).is_err());
    assert_eq!(script.call("f", &[]), Err(Error::Poisoned));
    assert_eq!(load(COUNTER).call("next", &[]), Ok(1.into()));
}

#[test]
fn nothing_outside_is_reached_unless_it_is_allowed() {
    let directory = tempfile::tempdir().unwrap();
    let path = [directory.path().join("file").to_str().unwrap().into()];
    let files = Permissions { files: true, ..Permissions::default() };
    let attempts = [
        ("env.file.write(path, \"x\")", files),
        ("env.file.exists(path)", files),
        ("new FileBox(path, \"w\")", files),
        ("env.stdout().open(path)", files),
        ("new CsvWriterBox(path)", files),
        ("new CsvReaderBox(path)", files),
        ("env.dir.current()", files),
        ("env.run([\"true\"])", Permissions { processes: true, ..Permissions::default() }),
        ("env.get(\"PATH\")", Permissions { environment: true, ..Permissions::default() }),
        ("new XBox()", Permissions { plugins: true, ..Permissions::default() }),
    ];
    for (attempt, needed) in attempts {
        let is_refused = |permissions| {
            let builder =
                Builder::new().allow(permissions).source("hako.toml", "[libraries.x]\nboxes = [\"XBox\"]");
            let result = builder
                .load_text(format!("function f(path) {{ {attempt}\nreturn }}"))
                .unwrap()
                .call("f", &path);
            result.is_err_and(|error| error.to_string().contains("the host does not let"))
        };
        assert!(is_refused(Permissions::default()) && !is_refused(needed), "{attempt}");
    }
}

#[test]
fn an_edit_takes_effect_and_a_bad_one_does_not() {
    let builder = Builder::new().source("lib/step.hako", "function step() { return 1 }");
    let mut script = builder
        .load_text(
            "using \"lib/step.hako\"\nglobal count = 0\nfunction next() { count += step() return count }",
        )
        .unwrap();
    assert_eq!(script.call("next", &[]), Ok(1.into()));
    assert_eq!(script.edit([("lib/step.hako", "function step() { return 1 }")]), Ok(false));
    assert_eq!(script.call("next", &[]), Ok(2.into()));
    assert_eq!(script.edit([("lib/step.hako", "function step() { return 10 }")]), Ok(true));
    assert_eq!(script.call("next", &[]), Ok(10.into()));
    assert!(matches!(script.edit([("lib/step.hako", "function step( {")]), Err(Error::Compile(_))));
    assert_eq!(script.call("next", &[]), Ok(10.into()));
    let both = [
        ("main.hako", "using \"new.hako\"\nfunction other() { return seven() }"),
        ("new.hako", "function seven() { return 7 }"),
    ];
    assert_eq!(script.edit(both), Ok(true));
    assert_eq!((script.call("other", &[]), script.has_function("next")), (Ok(7.into()), Ok(false)));
}

#[test]
fn files_on_the_disk_are_reloaded_and_imports_stay_below_the_entry() {
    let directory = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(directory.path().join(name), text).unwrap();
    fs::create_dir(directory.path().join("game")).unwrap();
    write("secret.hako", "function f() { return \"secret\" }");
    write("game/main.hako", "function f() { return 1 }");
    let entry = directory.path().join("game/main.hako");
    let mut script = Builder::new().load_file(&entry).unwrap();
    assert_eq!(script.reload(), Ok(false));

    write("game/main.hako", "using \"../secret.hako\"\nfunction g() { return f() }");
    assert!(script.reload().unwrap_err().to_string().contains("cannot find the file"));
    assert_eq!(script.call("f", &[]), Ok(1.into()));
    let mut trusted = Builder::new().allow(Permissions::ALL).load_file(&entry).unwrap();
    assert_eq!(trusted.call("g", &[]), Ok("secret".into()));

    write("game/main.hako", "\u{feff}function f() {\r\n  return 2\r\n}");
    assert_eq!((script.reload(), script.call("f", &[])), (Ok(true), Ok(2.into())));
}

#[test]
fn a_file_from_the_host_outlasts_a_reload_and_a_bad_edit() {
    let directory = tempfile::tempdir().unwrap();
    let entry = directory.path().join("main.hako");
    fs::write(&entry, "using \"a.hako\"\nfunction f() { return a() }").unwrap();
    fs::write(directory.path().join("a.hako"), "function a() { return \"disk\" }").unwrap();
    let builder = Builder::new().source("a.hako", "function a() { return 1 }");
    let mut script = builder.source("b.hako", "function b() { return 2 }").load_file(&entry).unwrap();
    assert_eq!((script.reload(), script.call("f", &[])), (Ok(false), Ok(1.into())));

    assert!(script.edit([("main.hako", "function f( {"), ("b.hako", "")]).is_err());
    assert_eq!(script.edit([("main.hako", "using \"b.hako\"\nfunction f() { return b() }")]), Ok(true));
    assert_eq!(script.call("f", &[]), Ok(2.into()));
}
