//! `carrier_info`: what each loop carries from round to round.

use hako_base::{Id, Literal, NameForm, VariableName};
use hako_hir::body::{Body, LocalId};
use hako_hir::{Db, Function};
use hako_joinir::{Carrier, CarrierInit, CarrierRole, VarId};

use crate::plan::promotion::find_promotions;
use crate::plan::update::updates_of_round;
use crate::plan::{PerLoop, Promotion, Update, captured_env, loop_scope, variable_of};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Carriers {
    pub loops: PerLoop<CarrierInfo>,
    /// The variables that promotions add after the body's own.
    promoted_names: Vec<VariableName>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct CarrierInfo {
    /// The outer variables, and then a flag and a value for each promotion.
    pub carriers: Vec<CarrierVar>,
    pub promoted_body_locals: Vec<Promotion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CarrierVar {
    pub carrier: Carrier,
    /// `None` for a promoted variable, which each round sets afresh.
    pub update: Option<Update<LocalId>>,
}

#[salsa::tracked]
pub fn carrier_info<'db>(db: &'db dyn Db, function: Function<'db>) -> Carriers {
    hako_hir::trace_query!(target: crate::plan::LOG_TARGET, "carrier_info", db, function);
    let (body, captured) = (function.body(db), captured_env(db, function));
    let mut promoted_names = Vec::new();
    let loops = loop_scope(db, function).iter().map(|(id, shape)| {
        let node = &body.loops[id];
        let promotions = find_promotions(body, node);
        let mut carriers = Vec::with_capacity(shape.carriers.len() + 2 * promotions.len());
        let updates = updates_of_round(body, id, &captured[id], &shape.carriers);
        for (&local, update) in shape.carriers.iter().zip(updates) {
            let carrier = Carrier {
                variable: variable_of(local),
                role: CarrierRole::LoopState,
                init: CarrierInit::FromHost,
            };
            carriers.push(CarrierVar { carrier, update: Some(update) });
        }
        for promotion in &promotions {
            for (form, role, initial) in [
                (NameForm::Flag, CarrierRole::ConditionOnly, Literal::Bool(false)),
                (NameForm::Value, CarrierRole::LoopState, Literal::Int(0)),
            ] {
                let variable = VarId::new(body.locals.len() + promoted_names.len());
                promoted_names.push(VariableName { stem: body.locals[promotion.local].name.stem, form });
                carriers.push(CarrierVar {
                    carrier: Carrier { variable, role, init: CarrierInit::Const(initial) },
                    update: None,
                });
            }
        }
        CarrierInfo { carriers, promoted_body_locals: promotions }
    });
    Carriers { loops: loops.collect(), promoted_names }
}

impl Carriers {
    /// The names of the body's variables and the promoted ones, in the order of their ids.
    pub fn variable_names<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = VariableName> + 'a {
        body.locals.values().map(|local| local.name).chain(self.promoted_names.iter().copied())
    }
}

impl CarrierInfo {
    /// Each promotion with its flag and its value.
    pub fn promotions(&self) -> impl Iterator<Item = (&Promotion, VarId, VarId)> {
        // The carriers end with two for each promotion.
        let first_promoted = self.carriers.len() - 2 * self.promoted_body_locals.len();
        let (pairs, _) = self.carriers[first_promoted..].as_chunks();
        let with_pairs = self.promoted_body_locals.iter().zip(pairs);
        with_pairs
            .map(|(promotion, [flag, value])| (promotion, flag.carrier.variable, value.carrier.variable))
    }
}
