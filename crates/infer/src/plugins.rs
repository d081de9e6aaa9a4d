//! Calls into plugins, of which nothing is known but what the protocol can carry.

use hako_abi::Kinds;
use hako_builtins::Owner;

use crate::builtins::RESULT_PAYLOAD;
use crate::places::Place;
use crate::solver::Solver;
use crate::types::{Object, Type};

impl Solver<'_> {
    pub(crate) fn plugin_instance(&mut self) -> Type {
        if self.is_one_file() {
            return Type::OPEN;
        }
        let instance = self.types.object(Object::Library(Owner::Plugin)).1;
        // The plugin is told when the last reference goes, so that moment shows as it does to a weak reference.
        self.write(Place::Observed, instance);
        instance
    }

    /// Whatever one plugin has been given, any may give back.
    pub(crate) fn lend(&mut self, values: Type) {
        self.write(Place::Lent, values);
    }

    pub(crate) fn plugin_call(&mut self, arguments: &[Type]) -> Type {
        arguments.iter().for_each(|&argument| self.lend(argument));
        // With a null among its elements, code asks how an array is stored. Bytes need that.
        let bytes = self.new_container(Object::Array, 0, Type::plain(Kinds::INT).or_null());
        let replies = [Type::plain(Kinds::PLAIN), bytes, self.plugin_instance(), self.read(Place::Lent)];
        let reply = self.join_all(replies);
        self.write(RESULT_PAYLOAD, reply);
        let result = self.types.object(Object::Library(Owner::Result)).1;
        self.join(reply, result)
    }
}
