//! Gathers a module's diagnostics, and adds their positions and suggestions.
//!
//! This is not a query. Positions change with every edit, and a suggestion depends on all the names of the
//! program, so nothing that is remembered may depend on them.

mod calls;
mod declarations;
mod doubt;
mod suggest;
mod usings;

use std::cell::OnceCell;

use hako_base::Text;

use self::doubt::Doubt;
pub(crate) use self::suggest::declared_names;
pub use self::suggest::{did_you_mean, hint_for_name_error};
use crate::body::Usage;
use crate::items::items;
use crate::modules::manifests;
use crate::resolve::{Anchor, Hint, Problem};
use crate::{
    Db, Diagnostic, File, Function, Module, Severity, Target, WarningKind, functions, imports, parse,
    resolution,
};

/// A suggestion costs a search, so only this many of a file's unknown names get one.
const MOST_SUGGESTIONS: usize = 100;

/// The module's diagnostics that are at least as bad as `least`, in source order. For an entry module, those
/// of the program's manifests come first.
pub fn check(db: &dyn Db, module: Module, least: Severity) -> Vec<(File, Diagnostic)> {
    let file = module.file(db);
    let mut checker = Checker { db, module, least, found: Vec::new(), doubt: OnceCell::new(), searches: 0 };
    checker.found.extend(Diagnostic::unreadable(file.contents(db)));
    checker.found.extend(parse(db, file).errors().iter().map(Diagnostic::from));
    let items = items(db, file);
    checker.found.extend_from_slice(&items.diagnostics);
    checker.usings();
    checker.boxes();
    for (index, &function) in functions(db, module).iter().enumerate() {
        // What the parser made of broken code is a guess, and so would any complaint about it be.
        if items.is_broken.get(index) != Some(&true) {
            checker.function(function);
        }
    }

    let mut found = checker.found;
    found.retain(|diagnostic| diagnostic.severity >= least);
    found.sort_by_key(|diagnostic| diagnostic.range.start());
    let mut all = if file == module.entry(db) { of_manifests(db, module) } else { Vec::new() };
    all.extend(found.into_iter().map(|diagnostic| (file, diagnostic)));
    all
}

/// What is wrong with the manifests, as far as the program may need them: for imports, or for a box that only a
/// plugin could declare.
fn of_manifests(db: &dyn Db, program: Module) -> Vec<(File, Diagnostic)> {
    let makes_foreign_box = |&function: &Function<'_>| {
        resolution(db, function).targets.iter().any(|(reference, target)| {
            matches!(function.body(db).references[reference].usage, Usage::New(_))
                && matches!(target, Target::NewPlugin(_) | Target::Late { evaluates_arguments: false, .. })
        })
    };
    if !imports(db, program).is_empty() {
        manifests(db, program.entry(db)).diagnostics.clone()
    } else if functions(db, program).iter().any(makes_foreign_box) {
        manifests(db, program.entry(db)).flaws().collect()
    } else {
        Vec::new()
    }
}

struct Checker<'db> {
    db: &'db dyn Db,
    module: Module,
    least: Severity,
    found: Vec<Diagnostic>,
    doubt: OnceCell<Doubt<'db>>,
    /// How many searches for a suggestion have been asked for.
    searches: usize,
}

impl<'db> Checker<'db> {
    /// Whether an error elsewhere may be the reason why `name` is unknown, in a path that starts with
    /// `first`.
    fn is_excused(&self, first: &Text, name: &Text) -> bool {
        self.doubt.get_or_init(|| Doubt::new(self.db, self.module)).excuses(first, name)
    }

    fn may_search(&mut self) -> bool {
        self.searches += 1;
        self.searches <= MOST_SUGGESTIONS
    }

    fn function(&mut self, function: Function<'db>) {
        let db = self.db;
        if function.body(db).worst_problem >= Some(self.least) {
            let offset = function.definition(db).offset(db);
            for diagnostic in &function.source_map(db).diagnostics {
                self.found.push(diagnostic.clone().shifted(offset));
            }
        }
        let resolution = resolution(db, function);
        for problem in &resolution.problems {
            // Of the calls that cannot work, only those to something that exists evaluate their arguments.
            let is_about_arguments = matches!(problem.anchor, Anchor::Name(reference, _)
                if matches!(resolution.targets[reference], Target::Late { evaluates_arguments: true, .. }));
            let kind = match problem.anchor {
                Anchor::Local(_) => WarningKind::MisleadingSyntax,
                _ if is_about_arguments => WarningKind::ArgumentCount,
                _ => WarningKind::UnknownName,
            };
            self.problem(function, kind, problem);
        }
        if self.least <= Severity::Warning {
            for (reference, target) in resolution.targets.iter() {
                if let Some((kind, problem)) =
                    self.unanswered_call(function, &resolution.symbols, reference, target)
                {
                    self.problem(function, kind, &problem);
                }
            }
        }
    }

    /// `kind` applies if the problem is a warning.
    fn problem(&mut self, function: Function<'db>, kind: WarningKind, problem: &Problem) {
        if problem.severity < self.least {
            return;
        }
        let db = self.db;
        let body = function.body(db);
        if let Anchor::Name(reference, index) = problem.anchor
            && let path = &body.references[reference].path
            && self.is_excused(&body.texts[path[0]], &body.texts[path[index]])
        {
            return;
        }
        let range = match problem.anchor {
            // The body knows where a path's last name is, which saves making the source map.
            Anchor::Name(reference, index) if index + 1 == body.references[reference].path.len() => {
                body.last_names.0[reference]
            }
            Anchor::Name(reference, index) => function.source_map(db).references[reference][index],
            Anchor::Local(local) => function.source_map(db).locals[local],
            Anchor::Expr(expr) => function.source_map(db).exprs[expr],
        };
        let hint = match (&problem.hint, problem.anchor) {
            (Hint::Text(text), _) => Some(text.clone().into()),
            (Hint::Suggestion(suggestion), _) => Some(suggestion.clone()),
            (Hint::Word(_, suggestion), _) => Some(suggestion.hint.clone().into()),
            (Hint::MissingArms(patterns), _) => Some(suggest::for_missing_arms(patterns).into()),
            (Hint::None, _) => None,
            _ if !self.may_search() => None,
            (Hint::UnknownName, Anchor::Name(reference, index)) => {
                suggest::for_unknown_name(db, function, reference, index)
            }
            (Hint::UnknownBuiltin(name), _) => suggest::for_unknown_builtin(name),
            _ => None,
        };
        let diagnostic = match problem.severity {
            Severity::Error => Diagnostic::error(range, &problem.message),
            severity if kind == WarningKind::MisleadingSyntax => {
                Diagnostic::warning(kind, severity, range, &problem.message)
            }
            severity => Diagnostic::warning(kind, severity, range, &problem.message)
                .label("this is a NameError if it runs"),
        };
        let mut diagnostic = diagnostic.suggest(hint);
        if let Hint::Word(word, suggestion) = &problem.hint {
            diagnostic.fix =
                suggest::fix_for_word(function.definition(db).green(db), range, word, suggestion);
        }
        self.found.push(diagnostic.shifted(function.definition(db).offset(db)));
    }
}
