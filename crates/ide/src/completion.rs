//! What can be written at a position.

use std::path::Path;

use hako_base::Text;
use hako_builtins::{self as builtins, Builtin, Owner};
use hako_hir::{Db, Function, Module, imports, lookup, parse};
use hako_syntax::{SyntaxKind, TextRange, TextSize, Token, ast};
use rustc_hash::FxHashSet;

use crate::cursor::{code_before, sibling_before, token_before};
use crate::definition::all_members;
use crate::names::{Names, function_at, kind_of_local};
use crate::search::Fit;
use crate::value::{Value, builtin_methods, of_lone_name};
use crate::{Declaration, Kind, Note, declarations};

/// A longer list can be cut, since the editor asks again as the word grows.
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
    let using_target = using_target(before);
    let typed = match using_target {
        Some(target) => target.trim_start_matches(['"', '\'']),
        None => last_word(before),
    };
    let range = TextRange::new(offset - TextSize::of(typed), offset);
    let mut list = List { db, module, typed, seen: FxHashSet::default(), found: Vec::new() };

    let at_cursor = token_before(root, offset).map(|token| token.kind());
    match (at_cursor, using_target, code_before(root, range.start())) {
        (Some(SyntaxKind::Comment), ..) => {}
        (_, Some(target), _) => list.modules(target != typed),
        (Some(SyntaxKind::Str | SyntaxKind::Int | SyntaxKind::Float), ..) => {}
        (.., Some(dot)) if ast::Access::from_token(dot.kind()).is_some() => {
            list.members(value_before(db, module, dot).unwrap_or_default())
        }
        (.., Some(new)) if new.kind() == SyntaxKind::NewKw => {
            list.items(|kind| kind == Kind::Box);
            list.builtins(builtins::all().filter(|builtin| builtin.owner == Owner::Constructor), Kind::Box);
        }
        // In a block that still lacks its `}`, the white space at the end belongs to no scope. The last token does.
        (.., Some(last)) if typed.is_empty() => list.in_scope(last.range().end(), offset),
        _ => list.in_scope(offset, offset),
    }
    list.finish(range)
}

/// What has been typed after `using`, if the cursor is in the target of such a line.
fn using_target(before_cursor: &str) -> Option<&str> {
    let line = before_cursor.rsplit('\n').next()?.trim_start();
    let target = line.strip_prefix("using ")?.trim_start();
    (!target.contains(char::is_whitespace)).then_some(target)
}

fn last_word(text: &str) -> &str {
    let without_word = text.trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
    &text[without_word.len()..]
}

/// The value of what stands before a `.`, `?.` or `::`.
fn value_before(db: &dyn Db, module: Module, dot: Token<'_>) -> Option<Value> {
    let receiver = sibling_before(parse(db, module.file(db)).root(), dot)?;
    // The source map knows some expressions by a part of theirs.
    let known_by = match ast::Expr::cast(receiver) {
        Some(ast::Expr::Field(field)) => field.name()?.range(),
        Some(ast::Expr::MethodCall(call)) => call.name()?.range(),
        Some(ast::Expr::Call(call)) => call.callee()?.range(),
        Some(ast::Expr::New(new)) => new.ty()?.range(),
        Some(other) => other.range(),
        None => receiver.range(),
    };
    Names::near(db, module, dot.range().start()).values.remove(&known_by).or_else(|| {
        // No body holds an unfinished `from Parent.`, or a pattern `Enum::`.
        let name = receiver.into_token().filter(|token| token.kind() == SyntaxKind::Name)?;
        Some(of_lone_name(db, module, name.text()).1)
    })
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
    /// Of two items with one name, only the first is kept. So callers add the nearest scope first.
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
        for declaration in declarations(self.db, file).iter() {
            if declaration.owner.as_ref() == owner && suits(declaration.kind) {
                self.add(&declaration.name, declaration.kind, Source::Declared(text, declaration));
            }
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
        for builtin in builtins::all().filter(|builtin| builtin.owner == Owner::Function) {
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
                for (file, member) in all_members(db, self.module) {
                    if member.kind != Kind::Variant && !self.seen.contains(&member.name) {
                        self.add(
                            &member.name,
                            member.kind,
                            Source::Declared(file.contents(db).shown(), member),
                        );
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
        for (alias, _) in parse(db, module.file(db)).usings().iter().filter_map(|using| using.alias.as_ref())
        {
            self.add(alias, Kind::Module, Source::None);
        }
    }

    /// The variables that `function` has at the cursor, and the methods that it can call without `me.`.
    fn in_function(&mut self, function: Function<'a>, focus: TextSize, offset: TextSize) {
        let (db, module) = (self.db, self.module);
        let (body, start) = (function.body(db), function.definition(db).offset(db));
        for (local, &scope) in function.source_map(db).scopes.iter().rev() {
            let scope = scope + start;
            let is_being_declared = function.source_map(db).locals[local].end() + start == offset;
            let is_visible = scope.start() <= offset && focus <= scope.end() && !is_being_declared;
            if let Some(kind) = kind_of_local(body, local).filter(|_| is_visible) {
                self.add(&body.local_name(local), kind, Source::None);
            }
        }
        if let Some(owner) = &function.key(db).owner {
            self.inherited(module, owner, |kind| kind == Kind::Method);
        }
    }

    /// `focus` is the nearest position at or before `offset` that touches code.
    fn in_scope(&mut self, focus: TextSize, offset: TextSize) {
        if let Some(function) = function_at(self.db, self.module, focus) {
            self.in_function(function, focus, offset);
        }
        self.items(|_| true);
        self.builtin_functions("");
        for builtin in builtins::all().filter(|builtin| builtin.owner == Owner::Constructor) {
            for name in builtin.names.iter().filter(|name| builtins::is_shared_box(name)) {
                self.add(name, Kind::Box, Source::Builtin(builtin));
            }
        }
        // `throw` is reserved only so that it can be refused.
        let keywords = SyntaxKind::keywords().filter(|&kind| kind != SyntaxKind::ThrowKw);
        keywords.filter_map(SyntaxKind::text).for_each(|word| self.add(word, Kind::Keyword, Source::None));
    }

    /// The targets for a `using`: the manifests' modules, and the known files. An import is searched for in this
    /// file's directory and then in those above it, so each path starts from the nearest of those.
    fn modules(&mut self, is_quoted: bool) {
        let (db, own) = (self.db, self.module.file(self.db));
        lookup::module_names(db, self.module).for_each(|name| self.add(name, Kind::Module, Source::None));
        let files = db.sources().known_files().into_iter();
        let files = files.filter(|&file| file != own && *file.contents(db) != hako_hir::Contents::Missing);
        let from_nearest_directory =
            |path: &'a Path| own.path(db).ancestors().find_map(|directory| path.strip_prefix(directory).ok());
        let mut paths: Vec<_> = files
            .filter_map(|file| from_nearest_directory(file.path(db))?.to_str())
            .filter_map(|path| Some((path, path.strip_suffix(".hako")?)))
            .collect();
        paths.sort_unstable();
        for (path, stem) in paths {
            if is_quoted {
                self.add(path, Kind::Module, Source::None);
            } else if stem.chars().all(|letter| letter.is_alphanumeric() || "/_-".contains(letter)) {
                self.add(&stem.replace('/', "."), Kind::Module, Source::None);
            }
        }
    }
}
