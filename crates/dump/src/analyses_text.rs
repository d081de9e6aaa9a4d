//! The facts about loops as text. It is made from their JSON, so that the two cannot differ.

use hako_base::print::{comma_list, strings};
use hako_base::push_line;
use serde_json::Value as Json;

use super::Phase;

pub(super) fn text(phase: Phase, function_facts: &Json) -> String {
    let mut out = String::new();
    for facts in items(&function_facts["loops"]) {
        let heading = format!("{} at line {}", plain(&facts["id"]), facts["line"]);
        let lines = match phase {
            Phase::LoopScope => loop_scope(facts),
            Phase::CapturedEnv => captured_env(facts),
            Phase::CarrierInfo => carrier_info(facts),
            Phase::ConditionEnv => condition_env(facts),
            Phase::UpdateEnv => update_env(facts),
            _ => domain_plan(facts),
        };
        push_line!(out, "{heading}{}", if lines.is_empty() { ": nothing" } else { "" });
        for line in lines {
            push_line!(out, "  {line}");
        }
    }
    if out.is_empty() && phase != Phase::JoinPlan { "no loops\n".to_owned() } else { out }
}

fn loop_scope(facts: &Json) -> Vec<String> {
    let mut table = Vec::new();
    for key in ["carriers", "pinned", "invariants", "body_locals"] {
        let names = comma_list(items(&facts[key]).map(plain));
        if !names.is_empty() {
            table.push(vec![format!("{}:", key.replace('_', " ")), names]);
        }
    }
    let mut exits = Vec::new();
    for (kind, count) in facts["exits"].as_object().into_iter().flatten() {
        if *count != 0 {
            exits.push(format!("{count} {kind}"));
        }
    }
    if !exits.is_empty() {
        table.push(vec!["exits:".to_owned(), comma_list(exits)]);
    }
    aligned(table)
}

fn captured_env(facts: &Json) -> Vec<String> {
    let mut lines = Vec::new();
    for [name, value] in rows(&facts["captured"], ["name", "value"]) {
        lines.push(format!("{name} = {value} is captured"));
    }
    for [name, reason] in rows(&facts["rejected"], ["name", "reason"]) {
        lines.push(format!("{name} is not captured: {reason}"));
    }
    lines
}

fn carrier_info(facts: &Json) -> Vec<String> {
    let carriers = rows(&facts["carriers"], ["name", "role", "init", "update"]);
    let mut table: Vec<Vec<String>> = carriers.map(strings).collect();
    if !table.is_empty() {
        table.insert(0, strings(["carrier", "role", "init", "update"]));
    }
    let mut lines = aligned(table);
    for [name, kind, flag, value] in rows(&facts["promoted_body_locals"], ["name", "kind", "flag", "value"]) {
        lines.push(format!("{name} is promoted by {kind} to {flag} and {value}"));
    }
    lines
}

fn condition_env(facts: &Json) -> Vec<String> {
    let mut lines = Vec::new();
    for [name, role] in rows(&facts["captured"], ["name", "role"]) {
        lines.push(format!("{name} has the {role} role"));
    }
    for [test, reads] in rows(&facts["tests"], ["test", "reads"]) {
        lines.push(format!("the test that {test} reads {reads}"));
    }
    lines
}

fn update_env(facts: &Json) -> Vec<String> {
    let mut lines = Vec::new();
    for [name, reads] in rows(&facts["promoted"], ["name", "reads"]) {
        lines.push(format!("{name} means {reads}"));
    }
    for [name, update] in rows(&facts["updates"], ["name", "update"]) {
        lines.push(format!("update of {name}: {update}"));
    }
    lines
}

fn domain_plan(facts: &Json) -> Vec<String> {
    let number = facts["number"].as_u64().map(|number| format!("{number}, ")).unwrap_or_default();
    let mut lines = vec![format!("pattern: {number}{}", plain(&facts["pattern"]))];
    if let Some(counter) = facts["counter"].as_str() {
        lines.push(format!("counter: {counter}"));
    }
    lines
}

fn items(array: &Json) -> impl Iterator<Item = &Json> {
    array.as_array().into_iter().flatten()
}

/// A JSON string without its quotes. Anything else, such as null, is empty.
fn plain(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

/// For each object of an array, the strings under these keys.
fn rows<'a, const N: usize>(objects: &'a Json, keys: [&str; N]) -> impl Iterator<Item = [&'a str; N]> {
    items(objects).map(move |object| keys.map(|key| plain(&object[key])))
}

/// The rows of a table as lines, with each column padded to its widest cell and two spaces more.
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
