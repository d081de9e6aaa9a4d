//! Hints for names that mean nothing.

use hako_base::print::comma_list;
use hako_base::{FunctionKey, Site, Text};
use hako_builtins::{self as builtins, Owner};
use hako_syntax::{Element, GreenNode, Node, SyntaxKind, TextRange};
use rustc_hash::FxHashSet;

use crate::body::{Expr, ReferenceId, Usage, expr_at};
use crate::names::{DeclarationKind, find_path, program_index};
use crate::prompt::PromptName;
use crate::{
    Db, Fix, Function, Module, NameInModule, Severity, Suggestion, box_info, check, find_function, imports,
    line_index, load_order, outline,
};

/// Looking through more names than this for each of a file's mistakes would make checking quadratic.
const MOST_CANDIDATES: usize = 2_000;

/// The candidate that is the fewest edits away, if it is near enough to be a slip.
fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let limit = (name.chars().count() / 3).min(3);
    let mut best: Option<(usize, &str)> = None;
    for candidate in candidates.into_iter().take(MOST_CANDIDATES) {
        // Comparing the lengths is much cheaper than counting edits.
        if candidate == name || candidate.len().abs_diff(name.len()) > limit {
            continue;
        }
        let edits =
            if candidate.eq_ignore_ascii_case(name) { 0 } else { strsim::osa_distance(name, candidate) };
        // A tie goes to the first in the alphabet, so the order of the candidates does not matter.
        if edits <= limit && best.is_none_or(|best| (edits, candidate) < best) {
            best = Some((edits, candidate));
        }
    }
    best.map(|(_, candidate)| candidate)
}

/// Suggests the candidate that `name` is most likely a slip for.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<Suggestion> {
    closest(name, candidates).map(|meant| Suggestion::replacing(format!("did you mean `{meant}`?"), meant))
}

/// The module's own declarations and aliases, and then those of the whole program.
pub(crate) fn declared_names(db: &dyn Db, module: Module) -> impl Iterator<Item = &str> {
    let own = outline(db, module.file(db)).items.iter().map(|item| &item.name);
    let aliases = imports(db, module)
        .iter()
        .filter(|import| import.module.is_some())
        .filter_map(|import| import.alias.as_ref());
    let in_program = program_index(db, module.root(db)).declarations.keys();
    let at_prompt = PromptName::at_most(db, MOST_CANDIDATES).into_iter().filter_map(|name| {
        let binding = name.binding(db);
        let has_meaning = binding.is_variable || binding.alias.is_some() || !binding.declarations.is_empty();
        has_meaning.then(|| name.name(db))
    });
    own.chain(aliases).chain(in_program).chain(at_prompt).map(Text::as_str)
}

/// The modules in which to look for a method's name, the latest first.
fn modules_of_program(db: &dyn Db, program: Module) -> Vec<Module> {
    let mut modules: Vec<Module> = load_order(db, program).iter().rev().copied().collect();
    let mut seen = FxHashSet::default();
    for name in PromptName::at_most(db, MOST_CANDIDATES) {
        let declaring = name.binding(db).declarations.iter().map(|declaration| declaration.module);
        modules.extend(declaring.filter(|&module| seen.insert(module)));
    }
    modules
}

fn builtin_names<'a>() -> impl Iterator<Item = &'a str> {
    builtins::all().flat_map(|builtin| builtin.names.iter().copied())
}

/// The diagnostic points at the last part of the dotted `name`, so only that part can be replaced.
pub(super) fn for_unknown_builtin(name: &str) -> Option<Suggestion> {
    let found = did_you_mean(name, builtin_names().filter(|builtin| builtin.contains('.')))?;
    let prefix = name.rfind('.').map_or("", |dot| &name[..=dot]);
    let last_part = found.replacement.as_ref().and_then(|meant| meant.strip_prefix(prefix));
    Some(Suggestion { replacement: last_part.map(str::to_owned), hint: found.hint })
}

/// A hint for the name at `index` of a reference's path. The likely causes are tried first, such as another
/// language's word or a missing `me.`, and a misspelling last.
pub(super) fn for_unknown_name(
    db: &dyn Db,
    function: Function<'_>,
    reference: ReferenceId,
    index: usize,
) -> Option<Suggestion> {
    let (module, body, map) = (function.module(db), function.body(db), function.source_map(db));
    let usage = &body.references[reference].usage;
    let name = &body.texts[body.references[reference].path[index]];
    if let Some(spelling) = foreign_spelling(name) {
        return Some(Suggestion::replacing(format!("write `{spelling}`"), spelling));
    }
    if imports(db, module).iter().any(|import| import.alias.as_ref() == Some(name) && import.module.is_none())
    {
        return Some("its `using` line found no file".to_owned().into());
    }
    let outside_names =
        declared_names(db, module).chain(builtin_names().filter(|builtin| builtins::is_name(builtin)));
    if matches!(usage, Usage::New(_) | Usage::Record(_) | Usage::Pattern { .. }) {
        return did_you_mean(
            name,
            builtin_names()
                .filter(|builtin| builtins::constructor(builtin).is_some())
                .chain(declared_names(db, module))
                .chain(
                    crate::plugins(db, module)
                        .iter()
                        .flat_map(|library| &library.boxes)
                        .map(|declared| declared.name.as_str()),
                ),
        );
    }
    let can_be_made =
        |kind: &DeclarationKind| matches!(kind, DeclarationKind::Box | DeclarationKind::Record(_));
    if find_path(db, module, &[name]).is_some_and(|found| can_be_made(&found.kind))
        || builtins::constructor(name).is_some()
    {
        return Some(format!("to make an instance, write `new {name}(…)`").into());
    }

    let own_box =
        function.key(db).owner.as_ref().map(|owner| &box_info(db, NameInModule::new(db, module, owner)).decl);
    let members = own_box.iter().flat_map(|decl| decl.member_names());
    if members.chain(body.own_fields_assigned().take(MOST_CANDIDATES)).any(|member| member == name) {
        let hint = format!("a field needs its receiver: `me.{name}`");
        return Some(Suggestion::replacing(hint, format!("me.{name}")));
    }

    let locals = body
        .locals
        .iter()
        .take(MOST_CANDIDATES)
        .map(|(id, local)| (id, body.texts[local.name.stem].as_str()));
    if let Some((local, _)) = locals.clone().find(|(_, other)| other == name) {
        let is_later = map.locals[local].start() > map.references[reference][index].start();
        return Some(
            format!(
                "`{name}` is declared {}",
                if is_later { "only further down" } else { "in a block that does not reach this far" }
            )
            .into(),
        );
    }
    let top_level = find_function(db, module, &FunctionKey::top_level()).map(|top_level| top_level.body(db));
    if top_level.is_some_and(|top| {
        top.locals.values().take(MOST_CANDIDATES).any(|local| top.texts[local.name.stem] == *name)
    }) {
        return Some(
            format!("functions cannot see a file's top-level locals; declare it as `global {name} = …`")
                .into(),
        );
    }

    let methods = own_box.iter().filter(|_| matches!(usage, Usage::Call(_))).flat_map(|decl| &decl.methods);
    did_you_mean(name, locals.map(|(_, name)| name))
        .or_else(|| did_you_mean(name, methods.map(|method| method.key.name.as_str()).chain(outside_names)))
        .or_else(|| {
            (*usage == Usage::Assign).then(|| format!("to declare it, write `local {name} = …`").into())
        })
}

/// What was probably meant where a run raised a `NameError` with this message.
pub fn hint_for_name_error(db: &dyn Db, function: Function<'_>, site: Site, message: &str) -> Option<String> {
    let (module, range) = (function.module(db), function.site_range(db, site));
    let line_of = |offset| line_index(db, module.file(db)).line_col(offset).line;
    // If `check` warned of this very error, its hint is the best there is.
    let foreseen = check(db, module, Severity::Warning).into_iter().find(|(_, warning)| {
        let is_on_same_line = || line_of(warning.range.start()) == line_of(range.start());
        warning.range == range || (warning.message == message && is_on_same_line())
    });
    if let Some((_, warning)) = foreseen {
        return warning.hint;
    }

    let body = function.body(db);
    let Expr::MethodCall { name, .. } = body.exprs[expr_at(site)] else { return None };
    let name = body.texts[name].as_str();
    let built_in =
        builtins::all().filter(|builtin| !matches!(builtin.owner, Owner::Function | Owner::Constructor));
    let modules = modules_of_program(db, module.root(db));
    let boxes = modules.iter().flat_map(|module| outline(db, module.file(db)).boxes());
    let declared = boxes.flat_map(|(_, item)| &item.methods).map(|method| method.name.as_str());
    let methods: Vec<_> =
        built_in.flat_map(|builtin| builtin.names.iter().copied()).chain(declared).collect();
    // If some type has the method, the mistake is more likely in the receiver.
    if methods.contains(&name) { None } else { did_you_mean(name, methods).map(|found| found.hint) }
}

pub(super) fn for_missing_arms(patterns: &[String]) -> String {
    if patterns == ["_"] {
        return "add a last arm `_ => …`".to_owned();
    }
    format!(
        "add an arm for {}, or a `_` arm",
        comma_list(patterns.iter().map(|pattern| format!("`{pattern}`")))
    )
}

/// Replaces a field's name in the record at `anchor`, or the symbol of the `externcall` there. Ranges count from the
/// start of the definition.
pub(super) fn fix_for_word(
    definition: &GreenNode,
    anchor: TextRange,
    word: &str,
    meant: &Suggestion,
) -> Option<Fix> {
    use SyntaxKind::{ExternCallExpr, Name, NamedPattern, RecordExpr, Str};
    let nodes = Node::new(definition, 0.into()).descendants().filter_map(Element::into_node);
    let around = nodes.filter(|node| node.range().contains_range(anchor));
    let construct =
        around.filter(|node| matches!(node.kind(), RecordExpr | NamedPattern | ExternCallExpr)).last()?;
    // A field is the first token of an entry. Deeper tokens belong to values, or declare variables.
    let tokens =
        construct.preorder().filter(|&(depth, _)| depth <= 1).filter_map(|(_, part)| part.into_token());
    let written =
        tokens.filter(|token| matches!(token.kind(), Name | Str)).find(|token| token.text() == word)?;
    Some(Fix { range: written.range(), replacement: meant.replacement.clone()? })
}

/// What other languages call things that have another name here.
fn foreign_spelling(name: &str) -> Option<&'static str> {
    Some(match name {
        "self" => "me",
        "nil" | "None" | "undefined" | "NULL" => "null",
        "Some" => "Option::Some",
        "Ok" => "Result::Ok",
        "Err" => "Result::Err",
        "True" => "true",
        "False" => "false",
        "let" | "var" | "const" => "local",
        _ => return None,
    })
}
