//! Gathers a module's diagnostics and gives them today's positions.

mod declarations;
mod doubt;
mod suggest;

use std::cell::OnceCell;

use hako_mir::{Op, Symbols, Text};
use hako_runtime::builtins;

use self::doubt::{Doubt, has_broken_manifest};
pub(crate) use self::suggest::did_you_mean;
pub use self::suggest::hint_for_name_error;
use crate::body::ReferenceId;
use crate::diagnostic::counted;
use crate::items::items;
use crate::modules::{is_path, manifests};
use crate::resolve::{Anchor, Hint, Problem};
use crate::{
    Db, Diagnostic, File, Function, Module, NameInModule, Severity, Target, box_info, functions, imports,
    parse, resolution,
};

/// A suggestion costs a search, so only this many of a file's unknown names get one.
const MOST_SUGGESTIONS: usize = 100;

/// All that is at least as bad as `least`, in source order. The entry module also reports the manifests.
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
    let reads_manifests = file == module.entry(db) && !imports(db, module).is_empty();
    let in_manifests =
        reads_manifests.then(|| &manifests(db, file).diagnostics).into_iter().flatten().cloned();
    in_manifests.chain(found.into_iter().map(|diagnostic| (file, diagnostic))).collect()
}

struct Checker<'db> {
    db: &'db dyn Db,
    module: Module,
    least: Severity,
    found: Vec<Diagnostic>,
    doubt: OnceCell<Doubt<'db>>,
    /// For suggestions, so far.
    searches: usize,
}

impl<'db> Checker<'db> {
    fn is_excused(&self, first: &Text, name: &Text) -> bool {
        self.doubt.get_or_init(|| Doubt::new(self.db, self.module)).excuses(first, name)
    }

    fn may_search(&mut self) -> bool {
        self.searches += 1;
        self.searches <= MOST_SUGGESTIONS
    }

    fn usings(&mut self) {
        let db = self.db;
        let mut aliases = rustc_hash::FxHashMap::default();
        for (using, import) in parse(db, self.module.file(db)).usings().iter().zip(imports(db, self.module)) {
            let (target, range) = (&using.target, using.target_range);
            match (import.module, &using.alias) {
                (None, _) if has_broken_manifest(db, self.module) => {}
                (None, _) if is_path(target) => self.found.push(
                    Diagnostic::error(range, format!("cannot find the file `{target}`"))
                        .hint("a path is tried from this file's directory, its ancestors, and the manifests' directories and `paths`"),
                ),
                (None, _) if self.least <= Severity::Warning => {
                    let hint = self.may_search().then(|| suggest::did_you_mean(target, manifests(db, self.module.entry(db)).names()));
                    let hint = hint.flatten().unwrap_or_else(|| "name its file under `[modules]` in `hako.toml`".to_owned());
                    self.found.push(Diagnostic::new(Severity::Warning, range, format!("cannot find the module `{target}`")).hint(hint));
                }
                (Some(module), Some((alias, range))) => {
                    let &mut (first_module, first_range) = aliases.entry(alias).or_insert((module, *range));
                    if first_module != module {
                        let error = Diagnostic::error(*range, format!("the alias `{alias}` is given to two files"));
                        self.found.push(Diagnostic { related: Some((first_range, "first given here")), ..error });
                    }
                }
                _ => {}
            }
        }
    }

    fn function(&mut self, function: Function<'db>) {
        let db = self.db;
        if function.body(db).worst_problem >= Some(self.least) {
            let offset = function.definition(db).offset(db);
            self.found.extend(
                function
                    .source_map(db)
                    .diagnostics
                    .iter()
                    .map(|diagnostic| diagnostic.clone().shifted(offset)),
            );
        }
        let resolution = resolution(db, function);
        for problem in &resolution.problems {
            self.problem(function, problem);
        }
        if self.least <= Severity::Warning {
            for (reference, target) in resolution.targets.iter() {
                if let Some(problem) = self.unanswered_call(function, &resolution.symbols, reference, target)
                {
                    self.problem(function, &problem);
                }
            }
        }
    }

    /// Which methods a box has is left out of the resolution, so that adding one lowers no caller again.
    fn unanswered_call(
        &mut self,
        function: Function<'db>,
        symbols: &Symbols,
        reference: ReferenceId,
        target: &Target,
    ) -> Option<Problem> {
        let db = self.db;
        let &Target::Call { op: op @ (Op::CallStatic(item, _) | Op::New(item)), arity } = target else {
            return None;
        };
        let item = &symbols.items[item];
        let module = self.module.sibling(db, File::at(db, &item.file));
        let decl = &box_info(db, NameInModule::new(db, module, &item.name)).decl;
        let body = function.body(db);
        let arguments = counted(arity, "argument");
        let (message, hint) = match op {
            Op::CallStatic(_, name) => {
                let name = &body.texts[name];
                if decl.answers(name, arity as usize)
                    || builtins::instance_method(name, arity as usize).is_some()
                {
                    return None;
                }
                match decl.versions(name).last() {
                    Some(widest) => (
                        format!(
                            "`{}.{name}` takes at most {}, not {arity}",
                            decl.name,
                            counted(widest.key.arity, "argument")
                        ),
                        None,
                    ),
                    None => {
                        let methods = decl.methods.iter().map(|method| method.key.name.as_str());
                        (
                            format!("`{}` has no method `{name}`", decl.name),
                            self.may_search().then(|| suggest::did_you_mean(name, methods)).flatten(),
                        )
                    }
                }
            }
            _ if arity == 0 || decl.constructor(arity as usize).is_some() => return None,
            _ => (
                format!("no constructor of `{}` takes {arguments}", decl.name),
                Some("a box's constructor is its method `birth`".to_owned()),
            ),
        };
        let anchor = Anchor::Name(reference, body.references[reference].path.len() - 1);
        Some(Problem {
            severity: Severity::Warning,
            anchor,
            message,
            hint: hint.map_or(Hint::None, Hint::Text),
        })
    }

    fn problem(&mut self, function: Function<'db>, problem: &Problem) {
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
            Anchor::Name(reference, index) if index + 1 == body.references[reference].path.len() => {
                body.last_names.0[reference]
            }
            Anchor::Name(reference, index) => function.source_map(db).references[reference][index],
            Anchor::Expr(expr) => function.source_map(db).exprs[expr],
        };
        let hint = match (&problem.hint, problem.anchor) {
            (Hint::Text(text), _) => Some(text.clone()),
            (Hint::None, _) => None,
            _ if !self.may_search() => None,
            (Hint::UnknownName, Anchor::Name(reference, index)) => {
                suggest::for_unknown_name(db, function, reference, index)
            }
            (Hint::UnknownBuiltin(name), _) => suggest::for_unknown_builtin(name),
            _ => None,
        };
        let label = (problem.severity == Severity::Warning).then_some("this is a NameError if it runs");
        let diagnostic =
            Diagnostic { hint, label, ..Diagnostic::new(problem.severity, range, &problem.message) };
        self.found.push(diagnostic.shifted(function.definition(db).offset(db)));
    }
}
