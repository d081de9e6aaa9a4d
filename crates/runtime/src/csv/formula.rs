//! Keeping text from being run as a formula.
//!
//! A spreadsheet that opens a CSV file runs a cell such as `=HYPERLINK(…)`, quoted or not. An apostrophe in
//! front makes it text. The writer adds one and the reader takes it off, so a program gets back what it wrote.

/// Whether the text is written with an apostrophe before it. So is one that looks as if it had been already.
#[inline]
pub(super) fn needs_guard(text: &str) -> bool {
    let unguarded = text.trim_start_matches('\'');
    let starts_formula = matches!(unguarded.as_bytes(), [b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r', _, ..]);
    starts_formula && !is_signed_number(unguarded)
}

/// As people write one: `-1.234,5`, `+1 555 0100` or `-2e-3`. Without names, a formula can do no harm.
fn is_signed_number(text: &str) -> bool {
    text.starts_with(['+', '-'])
        && text.bytes().all(|byte| byte.is_ascii_digit() || b"+-., eE%".contains(&byte))
}

#[inline]
pub(super) fn without_guard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}
