//! Text to tokens. White space gets no token here: it is whatever lies between the others.

mod stray;
mod strings;

use rowan::TextRange;

pub use self::stray::describe_character;
use crate::{SyntaxError, SyntaxKind, SyntaxKind::*};

/// A token as the lexer gives it, before it is in the tree.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Lexeme {
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) kind: SyntaxKind,
    pub(crate) starts_line: bool,
}

impl Lexeme {
    pub(crate) fn range(self) -> TextRange {
        TextRange::new(self.start.into(), self.end.into())
    }
}

/// How many `Eof` tokens end the output, so that the parser can look ahead freely.
const EOF_PADDING: usize = 4;

#[derive(Default)]
pub(crate) struct Lexed {
    pub(crate) tokens: Vec<Lexeme>,
    /// Comments and stray characters.
    pub(crate) trivia: Vec<Lexeme>,
    pub(crate) errors: Vec<SyntaxError>,
    pub(crate) warnings: Vec<SyntaxError>,
    /// Opening braces less closing ones.
    pub(crate) brace_balance: i32,
    /// Whether a string or comment has no end, and so may have swallowed brackets.
    pub(crate) has_unterminated: bool,
}

pub(crate) fn lex(text: &str) -> Lexed {
    let (lexed, runaway) = Lexer::new(text, None).run();
    // Strings may span lines. So a string that lacks its closing quote runs on to the next string's opening
    // one, and from there on code is read as strings and strings as code. That shows only at the last quote
    // of the file. To report the right place, lex again, and end the first suspicious string with its line.
    if lexed.has_unterminated && runaway.is_some() {
        let (second_attempt, _) = Lexer::new(text, runaway).run();
        return second_attempt;
    }
    lexed
}

struct Lexer<'t> {
    text: &'t str,
    out: Lexed,
    /// The start of the first string that spans lines and seems to end at another's opening quote.
    runaway: Option<usize>,
    /// In a second attempt, the `runaway` of the first. That string is treated as unterminated.
    blamed: Option<usize>,
    unterminated_strings: u32,
}

impl<'t> Lexer<'t> {
    fn new(text: &'t str, blamed: Option<usize>) -> Self {
        let out = Lexed { tokens: Vec::with_capacity(text.len() / 3 + EOF_PADDING), ..Lexed::default() };
        Self { text, out, runaway: None, blamed, unterminated_strings: 0 }
    }

    fn run(mut self) -> (Lexed, Option<usize>) {
        let bytes = self.text.as_bytes();
        let mut at = if self.text.starts_with('\u{feff}') { 3 } else { 0 };
        let mut starts_line = true;
        while let Some(&first) = bytes.get(at) {
            if first == b' ' {
                at += 1;
                continue;
            }
            if first == b'\n' {
                starts_line = true;
                at = self.skip_while(at + 1, |byte| byte == b' ');
                continue;
            }
            let (kind, end) = self.token(first, at);
            let token = Lexeme { start: at as u32, end: end as u32, kind, starts_line };
            if !kind.is_trivia() {
                self.out.tokens.push(token);
                starts_line = false;
            } else if kind != Whitespace {
                self.out.trivia.push(token);
                starts_line = starts_line || memchr::memchr(b'\n', &bytes[at..end]).is_some();
            }
            at = end;
        }
        let eof = Lexeme { start: at as u32, end: at as u32, kind: Eof, starts_line: true };
        self.out.tokens.extend([eof; EOF_PADDING]);
        (self.out, self.runaway)
    }

    /// The kind and end of the token that starts at `at`.
    #[inline(always)]
    fn token(&mut self, first: u8, at: usize) -> (SyntaxKind, usize) {
        let (one, two) = (|kind| (kind, at + 1), |kind| (kind, at + 2));
        match (first, self.byte(at + 1)) {
            (b'r', b'"' | b'#') => self.raw_string(at),
            (b'a'..=b'z' | b'A'..=b'Z' | b'_', _) => self.word(at),
            (b'0'..=b'9', _) => self.number(at),
            (b'"' | b'\'', _) => (Str, self.quoted_string(at)),
            (b'/', b'/') | (b'#', _) => (Comment, self.line_end(at)),
            (b'/', b'*') => (Comment, self.block_comment(at)),
            (b'{', _) => {
                self.out.brace_balance += 1;
                one(LBrace)
            }
            (b'%', b'{') => {
                self.out.brace_balance += 1;
                two(PercentBrace)
            }
            (b'}', _) => {
                self.out.brace_balance -= 1;
                one(RBrace)
            }
            (b'(', _) => one(LParen),
            (b')', _) => one(RParen),
            (b'[', _) => one(LBracket),
            (b']', _) => one(RBracket),
            (b',', _) => one(Comma),
            (b';', _) => one(Semicolon),
            (b'@', _) => one(At),
            (b'~', _) => one(Tilde),
            (b'^', _) => one(Caret),
            (b'.', b'.') => two(DotDot),
            (b'.', _) => one(Dot),
            (b':', b':') => two(ColonColon),
            (b':', _) => one(Colon),
            (b'?', b'.') => two(QuestionDot),
            (b'?', b'?') => two(QuestionQuestion),
            (b'?', _) => one(Question),
            (b'|', b'|') => two(PipePipe),
            (b'|', b'>') => two(PipeGt),
            (b'|', _) => one(Pipe),
            (b'&', b'&') => two(AmpAmp),
            (b'&', _) => one(Amp),
            (b'=', b'=') => two(EqEq),
            (b'=', b'>') => two(FatArrow),
            (b'=', _) => one(Eq),
            (b'!', b'=') => two(BangEq),
            (b'!', _) => one(Bang),
            (b'<', b'=') => two(LtEq),
            (b'<', b'<') => two(Shl),
            (b'<', _) => one(Lt),
            (b'>', b'=') => two(GtEq),
            (b'>', b'>') => two(Shr),
            (b'>', _) => one(Gt),
            (b'+', b'=') => two(PlusEq),
            (b'+', _) => one(Plus),
            (b'-', b'=') => two(MinusEq),
            (b'-', _) => one(Minus),
            (b'*', b'=') => two(StarEq),
            (b'*', _) => one(Star),
            (b'/', b'=') => two(SlashEq),
            (b'/', _) => one(Slash),
            (b'%', b'=') => two(PercentEq),
            (b'%', _) => one(Percent),
            (b'\t'..=b'\r' | 0x1c..=0x1f, _) => one(Whitespace),
            _ => self.unusual(at),
        }
    }

    /// The byte at `at`, or zero past the end.
    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline]
    fn skip_while(&self, mut at: usize, wanted: impl Fn(u8) -> bool) -> usize {
        while wanted(self.byte(at)) {
            at += 1;
        }
        at
    }

    #[inline]
    fn word(&self, start: usize) -> (SyntaxKind, usize) {
        let mut end = self.skip_while(start, |byte| ASCII_WORD[usize::from(byte)]);
        if !self.byte(end).is_ascii() {
            let rest = self.text[end..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            end = self.text.len() - rest.len();
        }
        (word_kind(&self.text.as_bytes()[start..end]), end)
    }

    fn number(&self, start: usize) -> (SyntaxKind, usize) {
        if self.byte(start) == b'0'
            && self.byte(start + 1) == b'x'
            && self.byte(start + 2).is_ascii_hexdigit()
        {
            return (Int, self.skip_while(start + 2, |byte| byte.is_ascii_hexdigit()));
        }
        let digits = |at| self.skip_while(at, |byte| byte.is_ascii_digit());
        let (mut kind, mut end) = (Int, digits(start));
        if self.byte(end) == b'.' && self.byte(end + 1).is_ascii_digit() {
            (kind, end) = (Float, digits(end + 1));
        }
        if matches!(self.byte(end), b'e' | b'E') {
            let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            if self.byte(exponent).is_ascii_digit() {
                (kind, end) = (Float, digits(exponent));
            }
        }
        (kind, end)
    }

    /// Where the line's LF or CRLF starts.
    fn line_end(&self, at: usize) -> usize {
        match memchr::memchr(b'\n', &self.text.as_bytes()[at..]) {
            Some(len) => at + len - usize::from(self.text[at..at + len].ends_with('\r')),
            None => self.text.len(),
        }
    }

    fn block_comment(&mut self, start: usize) -> usize {
        if let Some(len) = memchr::memmem::find(&self.text.as_bytes()[start + 2..], b"*/") {
            return start + len + 4;
        }
        self.unterminated(range(start, start + 2), "comment", "*/");
        self.text.len()
    }

    #[cold]
    fn unterminated(&mut self, opening: TextRange, what: &str, closing: &str) {
        self.out.has_unterminated = true;
        let error = SyntaxError::new(opening, format!("unterminated {what}"));
        self.out.errors.push(error.with_hint(format!("close it with `{closing}`")));
    }
}

fn range(start: usize, end: usize) -> TextRange {
    TextRange::new((start as u32).into(), (end as u32).into())
}

/// For each byte, whether it is an ASCII character that can be part of a name.
const ASCII_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

#[inline]
fn word_kind(word: &[u8]) -> SyntaxKind {
    match word {
        b"and" => AndKw,
        b"await" => AwaitKw,
        b"break" => BreakKw,
        b"catch" => CatchKw,
        b"cleanup" => CleanupKw,
        b"continue" => ContinueKw,
        b"else" => ElseKw,
        b"enum" => EnumKw,
        b"false" => FalseKw,
        b"fini" => FiniKw,
        b"fn" => FnKw,
        b"for" => ForKw,
        b"function" => FunctionKw,
        b"if" => IfKw,
        b"in" => InKw,
        b"local" => LocalKw,
        b"loop" => LoopKw,
        b"match" => MatchKw,
        b"me" => MeKw,
        b"new" => NewKw,
        b"not" => NotKw,
        b"nowait" => NowaitKw,
        b"null" => NullKw,
        b"or" => OrKw,
        b"return" => ReturnKw,
        b"static" => StaticKw,
        b"this" => ThisKw,
        b"throw" => ThrowKw,
        b"true" => TrueKw,
        b"try" => TryKw,
        b"using" => UsingKw,
        b"void" => VoidKw,
        b"weak" => WeakKw,
        b"while" => WhileKw,
        _ => Name,
    }
}
