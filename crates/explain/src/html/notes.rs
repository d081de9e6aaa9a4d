//! The panel of reports on loops.

use hako_base::push_line;
use html_escape::encode_text;

use super::Shown;
use crate::repeats::Repeats;
use crate::reports;

pub(super) const DESCRIPTION: &str =
    "How each loop, callback and recursion is compiled, and what keeps it slow.";

pub(super) fn loop_reports(function: Shown<'_>, repeats: &Repeats) -> String {
    let mut out = String::new();
    for report in reports::of_function(function.subject, repeats) {
        push_line!(out, "<h3{}>{}</h3><dl>", function.link(Some(report.line)), encode_text(&report.head));
        for (topic, notes) in &report.topics {
            push_line!(out, "<dt>{topic}</dt>");
            for note in notes {
                let link = function.link(note.line.or(Some(report.line)));
                push_line!(out, "<dd{link}>{}</dd>", with_code_marked(&note.text));
            }
        }
        out += "</dl>";
    }
    out
}

/// A note puts names between backticks. It may also quote a String of the program, whose backticks are only text.
fn with_code_marked(note: &str) -> String {
    let mut out = String::new();
    let (mut is_in_code, mut is_in_string, mut is_escaped) = (false, false, false);
    for letter in encode_text(note).chars() {
        if letter == '`' && !is_in_string {
            out += if is_in_code { "</code>" } else { "<code>" };
            is_in_code = !is_in_code;
        } else {
            out.push(letter);
        }
        is_in_string ^= letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
    }
    out
}

#[cfg(test)]
mod tests {
    use super::with_code_marked;

    #[test]
    fn backticks_mark_code_except_in_a_string() {
        let marked = with_code_marked(r#"`a` is always "<\"`\\", unlike `b`"#);
        assert_eq!(marked, r#"<code>a</code> is always "&lt;\"`\\", unlike <code>b</code>"#);
    }
}
