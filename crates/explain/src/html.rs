//! One self-contained page: a program's source beside each phase.
//!
//! The page has one *panel* for each tab. The source and each panel are divided by file, and one file is shown at a
//! time. Each element that came from a source line has a `data-line="FILE:LINE"` attribute, by which the script lights
//! them together. The user's text appears only as escaped content, never in an attribute, a style or the script.
//!
//! | Module | Job |
//! |---|---|
//! | `notes` | the panel of reports on loops |
//! | `graph` | the panel of control-flow graphs |
//! | `listing` | the panel of each phase's dump |

mod graph;
mod listing;
mod notes;

use hako_base::print::Line;
use hako_base::{Site, push_line};
use hako_hir::{Function, Module, functions, load_order};
use hako_queries::{Db, Phase};
use hako_report::shown_path;
use html_escape::encode_text;
use rustc_hash::FxHashMap;

use crate::repeats::Repeats;
use crate::subject::Subject;

/// The phases take some 4 KB of the page for each line of source. Beyond this many lines in all, only the first file
/// gets them, so that a browser can still open the page.
const MOST_LINES_WITH_PHASES: usize = 8_000;

/// Gives a function's text in one phase. Showing bytecode takes the VM, which this crate does without.
pub type Dump = for<'db> fn(&'db dyn Db, Function<'db>, Phase) -> Vec<Line>;

/// A file of the page, and those of its functions that are shown.
pub struct PageFile<'db> {
    pub module: Module,
    pub functions: Vec<Function<'db>>,
}

/// What another tool adds to the page. A file's number is its position among the page's files.
#[derive(Default)]
pub struct Extras {
    /// They come before the page's own.
    pub panels: Vec<Panel>,
    /// A fraction to show beside some lines, by the number of the file and of the line.
    pub shares: FxHashMap<(usize, u32), f64>,
}

/// All of it goes into the page as it is.
pub struct Panel {
    pub name: &'static str,
    /// A sentence that says what the panel shows.
    pub description: &'static str,
    pub html: String,
}

/// Every function of every file, with the entry file first.
pub fn whole_program(db: &dyn Db, program: Module) -> Vec<PageFile<'_>> {
    let imported = load_order(db, program).iter().copied().filter(|&module| module != program);
    let with_functions = |module| PageFile { module, functions: functions(db, module).clone() };
    [program].into_iter().chain(imported).map(with_functions).collect()
}

/// There must be a file, and the program must have no errors.
pub fn page<'db>(db: &'db dyn Db, files: &[PageFile<'db>], dump: Dump, extras: Extras) -> String {
    let text_of = |file: &PageFile<'_>| file.module.file(db).contents(db).shown();
    let path_of = |file: &PageFile<'_>| encode_text(&shown_path(db, file.module.file(db))).into_owned();
    let mut shown = Vec::new();
    let (mut sources, mut file_options, mut function_options) = (String::new(), String::new(), String::new());
    for (number, file) in files.iter().enumerate() {
        let subjects = file.functions.iter().map(|&function| Subject::new(db, function));
        shown.push(subjects.map(|subject| Shown { subject, file: number }).collect::<Vec<_>>());
        sources += &file_part(number, &source_rows(number, text_of(file), &extras));
        push_line!(file_options, "<option>{}</option>", path_of(file));
        for function in &shown[number] {
            let place = format!("{number}:{}", function.heading_line());
            push_line!(function_options, r#"<option value="{place}">{}</option>"#, function.name());
        }
    }

    let line_count: usize = files.iter().map(|file| text_of(file).lines().count()).sum();
    let files_with_phases = if line_count > MOST_LINES_WITH_PHASES { 1 } else { files.len() };
    let mut panels = extras.panels;
    let repeats = Repeats::new(db, files[0].module.root(db));
    panels.extend(own_panels(&shown, &repeats, files_with_phases, dump));
    let (mut tabs, mut sections) = (String::new(), String::new());
    for (index, Panel { name, description, html }) in panels.iter().enumerate() {
        let hidden = if index == 0 { "" } else { " hidden" };
        push_line!(tabs, r##"<a href="#{name}">{name}</a>"##);
        push_line!(sections, r#"<section data-panel="{name}"{hidden}><p class="about">{description}</p>"#);
        push_line!(sections, "{html}</section>");
    }
    format!(
        include_str!("html/page.html"),
        title = path_of(&files[0]),
        style = include_str!("html/page.css"),
        script = include_str!("html/page.js"),
        file_options = file_options,
        function_options = function_options,
        sources = sources,
        tabs = tabs,
        sections = sections,
    )
}

fn source_rows(file: usize, text: &str, extras: &Extras) -> String {
    let mut rows = String::new();
    for (text, line) in text.lines().zip(1..) {
        let share = extras.shares.get(&(file, line)).map_or(String::new(), |share| {
            format!(r#" data-share="{0:.1}%" style="--share: {0:.1}%""#, share * 100.0)
        });
        push_line!(rows, r#"<div data-line="{file}:{line}"{share}>{}</div>"#, encode_text(text));
    }
    rows
}

fn own_panels(
    files: &[Vec<Shown<'_>>],
    repeats: &Repeats,
    files_with_phases: usize,
    dump: Dump,
) -> Vec<Panel> {
    let reports = |function| notes::loop_reports(function, repeats);
    let loops = by_function(files, files.len(), "This file has no loops.", reports);
    let graphs = by_function(files, files_with_phases, "This file has no code.", graph::graphs);
    let mut panels = vec![
        Panel { name: "loops", description: notes::DESCRIPTION, html: loops },
        Panel { name: "graph", description: graph::DESCRIPTION, html: graph::LEGEND.to_owned() + &graphs },
    ];
    for &phase in Phase::ALL {
        let Some(description) = listing::description(phase) else { continue };
        let rows = |function| listing::rows(function, phase, dump);
        let html = by_function(files, files_with_phases, "This phase has nothing for this file.", rows);
        panels.push(Panel { name: phase.name(), description, html });
    }
    panels
}

/// A panel's contents for the first `count` files. It leaves out the functions of which there is nothing to show.
fn by_function<'db>(
    files: &[Vec<Shown<'db>>],
    count: usize,
    if_empty: &str,
    contents: impl Fn(Shown<'db>) -> String,
) -> String {
    const LEFT_OUT: &str = "The program is too large for one page to hold the phases of all its files. \
        <code>hako explain --function NAME --html OUT</code> shows those of any function.";
    let mut out = String::new();
    for (number, functions) in files.iter().enumerate() {
        let mut articles = String::new();
        for &function in functions.iter().filter(|_| number < count) {
            let contents = contents(function);
            if !contents.is_empty() {
                let link = function.link(Some(function.heading_line()));
                push_line!(articles, "<article><h2{link}>{}</h2>\n{contents}</article>", function.name());
            }
        }
        if articles.is_empty() {
            push_line!(articles, "<p>{}</p>", if number < count { if_empty } else { LEFT_OUT });
        }
        out += &file_part(number, &articles);
    }
    out
}

fn file_part(number: usize, contents: &str) -> String {
    let hidden = if number == 0 { "" } else { " hidden" };
    format!("<div data-file=\"{number}\"{hidden}>\n{contents}</div>\n")
}

/// A function on the page.
#[derive(Clone, Copy)]
struct Shown<'db> {
    subject: Subject<'db>,
    /// The number of its file.
    file: usize,
}

impl Shown<'_> {
    /// Escaped.
    fn name(self) -> String {
        encode_text(&self.subject.function.key(self.subject.db).to_string()).into_owned()
    }

    fn heading_line(self) -> u32 {
        self.subject.line(Site::hidden())
    }

    /// The attribute that ties an element to a line of the function's file.
    fn link(self, line: Option<u32>) -> String {
        line.map_or(String::new(), |line| format!(r#" data-line="{}:{line}""#, self.file))
    }

    fn link_to_site(self, site: Option<Site>) -> String {
        self.link(site.map(|site| self.subject.line(site)))
    }
}
