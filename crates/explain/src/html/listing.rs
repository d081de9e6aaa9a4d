//! The panel of a phase: its dump, with each row tied to the source line that it came from.

use hako_base::print::Line;
use hako_base::{Id, LoopId};
use hako_hir::body::Loop;
use hako_queries::Phase;
use hako_syntax::{Element, Node, SyntaxKind};
use html_escape::encode_text;

use super::{Dump, Shown};
use crate::subject::Subject;

/// `None` for a phase that the page leaves out.
pub(super) fn description(phase: Phase) -> Option<&'static str> {
    Some(match phase {
        Phase::Parse => "The syntax tree, which holds every token of the source.",
        Phase::Hir => "Each function as expressions, with its variables resolved and its comments gone.",
        Phase::LoopScope => "Which variables each loop assigns, reads and declares.",
        Phase::CapturedEnv => "The constants of the function that each loop reads.",
        Phase::CarrierInfo => "The carriers, which are the variables that pass from round to round.",
        Phase::ConditionEnv => "What each name means in a loop's tests.",
        Phase::UpdateEnv => "What each name means in the rest of a loop.",
        Phase::JoinPlan => "Each loop's pattern, and the function as a tree of simple steps.",
        Phase::JoinFrag => "That tree as continuations, which pass values in place of assigning variables.",
        Phase::MergedMir => "Blocks in which each value is defined once. Every back end starts from these.",
        Phase::ControlForm => "Which blocks make up each loop and each <code>if</code>.",
        Phase::Bytecode => "The instructions that the VM interprets.",
        Phase::Types => "What each value of a variable may be, as inferred from the program's entry point.",
        Phase::Lir => "The optimised code, as loads, stores and calls. Machine code is made from this.",
        // Explaining a program does not run it.
        Phase::ExecutedValue => return None,
    })
}

pub(super) fn rows(function: Shown<'_>, phase: Phase, dump: Dump) -> String {
    let subject = function.subject;
    let lines = dump(subject.db, subject.function, phase);
    let source_lines =
        if phase == Phase::Parse { lines_of_syntax(subject) } else { lines_of_sites(subject, &lines) };
    let row = |(line, source_line): (&Line, _)| {
        format!("<div{}>{}</div>\n", function.link(source_line), encode_text(&line.text))
    };
    lines.iter().zip(source_lines).map(row).collect()
}

/// The dump has one row for each element of the tree but white space.
fn lines_of_syntax(subject: Subject<'_>) -> Vec<Option<u32>> {
    let definition = subject.function.definition(subject.db);
    let root = Node::new(definition.green(subject.db), definition.offset(subject.db));
    let elements = [Element::Node(root)].into_iter().chain(root.descendants());
    let dumped = elements.filter(|element| element.kind() != SyntaxKind::Whitespace);
    dumped.map(|element| Some(subject.line_at(element.range().start()))).collect()
}

/// The dumps of loop facts give no sites. Each has a heading such as `loop0 at line 3`, and the indented rows below
/// it are linked to that loop.
fn lines_of_sites(subject: Subject<'_>, lines: &[Line]) -> Vec<Option<u32>> {
    let mut current_loop = None;
    let source_line = |line: &Line| {
        if !line.text.starts_with(' ') {
            let number = line.text.strip_prefix("loop").and_then(|rest| rest.split(' ').next()?.parse().ok());
            current_loop =
                number.and_then(|number| subject.body.loops.get(LoopId::new(number))).map(Loop::site);
        }
        line.site.or(current_loop).map(|site| subject.line(site))
    };
    lines.iter().map(source_line).collect()
}
