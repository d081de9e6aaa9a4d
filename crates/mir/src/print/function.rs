//! Prints whole MIR functions, as lines of text, as JSON and as graphs.

use hako_base::print::{Line, comma_list, strings};
use hako_base::{Id, Site};
use serde_json::{Value as Json, json};

use crate::print::{Graph, GraphNode, InstPrinter, labelled_edges, signature, terminator_json};
use crate::{BlockId, ControlForm, Function, Routine, Value};

fn printer<'a>(function: &'a Function, routine: &'a Routine) -> InstPrinter<'a, Value> {
    InstPrinter::new(&function.tables, &routine.operands, &routine.value_names)
}

/// The PHIs, instructions and terminator of a block, a line each.
fn block_lines(
    printer: &InstPrinter<'_, Value>,
    routine: &Routine,
    block: BlockId,
    phi_site: Site,
) -> Vec<Line> {
    let mut lines = Vec::new();
    for phi in routine.phis_of(block) {
        let inputs = routine.inputs_of(phi).iter().map(|(source, value)| format!("{source}: {value}"));
        lines.push(Line::at(
            format!("{} = phi [{}]", printer.value(phi.result), comma_list(inputs)),
            phi_site,
        ));
    }
    for inst in routine.insts_of(block) {
        lines.push(printer.line(inst));
    }
    let terminator = printer.terminator(routine.blocks[block].terminator, |target| target.to_string());
    lines.push(Line::at(terminator, routine.blocks[block].site));
    lines
}

pub fn function_lines(function: &Function) -> Vec<Line> {
    let mut out = Vec::new();
    for (id, routine) in function.routines.iter() {
        let printer = printer(function, routine);
        let inputs: Vec<_> = routine.receiver.iter().chain(&routine.params).copied().collect();
        out.push(signature(id, &printer.values(&inputs), &printer.values(&routine.captures)).into());
        out.extend(routine.host.map(|host| format!("  part of {host}").into()));
        for (block, &phi_site) in routine.phi_sites().iter() {
            out.push(format!("  {block}:").into());
            out.extend(
                block_lines(&printer, routine, block, phi_site).into_iter().map(|line| line.indented(2)),
            );
        }
    }
    out
}

pub fn function_json(function: &Function) -> Json {
    let routines: Json = function.routines.values().map(|routine| routine_json(function, routine)).collect();
    json!({"routines": routines})
}

fn routine_json(function: &Function, routine: &Routine) -> Json {
    let printer = printer(function, routine);
    let blocks: Json = routine.blocks.ids().map(|block| block_json(&printer, routine, block)).collect();
    json!({
        "receiver": routine.receiver.map(|value| value.to_string()),
        "params": strings(&routine.params),
        "captures": strings(&routine.captures),
        "names": printer.names_json(),
        "blocks": blocks,
    })
}

fn block_json(printer: &InstPrinter<'_, Value>, routine: &Routine, block: BlockId) -> Json {
    let mut phis = Vec::new();
    for phi in routine.phis_of(block) {
        let mut inputs = Vec::new();
        for (source, value) in routine.inputs_of(phi) {
            inputs.push(json!({"block": source.index(), "value": value.to_string()}));
        }
        phis.push(json!({"result": phi.result.to_string(), "inputs": inputs}));
    }
    let instructions: Json = routine.insts_of(block).iter().map(|inst| printer.inst_json(inst)).collect();
    json!({
        "id": block.index(),
        "phis": phis,
        "instructions": instructions,
        "terminator": terminator_json(routine.blocks[block].terminator, |target| json!(target.index())),
    })
}

/// A control-flow graph for each routine.
pub fn function_graphs(function: &Function) -> Vec<Graph> {
    let mut graphs = Vec::new();
    for (routine_id, routine) in function.routines.iter() {
        let printer = printer(function, routine);
        let (mut nodes, phi_sites) = (Vec::new(), routine.phi_sites());
        for (block_id, block) in routine.blocks.iter() {
            nodes.push(GraphNode {
                name: block_id.to_string(),
                lines: block_lines(&printer, routine, block_id, phi_sites[block_id]),
                is_loop_header: false,
                edges: labelled_edges(block.terminator, BlockId::index),
            });
        }
        for shape in routine.control_forms.iter().filter_map(ControlForm::as_loop) {
            nodes[shape.header.index()].is_loop_header = true;
        }
        graphs.push(Graph { name: routine_id.to_string(), nodes });
    }
    graphs
}
