//! The results of the loop analyses as JSON, with names in place of ids. Each function here is named after
//! the query that it shows. `analyses_text` turns the JSON into text.

use hako_base::print::{comma_list, literal};
use hako_base::{IdVec, LoopId, NameForm};
use hako_hir::body::{Body, Expr, LocalId, site_of};
use hako_hir::{Function, line_index};
use hako_joinir::VarId;
use hako_joinir::print::carrier_init;
use hako_queries::Db;
use hako_queries::plan::{Addend, Exits, PerLoop, PromotionKind, Update, capture_verdict};
use serde_json::{Value as Json, json};

use super::joined;

struct Names<'db> {
    body: &'db Body,
    variables: IdVec<VarId, String>,
}

impl<'db> Names<'db> {
    fn new(db: &'db dyn Db, function: Function<'db>) -> Self {
        let body = function.body(db);
        let names = hako_queries::plan::carrier_info(db, function).variable_names(body);
        Names { body, variables: names.map(|name| name.display(&body.texts)).collect() }
    }

    fn locals(&self, locals: &[LocalId]) -> Vec<String> {
        locals.iter().map(|&local| self.body.local_name(local)).collect()
    }

    fn update<V>(&self, update: Update<V>, name: impl Fn(V) -> String) -> String {
        let addend = |addend| match addend {
            Addend::Constant(value) => literal(value, &self.body.texts),
            Addend::Variable(variable) => name(variable),
            Addend::Temporary => "a temporary".to_owned(),
            Addend::Several => "any number of values".to_owned(),
        };
        match update {
            Update::Unchanged => "Unchanged".to_owned(),
            Update::Step(step) => format!("Step({step:+})"),
            Update::VaryingStep { least, most } => {
                let [least, most] =
                    [least, most].map(|bound| bound.map_or(String::new(), |step| format!("{step:+}")));
                format!("VaryingStep({least}..{most})")
            }
            Update::Subtraction(taken) => format!("Subtraction({})", addend(taken)),
            Update::Accumulation(added) => format!("Accumulation({})", addend(added)),
            Update::NumberAccumulation { base, digit } => {
                format!("NumberAccumulation(base {base}, plus {})", addend(digit))
            }
            Update::StringAppend(added) => format!("StringAppend({})", addend(added)),
            Update::Other => "Other".to_owned(),
        }
    }
}

/// Each loop's id and line, followed by the fields that `describe` gives.
fn loops<'db, T>(
    db: &'db dyn Db,
    function: Function<'db>,
    facts: &PerLoop<T>,
    describe: impl Fn(LoopId, &T) -> Json,
) -> Json {
    let lines = line_index(db, function.module(db).file(db));
    let mut objects = IdVec::filled(Json::Null, facts.len());
    for (expr_id, expr) in function.body(db).exprs.iter() {
        let &Expr::Loop(id) = expr else { continue };
        let line = lines.line_col(function.site_range(db, site_of(expr_id)).start()).line;
        objects[id] = joined(json!({"id": id.to_string(), "line": line}), describe(id, &facts[id]));
    }
    json!({"loops": objects.into_vec()})
}

pub(super) fn loop_scope<'db>(db: &'db dyn Db, function: Function<'db>) -> Json {
    let names = Names::new(db, function);
    loops(db, function, hako_queries::plan::loop_scope(db, function), |_, shape| {
        let Exits { breaks, continues, returns } = shape.exits;
        json!({
            "carriers": names.locals(&shape.carriers),
            "pinned": names.locals(&shape.pinned),
            "invariants": names.locals(&shape.invariants),
            "body_locals": names.locals(&shape.body_locals),
            "exits": {"break": breaks, "continue": continues, "return": returns},
        })
    })
}

pub(super) fn captured_env<'db>(db: &'db dyn Db, function: Function<'db>) -> Json {
    let (body, shapes) = (function.body(db), hako_queries::plan::loop_scope(db, function));
    loops(db, function, hako_queries::plan::captured_env(db, function), |id, env| {
        let captured = env
            .vars
            .iter()
            .map(|var| json!({"name": body.local_name(var.local), "value": literal(var.value, &body.texts)}));
        let mut rejected = Vec::new();
        for &local in shapes[id].carriers.iter().chain(&shapes[id].invariants) {
            let is_users_own = body.locals[local].name.form == NameForm::Written;
            if is_users_own && let Err(rejection) = capture_verdict(body, id, local) {
                rejected.push(json!({"name": body.local_name(local), "reason": rejection.reason()}));
            }
        }
        json!({"captured": captured.collect::<Json>(), "rejected": rejected})
    })
}

pub(super) fn carrier_info<'db>(db: &'db dyn Db, function: Function<'db>) -> Json {
    let names = Names::new(db, function);
    let body = names.body;
    loops(db, function, &hako_queries::plan::carrier_info(db, function).loops, |_, info| {
        let carriers = info.carriers.iter().map(|var| {
            json!({
                "name": names.variables[var.carrier.variable],
                "role": format!("{:?}", var.carrier.role),
                "init": carrier_init(var.carrier.init, &body.texts),
                "update": var.update.map(|update| names.update(update, |local| body.local_name(local))),
            })
        });
        let promoted = info.promotions().map(|(promotion, flag, value)| {
            json!({
                "name": body.local_name(promotion.local),
                "kind": format!("{:?}", promotion.kind),
                "flag": names.variables[flag],
                "value": names.variables[value],
            })
        });
        json!({"carriers": carriers.collect::<Json>(), "promoted_body_locals": promoted.collect::<Json>()})
    })
}

pub(super) fn condition_env<'db>(db: &'db dyn Db, function: Function<'db>) -> Json {
    let (names, carriers) = (Names::new(db, function), hako_queries::plan::carrier_info(db, function));
    loops(db, function, &hako_queries::plan::condition_env(db, function).loops, |id, env| {
        let captured = env
            .captured
            .iter()
            .map(|&variable| json!({"name": names.variables[variable], "role": "Condition"}));
        let mut tests = Vec::new();
        for (&(local, flag), promotion) in env.flags.iter().zip(&carriers.loops[id].promoted_body_locals) {
            let (name, flag) = (names.body.local_name(local), &names.variables[flag]);
            for test in promotion.tests.iter().rev() {
                let set = comma_list(test.set.iter().map(|&value| literal(value, &names.body.texts)));
                let question = match (promotion.kind, test.flag_if_true) {
                    (PromotionKind::DigitPos, true) => "was found".to_owned(),
                    (PromotionKind::DigitPos, false) => "was not found".to_owned(),
                    (PromotionKind::Trim, true) => format!("is one of {set}"),
                    (PromotionKind::Trim, false) => format!("is none of {set}"),
                };
                let not = if test.flag_if_true { "" } else { "!" };
                tests.push(json!({"test": format!("{name} {question}"), "reads": format!("{not}{flag}")}));
            }
        }
        json!({"captured": captured.collect::<Json>(), "tests": tests})
    })
}

pub(super) fn update_env<'db>(db: &'db dyn Db, function: Function<'db>) -> Json {
    let names = Names::new(db, function);
    let carriers = hako_queries::plan::carrier_info(db, function);
    let env = hako_queries::plan::update_env(db, function);
    let name = |variable: VarId| names.variables[variable].clone();
    loops(db, function, &env.loops, |id, updates| {
        let promoted = carriers.loops[id].promoted_body_locals.iter().map(|promotion| {
            let local = promotion.local;
            json!({"name": names.body.local_name(local), "reads": name(env.resolve(local))})
        });
        let updates = updates
            .iter()
            .map(|&(carrier, update)| json!({"name": name(carrier), "update": names.update(update, name)}));
        json!({"promoted": promoted.collect::<Json>(), "updates": updates.collect::<Json>()})
    })
}

pub(super) fn domain_plan<'db>(db: &'db dyn Db, function: Function<'db>) -> Json {
    let names = Names::new(db, function);
    loops(db, function, &hako_queries::plan::join_plan(db, function).domain, |_, plan| {
        json!({
            "pattern": format!("{:?}", plan.pattern),
            "number": plan.pattern.number(),
            "counter": plan.counter.map(|variable| &names.variables[variable]),
        })
    })
}
