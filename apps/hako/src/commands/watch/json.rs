//! Watch mode for tools: one object for each change.

use hako_driver::{
    Captured, Console, Database, EarlyEnd, Execution, Executions, Session, Test, render_run_error, shown_path,
};
use serde_json::{Value, json};

use super::{Built, Reporter, Round, Run};
use crate::cli::WatchArgs;
use crate::commands::test::explain;
use crate::failure::{CommandResult, Status};
use crate::output;

/// The line that is being put together.
#[derive(Default)]
pub(super) struct Json(Value);

impl Reporter for Json {
    fn compiled(&mut self, session: &Session, round: &Round) {
        let (errors, warnings, diagnostics) = match &round.internal_error {
            Some(_) => (1, 0, json!([])),
            None => {
                let totals = session.totals();
                (totals.errors, totals.warnings, session.reports().map(|report| report.to_json()).collect())
            }
        };
        self.0 = json!({"changed": round.changed, "errors": errors, "warnings": warnings});
        self.0["diagnostics"] = diagnostics;
        self.0["functions"] = json!(session.totals().functions);
        self.0["micros"] = json!(round.time.as_micros() as u64);
        if let Some(error) = &round.internal_error {
            self.0["internal_error"] = json!(error.to_string());
        }
    }

    fn run(&mut self, db: &Database, run: Result<Run<'_>, String>) {
        self.0["run"] = run.map_or_else(|reason| json!({"error": reason}), |run| run_json(db, &run));
    }

    fn test(&mut self, db: &Database, tests: &[Test]) -> CommandResult<()> {
        let mut results = Vec::new();
        for test in tests {
            let result = test.run(db);
            if db.is_interrupted() {
                self.0["interrupted"] = json!(true);
                break;
            }
            let mut object =
                json!({"name": test.name, "passed": result.failure.is_none(), "replayed": result.replayed});
            if let Some(failure) = &result.failure {
                object["file"] = json!(shown_path(db, test.file));
                object["output"] = json!(result.output);
                object["error"] = json!(explain(db, test, failure));
            }
            results.push(object);
        }
        self.0["tests"] = results.into();
        Ok(())
    }

    fn built(&mut self, built: Built) {
        self.0["build"] = match built {
            Built::Done { output, work, time } => json!({
                "output": output.to_string_lossy(),
                "routines": work.routines,
                "generated": work.generated,
                "micros": time.as_micros() as u64,
            }),
            Built::Failed(reason) => json!({"error": reason}),
            Built::Interrupted => interrupted(),
        };
    }

    fn overtaken(&mut self, args: &WatchArgs) {
        if args.run {
            self.0["run"] = interrupted();
        } else if args.build.is_some() {
            self.0["build"] = interrupted();
        } else if args.test {
            (self.0["tests"], self.0["interrupted"]) = (json!([]), json!(true));
        }
    }

    fn finish(&mut self, executions: &Executions) -> CommandResult<()> {
        self.0["executed"] = executions.counts().collect();
        output::print(&format!("{}\n", self.0.take()))
    }
}

fn interrupted() -> Value {
    json!({"interrupted": true})
}

fn run_json(db: &Database, run: &Run<'_>) -> Value {
    let (stdout, stderr) = (Captured::default(), Captured::default());
    let console =
        Console { stdout: Box::new(stdout.clone()), stderr: Box::new(stderr.clone()), ..Console::default() };
    let (status, replayed, error) = match run.execute(console) {
        None => return interrupted(),
        Some(Err(error)) => (Status::INTERNAL_ERROR.0, false, Some(error.to_string())),
        Some(Ok(Execution { outcome, replayed })) => match &outcome.stop {
            Some(EarlyEnd::Error(error)) => {
                (outcome.status, replayed, Some(render_run_error(db, run.program, error, false)))
            }
            _ => (outcome.status, replayed, None),
        },
    };
    let mut object = json!({"exit": status, "stdout": stdout.text(), "replayed": replayed});
    if let Some(text) = Some(stderr.text()).filter(|text| !text.is_empty()) {
        object["stderr"] = json!(text);
    }
    if let Some(error) = error {
        object["error"] = json!(error);
    }
    if stdout.is_truncated() || stderr.is_truncated() {
        object["truncated"] = json!(true);
    }
    object
}
