//! Conversion between byte offsets and the protocol's positions, which count UTF-16 code units.

use hako_ide::{TextRange, TextSize};
use lsp_types::{Position, Range};

/// The lines of one text. `\n`, `\r\n` and `\r` each end one.
pub(crate) struct Lines {
    /// Without their endings.
    lines: Vec<TextRange>,
    /// Each character outside ASCII, so that the time for a position does not depend on its line's length.
    wide: Vec<Wide>,
}

struct Wide {
    bytes: TextRange,
    /// The code units from the start of the text to the start and to the end of the character.
    units: std::ops::Range<u32>,
}

impl Lines {
    /// The first line starts at `start`.
    pub(crate) fn new(text: &str, mut start: TextSize) -> Lines {
        let (mut lines, mut wide) = (Vec::new(), Vec::new());
        let mut surplus = 0;
        for (index, letter) in text.char_indices() {
            let bytes = TextRange::at(TextSize::new(index as u32), TextSize::of(letter));
            if letter == '\n' || letter == '\r' {
                if !(letter == '\n' && text[..index].ends_with('\r')) {
                    lines.push(TextRange::new(start, bytes.start()));
                }
                start = bytes.end();
            } else if !letter.is_ascii() {
                let first = index as u32 - surplus;
                wide.push(Wide { bytes, units: first..first + letter.len_utf16() as u32 });
                surplus += (letter.len_utf8() - letter.len_utf16()) as u32;
            }
        }
        lines.push(TextRange::new(start, TextSize::of(text)));
        Lines { lines, wide }
    }

    /// A position beyond its line or the text means the end, and one within a character its start.
    pub(crate) fn offset(&self, position: Position) -> TextSize {
        let Some(line) = self.lines.get(position.line as usize) else { return self.whole().end() };
        let units = self.units(line.start()).saturating_add(position.character).min(self.units(line.end()));
        match self.wide[..self.wide.partition_point(|it| it.units.start <= units)].last() {
            Some(last) if units < last.units.end => last.bytes.start(),
            Some(last) => last.bytes.end() + TextSize::new(units - last.units.end),
            None => units.into(),
        }
    }

    pub(crate) fn range(&self, range: TextRange) -> Range {
        Range::new(self.position(range.start()), self.position(range.end()))
    }

    pub(crate) fn whole(&self) -> TextRange {
        self.lines[0].cover(self.lines[self.lines.len() - 1])
    }

    /// The part of `range` on each of its lines.
    pub(crate) fn split(&self, range: TextRange) -> impl Iterator<Item = Range> {
        let lines = &self.lines[self.line_of(range.start())..=self.line_of(range.end())];
        lines
            .iter()
            .filter_map(move |line| line.intersect(range))
            .filter(|it| !it.is_empty())
            .map(|it| self.range(it))
    }

    fn position(&self, offset: TextSize) -> Position {
        let number = self.line_of(offset);
        let line = self.lines[number];
        Position::new(
            number as u32,
            self.units(offset.clamp(line.start(), line.end())) - self.units(line.start()),
        )
    }

    fn line_of(&self, offset: TextSize) -> usize {
        self.lines.partition_point(|line| line.start() <= offset).saturating_sub(1)
    }

    fn units(&self, offset: TextSize) -> u32 {
        match self.wide[..self.wide.partition_point(|it| it.bytes.end() <= offset)].last() {
            Some(last) => last.units.end + u32::from(offset - last.bytes.end()),
            None => offset.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_has_the_position_that_counting_gives() {
        let text = "a😀é\r\n\r\n箱x\ry\n😀😀";
        let lines = Lines::new(text, 0.into());
        let mut expected = Position::new(0, 0);
        for (index, letter) in
            text.char_indices().filter(|&(at, it)| it != '\n' || !text[..at].ends_with('\r'))
        {
            let offset = TextSize::new(index as u32);
            assert_eq!((lines.position(offset), lines.offset(expected)), (expected, offset));
            expected = match letter {
                '\r' | '\n' => Position::new(expected.line + 1, 0),
                _ => Position::new(expected.line, expected.character + letter.len_utf16() as u32),
            };
        }
        assert_eq!(expected, Position::new(4, 4));
    }

    #[test]
    fn a_position_that_does_not_exist_is_moved_to_one_that_does() {
        let lines = Lines::new("a😀\r\nb", 0.into());
        let offsets = [(0, 2), (0, u32::MAX), (7, 0)]
            .map(|(line, at)| u32::from(lines.offset(Position::new(line, at))));
        assert_eq!(offsets, [1, 5, 8]);
    }
}
