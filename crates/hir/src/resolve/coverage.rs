//! Whether a `match` without a `_` arm covers an enum.
//!
//! Values have no declared types, so the patterns themselves say which enum is meant: it is enough that they
//! cover any one of those that they name. The same holds for each payload.
//!
//! The patterns are rows of a table, with a column for each value that is still to be looked at. The first column
//! is split by the variants of an enum: for each variant, the rows that take it are kept, with its payloads as new
//! columns. A table is covered once a row has no test left.

use hako_base::{Id, ItemRef, Literal, Text};
use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::enums::Enumeration;
use super::{Anchor, Hint, Problem, Resolver, Target};
use crate::Severity;
use crate::body::{Expr, ExprId, Pattern, ReferenceId};
use crate::item_tree::VariantItem;

/// Splitting can take exponential time. A match that needs tables with more cells than this in all, or more splits within
/// one another, counts as not covered.
const MOST_CELLS: usize = 1_000_000;
const MOST_DEPTH: usize = 1_000;

/// The patterns that one arm has left, the first column last.
type Row<'a> = Vec<&'a Pattern>;

impl Resolver<'_> {
    pub(super) fn check_coverage(&mut self, id: ExprId, targets: &ArenaMap<ReferenceId, Target>) {
        let Expr::Match(node) = &self.body.exprs[id] else { return };
        let is_invalid = |part: &Pattern| matches!(*part, Pattern::Named { reference, .. } if targets[reference] == Target::Invalid);
        if node.arms.iter().flat_map(|arm| arm.pattern.parts()).any(is_invalid) {
            return;
        }
        let mut coverage = Coverage { resolver: self, targets, cells_made: 0, depth: 0 };
        let rows: Vec<Row<'_>> =
            node.arms.iter().filter(|arm| arm.guard.is_none()).map(|arm| vec![&arm.pattern]).collect();
        let enums = coverage.enums_named(node.arms.iter().map(|arm| &arm.pattern));
        let fewest_missing =
            enums.into_iter().map(|enumeration| coverage.missing(enumeration, &rows)).min_by_key(Vec::len);
        let patterns = match fewest_missing {
            Some(missing) if missing.is_empty() => return,
            Some(missing) => missing.iter().map(|variant| variant.shape()).collect(),
            None => vec!["_".to_owned()],
        };
        self.problems.push(Problem {
            severity: Severity::Error,
            anchor: Anchor::Expr(id),
            message: "this `match` does not cover every value".to_owned(),
            hint: Hint::MissingArms(patterns),
        });
    }
}

struct Coverage<'a> {
    resolver: &'a Resolver<'a>,
    targets: &'a ArenaMap<ReferenceId, Target>,
    cells_made: usize,
    depth: usize,
}

impl<'a> Coverage<'a> {
    /// Each variant that a pattern takes, as its enum and its name.
    fn variants_taken(
        &self,
        pattern: &Pattern,
    ) -> impl Iterator<Item = (&'a Enumeration, &'a Text)> + use<'a> {
        let (resolver, targets) = (self.resolver, self.targets);
        let variants = match *pattern {
            Pattern::Named { reference, .. } if let Target::Variants(variants) = &targets[reference] => {
                &variants[..]
            }
            _ => &[],
        };
        variants
            .iter()
            .map(move |&variant| (&resolver.enums[variant.index()], &resolver.symbols.variants[variant].name))
    }

    fn enums_named<'p>(&self, patterns: impl Iterator<Item = &'p Pattern>) -> Vec<&'a Enumeration> {
        let mut seen = FxHashSet::<&ItemRef>::default();
        let enums =
            patterns.flat_map(|pattern| self.variants_taken(pattern)).map(|(enumeration, _)| enumeration);
        enums.filter(|enumeration| seen.insert(&enumeration.item)).collect()
    }

    /// The variants that the rows do not cover, if the value of the first column is of this enum.
    fn missing(&mut self, enumeration: &'a Enumeration, rows: &[Row<'a>]) -> Vec<&'a VariantItem> {
        let (mut by_variant, mut for_all) = (FxHashMap::<&Text, Vec<&Row<'a>>>::default(), Vec::new());
        for row in rows {
            let first = row[row.len() - 1];
            if first.takes_every_value() {
                for_all.push(row);
            }
            for (_, name) in self.variants_taken(first).filter(|(taken, _)| taken.item == enumeration.item) {
                by_variant.entry(name).or_default().push(row);
            }
        }
        let mut missing = Vec::new();
        for variant in enumeration.variants.iter() {
            let taking = by_variant.get(&variant.name).into_iter().flatten().chain(&for_all);
            let narrowed: Vec<_> = taking.map(|row| self.with_payloads(row, variant)).collect();
            if !self.is_covered(&narrowed) {
                missing.push(variant);
            }
        }
        missing
    }

    /// The row, with the variant's payloads in their declared order in place of its first column.
    fn with_payloads(&self, row: &Row<'a>, variant: &VariantItem) -> Row<'a> {
        let mut row = row.clone();
        let first = row.pop();
        let start = row.len();
        row.resize(start + variant.payloads as usize, &Pattern::Wildcard);
        if let Some(Pattern::Named { reference, payloads }) = first {
            let body = self.resolver.body;
            let fields = body.references[*reference].usage.fields();
            for (index, payload) in
                payloads.iter().enumerate().filter(|(_, payload)| !payload.takes_every_value())
            {
                let declared = |&field| variant.fields.iter().position(|name| *name == body.texts[field]);
                row[start + fields.get(index).and_then(declared).unwrap_or(index)] = payload;
            }
        }
        row
    }

    fn is_covered(&mut self, rows: &[Row<'a>]) -> bool {
        if rows.iter().any(|row| row.iter().all(|pattern| pattern.takes_every_value())) {
            return true;
        }
        self.cells_made += rows.iter().map(Vec::len).sum::<usize>();
        if rows.is_empty() || self.cells_made > MOST_CELLS || self.depth == MOST_DEPTH {
            return false;
        }
        self.depth += 1;
        let firsts = || rows.iter().map(|row| row[row.len() - 1]);
        let has_literals = firsts().any(|first| matches!(first, Pattern::Literals(_)));
        let is_covered = self.is_covered(&rest_after(rows, None))
            || has_literals
                && [true, false].into_iter().all(|truth| self.is_covered(&rest_after(rows, Some(truth))))
            || self
                .enums_named(firsts())
                .into_iter()
                .any(|enumeration| self.missing(enumeration, rows).is_empty());
        self.depth -= 1;
        is_covered
    }
}

/// The rest of each row whose first column takes every value, or takes `truth`.
fn rest_after<'a>(rows: &[Row<'a>], truth: Option<bool>) -> Vec<Row<'a>> {
    let takes = |first: &Pattern| match (first, truth) {
        (Pattern::Literals(values), Some(truth)) => values.contains(&Literal::Bool(truth)),
        _ => first.takes_every_value(),
    };
    let split = rows.iter().filter_map(|row| row.split_last());
    split.filter(|(first, _)| takes(first)).map(|(_, rest)| rest.to_vec()).collect()
}
