//! What the compiler calls to reach code that is not written in Hakorune.

impl ForeignId {
    pub fn name(self) -> &'static str {
        crate::EntryId::Foreign(self).builtin().name()
    }
}

entries! {
    Foreign(ForeignId):

    /// `new` of a box that a manifest names in a plugin. Its methods are not in this table.
    NewPlugin: Syntax ["<new plugin box>"] (name: Text, [arguments: Rest]) -> Library(Owner::Plugin),
        flow: [Lends(arguments)], effects: [World, Fails];

    /// A call of a function that the embedding program has registered, by its number.
    CallHost: Syntax ["<call host>"] (number: Int, [arguments: Rest]) -> NewTree,
        flow: [], effects: [World, Fails];
}
