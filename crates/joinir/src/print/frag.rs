//! Prints JoinIR, with its continuations and boundaries, as lines of text, as JSON and as graphs.

use hako_base::Id;
use hako_base::print::{Line, strings};
use hako_mir::print::{Graph, GraphNode, InstPrinter, labelled_edges, signature, terminator_json};
use serde_json::{Value as Json, json};

use crate::{
    Binding, ContId, ContKind, ExitBinding, Fragment, JoinFrag, JoinInlineBoundary, JoinModule, JoinValue,
};

type Printer<'a> = InstPrinter<'a, JoinValue>;

fn printer<'a>(frag: &'a JoinFrag, module: &'a JoinModule) -> Printer<'a> {
    InstPrinter::new(&frag.tables, &module.values, &module.value_names)
}

fn name(module: &JoinModule, continuation: ContId) -> String {
    let kind = match module.continuations[continuation].kind {
        ContKind::Entry => "entry",
        ContKind::LoopStep => "loop_step",
        ContKind::Body => "k_body",
        ContKind::Continue => "k_continue",
        ContKind::Exit => "k_exit",
        ContKind::Then => "k_then",
        ContKind::Else => "k_else",
        ContKind::Next => "k_next",
        ContKind::Join => "k_join",
        ContKind::Handler => "k_handler",
        ContKind::Return => "k_return",
    };
    format!("{kind}.{}", continuation.index())
}

fn node(printer: &Printer<'_>, module: &JoinModule, id: ContId) -> GraphNode {
    let continuation = &module.continuations[id];
    let terminator = printer.terminator(continuation.terminator, |edge| {
        let call = module.calls[edge];
        format!("{}({})", name(module, call.callee), printer.values(call.args.of(&module.values)))
    });
    let insts = continuation.insts.of(&module.insts);
    let mut lines: Vec<Line> = insts.iter().map(|inst| printer.line(inst)).collect();
    lines.push(Line::at(terminator, continuation.site));
    GraphNode {
        name: format!("{}({})", name(module, id), printer.values(module.params_of(id))),
        lines,
        is_loop_header: continuation.kind == ContKind::LoopStep,
        edges: labelled_edges(continuation.terminator, |edge| module.calls[edge].callee.index()),
    }
}

pub fn frag_graphs(frag: &JoinFrag) -> Vec<Graph> {
    let graphs = frag.fragments.iter().map(|(id, Fragment { module, .. })| {
        let printer = printer(frag, module);
        Graph {
            name: id.to_string(),
            nodes: module.continuations.ids().map(|id| node(&printer, module, id)).collect(),
        }
    });
    graphs.collect()
}

pub fn frag_lines(frag: &JoinFrag) -> Vec<Line> {
    let mut out = Vec::new();
    for (id, Fragment { module, boundaries, meta }) in frag.fragments.iter() {
        let printer = printer(frag, module);
        let inputs: Vec<_> = module.receiver.iter().chain(&module.params).copied().collect();
        out.push(signature(id, &printer.values(&inputs), &printer.values(&module.captures)).into());
        for node in module.continuations.ids().map(|id| node(&printer, module, id)) {
            out.push(format!("  {}:", node.name).into());
            out.extend(node.lines.into_iter().map(|line| line.indented(2)));
        }
        for boundary in boundaries {
            out.push(format!("  boundary of {}:", boundary.loop_id).into());
            for (role, bindings) in [("input", &boundary.inputs), ("condition", &boundary.condition_bindings)]
            {
                for binding in bindings {
                    let inside = printer.value(binding.join_value);
                    out.push(format!("    {role} {inside} <- host {}", binding.host_value).into());
                }
            }
            for binding in &boundary.exit_bindings {
                let inside = printer.value(binding.exit_value);
                out.push(format!("    exit {inside} -> host {}", binding.host_value).into());
            }
        }
        if let Some(result) = meta.expr_result {
            out.push(format!("  expr_result: {}", printer.value(result)).into());
        }
    }
    out
}

pub fn frag_json(frag: &JoinFrag) -> Json {
    let routines: Json = frag.fragments.values().map(|fragment| fragment_json(frag, fragment)).collect();
    json!({"routines": routines})
}

fn fragment_json(frag: &JoinFrag, Fragment { module, boundaries, meta }: &Fragment) -> Json {
    let printer = printer(frag, module);
    let continuations = module.continuations.ids().map(|id| continuation_json(&printer, module, id));
    json!({
        "inputs": strings(module.inputs()),
        "names": printer.names_json(),
        "continuations": continuations.collect::<Json>(),
        "boundaries": boundaries.iter().map(boundary_json).collect::<Json>(),
        "expr_result": meta.expr_result.map(|result| result.to_string()),
    })
}

fn continuation_json(printer: &Printer<'_>, module: &JoinModule, id: ContId) -> Json {
    let continuation = &module.continuations[id];
    let instructions = continuation.insts.of(&module.insts).iter().map(|inst| printer.inst_json(inst));
    let terminator = terminator_json(continuation.terminator, |edge| {
        let call = module.calls[edge];
        json!({"callee": name(module, call.callee), "args": strings(call.args.of(&module.values))})
    });
    json!({
        "name": name(module, id),
        "params": strings(module.params_of(id)),
        "instructions": instructions.collect::<Json>(),
        "terminator": terminator,
    })
}

fn boundary_json(boundary: &JoinInlineBoundary) -> Json {
    let pair =
        |inside: JoinValue, host: JoinValue| json!({"join": inside.to_string(), "host": host.to_string()});
    let entry = |binding: &Binding| pair(binding.join_value, binding.host_value);
    let exit = |binding: &ExitBinding| pair(binding.exit_value, binding.host_value);
    json!({
        "loop": boundary.loop_id.to_string(),
        "inputs": boundary.inputs.iter().map(entry).collect::<Json>(),
        "condition_bindings": boundary.condition_bindings.iter().map(entry).collect::<Json>(),
        "exit_bindings": boundary.exit_bindings.iter().map(exit).collect::<Json>(),
    })
}
