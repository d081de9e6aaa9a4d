//! Tries a rename out, and refuses it unless every name still means what it meant.
//!
//! A new name can hide another or be hidden in many ways: by a variable, a method of the enclosing box, an import,
//! or a declaration in another program that shares the file. Rather than restate those rules, this applies the
//! edits, has the compiler resolve the names again, and compares. The members of values play no part, since no
//! other name can hide one.

use hako_hir::{Db, File, Module, Severity};
use hako_syntax::TextSize;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Changes, Renaming, Result, place, refuse};
use crate::names::{Names, Symbol};
use crate::{Analysis, Edit, Workspace, declarations};

/// What a symbol is, in terms that do not depend on its name.
#[derive(PartialEq)]
enum Identity {
    /// Where the names that declare it start. Overloads give several.
    DeclaredAt(Vec<(File, TextSize)>),
    /// A symbol that no rename touches.
    Fixed(Symbol),
}

/// What the compiler makes of one module. All offsets are those of the renamed text.
struct Reading {
    /// By where the name starts.
    names: FxHashMap<TextSize, Identity>,
    problems: Vec<(TextSize, String)>,
}

pub(super) fn check(
    workspace: &mut Workspace,
    from: Module,
    renaming: &Renaming<'_>,
    changes: &Changes,
) -> Result {
    let Renaming { symbol, old, new, .. } = renaming;
    let (analysis, db) = (workspace.analysis().without_types(), workspace.db());
    let shifts = Shifts::new(changes);
    let mut before = Vec::new();
    for module in workspace.modules_around(from, changes.iter().map(|&(file, _)| file)) {
        let is_out_of_reach = matches!(symbol, Symbol::Local(..)) && module.file(db) != from.file(db);
        if !is_out_of_reach && let Some(names) = analysis.names_if_mentioned(module, &[old, new])? {
            before.push((module, read(db, module, names, &shifts)));
        }
    }
    let texts =
        changes.iter().map(|(file, edits)| (*file, edited(file.contents(db).shown(), edits))).collect();
    workspace.with_texts(texts, |db| {
        before.iter().try_for_each(|(module, before)| {
            let after =
                read(db, *module, Names::of(Analysis { db, types: None }, *module), &Shifts::default());
            compare(db, module.file(db), before, &after, renaming, &shifts)
        })
    })
}

fn edited(text: &str, edits: &[Edit]) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for edit in edits {
        result += &text[copied..edit.range.start().into()];
        result += &edit.text;
        copied = edit.range.end().into();
    }
    result + &text[copied..]
}

fn read(db: &dyn Db, module: Module, names: Names, shifts: &Shifts) -> Reading {
    let file = module.file(db);
    let moved = |file, offset| (file, shifts.moved(file, offset));
    let names = names.occurrences.into_iter().map(|found| {
        let identity = match found.symbol.through_alias() {
            Symbol::Local(name, _) => Identity::DeclaredAt(vec![moved(file, name.start())]),
            Symbol::Declared(file, key) => {
                let versions = declarations(db, file).versions(&key);
                Identity::DeclaredAt(
                    versions.map(|version| moved(file, version.name_range.start())).collect(),
                )
            }
            other => Identity::Fixed(other),
        };
        (shifts.moved(file, found.range.start()), identity)
    });
    let problems = hako_hir::check(db, module, Severity::Warning).into_iter();
    let problems = problems
        .filter(|(found_in, _)| *found_in == file)
        .map(|(_, problem)| (shifts.moved(file, problem.range.start()), problem.message));
    Reading { names: names.collect(), problems: problems.collect() }
}

fn compare(
    db: &dyn Db,
    file: File,
    before: &Reading,
    after: &Reading,
    renaming: &Renaming<'_>,
    shifts: &Shifts,
) -> Result {
    let new = renaming.new;
    let all_names = before.names.keys().chain(after.names.keys()).copied();
    if let Some(changed) = all_names.filter(|start| before.names.get(start) != after.names.get(start)).min() {
        let at = place(db, file, changed);
        if !shifts.is_new_name(file, changed) {
            match file.contents(db).shown()[changed.into()..].starts_with(new) {
                true => refuse!("it would clash with the `{new}` at {at}"),
                false => refuse!("the name at {at} would come to mean something else"),
            }
        }
        match after.names.get(&changed) {
            Some(Identity::DeclaredAt(places))
                if let Some(&(file, other)) =
                    places.iter().find(|&&(file, start)| !shifts.is_new_name(file, start)) =>
            {
                refuse!("it would clash with the `{new}` at {}", place(db, file, other))
            }
            _ => refuse!("in some program, the name at {at} would come to mean something else"),
        }
    }
    let known: FxHashSet<TextSize> = before.problems.iter().map(|&(start, _)| start).collect();
    if let Some((start, message)) = after.problems.iter().find(|(start, _)| !known.contains(start)) {
        refuse!("it would cause this at {}: {message}", place(db, file, *start));
    }
    Ok(())
}

/// Maps offsets in the present texts to offsets in the renamed ones. The default maps each to itself.
#[derive(Default)]
struct Shifts(FxHashMap<File, Vec<Shift>>);

/// One edit.
struct Shift {
    old_start: TextSize,
    old_end: TextSize,
    /// Where the edit's last word stands in the renamed text. In `f: x` and `m as k`, that is the declared name.
    new_start: TextSize,
    new_end: TextSize,
}

impl Shifts {
    fn new(changes: &Changes) -> Shifts {
        let of_file = |edits: &[Edit]| {
            let (mut old_end, mut new_end) = (TextSize::default(), TextSize::default());
            let shifts = edits.iter().map(|edit| {
                new_end += edit.range.start() - old_end + TextSize::of(&edit.text);
                old_end = edit.range.end();
                let last_word = edit.text.rsplit(' ').next().unwrap_or_default();
                Shift {
                    old_start: edit.range.start(),
                    old_end,
                    new_start: new_end - TextSize::of(last_word),
                    new_end,
                }
            });
            shifts.collect()
        };
        Shifts(changes.iter().map(|(file, edits)| (*file, of_file(edits))).collect())
    }

    fn of(&self, file: File) -> &[Shift] {
        self.0.get(&file).map_or(&[], Vec::as_slice)
    }

    fn moved(&self, file: File, offset: TextSize) -> TextSize {
        let shifts = self.of(file);
        match shifts[..shifts.partition_point(|shift| shift.old_start <= offset)].last() {
            Some(shift) if offset < shift.old_end => shift.new_start,
            Some(shift) => shift.new_end + (offset - shift.old_end),
            None => offset,
        }
    }

    /// Whether an edit put the new name at this offset of the renamed text.
    fn is_new_name(&self, file: File, offset: TextSize) -> bool {
        self.of(file).binary_search_by_key(&offset, |shift| shift.new_start).is_ok()
    }
}
