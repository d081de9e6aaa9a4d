//! What to say about the name or loop at a position.

use hako_base::NameForm;
use hako_base::print::{comma_list, literal};
use hako_builtins::{Builtin, Owner};
use hako_hir::body::LocalId;
use hako_hir::{Db, Module, parse};
use hako_syntax::{SyntaxKind, TextRange, TextSize};

use crate::Kind;
use crate::cursor::token_before;
use crate::definition::declarations_of;
use crate::names::{Occurrence, Symbol, function_at};
use crate::value::builtin_methods;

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

pub fn hover(db: &dyn Db, module: Module, offset: TextSize) -> Option<Hover> {
    of_loop(db, module, offset).or_else(|| of_name(db, module, offset))
}

fn of_name(db: &dyn Db, module: Module, offset: TextSize) -> Option<Hover> {
    let Occurrence { range, symbol, .. } = Occurrence::at(db, module, offset)?;
    let symbol = symbol.through_alias();
    let declared = declarations_of(db, module, &symbol).into_iter().take(MOST_NOTES);
    let mut notes: Vec<_> =
        declared.map(|(file, declaration)| declaration.note(file.contents(db).shown())).collect();
    match symbol {
        Symbol::Local(name, kind) => {
            let name = &module.file(db).contents(db).shown()[name];
            notes.push(match kind {
                Kind::Parameter => Note { code: name.to_owned(), prose: "A parameter.".to_owned() },
                _ => Note { code: format!("local {name}"), prose: String::new() },
            });
        }
        Symbol::File(file) => notes.push(Note {
            code: format!("using {:?}", db.sources().shown(file.path(db))),
            prose: String::new(),
        }),
        Symbol::Builtin(builtin) => notes.push(builtin.into()),
        Symbol::Dynamic { name, is_called: true } => notes
            .extend(builtin_methods(None).filter(|method| method.names.contains(&&*name)).map(Note::from)),
        _ => {}
    }
    (!notes.is_empty()).then_some(Hover { range, notes })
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
