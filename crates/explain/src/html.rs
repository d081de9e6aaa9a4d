//! One self-contained page: the source beside each phase.
//!
//! Each element that came from a source line has that line's number in a `data-line` attribute, by which the
//! script lights them together. The user's text appears only as escaped content, never in an attribute, a style
//! or the script.

mod graph;

use hako_base::print::Line;
use hako_base::{Id, LoopId, RoutineId, push_line};
use hako_hir::body::Loop;
use hako_hir::{Function, Module};
use hako_mir::print::function_graphs;
use hako_queries::{Db, Phase, merged_mir};
use hako_report::shown_path;
use hako_syntax::{Element, Node, SyntaxKind};
use html_escape::encode_text;

use crate::loops::{self, Subject};

/// Gives a function's text in one phase. Showing bytecode takes the VM, which this crate does without.
pub type Dump = for<'db> fn(&'db dyn Db, Function<'db>, Phase) -> Vec<Line>;

/// The functions must be in one file of `program`, which has no errors.
pub fn page<'db>(db: &'db dyn Db, program: Module, functions: &[Function<'db>], dump: Dump) -> String {
    let file = functions.first().map_or(program, |function| function.module(db)).file(db);
    let subjects: Vec<_> = functions.iter().map(|&function| Subject::new(db, function)).collect();
    let mut source = String::new();
    for (text, number) in file.contents(db).shown().lines().zip(1..) {
        source += &row(text, Some(number));
    }

    let mut panels = vec![("loops", panel(&subjects, loop_reports)), ("graph", panel(&subjects, graphs))];
    // Explaining a program does not run it.
    for &phase in Phase::ALL.iter().filter(|&&phase| phase != Phase::ExecutedValue) {
        panels.push((phase.name(), panel(&subjects, |subject| listing(subject, phase, dump))));
    }
    let (mut tabs, mut sections) = (String::new(), String::new());
    for (name, contents) in panels {
        let legend = if name == "graph" { graph::LEGEND } else { "" };
        let contents = if contents.is_empty() { loops::NO_LOOPS } else { &contents };
        push_line!(tabs, r##"<a href="#{name}">{name}</a>"##);
        push_line!(sections, r#"<section data-panel="{name}" hidden>{legend}{contents}</section>"#);
    }
    format!(
        include_str!("html/page.html"),
        title = encode_text(&shown_path(db, file)),
        style = include_str!("html/page.css"),
        script = include_str!("html/page.js"),
        source = source,
        tabs = tabs,
        sections = sections,
    )
}

/// Leaves out the functions of which there is nothing to show.
fn panel<'db>(subjects: &[Subject<'db>], contents: impl Fn(Subject<'db>) -> String) -> String {
    let mut out = String::new();
    for &subject in subjects {
        let contents = contents(subject);
        if !contents.is_empty() {
            push_line!(
                out,
                "<h2>{}</h2>\n{contents}",
                encode_text(&subject.function.key(subject.db).to_string())
            );
        }
    }
    out
}

/// The attribute that ties an element to a source line.
fn link(line: Option<u32>) -> String {
    line.map_or(String::new(), |line| format!(r#" data-line="{line}""#))
}

fn row(text: &str, line: Option<u32>) -> String {
    format!("<div{}>{}</div>\n", link(line), encode_text(text))
}

fn loop_reports(subject: Subject<'_>) -> String {
    let mut out = String::new();
    for report in loops::reports(subject.db, subject.function) {
        push_line!(out, "<h3{}>{}</h3><dl>", link(Some(report.line)), encode_text(&report.head));
        for (topic, notes) in &report.topics {
            push_line!(out, "<dt>{topic}</dt>");
            notes
                .iter()
                .for_each(|note| push_line!(out, "<dd{}>{}</dd>", link(note.line), encode_text(&note.text)));
        }
        out += "</dl>";
    }
    out
}

fn graphs(subject: Subject<'_>) -> String {
    let mir = merged_mir(subject.db, subject.function);
    let mut out = String::new();
    for ((id, routine), graph) in mir.routines.iter().zip(function_graphs(mir)) {
        if id != RoutineId::main() {
            push_line!(out, "<h3>closure {id}</h3>");
        }
        out += &graph::draw(subject, routine, &graph);
    }
    out
}

/// A phase's dump, each line tied to the source line that it came from.
fn listing(subject: Subject<'_>, phase: Phase, dump: Dump) -> String {
    let Subject { db, function, .. } = subject;
    let lines = dump(db, function, phase);
    if phase == Phase::Parse {
        let definition = function.definition(db);
        let root = Node::new(definition.green(db), definition.offset(db));
        let elements = [Element::Node(root)].into_iter().chain(root.descendants());
        // The dump has one line for each element of the tree but white space.
        let rows = lines.iter().zip(elements.filter(|element| element.kind() != SyntaxKind::Whitespace));
        return rows
            .map(|(line, element)| row(&line.text, Some(subject.line_at(element.range().start()))))
            .collect();
    }
    // The dumps of loop facts give no sites. Each has a heading such as `loop0 at line 3`, and the indented lines
    // below it are linked to that loop.
    let mut current_loop = None;
    let rows = lines.iter().map(|line| {
        if !line.text.starts_with(' ') {
            let number = line.text.strip_prefix("loop").and_then(|rest| rest.split(' ').next()?.parse().ok());
            current_loop =
                number.and_then(|number| subject.body.loops.get(LoopId::new(number))).map(Loop::site);
        }
        row(&line.text, line.site.or(current_loop).map(|site| subject.line(site)))
    });
    rows.collect()
}
