//! The text being made: line endings, indentation and the look of comments.

use std::iter::repeat_n;

const INDENT: &str = "  ";

/// A comment that follows a longer line of code than this is not aligned, so that it pushes no others far right.
const WIDEST_ALIGNED: usize = 80;

pub(crate) struct Writer {
    text: String,
    line_ending: &'static str,
    indent: usize,
    trailing: Vec<Trailing>,
}

/// A line comment that follows code.
struct Trailing {
    /// Offsets are in bytes of the text so far.
    line_start: usize,
    offset: usize,
    /// In characters.
    column: usize,
    next_line_start: usize,
}

impl Writer {
    pub(crate) fn new(line_ending: &'static str) -> Writer {
        Writer { text: String::new(), line_ending, indent: 0, trailing: Vec::new() }
    }

    /// The indentation of the current line, in levels.
    pub(crate) fn indent(&self) -> usize {
        self.indent
    }

    pub(crate) fn text(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Does nothing at the start of the file.
    pub(crate) fn new_line(&mut self, indent: usize, after_blank_line: bool) {
        if !self.text.is_empty() {
            self.text.extend(repeat_n(self.line_ending, 1 + usize::from(after_blank_line)));
            self.text.extend(repeat_n(INDENT, indent));
            self.indent = indent;
        }
    }

    pub(crate) fn line_comment(&mut self, comment: &str, follows_code: bool) {
        let offset = self.text.len();
        let line_start = self.text.rfind('\n').map_or(0, |at| at + 1);
        let column = self.text[line_start..].chars().count();
        self.text(comment.trim_end());
        if follows_code && column <= WIDEST_ALIGNED {
            let next_line_start = self.text.len() + self.line_ending.len();
            self.trailing.push(Trailing { line_start, offset, column, next_line_start });
        }
    }

    /// Its later lines are indented anew only if each starts with `*`. Other lines may be a drawing or code, whose
    /// layout matters.
    pub(crate) fn block_comment(&mut self, comment: &str) {
        let mut lines = comment.split('\n').map(str::trim_end);
        self.text.extend(lines.next());
        let is_starred = lines.clone().all(|line| line.trim_start().starts_with('*'));
        for line in lines {
            if is_starred {
                self.new_line(self.indent, false);
                self.text.extend([" ", line.trim_start()]);
            } else {
                self.text.extend([self.line_ending, line]);
            }
        }
    }

    /// Lines up the comments that end consecutive lines.
    pub(crate) fn finish(self) -> String {
        let (mut aligned, mut copied) = (String::with_capacity(self.text.len()), 0);
        for run in self.trailing.chunk_by(|above, below| above.next_line_start == below.line_start) {
            let column = run.iter().map(|comment| comment.column).max().unwrap_or(0);
            for comment in run {
                aligned.push_str(&self.text[copied..comment.offset]);
                aligned.extend(repeat_n(' ', column - comment.column));
                copied = comment.offset;
            }
        }
        aligned + &self.text[copied..]
    }
}
