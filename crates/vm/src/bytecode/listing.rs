//! Bytecode as text. `r1!` is a register that the instruction may empty, and `@4` an instruction.

use hako_base::RoutineId;
use hako_base::print::{Line, comma_list};
use hako_loader::Linker;
use hako_runtime::{FunctionId, Runtime, Value};

use super::operand::Operand;
use super::{Arg, Code, Instr, Target};

pub(crate) fn listing(code: &Code, linker: &Linker<'_>, runtime: &Runtime) -> Vec<Line> {
    let function_name = |id: FunctionId| match linker.routine(id) {
        (function, routine) if routine == RoutineId::main() => function.key.to_string(),
        (function, routine) => format!("{} {routine}", function.key),
    };
    let mut lines = vec![format!("{}, {} registers", function_name(code.function), code.registers).into()];
    for (index, origin) in code.origins.iter().enumerate() {
        // SAFETY: there is an origin for each instruction.
        let (at, mut instr) = unsafe { (code.entry.add(index), code.entry.add(index).read()) };
        let show_target =
            |to: Target| format!("@{}", index as isize + to.offset() / size_of::<Instr>() as isize);
        let show_arg = |arg: Arg| match arg.src().as_reg() {
            Some(register) => format!("r{}{}", register.index(), if arg.is_last_read() { "!" } else { "" }),
            // SAFETY: the assembler checked the offset.
            None => format!("{:?}", unsafe { at.byte_offset(arg.src().offset()).cast::<Value>().as_ref() }),
        };
        let mut operands = Vec::new();
        instr.for_each_operand(|operand| {
            operands.push(match operand {
                Operand::Reg(register) => format!("r{}", register.index()),
                Operand::Src(bits) => show_arg(Arg(*bits)),
                Operand::Args(args) => {
                    // SAFETY: the assembler checked the list.
                    let arg =
                        |index| unsafe { at.byte_offset(args.offset()).cast::<Arg>().add(index).read() };
                    format!("({})", comma_list((0..args.len()).map(arg).map(show_arg)))
                }
                Operand::Target(target) => show_target(*target),
                Operand::Test(test) => {
                    format!("{}{}", if test.wanted() { "" } else { "not " }, test.op.symbol())
                }
                Operand::Symbol(name) => format!(".{}", runtime.symbol_text(name)),
                Operand::Function(id) => function_name(id),
                Operand::Box(owner) => linker.box_item(owner).name.to_string(),
                Operand::Variant(variant) => {
                    format!("::{}", runtime.symbol_text(runtime.variant(variant).name))
                }
                Operand::Plain(plain) => format!("{plain:?}"),
                Operand::Cache => return,
            });
        });
        let handler = origin.handler.map_or(String::new(), |to| format!("  catch {}", show_target(to)));
        let text = format!("{index:>5}  {:<15} {}{handler}", instr.name(), comma_list(operands));
        lines.push(Line { text, site: origin.site });
    }
    lines
}
