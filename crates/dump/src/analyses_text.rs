//! The facts about loops as text. It is made from their JSON, so that the two cannot differ.

use hako_base::print::comma_list;
use hako_base::push_line;
use serde_json::Value as Json;

use super::Phase;

pub(super) fn text(phase: Phase, facts: &Json) -> String {
    let mut out = String::new();
    for it in items(&facts["loops"]) {
        let heading = format!("{} at line {}", plain(&it["id"]), it["line"]);
        let lines = match phase {
            Phase::LoopScope => loop_scope(it),
            Phase::CapturedEnv => captured_env(it),
            Phase::CarrierInfo => carrier_info(it),
            Phase::ConditionEnv => condition_env(it),
            Phase::UpdateEnv => update_env(it),
            _ => domain_plan(it),
        };
        push_line!(out, "{heading}{}", if lines.is_empty() { ": nothing" } else { "" });
        lines.iter().for_each(|line| push_line!(out, "  {line}"));
    }
    if out.is_empty() && phase != Phase::JoinPlan { "no loops\n".to_owned() } else { out }
}

fn loop_scope(it: &Json) -> Vec<String> {
    let lists = ["carriers", "pinned", "invariants", "body_locals"]
        .map(|key| (key.replace('_', " "), comma_list(items(&it[key]).map(plain))));
    let exits = it["exits"].as_object().into_iter().flatten().filter(|(_, count)| **count != 0);
    let exits = ("exits".to_owned(), comma_list(exits.map(|(kind, count)| format!("{count} {kind}"))));
    let rows = lists.into_iter().chain([exits]).filter(|(_, list)| !list.is_empty());
    aligned(rows.map(|(key, list)| vec![format!("{key}:"), list]).collect())
}

fn captured_env(it: &Json) -> Vec<String> {
    let captured = rows(&it["captured"], &["name", "value"], |f| format!("{} = {} is captured", f[0], f[1]));
    let rejected =
        rows(&it["rejected"], &["name", "reason"], |f| format!("{} is not captured: {}", f[0], f[1]));
    [captured, rejected].concat()
}

fn carrier_info(it: &Json) -> Vec<String> {
    let columns = ["name", "role", "init", "update"];
    let mut table: Vec<_> = items(&it["carriers"]).map(|row| fields(row, &columns)).collect();
    if !table.is_empty() {
        table.insert(0, ["carrier", "role", "init", "update"].map(String::from).into());
    }
    let promoted = rows(&it["promoted_body_locals"], &["name", "kind", "flag", "value"], |f| {
        format!("{} is promoted by {} to {} and {}", f[0], f[1], f[2], f[3])
    });
    [aligned(table), promoted].concat()
}

fn condition_env(it: &Json) -> Vec<String> {
    let captured = rows(&it["captured"], &["name", "role"], |f| format!("{} has the {} role", f[0], f[1]));
    let tests = rows(&it["tests"], &["test", "reads"], |f| format!("the test that {} reads {}", f[0], f[1]));
    [captured, tests].concat()
}

fn update_env(it: &Json) -> Vec<String> {
    let promoted = rows(&it["promoted"], &["name", "reads"], |f| format!("{} means {}", f[0], f[1]));
    let updates = rows(&it["updates"], &["name", "update"], |f| format!("update of {}: {}", f[0], f[1]));
    [promoted, updates].concat()
}

fn domain_plan(it: &Json) -> Vec<String> {
    let number = it["number"].as_u64().map(|number| format!("{number}, ")).unwrap_or_default();
    let counter = it["counter"].as_str().map(|name| format!("counter: {name}"));
    [format!("pattern: {number}{}", plain(&it["pattern"]))].into_iter().chain(counter).collect()
}

fn items(array: &Json) -> impl Iterator<Item = &Json> {
    array.as_array().into_iter().flatten()
}

fn plain(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

fn fields(object: &Json, keys: &[&str]) -> Vec<String> {
    keys.iter().map(|&key| plain(&object[key]).to_owned()).collect()
}

/// A line for each object, made from the values of its `keys`.
fn rows(objects: &Json, keys: &[&str], line: impl Fn(&[String]) -> String) -> Vec<String> {
    items(objects).map(|object| line(&fields(object, keys))).collect()
}

fn aligned(table: Vec<Vec<String>>) -> Vec<String> {
    let width = |column: usize| table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..table.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let padded = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| cell.clone() + &" ".repeat(width + 2 - cell.chars().count()));
        padded.collect::<String>().trim_end().to_owned()
    };
    table.iter().map(line).collect()
}
