//! Running other programs.

entries! {
    Process(ProcessId):

    /// Runs the program `command[0]` with the other elements as its arguments, and no shell. Gives a map of its
    /// `status`, `output` and `errors`. The options are `input`, `timeout`, `check`, `capture`, `directory`, `env`
    /// and `encoding`.
    Run: Function ["env.run"] (command: Array, [options: Map]) -> NewMap(&Either(&[Int, String, NewBytes])),
        flow: [], effects: [World, Fails, Prints];
}
