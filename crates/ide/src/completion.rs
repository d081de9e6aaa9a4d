//! What can be written at a position.

use hako_base::{ItemRef, Text};
use hako_builtins::{self as builtins, Builtin, Owner};
use hako_check::InferredType;
use hako_hir::{Db, File, Function, Module, imports, lookup, parse};
use hako_syntax::{Element, SyntaxKind, TextRange, TextSize, Token, ast};
use rustc_hash::FxHashSet;

use crate::cursor::{code_before, sibling_before, token_before};
use crate::definition::all_members;
use crate::fixes::path_for_using;
use crate::hover::note_with_types;
use crate::names::{Names, function_at, kind_of_local};
use crate::receiver::{Receiver, builtin_methods, declaring_item, item_ref, lineage, of_lone_name};
use crate::search::Fit;
use crate::values::FunctionValues;
use crate::{Analysis, Declaration, Kind, Note, declarations};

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

/// Whether the cursor is after a dot. Anywhere else, [`complete`] need not wait for a compile.
pub fn completion_needs_types(db: &dyn Db, module: Module, offset: TextSize) -> bool {
    let file = module.file(db);
    let typed = last_word(&file.contents(db).shown()[..offset.into()]);
    code_before(parse(db, file).root(), offset - TextSize::of(typed)).is_some_and(is_dot)
}

fn is_dot(token: Token<'_>) -> bool {
    ast::Access::from_token(token.kind()).is_some()
}

pub fn complete(analysis: Analysis<'_>, module: Module, offset: TextSize) -> Completions {
    let db = analysis.db;
    let file = module.file(db);
    let (before, root) = (&file.contents(db).shown()[..offset.into()], parse(db, file).root());
    let using_target = using_target(before);
    let typed = match using_target {
        Some(target) => target.trim_start_matches(['"', '\'']),
        None => last_word(before),
    };
    let range = TextRange::new(offset - TextSize::of(typed), offset);
    let mut list = List { analysis, db, module, typed, seen: FxHashSet::default(), found: Vec::new() };

    let at_cursor = token_before(root, offset).map(|token| token.kind());
    match (at_cursor, using_target, code_before(root, range.start())) {
        (Some(SyntaxKind::Comment), ..) => {}
        (_, Some(target), _) => list.modules(target != typed),
        (Some(SyntaxKind::Str | SyntaxKind::Int | SyntaxKind::Float), ..) => {}
        (.., Some(dot)) if is_dot(dot) => {
            list.members(receiver_before(analysis, module, dot).unwrap_or(Receiver::UNKNOWN))
        }
        (.., Some(new)) if new.kind() == SyntaxKind::NewKw => {
            list.items(|kind| matches!(kind, Kind::Box | Kind::Record));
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

/// What stands before a `.`, `?.` or `::`.
fn receiver_before(analysis: Analysis<'_>, module: Module, dot: Token<'_>) -> Option<Receiver> {
    let (db, offset) = (analysis.db, dot.range().start());
    let written = sibling_before(parse(db, module.file(db)).root(), dot)?;
    let last_name = match (ast::Expr::cast(written), written) {
        (Some(ast::Expr::Field(field)), _) => field.name(),
        (Some(ast::Expr::Name(name)), _) => Some(name),
        // No body holds an unfinished `from Parent.`, or a pattern `Enum::`.
        (None, Element::Token(name)) => return Some(of_lone_name(analysis, module, name.text()).1),
        _ => None,
    };
    let end_of_path =
        last_name.and_then(|name| Names::near(analysis, module, offset).receivers.remove(&name.range()));
    end_of_path.or_else(|| {
        let function = function_at(db, module, offset)?;
        Some(Receiver::Value(FunctionValues::new(analysis, function).of_expr_in(written.range())))
    })
}

/// Where an item's note would come from. It is written only if the item is kept.
enum Source<'a> {
    None,
    Declared(File, &'a Declaration),
    /// A member of a known value. These are few, so there is time to add their inferred types.
    Member(File, &'a Declaration),
    Builtin(&'static Builtin),
}

struct List<'a> {
    analysis: Analysis<'a>,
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
                Source::Declared(file, declaration) => Some(declaration.note(file.contents(self.db).shown())),
                Source::Member(file, member) => {
                    Some(note_with_types(self.analysis, self.module, file, member))
                }
                Source::Builtin(builtin) => Some(builtin.into()),
            };
            Completion { name, kind, note }
        });
        Completions { range, items: items.collect() }
    }

    fn declared(&mut self, module: Module, owner: Option<&Text>, suits: impl Fn(Kind) -> bool) {
        let file = module.file(self.db);
        for declaration in declarations(self.db, file).iter() {
            if declaration.owner.as_ref() == owner && suits(declaration.kind) {
                self.add(&declaration.name, declaration.kind, Source::Declared(file, declaration));
            }
        }
    }

    /// The members of a box, interface or record, those that it inherits included.
    fn inherited(&mut self, item: &ItemRef, suits: impl Fn(Kind) -> bool) {
        for (module, owner) in lineage(self.db, self.module, item) {
            let file = module.file(self.db);
            for member in declarations(self.db, file).iter() {
                if member.owner.as_ref() == Some(owner) && suits(member.kind) {
                    self.add(&member.name, member.kind, Source::Member(file, member));
                }
            }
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
            // Some are reached only through a piece of syntax, and have names that cannot be written.
            let writable =
                builtin.names.iter().filter(|name| name.split('.').all(|part| last_word(part) == part));
            for rest in writable.filter_map(|name| name.strip_prefix(prefix)) {
                match rest.split_once('.') {
                    Some((part, _)) => self.add(part, Kind::Module, Source::None),
                    None => self.add(rest, Kind::Function, Source::Builtin(builtin)),
                }
            }
        }
    }

    fn members(&mut self, receiver: Receiver) {
        match &receiver {
            Receiver::Alias(module, item) => {
                if item.is_some() {
                    self.members(receiver.clone().through_alias(self.analysis));
                }
                self.declared(*module, None, |_| true);
            }
            Receiver::Box(item) => {
                self.inherited(item, |_| true);
                self.builtins(builtin_methods(Some(Owner::Instance)), Kind::Method);
            }
            Receiver::Enum(module, name) => self.declared(*module, Some(name), |_| true),
            Receiver::Brand => self.add("unwrap", Kind::Method, Source::None),
            Receiver::Prefix(prefix) if prefix == "Option" => {
                ["Some", "None"].iter().for_each(|variant| self.add(variant, Kind::Variant, Source::None))
            }
            Receiver::Prefix(prefix) => self.builtin_functions(&format!("{prefix}.")),
            // What has only been seen to be null is most likely given its value elsewhere.
            Receiver::Value(value) if value.present().is_empty() => self.members_of_anything(),
            Receiver::Value(value) => self.members_of_type(value),
        }
    }

    fn members_of_type(&mut self, value: &InferredType) {
        let db = self.db;
        for item in value.present().iter().filter_map(|alternative| declaring_item(db, alternative)) {
            self.inherited(item, |_| true);
        }
        for alternative in value.present() {
            let methods = || builtin_methods(Some(alternative.owner()));
            // The type's own methods are likelier than those of every value.
            self.builtins(methods().filter(|method| method.owner != Owner::Any), Kind::Method);
            self.builtins(methods(), Kind::Method);
        }
    }

    fn members_of_anything(&mut self) {
        for owner in [Owner::String, Owner::Array, Owner::Map] {
            self.builtins(builtin_methods(Some(owner)), Kind::Method);
        }
        for (file, member) in all_members(self.db, self.module) {
            if !self.seen.contains(&member.name) {
                self.add(&member.name, member.kind, Source::Declared(file, member));
            }
        }
        self.builtins(builtin_methods(None), Kind::Method);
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
            self.inherited(&item_ref(db, module.file(db), owner), |kind| kind == Kind::Method);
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
        self.add("Option", Kind::Enum, Source::None);
        // `throw` is reserved only so that it can be refused.
        let keywords = SyntaxKind::keywords().filter(|&kind| kind != SyntaxKind::ThrowKw);
        keywords.filter_map(SyntaxKind::text).for_each(|word| self.add(word, Kind::Keyword, Source::None));
    }

    /// The targets for a `using`: the manifests' modules, and the known files.
    fn modules(&mut self, is_quoted: bool) {
        let (db, own) = (self.db, self.module.file(self.db));
        lookup::module_names(db, self.module).for_each(|name| self.add(name, Kind::Module, Source::None));
        let files = db.sources().known_files().into_iter();
        let files = files.filter(|&file| file != own && *file.contents(db) != hako_hir::Contents::Missing);
        let mut paths: Vec<_> = files
            .filter_map(|file| path_for_using(db, own, file))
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
