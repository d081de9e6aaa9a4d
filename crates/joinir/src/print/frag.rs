//! A fragment's continuations and boundaries.

use hako_base::Id;
use hako_base::print::{Line, strings};
use hako_mir::print::{Graph, GraphNode, InstPrinter, labelled_edges, signature, terminator_json};
use serde_json::{Value as Json, json};

use crate::{Binding, ContId, ContKind, Fragment, JoinFrag, JoinModule, JoinValue};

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
    GraphNode {
        name: format!("{}({})", name(module, id), printer.values(module.params_of(id))),
        lines: continuation
            .insts
            .of(&module.insts)
            .iter()
            .map(|inst| printer.line(inst))
            .chain([terminator.into()])
            .collect(),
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
                    out.push(
                        format!(
                            "    {role} {} <- host {}",
                            printer.value(binding.join_value),
                            binding.host_value
                        )
                        .into(),
                    );
                }
            }
            for binding in &boundary.exit_bindings {
                out.push(
                    format!("    exit {} -> host {}", printer.value(binding.exit_value), binding.host_value)
                        .into(),
                );
            }
        }
        if let Some(result) = meta.expr_result {
            out.push(format!("  expr_result: {}", printer.value(result)).into());
        }
    }
    out
}

pub fn frag_json(frag: &JoinFrag) -> Json {
    let pair =
        |inside: JoinValue, host: JoinValue| json!({"join": inside.to_string(), "host": host.to_string()});
    let bindings =
        |list: &[Binding]| list.iter().map(|it| pair(it.join_value, it.host_value)).collect::<Json>();
    let routines = frag.fragments.values().map(|Fragment { module, boundaries, meta }| {
        let printer = printer(frag, module);
        let continuations = module.continuations.iter().map(|(id, continuation)| {
            let terminator = terminator_json(continuation.terminator, |edge| {
                let call = module.calls[edge];
                json!({"callee": name(module, call.callee), "args": strings(call.args.of(&module.values))})
            });
            json!({
                "name": name(module, id),
                "params": strings(module.params_of(id)),
                "instructions": continuation.insts.of(&module.insts).iter().map(|inst| printer.inst_json(inst)).collect::<Json>(),
                "terminator": terminator,
            })
        });
        let boundaries = boundaries.iter().map(|boundary| {
            json!({
                "loop": boundary.loop_id.to_string(),
                "inputs": bindings(&boundary.inputs),
                "condition_bindings": bindings(&boundary.condition_bindings),
                "exit_bindings": boundary.exit_bindings.iter().map(|it| pair(it.exit_value, it.host_value)).collect::<Json>(),
            })
        });
        json!({
            "inputs": strings(module.inputs()),
            "names": printer.names_json(),
            "continuations": continuations.collect::<Json>(),
            "boundaries": boundaries.collect::<Json>(),
            "expr_result": meta.expr_result.map(|result| result.to_string()),
        })
    });
    json!({"routines": routines.collect::<Json>()})
}
