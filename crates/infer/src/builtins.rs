//! Following values through a call of a built-in, by what its entry in the table says.

use hako_abi::Kinds;
use hako_builtins::{Accepts, Builtin, EntryId, Flow, Owner, ResultId, Type as Described};

use crate::facts::Effects;
use crate::one_file::operator_result;
use crate::operations::Operation;
use crate::operators::arithmetic_kinds;
use crate::places::Place;
use crate::solver::Solver;
use crate::types::{Object, Origin, Type};

pub(crate) const RESULT_PAYLOAD: Place = Place::Wrapped(Kinds::LIBRARY);

/// What the words of an entry refer to in one call.
struct Call<'a> {
    builtin: &'a Builtin,
    receiver: Type,
    arguments: &'a [Type],
    /// What the closures, methods and fields of the flow have given so far.
    returned: Type,
    has_used_returned: bool,
    /// How many new containers enclose the value that is being described.
    depth: u32,
}

impl Solver<'_> {
    /// A function or constructor, which name resolution has found to exist.
    pub(crate) fn named_builtin(&mut self, builtin: Option<&'static Builtin>, arguments: &[Type]) -> Type {
        builtin.map_or(Type::NEVER, |builtin| self.builtin(builtin, Type::NULL, arguments))
    }

    pub(crate) fn builtin(&mut self, builtin: &Builtin, receiver: Type, arguments: &[Type]) -> Type {
        let call = &mut Call {
            builtin,
            receiver,
            arguments,
            returned: Type::NEVER,
            has_used_returned: false,
            depth: 0,
        };
        // A fold passes its closure's result back in, so the flow is followed until that result stops growing.
        loop {
            let before = call.returned;
            for &step in builtin.flow {
                let given = self.follow(step, call);
                call.returned = self.join(call.returned, given);
            }
            if !call.has_used_returned || call.returned == before {
                return self.described(builtin.result, call);
            }
        }
    }

    /// Gives what the step adds to [`Described::Returned`].
    fn follow(&mut self, step: Flow, call: &mut Call<'_>) -> Type {
        match step {
            Flow::Appends { value, to } => {
                let (value, array) = (self.described(value, call), self.described(to, call));
                self.add_contents(array, Kinds::ARRAY, value, Effects::NONE);
            }
            Flow::Stores { value, into } => {
                let (value, container) = (self.described(value, call), self.described(into, call));
                self.add_contents(container, Kinds::ARRAY, value, Effects::NONE);
                self.store_under(container, self.key.clone().as_ref(), value);
                self.disturb(container);
                self.apply(&Operation::SetAnyField, container, &[value]);
            }
            Flow::RemovesFrom(container) | Flow::Reorders(container) => {
                let container = self.described(container, call);
                self.may_reshape(container, None);
                self.disturb(container);
            }
            Flow::Shows(value) => {
                let value = self.described(value, call);
                self.may_make_text(&[value]);
            }
            Flow::Finalises(instances) => {
                let instances = self.described(instances, call);
                self.apply(&Operation::Finalise, instances, &[]);
            }
            Flow::Lends(values) => {
                let values = self.described(values, call);
                self.lend(values);
            }
            Flow::Calls { closure, arguments } => {
                let (closure, arguments) = (self.described(closure, call), self.passed(arguments, call));
                return self.closure_call(closure, &arguments);
            }
            Flow::CallsMethod { receiver, name } => {
                let receiver = self.described(receiver, call);
                return self.method_call(receiver, &name.into(), &[]);
            }
            Flow::ReadsField(instance) => {
                let instance = self.described(instance, call);
                return self.apply(&Operation::GetAnyField, instance, &[]).or_null();
            }
        }
        Type::NEVER
    }

    /// Notes that what the container holds may be replaced, moved or removed.
    fn disturb(&mut self, container: Type) {
        if container.kinds.may_be(Kinds::MAP) {
            self.overwrites(Effects::ENTRIES);
        }
        if container.kinds.may_be(Kinds::ARRAY) {
            self.overwrites(Effects::ELEMENTS);
        }
    }

    /// The arguments with which the built-in calls a closure.
    fn passed(&mut self, arguments: &[Described], call: &mut Call<'_>) -> Vec<Type> {
        let mut passed = Vec::new();
        for &argument in arguments {
            match argument {
                Described::Argument(first) if call.builtin.parameters[first].accepts == Accepts::Rest => {
                    passed.extend(call.arguments.iter().skip(first))
                }
                _ => passed.push(self.described(argument, call)),
            }
        }
        passed
    }

    /// The type that an entry's description of a value comes to in this call.
    fn described(&mut self, value: Described, call: &mut Call<'_>) -> Type {
        match value {
            Described::Never => Type::NEVER,
            Described::Null => Type::NULL,
            Described::Bool => Type::BOOL,
            Described::Int => Type::plain(Kinds::INT),
            Described::Float => Type::plain(Kinds::FLOAT),
            Described::String => Type::STRING,
            Described::Library(Owner::Plugin) => self.plugin_instance(),
            Described::Library(owner) => self.types.object(Object::Library(owner)).1,
            Described::NewArray(&element) => self.described_container(Object::Array, element, call),
            Described::NewBytes if self.is_one_file() => {
                self.described_container(Object::Array, Described::Int, call)
            }
            // Code for an array of only Integers expects them in words. With a null, it asks how they are stored.
            Described::NewBytes => {
                self.described_container(Object::Array, Described::OrNull(&Described::Int), call)
            }
            Described::NewMap(&value) => self.described_container(Object::Map, value, call),
            Described::NewResult(&payload) => {
                let payload = self.described(payload, call);
                if self.is_one_file() && call.builtin.id != EntryId::Result(ResultId::Err) {
                    return self.successful_result(payload);
                }
                self.write(RESULT_PAYLOAD, payload);
                self.types.object(Object::Library(Owner::Result)).1
            }
            Described::NewTree if self.is_one_file() => Type::OPEN,
            Described::NewTree => self.json(),

            Described::Receiver => call.receiver,
            Described::Argument(first) if call.builtin.parameters[first].accepts == Accepts::Rest => {
                self.join_all(call.arguments.iter().skip(first).copied())
            }
            Described::Argument(position) => call.arguments.get(position).copied().unwrap_or(Type::NEVER),
            Described::OrIfOmitted(&argument, &default) => {
                let is_omitted =
                    matches!(argument, Described::Argument(position) if position >= call.arguments.len());
                self.described(if is_omitted { default } else { argument }, call)
            }
            Described::ElementOf(&array) => {
                let array = self.described(array, call);
                self.contents(array, Kinds::ARRAY)
            }
            Described::ValueOf(&map) => {
                let map = self.described(map, call);
                self.values_under(map, self.key.clone().as_ref())
            }
            Described::ItemsOf(&collection) => {
                let collection = self.described(collection, call);
                let mut items = vec![self.types.filter(collection, Kinds::ARRAY | Kinds::STRING)];
                if collection.kinds.may_be(Kinds::MAP) {
                    items.push(self.described(Described::NewArray(&Described::String), call));
                }
                for reader in self.types.objects(collection, Kinds::LIBRARY) {
                    let is_csv = matches!(self.types.get(reader), Object::Library(Owner::CsvReader));
                    let owner = if is_csv { Owner::Records } else { Owner::Lines };
                    items.push(self.described(Described::Library(owner), call));
                }
                self.join_all(items)
            }
            Described::PayloadOf(&result) | Described::OrNull(&Described::PayloadOf(&result))
                if self.is_one_file() =>
            {
                // The null of `getValue` is left out, since `?` has always tested for it.
                let is_error = call.builtin.id == EntryId::Result(ResultId::GetError);
                let result = if is_error { Type::NEVER } else { self.described(result, call) };
                self.contents(result, Kinds::LIBRARY)
            }
            // Inference does not tell one Result, or one weak reference, from another.
            Described::PayloadOf(_) => self.read(RESULT_PAYLOAD),
            Described::TargetOf(_) => self.wrapped(Kinds::WEAK),
            Described::Returned => {
                call.has_used_returned = true;
                call.returned
            }

            Described::Arithmetic(operands) => {
                let operands: Vec<_> =
                    operands.iter().map(|&operand| self.described(operand, call)).collect();
                let result = |kinds_of: fn(Type) -> Kinds| {
                    let numbers = operands.iter().map(|&operand| kinds_of(operand) & Kinds::NUMBER);
                    numbers.reduce(arithmetic_kinds).unwrap_or(Kinds::NONE)
                };
                operator_result(result(|operand| operand.kinds), result(Type::possible_kinds))
            }
            Described::OrNull(&Described::ValueOf(&map)) if let Some(key) = self.key.clone() => {
                let map = self.described(map, call);
                self.look_up(map, &key)
            }
            Described::OrNull(&value) => self.described(value, call).or_null(),
            Described::Either(choices) => {
                let choices: Vec<_> = choices.iter().map(|&choice| self.described(choice, call)).collect();
                self.join_all(choices)
            }
        }
    }

    /// Each level of nested new containers is an object of its own, so that rows are not mixed up with cells.
    fn described_container(
        &mut self,
        kind: fn(Origin) -> Object,
        contents: Described,
        call: &mut Call<'_>,
    ) -> Type {
        call.depth += 1;
        let contents = self.described(contents, call);
        call.depth -= 1;
        self.new_container(kind, call.depth, contents)
    }
}
