//! One call of a built-in, and all that can be seen of it from outside.

use std::cell::Cell;
use std::io;
use std::rc::Rc;

use hako_base::UnaryOp;
use hako_builtins::{Builtin, Effect, Flow, Owner, Type};
use hako_runtime::{Console, Host, Runtime, Stop, Value};

use crate::samples::{self, Choice, TEXTS, Visit, scalars};

pub(crate) struct Trial {
    pub(crate) builtin: &'static Builtin,
    pub(crate) receiver: Value,
    pub(crate) arguments: Vec<Value>,
    pub(crate) result: Result<Value, Stop>,
    /// Every object that the receiver and arguments led to before the call, with what it held then.
    pub(crate) before: Vec<(Value, Vec<Value>)>,
    pub(crate) visits: Vec<Visit>,
    /// What the methods that the flow calls give, where they are built in and so leave no visit.
    pub(crate) built_in_answers: Vec<Value>,
    /// Apart from `Fails` and `Exits`, which the result shows.
    pub(crate) effects: Vec<Effect>,
    /// Last, since it must outlive the values.
    runtime: Runtime,
}

impl Trial {
    pub(crate) fn run(builtin: &'static Builtin, choice: &Choice) -> Trial {
        let output = Written::default();
        let (stdout, stderr) = (Box::new(output.clone()), Box::new(output.clone()));
        let stdin = Box::new(&b"line"[..]);
        let console = Console { stdout, stderr, stdin, line_buffered: true, ..Console::default() };
        let (mut runtime, program) = samples::start(Host {
            console,
            functions: Some(Rc::new(|_, _, _| Ok(Value::int(1)))),
            ..Host::default()
        });
        let make_receiver =
            |runtime: &mut Runtime| choice.receiver.as_ref().map(|sample| sample.0(runtime)).into();
        let receiver: Value = make_receiver(&mut runtime);
        let arguments: Vec<_> = choice.arguments.iter().map(|sample| sample.0(&mut runtime)).collect();
        let reached = reachable(arguments.iter().chain([&receiver]).cloned().collect());
        let before = reached.into_iter().map(|object| (object.clone(), contents(&object))).collect();
        let had_used_world = runtime.used_world();

        let result = runtime.call_builtin(builtin, &receiver, &arguments).map_err(|_| runtime.take_stop().0);

        let (visits, mut effects) = (program.visits.take(), Vec::new());
        effects.extend(output.0.get().then_some(Effect::Prints));
        effects.extend((runtime.used_world() && !had_used_world).then_some(Effect::World));
        if matches!(receiver.tag(), hako_abi::Tag::Library) && receiver.owner() != Owner::Result {
            let untouched = make_receiver(&mut runtime);
            let has_changed = behaviour(&mut runtime, &receiver) != behaviour(&mut runtime, &untouched);
            effects.extend(has_changed.then_some(Effect::ChangesReceiver));
        }
        let mut trial = Trial {
            builtin,
            receiver,
            arguments,
            result,
            before,
            visits,
            built_in_answers: vec![],
            effects,
            runtime,
        };
        for &step in builtin.flow {
            let Flow::CallsMethod { receiver, name } = step else { continue };
            let name = trial.runtime.intern(name);
            for receiver in trial.sources(receiver).iter().filter(|receiver| receiver.as_instance().is_none())
            {
                trial.built_in_answers.extend(trial.runtime.call_method(receiver, name, &[]));
            }
        }
        trial
    }

    /// What the object held before the call. `None` if it is new.
    pub(crate) fn held_before(&self, object: &Value) -> Option<&[Value]> {
        self.before.iter().find(|(known, _)| known.is_identical(object)).map(|(_, held)| &held[..])
    }

    /// The values that a description names, where it names existing ones.
    pub(crate) fn sources(&self, described: Type) -> Vec<Value> {
        let inside = |container: Type, owner: Owner| {
            let containers =
                self.sources(container).into_iter().filter(|container| container.owner() == owner);
            containers
                .flat_map(|container| self.held_before(&container).unwrap_or_default().to_vec())
                .collect()
        };
        match described {
            Type::Receiver => vec![self.receiver.clone()],
            Type::Argument(position) => {
                let is_rest = self.builtin.parameters[position].accepts == hako_builtins::Accepts::Rest;
                self.arguments
                    .iter()
                    .skip(position)
                    .take(if is_rest { usize::MAX } else { 1 })
                    .cloned()
                    .collect()
            }
            Type::OrIfOmitted(&argument, &default) => match (self.sources(argument), default) {
                (given, _) if !given.is_empty() => given,
                (_, Type::Int) => vec![Value::int(0)],
                _ => self.sources(default),
            },
            Type::ElementOf(&array) => inside(array, Owner::Array),
            Type::ValueOf(&map) => inside(map, Owner::Map),
            Type::PayloadOf(&result) => inside(result, Owner::Result),
            Type::TargetOf(&weak) => inside(weak, Owner::Weak),
            Type::Returned => {
                let visits =
                    self.visits.iter().filter(|visit| !matches!(visit.function, "toString" | "fini"));
                let mut returned: Vec<_> = visits.map(|visit| visit.returned.clone()).collect();
                for &step in self.builtin.flow {
                    if let Flow::ReadsField(instance) = step {
                        returned.extend(inside(instance, Owner::Instance));
                    }
                }
                [returned, self.built_in_answers.clone()].concat()
            }
            Type::OrNull(&value) => self.sources(value),
            Type::Either(choices) => choices.iter().flat_map(|&choice| self.sources(choice)).collect(),
            _ => Vec::new(),
        }
    }

    /// Lets go of all but the receiver and the result. An object that is then alive, and is not visibly in
    /// one of those two, is held where inference cannot see it.
    pub(crate) fn hides_an_object(self) -> bool {
        let Trial { receiver, arguments, result, before, visits, built_in_answers, mut runtime, .. } = self;
        let objects =
            before.iter().map(|(object, _)| object).chain(visits.iter().map(|visit| &visit.returned));
        let watched: Vec<_> =
            objects.filter_map(|object| runtime.unary(UnaryOp::Weak, object).ok()).collect();
        drop((arguments, before, visits, built_in_answers));
        let visible = reachable(vec![receiver, result.ok().into(), runtime.global(0).clone()]);
        let is_hidden =
            |object: Value| !object.is_null() && !visible.iter().any(|seen| seen.is_identical(&object));
        let hides = watched.iter().any(|weak| is_hidden(weak.as_weak().unwrap().upgrade()));
        drop((watched, visible));
        hides
    }
}

/// The values in an array, map, instance, Result or weak reference.
pub(crate) fn contents(value: &Value) -> Vec<Value> {
    if let Some(array) = value.as_array() {
        array.iter().collect()
    } else if let Some(map) = value.as_map() {
        map.sorted_entries().unwrap().into_iter().map(|(_, value)| value).collect()
    } else if let Some(instance) = value.as_instance() {
        // A built-in can add a field only under the text of a sample.
        let numbers = scalars().into_iter().map(|scalar| match scalar.as_float() {
            Some(float) => float.to_string(),
            None => format!("{scalar:?}"),
        });
        let names = TEXTS.iter().map(|&text| text.to_owned()).chain(numbers);
        let added = names.filter_map(|name| instance.dynamic_field(&name.as_str().into()));
        [instance.get(0)].into_iter().chain(added).collect()
    } else if let Some(Ok(payload) | Err(payload)) = value.as_result() {
        vec![payload.clone()]
    } else {
        value.as_weak().map(|weak| weak.upgrade()).into_iter().collect()
    }
}

/// The objects among the values, and all that those lead to.
pub(crate) fn reachable(mut pending: Vec<Value>) -> Vec<Value> {
    let mut found: Vec<Value> = Vec::new();
    while let Some(value) = pending.pop() {
        if value.is_counted() && !value.is_string() && !found.iter().any(|known| known.is_identical(&value)) {
            pending.extend(contents(&value));
            found.push(value);
        }
    }
    found
}

/// Shows the hidden state of a library box, by the answers to its methods. Those that change it come last.
fn behaviour(runtime: &mut Runtime, receiver: &Value) -> Vec<Option<String>> {
    let is_method = |builtin: &&Builtin| builtin.owner == receiver.owner() && !builtin.has(Effect::World);
    let mut methods: Vec<_> = hako_builtins::all().filter(is_method).collect();
    methods.sort_by_key(|builtin| (builtin.has(Effect::ChangesReceiver), builtin.min_args));
    let answer = |builtin: &'static Builtin| {
        let result = runtime.call_builtin(builtin, receiver, &vec![Value::int(1); builtin.min_args]);
        result.and_then(|value| runtime.text(&value)).ok().map(|text| text.to_string())
    };
    methods.into_iter().map(answer).collect()
}

/// An output stream that knows whether anything was written to it.
#[derive(Clone, Default)]
struct Written(Rc<Cell<bool>>);

impl io::Write for Written {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.set(true);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
