//! Between byte offsets and the protocol's positions.

use gen_lsp_types::{Position, Range};
use hako_syntax::{LineIndex, TextRange, TextSize, Utf16Position};

/// The lines of one document, in the protocol's types.
pub(crate) struct Lines(LineIndex);

impl Lines {
    /// The lines of a text that the editor sent.
    pub(crate) fn of_buffer(text: &str) -> Lines {
        Lines(LineIndex::for_editor(text, false))
    }

    /// The lines of a text from the disk. An editor drops the byte order mark of a file that it opens.
    pub(crate) fn of_closed_file(text: &str) -> Lines {
        Lines(LineIndex::for_editor(text, true))
    }

    /// A position beyond its line or the text means the end of that, and one within a character its start.
    pub(crate) fn offset(&self, Position { line, character }: Position) -> TextSize {
        self.0.offset(Utf16Position { line, column: character })
    }

    pub(crate) fn offsets(&self, range: Range) -> TextRange {
        TextRange::empty(self.offset(range.start)).cover_offset(self.offset(range.end))
    }

    pub(crate) fn position(&self, offset: TextSize) -> Position {
        let Utf16Position { line, column } = self.0.utf16_position(offset);
        Position::new(line, column)
    }

    pub(crate) fn range(&self, range: TextRange) -> Range {
        Range::new(self.position(range.start()), self.position(range.end()))
    }

    pub(crate) fn whole(&self) -> TextRange {
        self.0.whole()
    }

    /// The part of `range` on each of its lines.
    pub(crate) fn split(&self, range: TextRange) -> impl Iterator<Item = Range> {
        self.0.split_by_line(range).map(|part| self.range(part))
    }
}
