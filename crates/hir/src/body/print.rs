//! A body as a tree of labels, for dumps.

use hako_base::print::{comma_list, literal};
use hako_base::{RoutineId, Site, Span};

use super::{
    Body, Expr, ExprId, LogicalOp, Loop, MatchArm, Pattern, Place, ReferenceId, Store, Usage, site_of,
};

#[derive(Debug, PartialEq, Eq)]
pub struct Tree {
    pub label: String,
    pub children: Vec<Tree>,
    /// Whether each child belongs on a line of its own.
    pub is_block: bool,
    pub site: Option<Site>,
}

fn node(label: impl Into<String>, children: impl IntoIterator<Item = Tree>) -> Tree {
    let children: Vec<_> = children.into_iter().collect();
    Tree { label: label.into(), is_block: children.iter().any(|child| child.is_block), children, site: None }
}

fn block(label: impl Into<String>, children: impl IntoIterator<Item = Tree>) -> Tree {
    Tree { is_block: true, ..node(label, children) }
}

impl Body {
    pub fn tree(&self) -> Tree {
        self.routine_tree("function", RoutineId::main())
    }

    fn routine_tree(&self, label: &str, id: RoutineId) -> Tree {
        let routine = &self.routines[id];
        let params = routine.receiver.iter().chain(&routine.params).map(|&param| self.local_name(param));
        block(format!("{label}({})", comma_list(params)), [self.expr_tree(routine.body)])
    }

    /// The names of a reference, joined by dots.
    fn path_text(&self, reference: ReferenceId) -> String {
        let names: Vec<_> =
            self.references[reference].path.iter().map(|&name| self.texts[name].as_str()).collect();
        names.join(".")
    }

    fn expr_tree(&self, id: ExprId) -> Tree {
        Tree { site: Some(site_of(id)), ..self.unplaced_tree(id) }
    }

    fn unplaced_tree(&self, id: ExprId) -> Tree {
        let one = |id: &ExprId| self.expr_tree(*id);
        let list = |list: &Span<ExprId>| self.list(*list).iter().map(one);
        let dot = |is_optional: &bool| if *is_optional { "?." } else { "." };
        match &self.exprs[id] {
            Expr::Missing => node("missing", []),
            Expr::Literal(value) => node(literal(*value, &self.texts), []),
            Expr::Local(local) => node(self.local_name(*local), []),
            Expr::Path(reference) => node(format!("@{}", self.path_text(*reference)), []),
            Expr::Call { reference, args } => {
                let how = match &self.references[*reference].usage {
                    Usage::New(_) => "new".to_owned(),
                    Usage::Parent => "from".to_owned(),
                    Usage::Record(fields) | Usage::With(fields) => {
                        format!("record{{{}}}", comma_list(fields.iter().map(|&field| &self.texts[field])))
                    }
                    _ => "call".to_owned(),
                };
                node(
                    how,
                    [node(format!("@{}", self.path_text(*reference)), [])].into_iter().chain(list(args)),
                )
            }
            Expr::CallValue { callee, args } => node("call", [one(callee)].into_iter().chain(list(args))),
            Expr::MethodCall { receiver, name, args, is_optional } => node(
                format!("{}{}()", dot(is_optional), self.texts[*name]),
                [one(receiver)].into_iter().chain(list(args)),
            ),
            Expr::Field { object, name, is_optional } => {
                node(format!("{}{}", dot(is_optional), self.texts[*name]), [one(object)])
            }
            Expr::Unary(op, operand) => node(op.name(), [one(operand)]),
            Expr::Binary(op, left, right) => node(op.symbol(), [one(left), one(right)]),
            Expr::Logical(op, left, right) => {
                let symbol = match op {
                    LogicalOp::And => "&&",
                    LogicalOp::Or => "||",
                    LogicalOp::Coalesce => "??",
                };
                node(symbol, [one(left), one(right)])
            }
            Expr::Conditional { test, then, otherwise } => node("?:", [test, then, otherwise].map(one)),
            Expr::Propagate { operand, .. } => node("?", [one(operand)]),
            Expr::Array(items) => node("array", list(items)),
            Expr::Map(entries) => node("map", list(entries)),
            Expr::Closure(routine) => self.routine_tree("fn", *routine),
            Expr::Match(choice) => {
                let arms = choice.arms.iter().map(|arm| self.arm_tree(arm));
                block(
                    if choice.is_guard { "guard" } else { "match" },
                    [one(&choice.subject)].into_iter().chain(arms),
                )
            }
            Expr::Block { statements, tail } => {
                block("block", list(statements).chain(tail.map(|tail| node("yield", [one(&tail)]))))
            }
            Expr::Declare { local, value } => {
                node(format!("local {}", self.local_name(*local)), [one(value)])
            }
            Expr::Assign { local, value } => node(format!("set {}", self.local_name(*local)), [one(value)]),
            Expr::Store(store) => self.store_tree(store),
            Expr::If { arms, otherwise } => {
                let otherwise = otherwise.map(|otherwise| node("else", [one(&otherwise)]));
                block("if", list(arms).chain(otherwise))
            }
            Expr::Loop(id) => {
                let Loop { test, body, step, .. } = &self.loops[*id];
                let step = step.map(|step| node("step", [one(&step)]));
                block(id.to_string(), test.iter().chain([body]).map(one).chain(step))
            }
            Expr::Break(_) => node("break", []),
            Expr::Continue(_) => node("continue", []),
            Expr::Return(value) => node("return", value.iter().map(one)),
            Expr::Fini(body) => block("fini", [one(body)]),
            Expr::Guarded(guarded) => {
                let catches = guarded.catches.iter().map(|catch| {
                    let words = catch.kind.map(|kind| self.texts[kind].to_string()).into_iter();
                    let words: Vec<_> =
                        words.chain(catch.binding.map(|local| self.local_name(local))).collect();
                    block(format!("catch({})", words.join(" ")), [one(&catch.body)])
                });
                let cleanup = guarded.cleanup.map(|cleanup| block("cleanup", [one(&cleanup)]));
                block("guarded", [one(&guarded.body)].into_iter().chain(catches).chain(cleanup))
            }
        }
    }

    fn store_tree(&self, store: &Store) -> Tree {
        let place = match store.place {
            Place::Path(reference) => node(format!("@{}", self.path_text(reference)), []),
            Place::Field { object, name } => node(format!(".{}", self.texts[name]), [self.expr_tree(object)]),
            Place::Index { object, index, .. } => node("[]", [self.expr_tree(object), self.expr_tree(index)]),
        };
        node(format!("{}=", store.op.map_or("", |op| op.symbol())), [place, self.expr_tree(store.value)])
    }

    fn arm_tree(&self, arm: &MatchArm) -> Tree {
        let guard = arm.guard.map(|guard| node("if", [self.expr_tree(guard)]));
        node(
            "arm",
            [self.pattern_tree(&arm.pattern)].into_iter().chain(guard).chain([self.expr_tree(arm.value)]),
        )
    }

    fn pattern_tree(&self, pattern: &Pattern) -> Tree {
        match pattern {
            Pattern::Wildcard => node("_", []),
            Pattern::Binding(local) => node(self.local_name(*local), []),
            Pattern::Literals(values) => {
                node("one_of", values.iter().map(|&value| node(literal(value, &self.texts), [])))
            }
            Pattern::Named { reference, payloads } => {
                let fields = self.references[*reference].usage.fields();
                let payloads = payloads.iter().enumerate().map(|(index, payload)| {
                    let mut tree = self.pattern_tree(payload);
                    if let Some(&field) = fields.get(index) {
                        tree.label = format!("{}:{}", self.texts[field], tree.label);
                    }
                    tree
                });
                node(format!("@{}", self.path_text(*reference)), payloads)
            }
        }
    }
}
