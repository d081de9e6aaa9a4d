//! `--depfile`: the files that an output was made from, as a rule that Make and Ninja read.

use std::path::Path;

use hako_driver::Database;

use crate::failure::{CommandResult, Failure};
use crate::output;

/// Call it before `target` is written: a build tool takes a newer target to mean that all went well.
pub(crate) fn write(db: &Database, depfile: Option<&Path>, target: &Path) -> CommandResult<()> {
    let Some(depfile) = depfile else { return Ok(()) };
    if depfile == target {
        return Err(Failure::Usage("`--depfile` and `--output` name the same file".to_owned()));
    }
    let (target, inputs) = (target.display().to_string(), db.inputs());
    if let Some(name) =
        inputs.iter().chain([&target]).find(|name| name.contains(['\n', '\r', '\t', ';', '|', '=']))
    {
        return Err(Failure::on(depfile, "write", format_args!("a rule cannot hold the name {name:?}")));
    }
    let listed: String = inputs.iter().map(|input| format!(" \\\n  {}", escaped(input))).collect();
    // With an empty rule for each input, Make does not stop when one has been deleted.
    let empty_rules: String = inputs.iter().map(|input| format!("{}:\n", escaped(input))).collect();
    output::write_text(db, depfile, &format!("{}:{listed}\n\n{empty_rules}", escaped(&target)))
}

fn escaped(name: &str) -> String {
    name.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#").replace(':', "\\:")
}
