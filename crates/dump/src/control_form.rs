//! A function's loops and ifs, by their blocks.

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
        ControlForm::Loop(it) => {
            vec![
                ("preheader", Some(it.preheader)),
                ("header", Some(it.header)),
                ("body", it.body),
                ("latch", it.latch),
                ("exit", it.exit),
            ]
        }
        ControlForm::If(it) => {
            vec![
                ("cond_block", Some(it.cond_block)),
                ("then_block", Some(it.then_block)),
                ("else_block", it.else_block),
                ("merge_block", it.merge_block),
            ]
        }
    }
}

fn jumps(form: &ControlForm<BlockId>) -> impl Iterator<Item = (&'static str, &[BlockId])> {
    form.as_loop().into_iter().flat_map(|it| {
        [("continue_targets", &it.continue_targets[..]), ("break_targets", &it.break_targets[..])]
    })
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
        parts(form).into_iter().for_each(|(part, block)| object[part] = json!(block.map(BlockId::index)));
        jumps(form)
            .for_each(|(part, blocks)| object[part] = blocks.iter().map(|block| block.index()).collect());
        object
    };
    json!({"forms": forms(function).map(describe).collect::<Json>()})
}

pub(super) fn text(function: &Function) -> String {
    let mut out = String::new();
    for (routine, form) in forms(function) {
        let parts = parts(form).into_iter().filter_map(|(part, block)| Some(format!("{part} {}", block?)));
        let jumps = jumps(form)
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
    graphs.iter_mut().flat_map(|graph| &mut graph.nodes).for_each(|node| node.lines.clear());
    for (routine, form) in forms(function) {
        for (part, block) in parts(form).into_iter().filter_map(|(part, block)| Some((part, block?))) {
            graphs[routine.index()].nodes[block.index()].lines.push(format!("{} {part}", name(form)).into());
        }
    }
    graphs
}
