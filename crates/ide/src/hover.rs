//! What to say about the name or loop at a position.

use hako_base::NameForm;
use hako_base::print::{comma_list, literal};
use hako_builtins::{Builtin, Owner};
use hako_check::InferredType;
use hako_hir::body::LocalId;
use hako_hir::{Db, File, Module, parse};
use hako_syntax::{SyntaxKind, TextRange, TextSize};

use crate::cursor::token_before;
use crate::definition::declarations_of;
use crate::hints::inferred_annotations;
use crate::names::{Occurrence, Symbol, function_at};
use crate::outline::on_one_line;
use crate::receiver::builtin_methods;
use crate::values::FunctionValues;
use crate::{Analysis, Declaration, Kind};

/// A member of an unknown value can mean any number of declarations.
const MOST_NOTES: usize = 8;

pub struct Hover {
    pub range: TextRange,
    pub notes: Vec<Note>,
}

pub struct Note {
    /// One line of Hakorune.
    pub code: String,
    /// Markdown, possibly empty.
    pub prose: String,
}

pub fn hover(analysis: Analysis<'_>, module: Module, offset: TextSize) -> Option<Hover> {
    of_loop(analysis.db, module, offset)
        .or_else(|| of_name(analysis, module, offset))
        .or_else(|| of_me(analysis.db, module, offset))
}

fn of_name(analysis: Analysis<'_>, module: Module, offset: TextSize) -> Option<Hover> {
    let db = analysis.db;
    let Occurrence { range, symbol, .. } = Occurrence::at(analysis, module, offset)?;
    let symbol = symbol.through_alias();
    let declared = declarations_of(db, module, &symbol).into_iter().take(MOST_NOTES);
    let mut notes: Vec<_> =
        declared.map(|(file, declaration)| note_with_types(analysis, module, file, declaration)).collect();
    match symbol {
        Symbol::Local(name, kind) => notes.push(of_local(analysis, module, name, kind)),
        Symbol::File(file) => notes.push(Note {
            code: format!("using {:?}", db.sources().shown(file.path(db))),
            prose: String::new(),
        }),
        _ => notes.extend(builtins_of(&symbol).into_iter().map(Note::from)),
    }
    (!notes.is_empty()).then_some(Hover { range, notes })
}

/// The built-ins that a symbol may mean.
pub(crate) fn builtins_of(symbol: &Symbol) -> Vec<&'static Builtin> {
    match symbol {
        &Symbol::Builtin(builtin) => vec![builtin],
        Symbol::Dynamic { name, is_called: true, candidates } if candidates.is_empty() => {
            builtin_methods(None).filter(|method| method.names.contains(&name.as_str())).collect()
        }
        Symbol::Dynamic { candidates, .. } => candidates.iter().flat_map(builtins_of).collect(),
        _ => Vec::new(),
    }
}

/// `name` is where the variable is declared.
fn of_local(analysis: Analysis<'_>, module: Module, name: TextRange, kind: Kind) -> Note {
    let db = analysis.db;
    let inferred = function_at(db, module, name.start()).map_or(InferredType::unknown(), |function| {
        FunctionValues::new(analysis, function).of_variable_declared_at(name)
    });
    let name = &module.file(db).contents(db).shown()[name];
    let (keyword, about) = if kind == Kind::Parameter { ("", "A parameter. ") } else { ("local ", "") };
    let (annotation, doubt) = match (inferred.is_unknown(), inferred.is_open) {
        (true, _) => (String::new(), ""),
        (false, true) => (format!(": {inferred}"), "It may also get values of other types."),
        (false, false) => (format!(": {inferred}"), ""),
    };
    Note { code: format!("{keyword}{name}{annotation}"), prose: format!("{about}{doubt}") }
}

fn of_me(db: &dyn Db, module: Module, offset: TextSize) -> Option<Hover> {
    let token = token_before(parse(db, module.file(db)).root(), offset + TextSize::new(1))
        .filter(|token| matches!(token.kind(), SyntaxKind::MeKw | SyntaxKind::ThisKw))?;
    let owner = function_at(db, module, offset)?.key(db).owner.as_ref()?;
    let note = Note { code: format!("{}: {owner}", token.text()), prose: String::new() };
    Some(Hover { range: token.range(), notes: vec![note] })
}

/// The note of a declaration in `from`'s program, with the inferred types where it has no annotations.
pub(crate) fn note_with_types(
    analysis: Analysis<'_>,
    from: Module,
    file: File,
    declaration: &Declaration,
) -> Note {
    let text = file.contents(analysis.db).shown();
    let heading = declaration.heading;
    let mut signature = text[heading].to_owned();
    let annotations = inferred_annotations(analysis, from.sibling(analysis.db, file), declaration);
    for hint in annotations.iter().rev().filter(|hint| heading.contains_inclusive(hint.offset)) {
        signature.insert_str((hint.offset - heading.start()).into(), &hint.text);
    }
    declaration.note_with_signature(text, on_one_line(&signature))
}

impl From<&Builtin> for Note {
    fn from(builtin: &Builtin) -> Note {
        let code = match builtin.owner {
            Owner::Function => builtin.to_string(),
            Owner::Constructor => format!("new {builtin}"),
            owner if owner.name().contains(' ') => format!("({}).{builtin}", owner.name()),
            owner => format!("{}.{builtin}", owner.name()),
        };
        Note { code, prose: builtin.doc.to_owned() }
    }
}

fn of_loop(db: &dyn Db, module: Module, offset: TextSize) -> Option<Hover> {
    let keyword =
        token_before(parse(db, module.file(db)).root(), offset + TextSize::new(1)).filter(|token| {
            matches!(token.kind(), SyntaxKind::LoopKw | SyntaxKind::WhileKw | SyntaxKind::ForKw)
        })?;
    let function = function_at(db, module, offset)?;
    let body = function.body(db);
    let start = keyword.range().start();
    let (id, _) =
        body.loops.iter().find(|(_, node)| function.site_range(db, node.site()).start() == start)?;

    // The count of a `for` loop goes by the name of its variable.
    let name = |local: LocalId| format!("`{}`", body.texts[body.locals[local].name.stem]);
    let carriers = hako_queries::plan::loop_scope(db, function)[id].carriers.iter().map(|&local| name(local));
    let captured = hako_queries::plan::captured_env(db, function)[id].vars.iter();
    let captured = captured.filter(|constant| body.locals[constant.local].name.form == NameForm::Written);
    let captures = captured.map(|constant| {
        format!("{} = {}", name(constant.local), code_span(&literal(constant.value, &body.texts)))
    });
    let promoted = hako_queries::plan::carrier_info(db, function).loops[id].promoted_body_locals.iter();
    let lists: [(&str, Vec<String>); 3] = [
        ("Carries from round to round", carriers.collect()),
        ("Captures as constants", captures.collect()),
        ("Promotes", promoted.map(|promotion| name(promotion.local)).collect()),
    ];
    let mut prose =
        format!("- Pattern: {:?}", hako_queries::plan::join_plan(db, function).domain[id].pattern);
    for (label, list) in lists {
        prose += &format!(
            "\n- {label}: {}",
            if list.is_empty() { "nothing".to_owned() } else { comma_list(list) }
        );
    }
    Some(Hover { range: keyword.range(), notes: vec![Note { code: keyword.text().to_owned(), prose }] })
}

/// Markdown that shows a literal as it is, whatever backticks it holds.
fn code_span(text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    format!("{fence}{text}{fence}")
}
