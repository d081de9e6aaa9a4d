//! One query's result as text, JSON or DOT: what `hako dump` prints and the golden files hold.

mod analyses;
mod analyses_text;
mod control_form;
mod executed;
mod optimised;
mod trees;

use hako_base::print::Line;
use hako_base::{FunctionRef, blame, push_line};
use hako_hir::{Function, Module, Traced, functions};
use hako_joinir::print::{frag_graphs, frag_json, frag_lines, plan_json, plan_lines};
use hako_mir::print::{Graph, dot, function_graphs, function_json, function_lines};
pub use hako_queries::Phase;
use hako_queries::plan::join_plan;
use hako_queries::{Db, DbProgram, join_frag, merged_mir};
use hako_report::shown_path;
use serde_json::{Value as Json, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Dot,
}

/// Prints one phase of the entry file's functions, or only of the functions whose name is `only`. An error is
/// a message that says what is wrong with the request.
pub fn dump(
    db: &dyn Db,
    program: Module,
    phase: Phase,
    only: Option<&str>,
    format: Format,
) -> Result<String, String> {
    if format == Format::Dot && !phase.is_graph() {
        return Err(format!(
            "`{}` is not a graph; DOT is for join-frag, merged-mir and control-form",
            phase.name()
        ));
    }
    match (phase, only) {
        (Phase::Parse, None) => Ok(trees::file_syntax(db, program.file(db), format)),
        (Phase::ExecutedValue, None) => Ok(executed::dump(db, program, format)),
        (Phase::ExecutedValue, Some(_)) => {
            Err("`executed-value` is the result of a whole program, not of a function".to_owned())
        }
        _ => Ok(dump_functions(db, &select(db, program, only)?, phase, format)),
    }
}

/// All the entry file's functions, or those whose name is `only`. These are taken from the entry file if it
/// has any, and otherwise from the last file loaded that has.
pub fn select<'db>(
    db: &'db dyn Db,
    program: Module,
    only: Option<&str>,
) -> Result<Vec<Function<'db>>, String> {
    let all = functions(db, program);
    let Some(name) = only else { return Ok(all.clone()) };
    let is_named = |function: &&Function<'_>| {
        function.key(db).plain_name() == name || function.key(db).to_string() == name
    };
    // The entry file is loaded last.
    for &module in hako_hir::load_order(db, program).iter().rev() {
        let found: Vec<_> = functions(db, module).iter().filter(is_named).copied().collect();
        if !found.is_empty() {
            return Ok(found);
        }
    }
    let examples: Vec<_> = all.iter().take(12).map(|function| function.key(db).plain_name()).collect();
    let more = if all.len() > examples.len() { ", …" } else { "" };
    Err(format!("there is no function `{name}`; the file has {}{more}", examples.join(", ")))
}

/// The MIR of every function of the modules: what `hako compile -o` writes.
pub fn emit_mir(db: &dyn Db, modules: &[Module], format: Format) -> String {
    let path = |module: Module| shown_path(db, module.file(db));
    if format == Format::Json {
        let file = |&module: &Module| {
            let functions = functions_json(db, functions(db, module), Phase::MergedMir);
            json!({"file": path(module), "functions": functions})
        };
        return format!("{}\n", json!({"files": modules.iter().map(file).collect::<Json>()}));
    }
    let file = |&module: &Module| {
        format!(
            "file {}\n\n{}",
            Json::from(path(module)),
            dump_functions(db, functions(db, module), Phase::MergedMir, format)
        )
    };
    modules.iter().map(file).collect::<Vec<_>>().join("\n")
}

fn dump_functions<'db>(db: &'db dyn Db, functions: &[Function<'db>], phase: Phase, format: Format) -> String {
    match format {
        Format::Json => format!("{:#}\n", json!({"functions": functions_json(db, functions, phase)})),
        Format::Dot => {
            dot(&functions.iter().flat_map(|&function| graphs(db, function, phase)).collect::<Vec<_>>())
        }
        Format::Text => {
            let section = |&function: &Function<'db>| {
                let mut out = format!("function {}\n", function.key(db));
                for line in blame(function.traced(db), || lines(db, function, phase)) {
                    push_line!(out, "  {}", line.text);
                }
                out
            };
            functions.iter().map(section).collect::<Vec<_>>().join("\n")
        }
    }
}

fn functions_json<'db>(db: &'db dyn Db, functions: &[Function<'db>], phase: Phase) -> Json {
    let named = |&function: &Function<'db>| {
        let fields = blame(function.traced(db), || to_json(db, function, phase));
        joined(json!({"name": function.key(db).to_string()}), fields)
    };
    functions.iter().map(named).collect()
}

/// One object with the fields of two.
fn joined(mut first: Json, second: Json) -> Json {
    if let (Json::Object(fields), Json::Object(more)) = (&mut first, second) {
        fields.extend(more);
    }
    first
}

fn to_json<'db>(db: &'db dyn Db, function: Function<'db>, phase: Phase) -> Json {
    match phase {
        Phase::Parse => json!({"syntax": trees::syntax_json(trees::function_syntax(db, function).into())}),
        Phase::Hir => json!({"body": trees::body_json(&function.body(db).tree())}),
        Phase::LoopScope => analyses::loop_scope(db, function),
        Phase::CapturedEnv => analyses::captured_env(db, function),
        Phase::CarrierInfo => analyses::carrier_info(db, function),
        Phase::ConditionEnv => analyses::condition_env(db, function),
        Phase::UpdateEnv => analyses::update_env(db, function),
        Phase::JoinPlan => {
            let mut plan = analyses::domain_plan(db, function);
            plan["core"] = plan_json(&join_plan(db, function).core);
            plan
        }
        Phase::JoinFrag => frag_json(join_frag(db, function)),
        Phase::MergedMir => function_json(merged_mir(db, function)),
        Phase::ControlForm => control_form::to_json(merged_mir(db, function)),
        Phase::Bytecode | Phase::Types | Phase::Lir | Phase::ExecutedValue => {
            json!({"lines": lines(db, function, phase).into_iter().map(|line| line.text).collect::<Json>()})
        }
    }
}

/// One function's text in any phase but `executed-value`.
pub fn lines<'db>(db: &'db dyn Db, function: Function<'db>, phase: Phase) -> Vec<Line> {
    let split = |text: String| text.lines().map(|line| line.to_owned().into()).collect::<Vec<_>>();
    match phase {
        Phase::Parse => split(trees::function_syntax(db, function).debug_tree()),
        Phase::Hir => trees::body_lines(&function.body(db).tree()),
        Phase::LoopScope
        | Phase::CapturedEnv
        | Phase::CarrierInfo
        | Phase::ConditionEnv
        | Phase::UpdateEnv => split(analyses_text::text(phase, &to_json(db, function, phase))),
        Phase::JoinPlan => {
            let mut lines = split(analyses_text::text(phase, &analyses::domain_plan(db, function)));
            lines.extend(plan_lines(&join_plan(db, function).core));
            lines
        }
        Phase::JoinFrag => frag_lines(join_frag(db, function)),
        Phase::MergedMir => function_lines(merged_mir(db, function)),
        Phase::ControlForm => split(control_form::text(merged_mir(db, function))),
        Phase::Bytecode => {
            let module = function.module(db);
            let reference =
                FunctionRef { file: module.file(db).path(db).clone(), key: function.key(db).clone() };
            hako_vm::disassemble(&DbProgram { db, program: module.root(db) }, &reference)
        }
        Phase::Types => optimised::types(db, function),
        Phase::Lir => optimised::lir(db, function),
        Phase::ExecutedValue => unreachable!("a run is not dumped by function"),
    }
}

fn graphs<'db>(db: &'db dyn Db, function: Function<'db>, phase: Phase) -> Vec<Graph> {
    let mut graphs = match phase {
        Phase::JoinFrag => frag_graphs(join_frag(db, function)),
        Phase::ControlForm => control_form::graphs(merged_mir(db, function)),
        _ => function_graphs(merged_mir(db, function)),
    };
    for graph in &mut graphs {
        graph.name = format!("{} {}", function.key(db), graph.name);
    }
    graphs
}
