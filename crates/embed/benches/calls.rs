//! Times calls in both directions, and a reload, beside the same calls through `mlua` on Lua 5.4.
//!
//! ```text
//! cargo bench -p hako-embed --features compare-with-lua
//! ```

use std::hint::black_box;
use std::time::{Duration, Instant};

use hako_embed::{Builder, Value};
use mlua::{Function, Lua};

const CALLS: i64 = 500_000;
const ROUNDS: usize = 9;

const HAKO: &str = "
function add(a, b) { return a + b }
function greet(name) { return \"hello, \" + name }
function add_by_host(count) { local sum = 0 for i in 0..count { sum = host_add(sum, i) } return sum }
function greet_by_host(count) { local sum = 0 for i in 0..count { sum += host_greet(\"somebody\").length() } return sum }";

const LUA: &str = "
function add(a, b) return a + b end
function greet(name) return 'hello, ' .. name end
function add_by_host(count) local sum = 0 for i = 0, count - 1 do sum = host_add(sum, i) end return sum end
function greet_by_host(count) local sum = 0 for i = 1, count do sum = sum + #host_greet('somebody') end return sum end";

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed(), result)
}

/// The two take turns, and must give the same.
fn compare(name: &str, mut hako: impl FnMut() -> i64, mut lua: impl FnMut() -> i64) {
    let round = |_| {
        let ((own_time, own), (lua_time, expected)) = (timed(&mut hako), timed(&mut lua));
        assert_eq!(own, expected, "{name}");
        (own_time, lua_time)
    };
    let (own, of_lua) = (0..ROUNDS).map(round).unzip();
    let [own, of_lua] = [own, of_lua].map(|times| median(times).as_nanos() as f64 / CALLS as f64);
    println!("{name:28} hako {own:5.0} ns   mlua {of_lua:5.0} ns   {:.2}", own / of_lua);
}

fn time_calls() -> mlua::Result<()> {
    let number = |value: &Value| value.as_int().ok_or("not an Integer");
    let mut script = Builder::new()
        .function("host_add", move |args| Ok((number(&args[0])? + number(&args[1])?).into()))
        .function("host_greet", |args| {
            Ok(["hello, ", args[0].as_str().ok_or("not a String")?].concat().into())
        })
        .load_text(HAKO)
        .unwrap();
    let lua = Lua::new();
    lua.globals().set("host_add", lua.create_function(|_, (a, b): (i64, i64)| Ok(a + b))?)?;
    lua.globals().set(
        "host_greet",
        lua.create_function(|_, name: mlua::BorrowedStr| Ok(["hello, ", &name].concat()))?,
    )?;
    lua.load(LUA).exec()?;

    // Lua's functions are looked up once, and ours at each call.
    let (add, greet): (Function, Function) = (lua.globals().get("add")?, lua.globals().get("greet")?);
    compare(
        "into a script, two numbers",
        || {
            (0..CALLS).fold(0, |sum, i| {
                script.call(black_box("add"), &[sum.into(), i.into()]).unwrap().as_int().unwrap()
            })
        },
        || (0..CALLS).fold(0, |sum, i| add.call((sum, i)).unwrap()),
    );
    compare(
        "into a script, a String",
        || {
            (0..CALLS)
                .map(|_| {
                    script.call(black_box("greet"), &["somebody".into()]).unwrap().as_str().unwrap().len()
                        as i64
                })
                .sum()
        },
        || (0..CALLS).map(|_| greet.call::<String>("somebody").unwrap().len() as i64).sum(),
    );
    for (name, function) in
        [("into the host, two numbers", "add_by_host"), ("into the host, a String", "greet_by_host")]
    {
        let of_lua: Function = lua.globals().get(function)?;
        compare(
            name,
            || script.call(function, &[CALLS.into()]).unwrap().as_int().unwrap(),
            || of_lua.call(CALLS).unwrap(),
        );
    }
    Ok(())
}

/// A script of files that have 25 functions each, of which one is edited and then called.
fn time_reload(files: usize) {
    let text = |file: usize, salt: usize| -> String {
        (0..25)
            .map(|index| {
                format!(
                    "function f{file}_{index}(x) {{\n  return x * {index} + {}\n}}\n",
                    if index == 0 { salt } else { 0 }
                )
            })
            .collect()
    };
    let builder = (0..files)
        .fold(Builder::new(), |builder, file| builder.source(format!("m{file}.hako"), text(file, 0)));
    let main = String::from_iter((0..files).map(|file| format!("using \"m{file}.hako\"\n")))
        + "function f() { return f0_0(1) }";
    let (load, mut script) = timed(|| builder.load_text(main).unwrap());
    let edit = |salt| {
        let (time, result) =
            timed(|| script.edit([("m0.hako", text(0, salt))]).and_then(|_| script.call("f", &[])));
        assert_eq!(result, Ok(Value::Int(salt as i64)));
        time
    };
    println!(
        "{files:4} files: load {load:.1?}, edit and call {:.2?}",
        median((1..=ROUNDS).map(edit).collect())
    );
}

fn main() {
    time_calls().unwrap();
    [10, 100, 1000].into_iter().for_each(time_reload);
}
