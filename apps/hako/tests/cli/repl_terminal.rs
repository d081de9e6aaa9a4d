//! `hako repl` on a pseudo-terminal.

use rexpect::process::WaitStatus;
use rexpect::session::{PtySession, spawn_command};

use crate::support::Sandbox;

const PATIENCE_MILLIS: u64 = 60_000;
const UP: &str = "\x1b[A";
const LEFT: &str = "\x1b[D";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";

/// The editor switches bracketed paste on once it has taken over the terminal, and off when a line is done.
const READING: &str = "\x1b[?2004h";
const DONE_READING: &str = "\x1b[?2004l";

struct Terminal(PtySession);

impl Terminal {
    fn open(sandbox: &Sandbox) -> Terminal {
        let mut command = sandbox.command("repl");
        command.env("HOME", sandbox.path("")).env("TERM", "xterm");
        let mut terminal = Terminal(spawn_command(command, Some(PATIENCE_MILLIS)).unwrap());
        terminal.until_prompt(">>> ");
        terminal
    }

    fn press(&mut self, keys: &str) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
    }

    /// Gives what was written before the next prompt, which must be this one.
    fn until_prompt(&mut self, prompt: &str) -> String {
        let written = self.0.exp_string(READING).unwrap();
        assert_eq!(self.0.exp_regex(r"(>>>|\.\.\.) ").unwrap().1, prompt);
        // The library gives a character for each byte.
        String::from_utf8(written.trim().chars().map(|byte| byte as u8).collect()).unwrap()
    }

    fn submit(&mut self, keys: &str) {
        self.press(keys);
        self.0.exp_string(DONE_READING).unwrap();
    }

    fn enter(&mut self, keys: &str, prompt: &str) -> String {
        self.submit(&format!("{keys}\r"));
        self.until_prompt(prompt)
    }

    fn answer(&mut self, keys: &str) -> String {
        self.enter(keys, ">>> ")
    }

    fn leave(mut self) {
        self.press(CTRL_D);
        self.0.exp_eof().unwrap();
        assert!(matches!(self.0.process().wait().unwrap(), WaitStatus::Exited(_, 0)));
    }
}

#[test]
fn definitions_span_lines_persist_and_outlive_an_error() {
    let sandbox = Sandbox::new(&[]);
    let mut terminal = Terminal::open(&sandbox);
    terminal.answer("local greeting = 'héllo 🙂'");
    terminal.enter("box Greeter {", "... ");
    terminal.enter("  greet() { return greeting }", "... ");
    terminal.answer("}");
    assert!(terminal.answer("1 / 0").contains("DivisionByZero"));
    assert_eq!(terminal.answer("new Greeter().greet()"), "\"héllo 🙂\"");
    terminal.answer("box Greeter { greet() { return 2 } }");
    assert_eq!(terminal.answer("new Greeter().greet()"), "2");
    terminal.leave();
}

#[test]
fn control_c_stops_a_loop_or_drops_what_has_been_typed() {
    let sandbox = Sandbox::new(&[]);
    let mut terminal = Terminal::open(&sandbox);
    terminal.answer("rounds = 0");
    for _ in 0..2 {
        terminal.submit("loop { rounds += 1; if rounds % 100000 == 0 { print('spinning') } }\r");
        terminal.0.exp_string("spinning").unwrap();
        terminal.press(CTRL_C);
        assert!(terminal.until_prompt(">>> ").ends_with("interrupted"));
    }
    terminal.enter("rounds = [", "... ");
    terminal.submit(CTRL_C);
    terminal.until_prompt(">>> ");
    assert_eq!(terminal.answer("rounds >= 200000"), "true");
    terminal.leave();
}

#[test]
fn lines_can_be_edited_and_recalled_in_a_later_session() {
    let sandbox = Sandbox::new(&[]);
    let mut terminal = Terminal::open(&sandbox);
    terminal.enter("6 *", "... ");
    assert_eq!(terminal.answer("7"), "42");
    assert_eq!(terminal.answer(&format!("{UP}{LEFT}1")), "102");
    terminal.leave();

    let mut terminal = Terminal::open(&sandbox);
    // Up goes through both lines of the last input before it gets to the first input.
    assert_eq!(terminal.answer(&UP.repeat(3)), "42");
    terminal.leave();
}
