//! Places: where values wait between the steps that write them and the steps that read them.

use hako_abi::Kinds;
use hako_base::{ItemRef, Text};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::classes::ClassId;
use crate::tasks::{StepRef, TaskId};
use crate::types::{ObjectId, Type};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    /// The receiver is input 0, and the parameters follow.
    Input(TaskId, u32),
    Capture(TaskId, u32),
    Result(TaskId),
    Global(ItemRef),
    /// A field that has a slot, or a constant key of a map. It goes by name, so that it keeps its type when an edit moves the slot.
    Field(ObjectId, Text),
    Payload(ObjectId, u32),
    /// An array's elements, a map's values, a cell's value, or an instance's fields that have no slot.
    Contents(ObjectId),
    /// All that a map holds under constant keys. See [`crate::maps`].
    UnderConstantKeys(ObjectId),
    /// The values that a method is bound to.
    BoundReceiver(ObjectId),
    /// What any future, Result or weak reference holds, by its kind.
    Wrapped(Kinds),
    /// The objects whose end the program can see: the targets of weak references, and plugins' boxes.
    Observed,
    /// All that has been passed to plugins.
    Lent,
    /// Holds a Bool once `fini()` can reach the instance.
    Finalised(ObjectId),
    /// Holds a Bool once a step other than its definition stores to the global.
    Reassigned(ItemRef),
    /// The same for a field of a shared instance, and its initialiser.
    FieldReassigned(ObjectId, Text),
    /// Holds a Bool once the map may gain or lose a key. See [`crate::layouts`].
    Reshaped(ObjectId),

    // The rest hold nothing. A step reads one in order to be evaluated again when the thing changes.
    Declaration(ClassId),
    /// A routine's constraints.
    Code(TaskId),
    /// Whether a routine exists, how many parameters it has, and which globals it defines.
    Signature(TaskId),
    /// The earliest time at which a task can run.
    Earliest(TaskId),
    /// The members of the `Many` of a kind.
    Members(Kinds),
    /// The widened instances whose box declares this name.
    MembersDeclaring(Text),
}

pub(crate) type Readers = SmallVec<[StepRef; 2]>;

#[derive(Default)]
pub(crate) struct PlaceState {
    pub(crate) holds: Type,
    /// The steps that have read it since it last grew.
    pub(crate) readers: Readers,
}

pub(crate) type Places = FxHashMap<Place, PlaceState>;
