//! A `CorePlan` as an indented tree, and as JSON.

use std::collections::HashMap;

use hako_base::print::{Line, comma_list, literal, strings};
use hako_base::{IdVec, Literal, Site, Span, Text, TextId};
use hako_mir::print::{describe, inst_text, signature};
use serde_json::{Value as Json, json};

use crate::{
    Branch, CarrierInit, Condition, CorePlan, Effect, ExitKind, IfPlan, LoopPlan, Operand, Step, VarId,
};

pub fn carrier_init(init: CarrierInit, texts: &IdVec<TextId, Text>) -> String {
    match init {
        CarrierInit::FromHost => "FromHost".to_owned(),
        CarrierInit::Const(Literal::Bool(value)) => format!("BoolConst({value})"),
        CarrierInit::Const(value) => format!("Const({})", literal(value, texts)),
    }
}

pub fn plan_lines(plan: &CorePlan) -> Vec<Line> {
    let mut printer = TextPrinter { names: Names::new(plan), out: Vec::new(), depth: 0 };
    for (id, routine) in plan.routines.iter() {
        let inputs = printer.names.variables(routine.receiver.iter().chain(&routine.params));
        let captures = printer.names.variables(&routine.captures);
        printer.block(&signature(id, &comma_list(inputs), &comma_list(captures)), &routine.body);
    }
    printer.out
}

pub fn plan_json(plan: &CorePlan) -> Json {
    let names = Names::new(plan);
    let routines = plan.routines.values().map(|routine| {
        json!({
            "receiver": routine.receiver.map(|variable| &names.variables[variable]),
            "params": names.variables(&routine.params),
            "captures": names.variables(&routine.captures),
            "body": names.steps_json(&routine.body),
        })
    });
    json!({"routines": routines.collect::<Json>()})
}

/// Names for a plan's variables, with a mark on each that repeats an earlier one: `i`, `i'2`.
struct Names<'a> {
    plan: &'a CorePlan,
    variables: IdVec<VarId, String>,
}

impl<'a> Names<'a> {
    fn new(plan: &'a CorePlan) -> Self {
        let mut times_seen: HashMap<String, usize> = HashMap::new();
        let mut variables = IdVec::with_capacity(plan.variables.len());
        for name in plan.variables.values() {
            // A variable without a name holds a temporary.
            let name = name.map_or("held".to_owned(), |name| name.display(&plan.tables.texts));
            let count = times_seen.entry(name.clone()).or_default();
            *count += 1;
            variables.push(if *count == 1 { name } else { format!("{name}'{count}") });
        }
        Names { plan, variables }
    }

    fn variables<'v>(&self, variables: impl IntoIterator<Item = &'v VarId>) -> Vec<String> {
        variables.into_iter().map(|&variable| self.variables[variable].clone()).collect()
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Value(value) => value.to_string(),
            Operand::Variable(variable) => self.variables[variable].clone(),
        }
    }

    fn operands(&self, operands: Span<Operand>) -> Vec<String> {
        operands.of(&self.plan.operands).iter().map(|&operand| self.operand(operand)).collect()
    }

    fn steps_json(&self, steps: &[Step]) -> Json {
        steps.iter().map(|step| self.step_json(step)).collect()
    }

    fn step_json(&self, step: &Step) -> Json {
        match step {
            Step::Effect(effect) => self.effect_json(*effect),
            Step::Exit(ExitKind::Return(value), _) => {
                json!({"step": "return", "value": self.operand(*value)})
            }
            Step::Exit(ExitKind::Break, _) => json!({"step": "break"}),
            Step::Exit(ExitKind::Continue, _) => json!({"step": "continue"}),
            Step::Exit(ExitKind::Kont(kont, results), _) => {
                json!({"step": "kont", "kont": kont.to_string(), "results": self.operands(*results)})
            }
            Step::If(plan) => {
                let arms = plan.arms.iter().map(|arm| {
                    let (when, then) = (self.condition_json(&arm.condition), self.branch_json(&arm.then));
                    json!({"when": when, "then": then})
                });
                json!({
                    "step": "if",
                    "arms": arms.collect::<Json>(),
                    "else": plan.otherwise.as_ref().map(|branch| self.branch_json(branch)),
                    "assigns": self.variables(&plan.assigns),
                    "result": plan.result.map(|result| result.to_string()),
                })
            }
            Step::Loop(plan) => json!({
                "step": "loop",
                "id": plan.id.to_string(),
                "carriers": self.variables(plan.carriers.iter().map(|carrier| &carrier.variable)),
                "captured": self.variables(&plan.captured),
                "inputs": self.variables(&plan.inputs),
                "test": plan.test.as_ref().map(|test| self.condition_json(test)),
                "body": self.steps_json(&plan.body),
                "then": self.steps_json(&plan.step),
            }),
            Step::Region(plan) => json!({
                "step": "region",
                "kont": plan.kont.to_string(),
                "guarded": plan.is_guarded,
                "body": self.steps_json(&plan.body),
                "assigns": self.variables(&plan.assigns),
                "results": strings(&plan.results),
            }),
        }
    }

    fn effect_json(&self, effect: Effect) -> Json {
        let set = |step, variable: VarId, value| {
            let (variable, value) = (&self.variables[variable], self.operand(value));
            json!({"step": step, "variable": variable, "value": value})
        };
        match effect {
            Effect::Compute { op, result, operands, .. } => {
                let (op, detail) = describe(op, &self.plan.tables);
                let result = result.map(|result| result.to_string());
                json!({"step": "compute", "op": op, "detail": detail, "result": result, "operands": self.operands(operands)})
            }
            Effect::Read { result, variable } => {
                json!({"step": "read", "result": result.to_string(), "variable": self.variables[variable]})
            }
            Effect::Declare { variable, value } => set("declare", variable, value),
            Effect::Assign { variable, value } => set("assign", variable, value),
            Effect::Nothing => json!({"step": "nothing"}),
        }
    }

    fn branch_json(&self, branch: &Branch) -> Json {
        json!({"steps": self.steps_json(&branch.steps), "yields": branch.yields.map(|value| self.operand(value))})
    }

    fn condition_json(&self, condition: &Condition) -> Json {
        let each = |parts: &[Condition]| parts.iter().map(|part| self.condition_json(part)).collect::<Json>();
        match condition {
            Condition::Test { steps, value, expected, .. } => {
                json!({"steps": self.steps_json(steps), "test": self.operand(*value), "expected": expected})
            }
            Condition::All { parts, .. } => json!({"all": each(parts)}),
            Condition::Any { parts, .. } => json!({"any": each(parts)}),
        }
    }
}

struct TextPrinter<'a> {
    names: Names<'a>,
    out: Vec<Line>,
    depth: usize,
}

impl TextPrinter<'_> {
    fn line(&mut self, line: &str) {
        self.out.push(Line::from(line.to_owned()).indented(self.depth));
    }

    fn line_at(&mut self, text: String, site: Site) {
        self.out.push(Line::at(text, site).indented(self.depth));
    }

    fn nested(&mut self, head: &str, contents: impl FnOnce(&mut Self)) {
        self.line(head);
        self.indented(contents);
    }

    fn indented(&mut self, contents: impl FnOnce(&mut Self)) {
        self.depth += 1;
        contents(self);
        self.depth -= 1;
    }

    fn block(&mut self, head: &str, steps: &[Step]) {
        self.nested(head, |this| this.steps(steps));
    }

    /// ` label(a, b)`, or nothing for an empty list.
    fn list<'v>(&self, label: &str, variables: impl IntoIterator<Item = &'v VarId>) -> String {
        let names = self.names.variables(variables);
        if names.is_empty() { String::new() } else { format!(" {label}({})", comma_list(names)) }
    }

    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Effect(effect) => {
                    let site = match effect {
                        Effect::Compute { site, .. } => site.visible(),
                        // These follow the step that computes their value.
                        Effect::Declare { value: Operand::Value(_), .. }
                        | Effect::Assign { value: Operand::Value(_), .. } => {
                            self.out.last().and_then(|line| line.site)
                        }
                        _ => None,
                    };
                    self.out.push(Line { text: self.effect(*effect), site }.indented(self.depth))
                }
                Step::Exit(kind, site) => self.line_at(self.exit(*kind), *site),
                Step::If(plan) => self.if_plan(plan),
                Step::Loop(plan) => self.loop_plan(plan),
                Step::Region(plan) => {
                    let results = if plan.results.is_empty() {
                        String::new()
                    } else {
                        comma_list(&plan.results) + " = "
                    };
                    let kind = if plan.is_guarded { "guarded" } else { "region" };
                    let head =
                        format!("{results}{kind} {}{}", plan.kont, self.list("assigns", &plan.assigns));
                    self.block(&head, &plan.body);
                }
            }
        }
    }

    fn effect(&self, effect: Effect) -> String {
        let names = &self.names;
        match effect {
            Effect::Compute { op, result, operands, .. } => {
                let result = result.map(|result| result.to_string());
                inst_text(op, &names.plan.tables, result, &comma_list(names.operands(operands)))
            }
            Effect::Read { result, variable } => format!("{result} = read {}", names.variables[variable]),
            Effect::Declare { variable, value } => {
                format!("local {} = {}", names.variables[variable], names.operand(value))
            }
            Effect::Assign { variable, value } => {
                format!("{} = {}", names.variables[variable], names.operand(value))
            }
            Effect::Nothing => "nothing".to_owned(),
        }
    }

    fn exit(&self, kind: ExitKind) -> String {
        match kind {
            ExitKind::Return(value) => format!("return {}", self.names.operand(value)),
            ExitKind::Break => "break".to_owned(),
            ExitKind::Continue => "continue".to_owned(),
            ExitKind::Kont(kont, results) => {
                format!("leave {kont}({})", comma_list(self.names.operands(results)))
            }
        }
    }

    fn condition(&mut self, condition: &Condition) {
        let (head, parts) = match condition {
            Condition::Test { steps, value, expected, site } => {
                self.steps(steps);
                let not = if *expected { "" } else { "!" };
                self.line_at(format!("test {not}{}", self.names.operand(*value)), *site);
                return;
            }
            Condition::All { parts, .. } => ("all", parts),
            Condition::Any { parts, .. } => ("any", parts),
        };
        self.nested(head, |this| {
            for part in parts {
                this.condition(part);
            }
        });
    }

    fn branch(&mut self, head: &str, branch: &Branch) {
        self.nested(head, |this| {
            this.steps(&branch.steps);
            if let Some(value) = branch.yields {
                this.line(&format!("yield {}", this.names.operand(value)));
            }
        });
    }

    fn if_plan(&mut self, plan: &IfPlan) {
        let result = plan.result.map(|result| format!("{result} = ")).unwrap_or_default();
        let first_head = format!("{result}if{}", self.list("assigns", &plan.assigns));
        for (index, arm) in plan.arms.iter().enumerate() {
            let head = if index == 0 { &first_head } else { "else if" };
            self.nested(head, |this| this.condition(&arm.condition));
            self.branch("then", &arm.then);
        }
        if let Some(branch) = &plan.otherwise {
            self.branch("else", branch);
        }
    }

    fn loop_plan(&mut self, plan: &LoopPlan) {
        let carriers = self.list("carries", plan.carriers.iter().map(|carrier| &carrier.variable));
        let (captured, inputs) = (self.list("captures", &plan.captured), self.list("reads", &plan.inputs));
        self.line_at(format!("{}{carriers}{captured}{inputs}", plan.id), plan.site);
        self.indented(|this| {
            if let Some(test) = &plan.test {
                this.nested("while", |this| this.condition(test));
            }
            this.block("do", &plan.body);
            if !plan.step.is_empty() {
                this.block("step", &plan.step);
            }
        });
    }
}
