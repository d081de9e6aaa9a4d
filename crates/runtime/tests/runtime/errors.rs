//! Operators' errors, traces, interrupts and output.

use std::io::{self, Cursor};
use std::sync::atomic::Ordering;

use hako_base::BinaryOp;
use hako_runtime::{Console, ErrorKind, Frame, FunctionId, Host, Stop, Value};

use crate::support::{Captured, array, function, method, runtime, runtime_with, show};

#[test]
fn operators_handle_their_edges() {
    use BinaryOp::*;
    let (rt, int, float) = (&mut runtime(), Value::int, Value::float);
    for (a, op, b, expected) in [
        (int(i64::MIN), Divide, int(-1), "-9223372036854775808"),
        (int(i64::MIN), Remainder, int(-1), "0"),
        (int(1), ShiftLeft, int(-63), "2"),
        (int(1), Remainder, int(0), "DivisionByZero: division by zero"),
        (int(1), Divide, float(-0.0), "DivisionByZero: division by zero"),
        (float(1.0), Remainder, int(0), "NaN"),
        (int(i64::MAX), Equal, float(2f64.powi(63)), "false"),
        (int(i64::MAX), GreaterOrEqual, float(2f64.powi(63)), "true"),
        (float(f64::NAN), NotEqual, float(f64::NAN), "true"),
        (int(1), Equal, true.into(), "false"),
        (float(1e-7), Add, "".into(), "0.0000001"),
        (float(1.0), BitAnd, int(1), "TypeError: cannot apply `&` to Float and Integer"),
        ("a".into(), Less, Value::NULL, "TypeError: cannot apply `<` to String and null"),
    ] {
        assert_eq!(show(rt, |rt| rt.binary(op, &a, &b)), expected, "{a:?} {} {b:?}", op.symbol());
    }
}

#[test]
fn an_unknown_method_has_a_hint_if_one_is_close() {
    let rt = &mut runtime();
    for (name, hint) in [("lenght", Some("did you mean `length`?")), ("frobnicate", None)] {
        method(rt, &array(&[]), name, &[]).unwrap_err();
        let error = rt.catch().unwrap();
        assert_eq!(error.to_string(), format!("NameError: Array has no method `{name}`"));
        assert_eq!(rt.hint(&error).as_deref(), hint);
    }
}

#[test]
fn a_trace_is_bounded_and_survives_a_handler() {
    let rt = &mut runtime();
    rt.raise(ErrorKind::Panic, "deep");
    for site in 0..50 {
        rt.add_frame(FunctionId(0), site);
    }
    let error = rt.catch().unwrap();
    rt.resume(error);
    for site in 49..100 {
        rt.add_frame(FunctionId(0), site);
    }
    let (_, trace) = rt.take_stop();
    let (inner, omitted, outer) = trace.parts();
    let sites = |frames: &[Frame]| Vec::from_iter(frames.iter().map(|frame| frame.site));
    assert_eq!((sites(inner), omitted, sites(outer)), ((0..16).collect(), 76, (92..100).collect()));
}

#[test]
fn an_interrupt_ends_a_sleep_and_cannot_be_caught() {
    let rt = &mut runtime();
    let (flag, time) = (rt.interrupt_flag().clone(), rt.shared_box("TimeBox").unwrap());
    let interrupter = std::thread::spawn(move || flag.store(true, Ordering::Relaxed));
    method(rt, &time, "sleep", &[Value::int(i64::MAX)]).unwrap_err();
    interrupter.join().unwrap();
    assert!(rt.catch().is_none());
    assert!(matches!(rt.take_stop().0, Stop::Interrupted));
}

#[test]
fn output_keeps_its_order_and_only_input_counts_as_the_world() {
    let both = Captured::default();
    let (stdout, stderr, stdin) =
        (Box::new(both.clone()), Box::new(both.clone()), Box::new(&b"\xef\xbb\xbfa\r\n\nb\r"[..]));
    let console = Console { stdout, stderr, stdin, ..Console::default() };
    let mut rt = runtime_with(Host { console, ..Host::default() }, &[]);
    for name in ["print", "error", "print"] {
        function(&mut rt, name, &["x".into()]).unwrap();
    }
    assert!(!rt.used_world());
    let lines = [(); 4].map(|()| function(&mut rt, "env.console.readLine", &[]).unwrap());
    assert_eq!(lines, ["a".into(), "".into(), "b\r".into(), Value::NULL]);
    assert!(rt.used_world());
    function(&mut rt, "print", &[]).unwrap();
    drop(rt);
    assert_eq!(both.text(), "x\nError: x\nx\n\n");
}

#[test]
fn full_output_stops_the_run() {
    let console = Console { stdout: Box::new(Cursor::new([0; 4])), ..Console::default() };
    let rt = &mut runtime_with(Host { console, ..Host::default() }, &[]);
    rt.print_line("too long").unwrap();
    rt.flush().unwrap_err();
    assert!(matches!(rt.take_stop().0, Stop::Output(error) if error.kind() == io::ErrorKind::WriteZero));
}
