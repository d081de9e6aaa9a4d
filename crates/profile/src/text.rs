//! The report, for a terminal and for the page.

use std::cmp::Reverse;

use hako_hir::line_index;
use hako_jit::Sampler;

use crate::shares::Share;
use crate::{Line, Profile, Work};

const MOST_ROWS: usize = 12;
const LEAST_ROW_PERCENT: f64 = 0.5;
const MOST_LOOPS: usize = 3;
const LEAST_LOOP_PERCENT: f64 = 10.0;
/// With fewer samples, chance alone often moves a share by more than five points.
const FEWEST_SAMPLES: u64 = 400;
const LONGEST_EXCERPT: usize = 60;

/// Lines of text, each with the line of the source that it speaks of.
type Report = Vec<(String, Option<Line>)>;

/// Of the table of functions or of lines.
struct Row {
    share: Share,
    name: String,
    remark: String,
    line: Line,
}

impl Profile<'_> {
    pub fn text(&self) -> String {
        self.report().into_iter().map(|(text, _)| text + "\n").collect()
    }

    pub(crate) fn report(&self) -> Report {
        if self.samples == 0 {
            return vec![("The run was too short to be sampled.".to_owned(), None)];
        }
        let seconds = Sampler::PERIOD.as_secs_f64() * self.samples as f64;
        let doubt = if self.samples < FEWEST_SAMPLES { ", too few for exact shares" } else { "" };
        let mut report = vec![(format!("{seconds:.2} s, samples: {}{doubt}", self.samples), None)];

        let kinds_of_work = Work::ALL.map(|work| (self.with_share(self.samples_of(work), work.name()), None));
        add_section(&mut report, None, kinds_of_work.into());
        add_section(&mut report, Some("   own   total  function"), self.table(self.function_rows()));
        add_section(&mut report, Some("   own   total  line"), self.table(self.line_rows()));
        add_section(&mut report, Some("   own  built-in"), self.builtins());
        for explanation in self.hot_loops() {
            add_section(&mut report, None, explanation);
        }
        report
    }

    fn with_share(&self, samples: u64, text: &str) -> String {
        format!("{:5.1}%  {text}", self.percent(samples))
    }

    fn is_worth_a_row(&self, samples: u64) -> bool {
        self.percent(samples) >= LEAST_ROW_PERCENT
    }

    fn function_rows(&self) -> Vec<Row> {
        let hot = self.by_function().into_iter().filter(|(_, share)| self.is_worth_a_row(share.total));
        let rows = hot.filter_map(|(callee, share)| {
            let (_, line) = self.callees[callee].source?;
            Some(Row { share, name: self.callees[callee].name.clone(), remark: self.line_name(line), line })
        });
        rows.collect()
    }

    fn line_rows(&self) -> Vec<Row> {
        let hot = self.by_line().into_iter().filter(|(_, share)| self.is_worth_a_row(share.own));
        hot.map(|(line, share)| Row { share, name: self.line_name(line), remark: self.excerpt(line), line })
            .collect()
    }

    fn table(&self, mut rows: Vec<Row>) -> Report {
        rows.sort_by_cached_key(|row| {
            (Reverse((row.share.own, row.share.total)), row.name.clone(), row.line.number)
        });
        rows.truncate(MOST_ROWS);
        let width = rows.iter().map(|row| row.name.chars().count()).max().unwrap_or_default();
        let show = |Row { share, name, remark, line }| {
            let with_total = self.with_share(share.total, &format!("{name:width$}  {remark}"));
            (self.with_share(share.own, &with_total), Some(line))
        };
        rows.into_iter().map(show).collect()
    }

    fn builtins(&self) -> Report {
        let hot = self.by_builtin().into_iter().filter(|&(_, own)| self.is_worth_a_row(own));
        let mut rows: Vec<_> = hot.map(|(callee, own)| (Reverse(own), &self.callees[callee].name)).collect();
        rows.sort();
        rows.into_iter()
            .take(MOST_ROWS)
            .map(|(Reverse(own), name)| (self.with_share(own, name), None))
            .collect()
    }

    fn hot_loops(&self) -> Vec<Report> {
        let mut loops: Vec<_> = self.by_loop().into_iter().collect();
        loops.retain(|(_, share)| self.percent(share.own) >= LEAST_LOOP_PERCENT);
        loops.sort_by_key(|(_, share)| Reverse(share.own));
        let explanations = loops.into_iter().take(MOST_LOOPS).map(|((function, id), share)| {
            let line = Line::at(self.db, function, function.body(self.db).loops[id].site());
            let explanation = hako_explain::loop_text(self.db, function, id).replace('\n', "\n      ");
            let text = self.with_share(share.own, &format!("in the loop at {}", explanation.trim_end()));
            text.lines().map(|text| (text.to_owned(), Some(line))).collect()
        });
        explanations.collect()
    }

    /// The start of a line of the source, with nothing in it that a terminal would obey.
    fn excerpt(&self, line: Line) -> String {
        let source = line.file.contents(self.db).shown();
        let range = line_index(self.db, line.file).line_range(line.number).unwrap_or_default();
        let mut letters = source[range].trim().chars();
        let start = letters.by_ref().take(LONGEST_EXCERPT);
        let excerpt: String = start.map(|letter| if letter.is_control() { ' ' } else { letter }).collect();
        if letters.next().is_some() { excerpt + "…" } else { excerpt }
    }
}

/// Leaves out a section without rows.
fn add_section(report: &mut Report, heading: Option<&str>, rows: Report) {
    if !rows.is_empty() {
        report.extend([""].into_iter().chain(heading).map(|text| (text.to_owned(), None)));
        report.extend(rows);
    }
}
