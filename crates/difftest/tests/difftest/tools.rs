//! The generator, the shrinker and the comparison themselves.

use std::collections::BTreeSet;

use hako_difftest::{
    Outside, Reach, compare, compare_pack, evaluate, generate, generate_loop, generate_pack, shrink,
};
use hako_driver::with_large_stack;
use hako_syntax::parse;

#[test]
fn most_programs_run_to_their_end_and_the_rest_fail_in_many_ways() {
    let ends: Vec<_> =
        with_large_stack(|| (0..800).filter_map(|seed| evaluate(&parse(&generate(seed)))).collect());
    let errors: Vec<_> = ends.iter().filter_map(|end| end.error.as_deref()).collect();
    assert!(errors.len() * 3 < ends.len(), "{} of {} fail", errors.len(), ends.len());
    assert!(errors.iter().collect::<BTreeSet<_>>().len() >= 4, "{errors:?}");
}

#[test]
fn shrinking_leaves_only_what_the_fault_needs() {
    let source =
        "local a = [1, 2]\nfor i in 0..3 {\n  if i > 0 { print(a.length() + 7 * (i + 42)) }\n}\nprint(a)";
    let shrunk = shrink(source, |text| !parse(text).has_errors() && text.contains("42"));
    assert_eq!(shrunk, "42\n");
}

#[test]
fn an_endless_or_explosive_program_reaches_no_back_end() {
    for source in
        ["loop {}", "function f() { f() }\nf()", "local s = 'a'\nloop { s += s }", "print('a' * 4000000000)"]
    {
        assert_eq!(
            with_large_stack(|| compare(source, &Outside::default())).unwrap(),
            Reach::Part,
            "{source}"
        );
    }
}

#[test]
fn a_program_that_can_tell_when_a_cycle_goes_reaches_no_back_end() {
    let watch = |closing: &str| {
        let source = format!("local a = []\n{closing}\nlocal w = weak a\na = null\nprint(w)");
        with_large_stack(|| compare(&source, &Outside::default())).unwrap()
    };
    assert_eq!((watch("a.push(a)"), watch("a.push(1)")), (Reach::Part, Reach::All));
}

#[test]
#[cfg(unix)]
fn an_interpreter_that_prints_something_else_is_a_fault() {
    let outside = Outside { interpreter: vec!["cat".to_owned()], ..Outside::default() };
    let fault = with_large_stack(|| compare("print(1)", &outside)).unwrap_err();
    assert_eq!(fault.summary, "the interpreter differs from the evaluator");
}

#[test]
fn a_pack_holds_the_loops_of_its_seeds() {
    let loops: Vec<_> = (64..96).map(generate_loop).collect();
    assert_eq!(generate_pack(2), loops.join("// the next file\n"));
}

#[test]
#[cfg(unix)]
fn each_program_of_a_pack_is_compared_outside() {
    // It prints nothing and succeeds, which is right only for a program that does the same.
    let outside = Outside { interpreter: vec!["true".to_owned()], ..Outside::default() };
    let verdict = |last: &str| {
        let pack = format!("local a = 1\n// the next file\n{last}\n");
        with_large_stack(|| compare_pack(&pack, &outside)).map_err(|fault| fault.summary)
    };
    let differs = Err("the interpreter differs from the evaluator".to_owned());
    assert_eq!(verdict("local a = 2"), Ok(Reach::All));
    assert_eq!(verdict("print(2)"), differs);
    assert_eq!(verdict("panic(2)"), differs);
    assert_eq!(verdict("loop {}"), Ok(Reach::Part));
}

#[test]
fn a_program_that_can_tell_when_a_cycle_is_freed_has_no_right_behaviour() {
    // Objects of many sizes take a page each, which would soon make a collection due.
    let growth: String = (1..16).map(|length| format!("kept.push({:?})\n", vec!["x"; length])).collect();
    let behaviour = |link: &str| {
        let source = format!(
            "local a = []\na.push({link})\nlocal w = weak a\na = null\nlocal kept = [\"x\".repeat(9000)]\n\
             {growth}for i in 0..40 {{ kept.push(kept[0] + i) }}\n{growth}print(w)"
        );
        with_large_stack(|| evaluate(&parse(&source)))
    };
    assert_eq!(behaviour("1").unwrap().output, "WeakRef(dead)\n");
    assert!(behaviour("a").is_none());
}
