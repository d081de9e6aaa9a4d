//! Whole MIR functions.

use hako_base::print::{Line, comma_list, strings};
use hako_base::{Id, RoutineId};
use serde_json::{Value as Json, json};

use crate::print::{Graph, GraphNode, InstPrinter, labelled_edges, signature, terminator_json};
use crate::{Block, BlockId, ControlForm, Function, Routine, Value};

fn printer<'a>(function: &'a Function, routine: &'a Routine) -> InstPrinter<'a, Value> {
    InstPrinter::new(&function.tables, &routine.operands, &routine.value_names)
}

/// The PHIs, instructions and terminator of a block, a line each.
fn block_lines(printer: &InstPrinter<'_, Value>, routine: &Routine, block: BlockId) -> Vec<Line> {
    let phis = routine.phis_of(block).iter().map(|phi| {
        let inputs = routine.inputs_of(phi).iter().map(|(source, value)| format!("{source}: {value}"));
        format!("{} = phi [{}]", printer.value(phi.result), comma_list(inputs)).into()
    });
    let insts = routine.insts_of(block).iter().map(|inst| printer.line(inst));
    let terminator = printer.terminator(routine.blocks[block].terminator, |target| target.to_string());
    phis.chain(insts).chain([terminator.into()]).collect()
}

pub fn function_lines(function: &Function) -> Vec<Line> {
    let mut out = Vec::new();
    for (id, routine) in function.routines.iter() {
        let printer = printer(function, routine);
        let inputs: Vec<_> = routine.receiver.iter().chain(&routine.params).copied().collect();
        out.push(signature(id, &printer.values(&inputs), &printer.values(&routine.captures)).into());
        for block in routine.blocks.ids() {
            out.push(format!("  {block}:").into());
            out.extend(block_lines(&printer, routine, block).into_iter().map(|line| line.indented(2)));
        }
    }
    out
}

pub fn function_json(function: &Function) -> Json {
    let routines = function.routines.values().map(|routine| {
        let printer = printer(function, routine);
        let blocks = routine.blocks.iter().map(|(id, block)| {
            let phis = routine.phis_of(id).iter().map(|phi| {
                let inputs = routine.inputs_of(phi).iter();
                let inputs = inputs.map(|(source, value)| json!({"block": source.index(), "value": value.to_string()}));
                json!({"result": phi.result.to_string(), "inputs": inputs.collect::<Json>()})
            });
            json!({
                "id": id.index(),
                "phis": phis.collect::<Json>(),
                "instructions": routine.insts_of(id).iter().map(|inst| printer.inst_json(inst)).collect::<Json>(),
                "terminator": terminator_json(block.terminator, |target| json!(target.index())),
            })
        });
        json!({
            "receiver": routine.receiver.map(|value| value.to_string()),
            "params": strings(&routine.params),
            "captures": strings(&routine.captures),
            "names": printer.names_json(),
            "blocks": blocks.collect::<Json>(),
        })
    });
    json!({"routines": routines.collect::<Json>()})
}

pub fn function_graphs(function: &Function) -> Vec<Graph> {
    let graph = |(id, routine): (RoutineId, &Routine)| {
        let printer = printer(function, routine);
        let node = |(id, block): (BlockId, &Block)| GraphNode {
            name: id.to_string(),
            lines: block_lines(&printer, routine, id),
            is_loop_header: false,
            edges: labelled_edges(block.terminator, BlockId::index),
        };
        let mut nodes: Vec<_> = routine.blocks.iter().map(node).collect();
        for shape in routine.control_forms.iter().filter_map(ControlForm::as_loop) {
            nodes[shape.header.index()].is_loop_header = true;
        }
        Graph { name: id.to_string(), nodes }
    };
    function.routines.iter().map(graph).collect()
}
