//! The `control-form` dump: which blocks make up each loop and `if` of a function.

use hako_base::print::comma_list;
use hako_base::{Id, RoutineId, push_line};
use hako_mir::print::{Graph, function_graphs};
use hako_mir::{BlockId, ControlForm, Function};
use serde_json::{Value as Json, json};

/// Outer before inner, and otherwise as in the source.
fn forms(function: &Function) -> impl Iterator<Item = (RoutineId, &ControlForm<BlockId>)> {
    function.routines.iter().flat_map(|(id, routine)| {
        let mut forms: Vec<_> = routine.control_forms.iter().collect();
        forms.sort_by_key(|form| form.entry());
        forms.into_iter().map(move |form| (id, form))
    })
}

/// The parts that are at most one block.
fn parts(form: &ControlForm<BlockId>) -> Vec<(&'static str, Option<BlockId>)> {
    match form {
        ControlForm::Loop(shape) => vec![
            ("preheader", Some(shape.preheader)),
            ("header", Some(shape.header)),
            ("body", shape.body),
            ("latch", shape.latch),
            ("exit", shape.exit),
        ],
        ControlForm::If(shape) => vec![
            ("cond_block", Some(shape.cond_block)),
            ("then_block", Some(shape.then_block)),
            ("else_block", shape.else_block),
            ("merge_block", shape.merge_block),
        ],
    }
}

/// The parts that are lists of blocks. Only a loop has any.
fn jumps(form: &ControlForm<BlockId>) -> Vec<(&'static str, &[BlockId])> {
    match form {
        ControlForm::Loop(shape) => {
            vec![("continue_targets", &shape.continue_targets), ("break_targets", &shape.break_targets)]
        }
        ControlForm::If(_) => Vec::new(),
    }
}

fn name(form: &ControlForm<BlockId>) -> String {
    form.as_loop().map_or("if".to_owned(), |shape| shape.id.to_string())
}

pub(super) fn to_json(function: &Function) -> Json {
    let describe = |(routine, form): (RoutineId, &ControlForm<BlockId>)| {
        let mut object =
            json!({"kind": if form.as_loop().is_some() { "loop" } else { "if" }, "routine": routine.index()});
        if let Some(shape) = form.as_loop() {
            object["id"] = json!(shape.id.to_string());
        }
        object["entry"] = json!(form.entry().index());
        object["exits"] = form.exit().map(BlockId::index).into_iter().collect();
        for (part, block) in parts(form) {
            object[part] = json!(block.map(BlockId::index));
        }
        for (part, blocks) in jumps(form) {
            object[part] = blocks.iter().map(|block| block.index()).collect();
        }
        object
    };
    json!({"forms": forms(function).map(describe).collect::<Json>()})
}

pub(super) fn text(function: &Function) -> String {
    let mut out = String::new();
    for (routine, form) in forms(function) {
        let parts = parts(form).into_iter().filter_map(|(part, block)| Some(format!("{part} {}", block?)));
        let jumps = jumps(form)
            .into_iter()
            .filter(|(_, blocks)| !blocks.is_empty())
            .map(|(part, blocks)| format!("{part} [{}]", comma_list(blocks)));
        let place = if routine == RoutineId::main() { String::new() } else { format!(" in {routine}") };
        push_line!(out, "{}{place}: {}", name(form), comma_list(parts.chain(jumps)));
    }
    if out.is_empty() { "no loops or ifs\n".to_owned() } else { out }
}

/// The control-flow graph, each block labelled with the parts that it plays.
pub(super) fn graphs(function: &Function) -> Vec<Graph> {
    let mut graphs = function_graphs(function);
    for node in graphs.iter_mut().flat_map(|graph| &mut graph.nodes) {
        node.lines.clear();
    }
    for (routine, form) in forms(function) {
        for (part, block) in parts(form) {
            let Some(block) = block else { continue };
            let node = &mut graphs[routine.index()].nodes[block.index()];
            node.lines.push(format!("{} {part}", name(form)).into());
        }
    }
    graphs
}
