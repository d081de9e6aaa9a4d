//! What a file's declarations need of one function, so that an edit need not go through the others again.

use std::sync::Arc;

use hako_base::{Text, blame};
use hako_hir::{Function, Target, Traced, resolution};
use hako_infer::Constraints;
use hako_queries::inference::constraints;
use hako_queries::{Db, merged_mir};
use hako_syntax::{Element, Node, SyntaxKind};

use crate::annotations::{Annotation, annotated_names, own_annotation};
use crate::declarations::{Parameter, Signature};
use crate::parameters::{FieldUses, parameter_uses};
use crate::words::Words;

pub(crate) struct Summary {
    pub(crate) constraints: Arc<Constraints>,
    /// As it is if the function has no error, and before the file's other uses of fields are known.
    pub(crate) signature: Signature,
    pub(crate) words: Words,
    /// The fields that it assigns on `me`.
    pub(crate) assigned: Vec<Text>,
    pub(crate) fields: FieldUses,
    pub(crate) has_unknown_names: bool,
    /// Whether it names a type or has a backslash, which is what the checks of the syntax look for.
    pub(crate) has_types_or_escapes: bool,
}

/// The query reads all that the checks read of the function itself. So as long as it gives the same allocation,
/// none of that has changed.
#[salsa::tracked(no_eq)]
pub(crate) fn summary<'db>(db: &'db dyn Db, function: Function<'db>) -> Arc<Summary> {
    blame(function.traced(db), || Arc::new(read(db, function)))
}

fn read(db: &dyn Db, function: Function<'_>) -> Summary {
    let (module, reference, body) = (function.module(db), function.reference(db), function.body(db));
    let resolution = resolution(db, function);
    let (mut words, mut fields) = (Words::default(), FieldUses::default());
    let assigned = words.add_body(&reference.file, body, resolution);
    let is_unknown = |target: &Target| matches!(target, Target::Late { evaluates_arguments: false, .. });

    let node = Node::new(function.definition(db).green(db), 0.into());
    let list = node.children().find(|child| child.kind() == SyntaxKind::ParamList);
    let written = list.and_then(Element::into_node).map(annotated_names).unwrap_or_default();
    let uses = parameter_uses(&reference, body, merged_mir(db, function), &mut fields);
    let parameters = written.iter().zip(uses).map(|(&(name, annotation), usage)| Parameter {
        name: name.text().into(),
        annotation: annotation.and_then(|written| Annotation::read(db, module, written)),
        is_annotated: annotation.is_some(),
        usage,
    });
    let result =
        own_annotation(node).filter(|_| matches!(node.kind(), SyntaxKind::Function | SyntaxKind::Property));
    Summary {
        constraints: constraints(db, function).clone(),
        signature: Signature {
            parameters: parameters.collect(),
            result: result.and_then(|written| Annotation::read(db, module, written)),
            is_flawed: false,
            is_generated: function.is_generated(db),
        },
        words,
        assigned: assigned.into_iter().map(|name| body.texts[name].clone()).collect(),
        fields,
        has_unknown_names: resolution.targets.values().any(is_unknown),
        has_types_or_escapes: has_types_or_escapes(node),
    }
}

fn has_types_or_escapes(function: Node<'_>) -> bool {
    let mut pending = vec![function];
    while let Some(parent) = pending.pop() {
        for child in parent.children() {
            match (child, child.kind()) {
                (Element::Token(string), SyntaxKind::Str) if string.text().contains('\\') => return true,
                (Element::Token(_), _) => {}
                (_, SyntaxKind::Type) if parent.kind() == SyntaxKind::NewExpr => {}
                (_, SyntaxKind::Type | SyntaxKind::TypeArgs) => return true,
                (Element::Node(node), _) => pending.push(node),
            }
        }
    }
    false
}
