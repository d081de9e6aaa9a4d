//! The files that the examples write. `programs.rs` checks what they print.

use std::fs;

use crate::support::{Finished, Sandbox, repository};

/// Runs an example in the sandbox. Among the arguments, `@` stands for the directory of examples.
fn run(sandbox: &Sandbox, example: &str, arguments: &[&str], input: &[u8]) -> Finished {
    let examples = repository("apps/examples");
    let mut command = sandbox.command("run");
    command.arg(examples.join(example)).arg("--");
    command.args(arguments.iter().map(|argument| argument.replace('@', examples.to_str().unwrap())));
    Finished::of(&mut command, input)
}

#[test]
fn the_report_reads_standard_input_and_writes_its_table() {
    let (sandbox, log) =
        (Sandbox::new(&[]), fs::read(repository("apps/examples/log_report/access.log")).unwrap());
    let finished = run(&sandbox, "log_report.hako", &["-", "@/log_report/owners.csv", "teams.csv"], &log);
    assert_eq!(finished.stdout, fs::read_to_string(repository("apps/examples/log_report.out")).unwrap());
    let expected = "team,requests,failed %,MB,mean ms\n\
        Platform,4,25.0,0.82,780.4\n\
        Writers,3,0.0,2.13,3.3\n\
        \"Sales; online\",2,50.0,0.02,565.1\n\
        nobody,1,0.0,0.40,1.4\n";
    assert_eq!(sandbox.read("teams.csv"), expected);
}

#[test]
fn the_site_has_its_pages_with_their_text_kept_as_text() {
    let sandbox = Sandbox::new(&[]);
    run(&sandbox, "site.hako", &["@/site", "public"], b"").quiet_success();
    let page = "<h1>Bread &amp; &lt;butter&gt;</h1>\n\
        <time>2 May 2024</time>\n\
        <h2>What you need</h2>\n\
        <ul><li>500 g of flour</li>\n<li>water at <code>&lt; 30 °C</code></li></ul>\n\
        <p>Mix, wait, and bake.\nIt keeps for three days.</p>\n";
    assert!(sandbox.read("public/posts/bread.html").ends_with(page));
    assert!(sandbox.read("public/about.html").contains(r#"with <a href="posts/bread.html">the bread</a>."#));
    let newest_first = "<li><a href=\"posts/bread.html\">Bread &amp; &lt;butter&gt;</a></li>\n\
        <li><a href=\"about.html\">About</a></li>";
    assert!(sandbox.read("public/index.html").contains(newest_first));
    assert!(sandbox.read("public/images/loaf.svg").starts_with("<svg"));
}

#[test]
fn the_site_generator_names_a_page_that_is_wrong() {
    let sandbox = Sandbox::new(&[("pages/draft.md", "+++\ntitle = 'Draft'\n+++\n")]);
    run(&sandbox, "site.hako", &["pages", "public"], b"")
        .says(1, "pages/draft.md: it needs a title and a date");
}
