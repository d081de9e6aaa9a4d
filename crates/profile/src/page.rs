//! The page of `explain`, with a flame graph, the report, and each line's share.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use hako_base::push_line;
use hako_explain::{Dump, Extras, Panel, whole_program};
use hako_hir::{File, Module};
use html_escape::encode_text;
use rustc_hash::FxHashMap;

use crate::{CalleeId, Line, Profile};

const DESCRIPTION: &str = "Where the time went. In the flame graph, each bar lies below its caller, and is as wide as \
    its share. Beside each line of the source is its own share.";

/// In pixels.
const BAR_HEIGHT: usize = 20;
/// A bar with a smaller share could be neither seen nor clicked.
const LEAST_BAR_PERCENT: f64 = 0.1;

/// The samples whose stacks begin with the same calls.
#[derive(Default)]
struct Bar {
    count: u64,
    callees: BTreeMap<CalleeId, Bar>,
}

/// The position of each file among those of the page.
struct FileNumbers(FxHashMap<File, usize>);

impl FileNumbers {
    /// The attribute that ties an element to a line.
    fn link(&self, line: Option<Line>) -> String {
        line.map_or(String::new(), |line| format!(r#" data-line="{}:{}""#, self.0[&line.file], line.number))
    }
}

impl Profile<'_> {
    pub fn page(&self, program: Module, dump: Dump) -> String {
        let files = whole_program(self.db, program);
        let numbers = FileNumbers(files.iter().map(|file| file.module.file(self.db)).zip(0..).collect());

        let mut html = self.flame_graph(&numbers) + "<article>\n";
        for (text, line) in self.report() {
            push_line!(html, "<div{}>{}</div>", numbers.link(line), encode_text(&text));
        }
        html += "</article>\n";

        let busy_lines = self.by_line().into_iter().filter(|(_, share)| share.own > 0);
        let shares = busy_lines
            .map(|(line, share)| ((numbers.0[&line.file], line.number), self.percent(share.own) / 100.0));
        let panels = vec![Panel { name: "profile", description: DESCRIPTION, html }];
        hako_explain::page(self.db, &files, dump, Extras { panels, shares: shares.collect() })
    }

    fn call_tree(&self) -> Bar {
        let mut root = Bar::default();
        for stack in &self.stacks {
            let mut bar = &mut root;
            for call in &stack.calls {
                bar = bar.callees.entry(call.callee).or_default();
                bar.count += stack.count;
            }
        }
        root
    }

    fn flame_graph(&self, numbers: &FileNumbers) -> String {
        let (root, mut bars, mut rows) = (self.call_tree(), String::new(), 0);
        // Each caller, with the row of its callees and the number of samples to its left.
        let mut pending = vec![(&root, 0, 0)];
        while let Some((caller, row, mut left)) = pending.pop() {
            let mut callees: Vec<_> = caller.callees.iter().collect();
            callees.retain(|(_, bar)| self.percent(bar.count) >= LEAST_BAR_PERCENT);
            callees.sort_by_key(|(_, bar)| Reverse(bar.count));
            for (&callee, bar) in callees {
                bars += &self.bar(numbers, callee, row, left..left + bar.count);
                rows = rows.max(row + 1);
                pending.push((bar, row + 1, left));
                left += bar.count;
            }
        }
        format!("<svg class=\"flame\" width=\"100%\" height=\"{}\">\n{bars}</svg>\n", rows * BAR_HEIGHT)
    }

    /// It is an `svg` of its own, which cuts off a name that is too long.
    fn bar(&self, numbers: &FileNumbers, callee: CalleeId, row: usize, samples: Range<u64>) -> String {
        let start = self.callees[callee].source.map(|(_, start)| start);
        let (link, class) = (numbers.link(start), if start.is_some() { "program" } else { "library" });
        let (x, y, width) =
            (self.percent(samples.start), row * BAR_HEIGHT, self.percent(samples.end - samples.start));
        let label = self.label(callee);
        let (label, name) = (encode_text(&label), encode_text(&self.callees[callee].name));
        format!(
            "<svg class=\"{class}\"{link} x=\"{x:.2}%\" y=\"{y}\" width=\"{width:.2}%\" height=\"{BAR_HEIGHT}\">\
             <title>{label}: {width:.1}%</title><rect width=\"100%\" height=\"100%\"/>\
             <text x=\"4\" y=\"14\">{name}</text></svg>\n"
        )
    }
}
