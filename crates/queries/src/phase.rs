//! The results of the chain that a user can ask to see, by the names that the command line takes.

macro_rules! phases {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Phase { $($variant,)* }

        impl Phase {
            pub const ALL: &[Phase] = &[$(Phase::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Phase::$variant => $name,)* }
            }
        }
    };
}

phases! {
    Parse = "parse",
    Hir = "hir",
    LoopScope = "loop-scope",
    CapturedEnv = "captured-env",
    CarrierInfo = "carrier-info",
    ConditionEnv = "condition-env",
    UpdateEnv = "update-env",
    JoinPlan = "join-plan",
    JoinFrag = "join-frag",
    MergedMir = "merged-mir",
    ControlForm = "control-form",
    Bytecode = "bytecode",
    Types = "types",
    Lir = "lir",
    ExecutedValue = "executed-value",
}

impl Phase {
    pub fn from_name(name: &str) -> Option<Phase> {
        Phase::ALL.iter().copied().find(|phase| phase.name() == name)
    }

    /// Whether the phase can be drawn, as DOT.
    pub fn is_graph(self) -> bool {
        matches!(self, Phase::JoinFrag | Phase::MergedMir | Phase::ControlForm)
    }

    /// Whether the phase can be shown only for a program without errors.
    pub fn needs_valid_program(self) -> bool {
        !matches!(self, Phase::Parse | Phase::Hir)
    }
}
