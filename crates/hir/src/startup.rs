//! How a program starts.

use hako_base::{EntryPoint, FunctionKey, Receiver, StartupStep, Text};

use crate::item_tree::{BoxItem, ItemKind, MemberKind};
use crate::{Db, Module, NameInModule, box_info, load_order, outline};

/// What runs before the entry point.
#[salsa::tracked]
pub fn startup_steps(db: &dyn Db, program: Module) -> Vec<StartupStep> {
    load_order(db, program).iter().flat_map(|&module| module_startup_steps(db, module)).collect()
}

/// One file's share of [`startup_steps`].
pub fn module_startup_steps(db: &dyn Db, module: Module) -> Vec<StartupStep> {
    let mut steps = Vec::new();
    let outline = outline(db, module.file(db));
    for (name, _) in outline.boxes().filter(|(_, item)| may_initialise(item)) {
        if !box_info(db, NameInModule::new(db, module, name)).decl.shared_init.is_empty() {
            steps.push(StartupStep::InitialiseShared(module.item_ref(db, name)));
        }
    }
    if outline.has_top_level_code {
        steps.push(StartupStep::TopLevel(module.function_ref(db, FunctionKey::top_level())));
    }
    steps
}

/// Whether a box could have anything to run for its shared instance. It is a quick test that spares most
/// boxes the work of gathering what they inherit.
fn may_initialise(item: &BoxItem) -> bool {
    let has_code =
        item.members.iter().any(|member| !matches!(member.kind, MemberKind::Field { initialiser: None, .. }));
    has_code || !item.parents.is_empty() || !item.static_blocks.is_empty()
}

/// What a run calls after start-up: `Main.main`, or else the function `main`, or else the `main` of the first
/// static box that has one, if the file has no statements. `None` for a script.
#[salsa::tracked]
pub fn entry_point(db: &dyn Db, program: Module) -> Option<EntryPoint> {
    let outline = outline(db, program.file(db));
    let main_of = |(name, item): (&Text, &BoxItem)| {
        let decl = &box_info(db, NameInModule::new(db, program, name)).decl;
        let function = decl.versions("main").last()?.clone();
        let owner = program.item_ref(db, name);
        let receiver = if item.is_static { Receiver::Shared(owner) } else { Receiver::New(owner) };
        Some(EntryPoint { receiver: Some(receiver), function })
    };
    let main_function = || {
        let item = outline.item("main")?;
        let ItemKind::Functions(arities) = &item.kind else { return None };
        Some(EntryPoint {
            receiver: None,
            function: program.item_ref(db, &item.name).function(*arities.last()?),
        })
    };
    let main_box = outline.boxes().find(|(name, _)| *name == "Main");
    main_box.and_then(main_of).or_else(main_function).or_else(|| {
        outline.boxes().filter(|(_, item)| item.is_static && !outline.has_statements).find_map(main_of)
    })
}

/// What a program that embeds this one may call: the entry file's functions, and its static boxes' methods.
#[salsa::tracked]
pub fn exports(db: &dyn Db, program: Module) -> Vec<EntryPoint> {
    let mut exports = Vec::new();
    for item in &outline(db, program.file(db)).items {
        let owner = program.item_ref(db, &item.name);
        match &item.kind {
            ItemKind::Functions(arities) => {
                exports.extend(
                    arities
                        .iter()
                        .map(|&arity| EntryPoint { receiver: None, function: owner.function(arity) }),
                );
            }
            ItemKind::Box(declared) if declared.is_static => {
                let methods =
                    box_info(db, NameInModule::new(db, program, &item.name)).decl.methods.iter().cloned();
                let receiver = Some(Receiver::Shared(owner));
                exports.extend(methods.map(|function| EntryPoint { receiver: receiver.clone(), function }));
            }
            _ => {}
        }
    }
    exports
}
