//! Gives each of a body's references its meaning in the program.
//!
//! A reference is a path of names, such as `Log.Entry.create`, together with how it is used. One that means
//! nothing is an error in most places. In a call it is often only a *late error*: a warning now, and a
//! `NameError` if the code ever runs.

mod coverage;
mod enums;
mod records;
mod tables;

use std::sync::Arc;

use hako_base::{BuiltinId, FunctionKind, ItemId, MessageId, Op, Symbols, Text, VariantId};
use hako_builtins::{self as builtins, ForeignId, SyntaxId};
use la_arena::ArenaMap;
use smallvec::SmallVec;

use self::enums::Enumeration;
use crate::body::{Body, ExprId, LocalId, Reference, ReferenceId, Usage};
use crate::diagnostic::counted;
use crate::names::{Declaration, DeclarationKind, Meaning, callable_meaning, declared, find_path, meaning};
use crate::{BoxInfo, Db, Function, Module, NameInModule, Severity, Suggestion, box_info, is_plugin_box};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Resolution {
    pub targets: ArenaMap<ReferenceId, Target>,
    pub symbols: Arc<Symbols>,
    /// There if a pattern takes `Result::Ok` or `Result::Err`.
    pub result_patterns: Option<ResultPatterns>,
    pub(crate) problems: Vec<Problem>,
}

/// A Result is a library box, and no enum value. Patterns take it apart with these built-ins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ResultPatterns {
    pub is_ok: BuiltinId,
    pub is_err: BuiltinId,
    pub payload: BuiltinId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// The first `names` names of the path are the value that `op` gives. The others are fields, except that
    /// in a call the last is the method.
    Value {
        op: Op,
        names: usize,
    },
    /// An operation on the arguments, with nulls added to make `arity` of them.
    Call {
        op: Op,
        arity: u32,
    },
    /// `new` of a plugin's box. The built-in takes the box's name, and then the arguments.
    NewPlugin(BuiltinId),
    /// A function of the embedding program. The built-in takes its number, and then the arguments.
    HostFunction {
        call: BuiltinId,
        number: u32,
    },
    /// `f(x)` meaning `me.f(x)`.
    OwnMethod,
    Parent(ItemId),
    /// A record, or a variant with named payloads, whose fields are matched by name.
    Record(VariantId),
    /// `record with { … }`: each record of the program that has those fields, and what raises the error for any
    /// other value.
    With {
        records: Vec<VariantId>,
        failure: BuiltinId,
    },
    /// `Option::Some(value)`, and what raises the error for a null.
    Some {
        variant: VariantId,
        failure: BuiltinId,
    },
    /// `Brand(value)` or `Brand.unwrap(value)`, which give their argument.
    Brand {
        brand: ItemId,
        is_unwrap: bool,
    },
    /// The variants that a pattern takes.
    Variants(Vec<VariantId>),
    /// A pattern that tests a type.
    Type,
    /// Raises a `NameError` if it runs.
    Late {
        message: MessageId,
        evaluates_arguments: bool,
    },
    /// An error has been reported.
    Invalid,
}

/// A diagnostic that still lacks its position and suggestion. `check` adds those. If they were here, the
/// resolution would change with every edit above it, and would depend on every name of the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    pub(crate) severity: Severity,
    pub(crate) anchor: Anchor,
    pub(crate) message: String,
    pub(crate) hint: Hint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchor {
    /// One name of a reference's path.
    Name(ReferenceId, usize),
    Expr(ExprId),
    /// Where a variable is declared.
    Local(LocalId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Hint {
    None,
    Text(String),
    Suggestion(Suggestion),
    /// A suggestion for one word of the construct: a record's field, or the quoted symbol of an `externcall`.
    Word(Text, Suggestion),
    /// The patterns that a `match` lacks, as they are written.
    MissingArms(Vec<String>),
    /// Look for what a name that means nothing could have meant.
    UnknownName,
    /// Look for a built-in function like this dotted name.
    UnknownBuiltin(String),
}

#[salsa::tracked]
pub fn resolution<'db>(db: &'db dyn Db, function: Function<'db>) -> Resolution {
    crate::trace_query!("resolution", db, function);
    let body = function.body(db);
    let mut resolver = Resolver {
        db,
        function,
        module: function.module(db),
        body,
        symbols: Symbols::default(),
        problems: Vec::new(),
        enums: Vec::new(),
        result_patterns: None,
    };
    let mut targets = ArenaMap::with_capacity(body.references.len());
    for (id, reference) in body.references.iter() {
        let target = resolver.reference(id, reference);
        targets.insert(id, resolver.postponed(id, &target).unwrap_or(target));
    }
    resolver.share_result(&mut targets);
    resolver.check_bindings(&targets);
    resolver.check_table_stores(&targets);
    for &id in &body.open_matches {
        resolver.check_coverage(id, &targets);
    }
    let Resolver { symbols, result_patterns, problems, .. } = resolver;
    Resolution { targets, symbols: Arc::new(symbols), result_patterns, problems }
}

struct Resolver<'db> {
    db: &'db dyn Db,
    function: Function<'db>,
    module: Module,
    body: &'db Body,
    symbols: Symbols,
    problems: Vec<Problem>,
    /// The enum of each variant in `symbols`.
    enums: Vec<Enumeration>,
    result_patterns: Option<ResultPatterns>,
}

/// The reference being resolved.
#[derive(Clone, Copy)]
struct Path<'a> {
    id: ReferenceId,
    names: &'a [&'a Text],
}

impl Path<'_> {
    fn dotted(self) -> String {
        self.names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(".")
    }

    fn last(self) -> usize {
        self.names.len() - 1
    }
}

impl<'db> Resolver<'db> {
    fn reference(&mut self, id: ReferenceId, reference: &Reference) -> Target {
        let names: SmallVec<[&Text; 4]> = reference.path.iter().map(|&name| &self.body.texts[name]).collect();
        let path = Path { id, names: &names };
        let fields: Vec<&Text> =
            reference.usage.fields().iter().map(|&name| &self.body.texts[name]).collect();
        match reference.usage {
            _ if names.is_empty() => Target::Invalid,
            _ if let Some(target) = self.within_table(path, &reference.usage) => target,
            Usage::Value => self.value(path),
            Usage::Assign => self.place(path),
            Usage::Call(arguments) if names.len() == 1 => self.bare_call(path, arguments),
            Usage::Call(arguments) => self.dotted_call(path, arguments),
            Usage::New(arguments) => self.construction(path, arguments),
            Usage::Parent => self.parent_call(path),
            Usage::Syntax(arguments) => self.syntax_call(path, arguments),
            Usage::Record(_) => self.record(path, &fields),
            Usage::With(_) => self.with(path, &fields),
            Usage::Pattern { payloads, .. } => self.pattern(path, payloads, &fields),
        }
    }

    /// At the prompt, turns an error into a late error. A function typed there may use a name that a later
    /// input will declare, so it is accepted with a warning. For the input's own statements, which run at
    /// once, the problem stays an error.
    fn postponed(&mut self, id: ReferenceId, target: &Target) -> Option<Target> {
        if *target != Target::Invalid || !self.module.is_prompt_input(self.db) {
            return None;
        }
        let is_about_this =
            |problem: &&mut Problem| matches!(problem.anchor, Anchor::Name(at, _) if at == id);
        let problem = self.problems.last_mut().filter(is_about_this)?;
        if self.function.key(self.db).kind != FunctionKind::TopLevel {
            problem.severity = Severity::Warning;
        }
        let message = self.symbols.messages.push(problem.message.as_str().into());
        Some(Target::Late { message, evaluates_arguments: false })
    }

    fn report(&mut self, severity: Severity, path: Path<'_>, name: usize, message: String, hint: Hint) {
        self.problems.push(Problem { severity, anchor: Anchor::Name(path.id, name), message, hint });
    }

    fn error(&mut self, path: Path<'_>, name: usize, message: String, hint: Hint) -> Target {
        self.report(Severity::Error, path, name, message, hint);
        Target::Invalid
    }

    /// Warns about the path's name with the index `name`, and gives a target that raises a `NameError`.
    /// `evaluates_arguments` says whether a call's arguments run before that.
    fn late(
        &mut self,
        path: Path<'_>,
        name: usize,
        message: String,
        hint: Hint,
        evaluates_arguments: bool,
    ) -> Target {
        let id = self.symbols.messages.push(message.as_str().into());
        self.report(Severity::Warning, path, name, message, hint);
        Target::Late { message: id, evaluates_arguments }
    }

    fn item(&mut self, declaration: &Declaration) -> ItemId {
        self.symbols.items.push(declaration.item_ref(self.db))
    }

    fn builtin(&mut self, name: &str) -> BuiltinId {
        self.symbols.builtins.push(name.into())
    }

    fn meaning(&self, name: &Text) -> Option<&'db Meaning> {
        meaning(self.db, NameInModule::new(self.db, self.module, name))
    }

    fn own_box(&self) -> Option<&'db BoxInfo> {
        let owner = self.function.key(self.db).owner.as_ref()?;
        Some(box_info(self.db, NameInModule::new(self.db, self.module, owner)))
    }

    /// The declaration that a path starts with, and how many of its names lead there: two for `Alias.Name`,
    /// and otherwise one. `root` is the meaning of the first name.
    fn head(&self, root: Option<&'db Meaning>, names: &[&Text]) -> Option<(&'db Declaration, usize)> {
        if let (Some(&Meaning::Alias(target, _)), Some(&name)) = (root, names.get(1))
            && let Some(found) = declared(self.db, NameInModule::new(self.db, target, name))
        {
            return Some((found, 2));
        }
        Some((root?.declaration()?, 1))
    }

    fn value(&mut self, path: Path<'_>) -> Target {
        let root = self.meaning(path.names[0]);
        let name = path.names[0];
        match (self.head(root, path.names), root) {
            (Some((declaration, names)), _) => self.declaration_value(path, declaration, names),
            (_, Some(Meaning::Builtin)) if builtins::is_shared_box(name) => {
                Target::Value { op: Op::SharedBuiltin(self.builtin(name)), names: 1 }
            }
            (_, Some(Meaning::Builtin)) => {
                let hint = match builtins::constructor(name) {
                    Some(_) => format!("make one with `new {name}()`"),
                    None => {
                        format!("call it, or wrap the call in a closure: `fn(x) {{ {}(x) }}`", path.dotted())
                    }
                };
                self.error(path, 0, format!("the built-in `{name}` is not a value"), Hint::Text(hint))
            }
            (_, Some(_)) => self.error(
                path,
                0,
                format!("`{name}` stands for a file that declares no box"),
                Hint::Text(format!("name a declaration: `{name}.Name`")),
            ),
            (_, None) if name == "Option" => self.enum_value(path, 1, &Enumeration::option()),
            (_, None) => self.error(path, 0, format!("`{name}` is not declared"), Hint::UnknownName),
        }
    }

    fn declaration_value(&mut self, path: Path<'_>, declaration: &'db Declaration, names: usize) -> Target {
        let name = path.names[names - 1];
        let op = match &declaration.kind {
            DeclarationKind::Box => Op::Shared(self.item(declaration)),
            DeclarationKind::Global => Op::LoadGlobal(self.item(declaration)),
            DeclarationKind::Functions(arities) if arities.len() == 1 => {
                Op::FunctionValue(self.item(declaration), arities[0])
            }
            DeclarationKind::Functions(_) => {
                let hint = format!("wrap the version you mean in a closure: `fn(x) {{ {name}(x) }}`");
                return self.error(
                    path,
                    names - 1,
                    format!("`{name}` has several versions, so it is not a value"),
                    Hint::Text(hint),
                );
            }
            DeclarationKind::Table(_) => Op::CallFunction(self.item(declaration)),
            DeclarationKind::Enum(variants) => {
                return self.enum_value(path, names, &Enumeration::declared(self.db, declaration, variants));
            }
            DeclarationKind::Interface
            | DeclarationKind::Record(_)
            | DeclarationKind::Brand
            | DeclarationKind::Alias => {
                let hint = match &declaration.kind {
                    DeclarationKind::Record(variant) => Hint::Text(records::how_to_make(name, &variant[0])),
                    DeclarationKind::Brand => {
                        Hint::Text(format!("write `{name}(value)` or `{name}.unwrap(value)`"))
                    }
                    _ => Hint::None,
                };
                let message = format!("`{name}` is {}, not a value", declaration.describe());
                return self.error(path, names - 1, message, hint);
            }
        };
        Target::Value { op, names }
    }

    fn place(&mut self, path: Path<'_>) -> Target {
        match self.value(path) {
            Target::Value { op, names } if names == path.names.len() && !matches!(op, Op::LoadGlobal(_)) => {
                let name = path.dotted();
                let hint =
                    format!("to make a variable of that name, write `local {} = …`", path.names[path.last()]);
                self.error(
                    path,
                    path.last(),
                    format!("cannot assign to `{name}`, which is not a variable"),
                    Hint::Text(hint),
                )
            }
            target => target,
        }
    }

    fn bare_call(&mut self, path: Path<'_>, arguments: u32) -> Target {
        let name = path.names[0];
        if name != "print" && self.own_box().is_some_and(|info| !info.decl.versions(name).is_empty()) {
            return Target::OwnMethod;
        }
        match callable_meaning(self.db, NameInModule::new(self.db, self.module, name)) {
            Some(meaning) if let Some(declaration) = meaning.declaration() => {
                self.declaration_call(path, declaration, arguments)
            }
            Some(_builtin) => self.builtin_call(path, name, arguments),
            None if let Some(number) = self.db.sources().file_system().host_function(name) => {
                Target::HostFunction { call: self.builtin(ForeignId::CallHost.name()), number }
            }
            None => self.error(path, 0, format!("there is no function `{name}`"), Hint::UnknownName),
        }
    }

    /// A call of what the whole path names.
    fn declaration_call(&mut self, path: Path<'_>, declaration: &'db Declaration, arguments: u32) -> Target {
        let arities = match &declaration.kind {
            DeclarationKind::Functions(arities) => arities,
            DeclarationKind::Brand => return self.brand_call(path, declaration, arguments, false),
            _ => return self.declaration_value(path, declaration, path.names.len()),
        };
        match arities.iter().find(|&&arity| arity >= arguments) {
            Some(&arity) => Target::Call { op: Op::CallFunction(self.item(declaration)), arity },
            None => {
                let most = counted(arities[arities.len() - 1], "argument");
                self.late(
                    path,
                    path.last(),
                    format!("`{}` takes at most {most}, not {arguments}", declaration.name),
                    Hint::None,
                    true,
                )
            }
        }
    }

    fn brand_call(&mut self, path: Path<'_>, brand: &Declaration, arguments: u32, is_unwrap: bool) -> Target {
        if arguments != 1 {
            let message = format!("`{}` takes 1 argument, not {arguments}", path.dotted());
            return self.error(path, path.last(), message, Hint::None);
        }
        Target::Brand { brand: self.item(brand), is_unwrap }
    }

    /// Lowering asks for no built-in that does not exist, except for an `externcall` of an unknown symbol.
    fn syntax_call(&mut self, path: Path<'_>, arguments: u32) -> Target {
        let name = path.names[0];
        if builtins::function(name).is_some() {
            return self.builtin_call(path, name, arguments);
        }
        let symbols =
            builtins::all().map(|builtin| builtin.name()).filter(|known| known.starts_with("externcall"));
        let quoted = |name: &str| name.trim_start_matches("externcall ").to_owned();
        let hint = crate::check::did_you_mean(name, symbols).map_or(Hint::None, |meant| {
            let replacement = meant.replacement.as_deref().map(quoted);
            Hint::Word(quoted(name).into(), Suggestion { replacement, ..meant })
        });
        self.late(path, 0, format!("`{name}` is not supported"), hint, false)
    }

    fn syntax_builtin(&mut self, id: SyntaxId) -> BuiltinId {
        self.builtin(id.name())
    }

    fn builtin_call(&mut self, path: Path<'_>, name: &str, arguments: u32) -> Target {
        match builtins::function(name) {
            Some(builtin) if builtin.accepts(arguments as usize) => {
                Target::Call { op: Op::CallBuiltin(self.builtin(name)), arity: arguments }
            }
            Some(_) => self.late(
                path,
                path.last(),
                format!("`{name}` cannot be called with {}", counted(arguments, "argument")),
                Hint::None,
                true,
            ),
            None => self.late(
                path,
                path.last(),
                format!("there is no function `{name}`"),
                Hint::UnknownBuiltin(name.to_owned()),
                false,
            ),
        }
    }

    fn dotted_call(&mut self, path: Path<'_>, arguments: u32) -> Target {
        let first = path.names[0];
        let root = self.meaning(first);
        let is_builtin = root == Some(&Meaning::Builtin);
        let Some((declaration, names)) = self.head(root, path.names) else {
            return if is_builtin && !builtins::is_shared_box(first) {
                self.builtin_call(path, &path.dotted(), arguments)
            } else if is_builtin || path.names.len() > 2 {
                self.value(path)
            } else if root.is_none() && first == "Option" {
                self.variant_call(path, &Enumeration::option(), arguments)
            } else if root.is_some() {
                self.late(
                    path,
                    1,
                    format!("the file behind `{first}` has no box, and no function `{}`", path.names[1]),
                    Hint::None,
                    false,
                )
            } else {
                self.late(path, 0, format!("`{first}` is not declared"), Hint::UnknownName, false)
            };
        };
        match &declaration.kind {
            _ if names == path.names.len() => self.declaration_call(path, declaration, arguments),
            DeclarationKind::Box if names == path.last() => {
                let method = self.body.references[path.id].path[names];
                Target::Call { op: Op::CallStatic(self.item(declaration), method), arity: arguments }
            }
            DeclarationKind::Enum(variants) if names == path.last() => {
                self.variant_call(path, &Enumeration::declared(self.db, declaration, variants), arguments)
            }
            DeclarationKind::Brand if names == path.last() && path.names[names] == "unwrap" => {
                self.brand_call(path, declaration, arguments, true)
            }
            &DeclarationKind::Table(length) if names == path.last() => {
                self.table_call(path, declaration, length, arguments)
            }
            _ => self.declaration_value(path, declaration, names),
        }
    }

    fn construction(&mut self, path: Path<'_>, arguments: u32) -> Target {
        let name = path.dotted();
        let op = match (find_path(self.db, self.module, path.names), builtins::constructor(&name)) {
            (Some(found), _) if found.kind == DeclarationKind::Box => Op::New(self.item(found)),
            (Some(found), _) if let DeclarationKind::Record(variant) = &found.kind => {
                return self.new_record(path, &Enumeration::declared(self.db, found, variant), arguments);
            }
            (Some(found), _) => {
                return self.late(
                    path,
                    path.last(),
                    format!("`{name}` is {}, not a box", found.describe()),
                    Hint::None,
                    false,
                );
            }
            (None, Some(builtin)) if self.meaning(path.names[0]) == Some(&Meaning::Builtin) => {
                if !builtin.accepts(arguments as usize) {
                    return self.late(
                        path,
                        0,
                        format!("`new {name}` cannot be given {}", counted(arguments, "argument")),
                        Hint::None,
                        true,
                    );
                }
                Op::NewBuiltin(self.builtin(&name))
            }
            (None, _)
                if path.names.len() == 1
                    && is_plugin_box(self.db, NameInModule::new(self.db, self.module, path.names[0])) =>
            {
                return Target::NewPlugin(self.builtin(ForeignId::NewPlugin.name()));
            }
            (None, _) => {
                return self.late(
                    path,
                    path.last(),
                    format!("there is no box `{name}`"),
                    Hint::UnknownName,
                    false,
                );
            }
        };
        Target::Call { op, arity: arguments }
    }

    fn parent_call(&mut self, path: Path<'_>) -> Target {
        let ancestors = match self.own_box() {
            // A lineage starts with the box itself.
            Some(info) => &info.lineage[1..],
            None => &[],
        };
        match find_path(self.db, self.module, &path.names[..1]) {
            Some(found)
                if ancestors.iter().any(|(module, name)| (*module, name) == (found.module, &found.name)) =>
            {
                Target::Parent(self.item(found))
            }
            _ => {
                let hint = Hint::Text(
                    "`from` needs a box that this one names after its own `from`, or an ancestor of that"
                        .to_owned(),
                );
                self.late(path, 0, format!("`{}` is not an ancestor of this box", path.names[0]), hint, false)
            }
        }
    }
}
