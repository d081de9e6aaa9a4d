//! Sample values, and a small program whose code records each time that it is run.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;
use hako_base::UnaryOp;
use hako_builtins::{Accepts, Builtin, Effect, Owner};
use hako_runtime::{
    Array, ClassId, ClassSpec, Closure, Engine, FunctionId, Host, Instance, Key, Map, Method, Outcome,
    Property, PropertyKind, Runtime, Slot, Value,
};

/// The program's functions, by [`FunctionId`]. All but the first two are methods of its one box.
const FUNCTIONS: [&str; 6] = [CLOSURE, PROPERTY, "toString", "fini", "toInteger", "toFloat"];
pub(crate) const CLOSURE: &str = "closure";
pub(crate) const PROPERTY: &str = "property";

/// Among them are names of fields, keys, types, files and modes. None may lead out of the working directory.
pub(crate) const TEXTS: [&str; 14] = [
    "",
    "x",
    "w",
    "(",
    "12",
    "[1, {}]",
    "a/箱 b/./c.d",
    "field",
    PROPERTY,
    "Array",
    "x = [1]",
    "2024-01-31",
    "UTC",
    "day",
];

/// One run of a function of the program.
pub(crate) struct Visit {
    pub(crate) function: &'static str,
    pub(crate) this: Value,
    pub(crate) arguments: Vec<Value>,
    pub(crate) returned: Value,
}

#[derive(Default)]
pub(crate) struct Program {
    pub(crate) visits: RefCell<Vec<Visit>>,
}

impl Engine for Program {
    fn call(&self, runtime: &mut Runtime, function: FunctionId, this: &Value, args: &[Value]) -> Outcome {
        let function = FUNCTIONS[function.0 as usize];
        let returned = match (function, this.as_closure().map(Closure::captures)) {
            ("toString", _) => "text".into(),
            // A closure with a capture counts down from it, and so serves as a key or a comparison.
            (_, Some([first])) => Value::int(first.payload() as i64 - self.visits.borrow().len() as i64),
            _ => traced(runtime),
        };
        let visit =
            Visit { function, this: this.clone(), arguments: args.to_vec(), returned: returned.clone() };
        self.visits.borrow_mut().push(visit);
        Ok(returned)
    }
}

pub(crate) fn start(host: Host) -> (Runtime, Rc<Program>) {
    let program = Rc::new(Program::default());
    let mut runtime = Runtime::new(host, program.clone());
    let method = |(name, id)| Method { name: runtime.intern(name), parameters: 0, function: FunctionId(id) };
    let methods = FUNCTIONS.into_iter().zip(0..).skip(2).map(method).collect();
    let property =
        Property { name: runtime.intern(PROPERTY), kind: PropertyKind::Computed, function: FunctionId(1) };
    let slots =
        vec![Slot { name: runtime.intern("field"), is_weak: false, is_declared: true, is_static: false }];
    let name = runtime.intern("Traced");
    runtime.define_class(ClassSpec { name, is_also: vec![], slots, properties: vec![property], methods });
    (runtime, program)
}

/// A new instance. Wherever it turns up, its identity tells where it came from.
fn traced(runtime: &Runtime) -> Value {
    runtime.new_instance(ClassId(0)).into()
}

fn array<const N: usize>(elements: [Value; N]) -> Value {
    Array::from_values(elements).unwrap().into()
}

fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    let map = Map::new();
    for (key, value) in entries {
        map.set(Key::string(&key.into()), value).unwrap();
    }
    map.into()
}

fn call(runtime: &mut Runtime, name: &str, arguments: &[Value]) -> Value {
    let builtin = hako_builtins::function(name).or(hako_builtins::constructor(name)).unwrap();
    runtime.call_builtin(builtin, &Value::NULL, arguments).unwrap()
}

fn send(runtime: &mut Runtime, receiver: &Value, name: &str, arguments: &[Value]) -> Value {
    let name = runtime.intern(name);
    runtime.call_method(receiver, name, arguments).unwrap()
}

/// A new library box, after one call of a method.
fn prepared(runtime: &mut Runtime, name: &str, method: &str, arguments: &[Value]) -> Value {
    let receiver = call(runtime, name, &[]);
    send(runtime, &receiver, method, arguments);
    receiver
}

/// Tests run side by side, so the file is never seen half written.
fn csv_reader(runtime: &mut Runtime) -> Value {
    call(runtime, "env.file.replace", &["table.csv".into(), "a,b\n1,2\n".into()]);
    call(runtime, "CsvReaderBox", &["table.csv".into()])
}

/// Makes one sample afresh.
#[derive(Clone)]
pub(crate) struct Sample(pub(crate) Rc<dyn Fn(&mut Runtime) -> Value>);

pub(crate) fn scalars() -> Vec<Value> {
    let mut scalars = vec![Value::NULL, true.into(), false.into()];
    scalars.extend([0, 1, -1, 16, 300, i64::MIN, i64::MAX].map(Value::int));
    scalars.extend([0.5, 1e300, f64::NAN, f64::NEG_INFINITY].map(Value::float));
    scalars
}

fn samples() -> Vec<Sample> {
    let objects: &[fn(&mut Runtime) -> Value] = &[
        |_| array([]),
        |_| array([3, 1, 2].map(Value::int)),
        |_| array(["b".into(), "a".into()]),
        |runtime| array([traced(runtime), traced(runtime), array([traced(runtime)])]),
        |_| map([]),
        |_| map([("numbersAsText", "all".into())]),
        |runtime| map([("x", traced(runtime)), ("1", array([traced(runtime)])), ("null", 0.5.into())]),
        |runtime| {
            let instance: Instance = runtime.new_instance(ClassId(0));
            instance.set(0, traced(runtime));
            instance.into()
        },
        |_| Closure::new(FunctionId(0), 0, [].into_iter()).into(),
        |_| Closure::new(FunctionId(0), 3, [].into_iter()).into(),
        |_| Closure::new(FunctionId(0), 2, [Value::int(1)].into_iter()).into(),
        |_| {
            let closure = || Closure::new(FunctionId(0), 0, [].into_iter()).into();
            map([("entries", closure()), ("copy", closure())])
        },
        |runtime| call(runtime, "DateTimeBox", &["2024-01-31 09:30:00".into(), "UTC".into()]),
        |runtime| prepared(runtime, "TOMLBox", "parse", &["x = { y = 1.5 }".into()]),
        |runtime| {
            let target = traced(runtime);
            *runtime.global(0) = target.clone();
            runtime.unary(UnaryOp::Weak, &target).unwrap()
        },
        |runtime| call(runtime, "Result.Ok", &[traced(runtime)]),
        |runtime| call(runtime, "Result.Err", &[traced(runtime)]),
        |runtime| {
            let console = call(runtime, "ConsoleBox", &[]);
            call(runtime, hako_builtins::SyntaxId::Items.name(), &[console])
        },
        |runtime| call(runtime, "RandomBox", &[Value::int(7)]),
        |runtime| call(runtime, "RegexBox", &["x|1".into()]),
        |runtime| prepared(runtime, "BufferBox", "write", &[array([1; 12].map(Value::int))]),
        |_| array(["true".into()]),
        |_| array([array(["a".into(), 1i64.into()])]),
        |runtime| send(runtime, &"bytes".into(), "encode", &[]),
        csv_reader,
        |runtime| {
            let reader = csv_reader(runtime);
            call(runtime, hako_builtins::SyntaxId::Items.name(), &[reader])
        },
        |runtime| call(runtime, "CsvWriterBox", &["written.csv".into()]),
        |runtime| call(runtime, "env.stdin", &[]),
        |runtime| call(runtime, "env.stdout", &[]),
        |runtime| prepared(runtime, "FileBox", "open", &["open.txt".into(), "rw".into()]),
        |runtime| {
            let document = prepared(runtime, "JsonDocBox", "parse", &[r#"{"x": [1, "two"]}"#.into()]);
            send(runtime, &document, "root", &[])
        },
    ];
    let mut all: Vec<_> = objects.iter().map(|&make| Sample(Rc::new(make))).collect();
    all.extend(scalars().into_iter().map(|value| Sample(Rc::new(move |_| value.clone()))));
    all.extend(TEXTS.map(|text| Sample(Rc::new(move |_| text.into()))));
    // Every library box as it is made, but for an unseeded generator and the present date: no two are alike.
    for builtin in hako_builtins::all().filter(|builtin| builtin.owner == Owner::Constructor) {
        if builtin.min_args == 0
            && !matches!(builtin.result.only_owner(), Some(Owner::Random | Owner::DateTime))
        {
            all.push(Sample(Rc::new(|runtime| call(runtime, builtin.name(), &[]))));
        }
    }
    all
}

pub(crate) fn fits(accepts: Accepts, value: &Value) -> bool {
    let owner = value.owner();
    match accepts {
        Accepts::Any | Accepts::Rest => true,
        Accepts::Int => owner == Owner::Int,
        Accepts::Number => Owner::Number.includes(owner),
        Accepts::Text => owner == Owner::String || Owner::Scalar.includes(owner),
        Accepts::Key => value.is_null() || fits(Accepts::Text, value),
        Accepts::Array => owner == Owner::Array,
        Accepts::Map => owner == Owner::Map,
        Accepts::Closure => owner == Owner::Closure,
        Accepts::Library(wanted) => owner == wanted,
    }
}

/// What the argument at a position is for.
pub(crate) fn parameter(builtin: &Builtin, position: usize) -> Accepts {
    builtin.parameters.get(position).map_or(Accepts::Rest, |parameter| parameter.accepts)
}

/// The samples that suit one built-in.
pub(crate) struct Menu {
    builtin: &'static Builtin,
    all: Vec<Sample>,
    receivers: Vec<Sample>,
    /// By position.
    arguments: Vec<Vec<Sample>>,
}

pub(crate) struct Choice {
    pub(crate) receiver: Option<Sample>,
    pub(crate) arguments: Vec<Sample>,
}

impl Menu {
    pub(crate) fn new(builtin: &'static Builtin) -> Menu {
        let (mut runtime, _) = start(Host::default());
        let mut made: Vec<_> = samples().into_iter().map(|sample| (sample.0(&mut runtime), sample)).collect();
        // In the world, a large Integer may be how long to sleep.
        made.retain(|(value, _)| {
            !builtin.has(Effect::World) || value.as_int().is_none_or(|number| number <= 1)
        });
        let those = |suits: &dyn Fn(&Value) -> bool| -> Vec<Sample> {
            made.iter().filter(|(value, _)| suits(value)).map(|(_, sample)| sample.clone()).collect()
        };
        let arguments = (0..builtin.max_args.min(builtin.parameters.len() + 2))
            .map(|position| those(&|value| fits(parameter(builtin, position), value)))
            .collect();
        Menu {
            builtin,
            all: those(&|_| true),
            receivers: those(&|value| builtin.owner.includes(value.owner())),
            arguments,
        }
    }

    /// Most arguments fit their parameters, and a few are anything at all.
    pub(crate) fn choose(&self, rng: &mut Rng) -> Choice {
        let count = rng.usize(self.builtin.min_args..=self.arguments.len());
        let argument = |fitting: &Vec<Sample>| {
            let samples = if rng.usize(..8) == 0 { &self.all } else { fitting };
            rng.choice(samples).expect("a sample fits each parameter").clone()
        };
        let arguments = self.arguments[..count].iter().map(argument).collect();
        let has_receiver = self.builtin.owner.has_receiver();
        let receiver =
            has_receiver.then(|| rng.choice(&self.receivers).expect("each type has a sample").clone());
        Choice { receiver, arguments }
    }
}
