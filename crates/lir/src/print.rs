//! The low-level IR as text, as `hako dump lir` shows it.

use std::fmt;

use hako_base::print::{Line, comma_list};

use super::{Address, Callee, Exit, Function, Inst, Operand, Relation, Test};

impl Function {
    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Var(var) => var.to_string(),
            // So large a number is most likely a short string, whose bytes can be read in hexadecimal.
            Operand::Int(value) if value.unsigned_abs() >> 48 != 0 => format!("{value:#x}"),
            Operand::Int(value) => value.to_string(),
            Operand::Float(bits) => format!("{:?}", f64::from_bits(bits)),
            Operand::Link(link) => self.links[link].to_string(),
            Operand::Context => "context".to_owned(),
            Operand::Scratch => "scratch".to_owned(),
        }
    }

    fn test(&self, Test { relation, a, b }: Test) -> String {
        let symbol = match relation {
            Relation::Equal => "==",
            Relation::NotEqual => "!=",
            Relation::Less => "<",
            Relation::LessOrEqual => "<=",
            Relation::Below => "<u",
            Relation::BelowOrEqual => "<=u",
        };
        format!("{} {symbol} {}", self.operand(a), self.operand(b))
    }

    fn address(&self, Address { base, offset, width, region }: Address) -> String {
        format!("{width:?}[{} + {offset}] in {region:?}", self.operand(base))
    }

    /// The address that `value` is loaded from or stored to.
    fn access(&self, address: Address, value: Operand) -> String {
        let ty = self.type_of(value);
        format!("{}{}", if ty == ty.pair() { "2 x " } else { "" }, self.address(address))
    }

    fn inst(&self, inst: &Inst) -> String {
        match *inst {
            Inst::Copy { to, from } => format!("{to} = {}", self.operand(from)),
            Inst::Unary { to, op, a } => format!("{to} = {op:?} {}", self.operand(a)),
            Inst::Binary { to, op, a, b } => {
                format!("{to} = {op:?} {}, {}", self.operand(a), self.operand(b))
            }
            Inst::Compare { to, test } => format!("{to} = {}", self.test(test)),
            Inst::Select { to, test, then, otherwise } => {
                format!("{to} = {} ? {} : {}", self.test(test), self.operand(then), self.operand(otherwise))
            }
            Inst::Load { to, from } => format!("{to} = {}", self.access(from, to.into())),
            Inst::MatchBytes { to, from, first, more } => {
                format!("{to} = MatchBytes {}, {} and {more} more", self.address(from), self.operand(first))
            }
            Inst::Store { to, value } => format!("{} = {}", self.access(to, value), self.operand(value)),
            Inst::StackPosition { to } => format!("{to} = StackPosition"),
            Inst::Call { results, callee, ref args } => {
                let callee = match callee {
                    Callee::Helper(helper) => format!("{helper:?}"),
                    Callee::Routine(link) => self.links[link].to_string(),
                };
                let call =
                    format!("call {callee}({})", comma_list(args.iter().map(|&arg| self.operand(arg))));
                let names = results.map(|result| result.map_or("_".to_owned(), |var| var.to_string()));
                if results == [None, None] { call } else { format!("{} = {call}", comma_list(names)) }
            }
        }
    }

    fn exit(&self, exit: &Exit) -> String {
        match *exit {
            Exit::Jump(target) => format!("jump {target}"),
            Exit::Branch { test, then, otherwise } => {
                format!("branch {} ? {then} : {otherwise}", self.test(test))
            }
            Exit::Switch { value, ref cases, otherwise } => {
                let cases = cases.iter().map(|&(link, target)| format!("{}: {target}", self.links[link]));
                format!("switch {} [{}] else {otherwise}", self.operand(value), comma_list(cases))
            }
            Exit::Return { tag, payload } => {
                format!("return {}, {}", self.operand(tag), self.operand(payload))
            }
            Exit::Unreachable => "unreachable".to_owned(),
        }
    }

    pub fn lines(&self) -> Vec<Line> {
        let mut lines = vec![format!("params({})", comma_list(&self.params)).into()];
        for (label, block) in self.blocks.iter() {
            lines.push(format!("{label}:{}", if block.is_cold { " cold" } else { "" }).into());
            let texts = block.insts.iter().map(|inst| self.inst(inst)).chain([self.exit(&block.exit)]);
            for (text, origin) in texts.zip(self.origins.in_block(block)) {
                let site = origin.and_then(|origin| self.origins.outermost_site(origin).visible());
                lines.push(Line { text, site }.indented(1));
            }
        }
        lines
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines().iter().try_for_each(|line| writeln!(f, "{}", line.text))
    }
}
