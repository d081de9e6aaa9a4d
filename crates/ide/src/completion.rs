//! What can be written at a position.

use hako_base::Text;
use hako_hir::{Db, Module, imports, lookup, parse};
use hako_runtime::builtins::{self, Builtin, Owner};
use hako_syntax::{SyntaxKind, TextRange, TextSize, ast};
use rustc_hash::FxHashSet;

use crate::cursor::{code_before, token_before};
use crate::definition::all_members;
use crate::names::Names;
use crate::search::Fit;
use crate::value::{Value, builtin_methods};
use crate::{Declaration, Kind, Note, declarations};

/// An editor asks again as the word grows.
const MOST_ITEMS: usize = 200;

pub struct Completions {
    /// What has been typed so far, which an item replaces.
    pub range: TextRange,
    /// The likeliest first.
    pub items: Vec<Completion>,
}

pub struct Completion {
    pub name: Text,
    pub kind: Kind,
    pub note: Option<Note>,
}

pub fn complete(db: &dyn Db, module: Module, offset: TextSize) -> Completions {
    let file = module.file(db);
    let (before, root) = (&file.contents(db).shown()[..offset.into()], parse(db, file).root());
    let line = before.rsplit('\n').next().unwrap_or(before).trim_start();
    let target =
        line.strip_prefix("using ").map(str::trim_start).filter(|it| !it.contains(char::is_whitespace));
    let typed = match target {
        Some(target) => target.trim_start_matches(['"', '\'']),
        None => &before[before.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_').len()..],
    };
    let range = TextRange::new(offset - TextSize::of(typed), offset);
    let mut list = List { db, module, typed, seen: FxHashSet::default(), found: Vec::new() };

    let previous = code_before(root, range.start());
    match (token_before(root, offset).map(|it| it.kind()), target, previous) {
        (Some(SyntaxKind::Comment), ..) => {}
        (_, Some(target), _) => list.modules(target != typed),
        (Some(SyntaxKind::Str | SyntaxKind::Int | SyntaxKind::Float), ..) => {}
        (.., Some(dot)) if ast::Access::from_token(dot.kind()).is_some() => {
            list.members(Names::near(db, module, dot.range().end()).receiver)
        }
        (.., Some(new)) if new.kind() == SyntaxKind::NewKw => {
            list.items(|kind| kind == Kind::Box);
            list.builtins(builtins::all().filter(|it| it.owner == Owner::Constructor), Kind::Box);
        }
        // White space after code that lacks its `}` is outside that code's node.
        (.., Some(last)) if typed.is_empty() => list.in_scope(last.range().end(), offset),
        _ => list.in_scope(offset, offset),
    }
    list.finish(range)
}

/// Where an item's note would come from. It is written only if the item is kept.
enum Source<'a> {
    None,
    Declared(&'a str, &'a Declaration),
    Builtin(&'static Builtin),
}

struct List<'a> {
    db: &'a dyn Db,
    module: Module,
    typed: &'a str,
    seen: FxHashSet<Text>,
    found: Vec<(Fit, Text, Kind, Source<'a>)>,
}

impl<'a> List<'a> {
    /// Of two with one name the first stays, so the nearest scope is added first.
    fn add(&mut self, name: &str, kind: Kind, source: Source<'a>) {
        if let Some(fit) = Fit::of(name, self.typed).filter(|_| !self.seen.contains(name)) {
            self.seen.insert(name.into());
            self.found.push((fit, name.into(), kind, source));
        }
    }

    fn finish(mut self, range: TextRange) -> Completions {
        self.found.sort_by_key(|&(fit, ..)| fit);
        let items = self.found.into_iter().take(MOST_ITEMS).map(|(_, name, kind, source)| {
            let note = match source {
                Source::None => None,
                Source::Declared(text, declaration) => Some(declaration.note(text)),
                Source::Builtin(builtin) => Some(builtin.into()),
            };
            Completion { name, kind, note }
        });
        Completions { range, items: items.collect() }
    }

    fn declared(&mut self, module: Module, owner: Option<&Text>, suits: impl Fn(Kind) -> bool) {
        let file = module.file(self.db);
        let text = file.contents(self.db).shown();
        for it in declarations(self.db, file).iter().filter(|it| it.owner.as_ref() == owner && suits(it.kind))
        {
            self.add(&it.name, it.kind, Source::Declared(text, it));
        }
    }

    fn inherited(&mut self, module: Module, name: &Text, suits: impl Fn(Kind) -> bool) {
        for (module, owner) in lookup::lineage(self.db, module, name) {
            self.declared(*module, Some(owner), &suits);
        }
    }

    /// An alias of a built-in is offered only once its usual name no longer fits.
    fn builtins(&mut self, builtins: impl Iterator<Item = &'static Builtin>, kind: Kind) {
        for builtin in builtins {
            if let Some(name) = builtin.names.iter().find(|name| Fit::of(name, self.typed).is_some()) {
                self.add(name, kind, Source::Builtin(builtin));
            }
        }
    }

    /// The next part of each built-in function's name after `prefix`, which is empty or ends with a dot.
    fn builtin_functions(&mut self, prefix: &str) {
        for builtin in builtins::all().filter(|it| it.owner == Owner::Function) {
            for rest in builtin.names.iter().filter_map(|name| name.strip_prefix(prefix)) {
                match rest.split_once('.') {
                    Some((part, _)) => self.add(part, Kind::Module, Source::None),
                    None => self.add(rest, Kind::Function, Source::Builtin(builtin)),
                }
            }
        }
    }

    fn members(&mut self, receiver: Value) {
        let db = self.db;
        match &receiver {
            Value::Alias(module, item) => {
                if item.is_some() {
                    self.members(receiver.clone().stored(db));
                }
                self.declared(*module, None, |_| true);
            }
            Value::Box(module, name) => {
                self.inherited(*module, name, |_| true);
                self.builtins(builtin_methods(Some(Owner::Instance)), Kind::Method);
            }
            Value::Enum(module, name) => self.declared(*module, Some(name), |_| true),
            &Value::Builtin(owner) => self.builtins(builtin_methods(Some(owner)), Kind::Method),
            Value::Prefix(prefix) => self.builtin_functions(&format!("{prefix}.")),
            Value::Unknown => {
                for owner in [Owner::String, Owner::Array, Owner::Map] {
                    self.builtins(builtin_methods(Some(owner)), Kind::Method);
                }
                for (file, it) in all_members(db, self.module).filter(|(_, it)| it.kind != Kind::Variant) {
                    if !self.seen.contains(&it.name) {
                        self.add(&it.name, it.kind, Source::Declared(file.contents(db).shown(), it));
                    }
                }
                self.builtins(builtin_methods(None), Kind::Method);
            }
        }
    }

    /// The declarations of this file and of those it imports, and its aliases.
    fn items(&mut self, suits: impl Fn(Kind) -> bool) {
        let (db, module) = (self.db, self.module);
        self.declared(module, None, &suits);
        for target in imports(db, module).iter().filter_map(|import| import.module) {
            self.declared(target, None, &suits);
        }
        for (alias, _) in parse(db, module.file(db)).usings().iter().filter_map(|it| it.alias.as_ref()) {
            self.add(alias, Kind::Module, Source::None);
        }
    }

    /// `focus` is the nearest position at or before `offset` that touches code.
    fn in_scope(&mut self, focus: TextSize, offset: TextSize) {
        let (db, module) = (self.db, self.module);
        let (names, text) = (Names::near(db, module, focus), module.file(db).contents(db).shown());
        let (definition, owner) = names.definition.unzip();
        for variable in names.variables.iter().rev() {
            // A function does not see the variables of the top-level code.
            let is_own = definition.is_none_or(|it| it.contains_range(variable.name));
            if is_own
                && variable.scope.start() <= offset
                && focus <= variable.scope.end()
                && variable.name.end() < offset
            {
                self.add(&text[variable.name], variable.kind, Source::None);
            }
        }
        if let Some(owner) = owner.flatten() {
            self.inherited(module, &owner, |kind| kind == Kind::Method);
        }
        self.items(|_| true);
        self.builtin_functions("");
        for builtin in builtins::all().filter(|it| it.owner == Owner::Constructor) {
            for name in builtin.names.iter().filter(|name| builtins::is_shared_box(name)) {
                self.add(name, Kind::Box, Source::Builtin(builtin));
            }
        }
        // `throw` is reserved only so that it can be refused.
        let keywords = SyntaxKind::keywords().filter(|&kind| kind != SyntaxKind::ThrowKw);
        keywords.filter_map(SyntaxKind::text).for_each(|word| self.add(word, Kind::Keyword, Source::None));
    }

    /// The manifests' modules and the known files, each from the nearest directory that it is searched in.
    fn modules(&mut self, is_quoted: bool) {
        let (db, own) = (self.db, self.module.file(self.db));
        lookup::module_names(db, self.module).for_each(|name| self.add(name, Kind::Module, Source::None));
        let files = db.sources().known_files().into_iter();
        let files = files.filter(|&it| it != own && *it.contents(db) != hako_hir::Contents::Missing);
        let mut paths: Vec<_> = files
            .filter_map(|file| {
                own.path(db).ancestors().find_map(|it| file.path(db).strip_prefix(it).ok())?.to_str()
            })
            .filter_map(|path| Some((path, path.strip_suffix(".hako")?)))
            .collect();
        paths.sort_unstable();
        for (path, stem) in paths {
            if is_quoted {
                self.add(path, Kind::Module, Source::None);
            } else if stem.chars().all(|it| it.is_alphanumeric() || "/_-".contains(it)) {
                self.add(&stem.replace('/', "."), Kind::Module, Source::None);
            }
        }
    }
}
