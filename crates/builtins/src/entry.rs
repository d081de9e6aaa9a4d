//! One entry of the table: its names, parameters and effects.

use std::fmt;

use crate::{EntryId, Flow, Owner, Type};

#[derive(Clone, Copy)]
pub struct Builtin {
    pub id: EntryId,
    /// Its position in [`ALL`](crate::ALL).
    pub index: usize,
    pub owner: Owner,
    /// The usual name, then its aliases.
    pub names: &'static [&'static str],
    /// The first `min_args` are required.
    pub parameters: &'static [Parameter],
    pub min_args: usize,
    pub max_args: usize,
    pub result: Type,
    pub flow: &'static [Flow],
    pub effects: &'static [Effect],
    /// For the manual and the editor, in Markdown.
    pub doc: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub accepts: Accepts,
}

/// The arguments that a parameter takes. With any other, the call raises a `TypeError`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accepts {
    Any,
    Int,
    /// An Integer or a Float.
    Number,
    /// A String, or a number or Bool, which stands for its text.
    Text,
    /// A map's key: as `Text`, or null.
    Key,
    Array,
    Map,
    Closure,
    Library(Owner),
    /// Any number of arguments of any type. Only the last parameter can be this, and it is optional.
    Rest,
}

/// What a built-in does besides giving a result and moving values.
///
/// Whether it runs the program's code follows from its flow: see [`Builtin::may_run_program_code`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It may raise an error of its own, even with arguments that its parameters accept.
    Fails,
    /// It changes the hidden state of the library box that it is called on, as drawing a random number does.
    ChangesReceiver,
    /// It writes to standard output or standard error. A recording can replay that.
    Prints,
    /// It ends the program without running handlers.
    Exits,
    /// It may read or change something outside the program: files, input, the environment, the clock.
    /// A run in which it does cannot be replayed. The runtime lets no other entry reach those.
    World,
}

impl Builtin {
    /// The usual name.
    pub const fn name(&self) -> &'static str {
        self.names[0]
    }

    /// Whether it takes this many arguments.
    #[inline]
    pub fn accepts(&self, argc: usize) -> bool {
        (self.min_args..=self.max_args).contains(&argc)
    }

    pub const fn has(&self, effect: Effect) -> bool {
        let mut index = 0;
        while index < self.effects.len() {
            if self.effects[index] as u8 == effect as u8 {
                return true;
            }
            index += 1;
        }
        false
    }

    /// Whether a call may run a closure, method or property of the program, and so do whatever those do.
    pub fn may_run_program_code(&self) -> bool {
        self.flow.iter().any(|step| {
            matches!(
                step,
                Flow::Calls { .. }
                    | Flow::CallsMethod { .. }
                    | Flow::ReadsField(_)
                    | Flow::Shows(_)
                    | Flow::Finalises(_)
            )
        })
    }
}

/// The signature, such as `substring(start, [end])`.
impl fmt::Display for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |(position, parameter): (usize, &Parameter)| match parameter.accepts {
            Accepts::Rest => "...".to_owned(),
            _ if position < self.min_args => parameter.name.to_owned(),
            _ => format!("[{}]", parameter.name),
        };
        let parameters: Vec<_> = self.parameters.iter().enumerate().map(shown).collect();
        write!(f, "{}({})", self.name(), parameters.join(", "))
    }
}

impl fmt::Debug for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}.{}", self.owner, self.name())
    }
}

impl PartialEq for Builtin {
    fn eq(&self, other: &Builtin) -> bool {
        self.id == other.id
    }
}

impl Eq for Builtin {}
