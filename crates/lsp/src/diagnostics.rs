//! Sends the diagnostics of the files for which they have changed.

use std::io;

use hako_hir::{File, Severity};
use hako_ide::Diagnostic;
use lsp_types::notification::PublishDiagnostics;
use lsp_types::{
    DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Location, PublishDiagnosticsParams, Uri,
};
use rustc_hash::FxHashMap;

use crate::documents::Documents;
use crate::lines::Lines;
use crate::transport::notify;

/// What the editor is showing, for each file that has any diagnostics.
#[derive(Default)]
pub(crate) struct Published(FxHashMap<File, (Uri, Vec<Diagnostic>)>);

impl Published {
    /// Each version of an open document gets a message, even if it says nothing new, and gets it first.
    pub(crate) fn update(&mut self, documents: &mut Documents) -> io::Result<()> {
        let db = documents.workspace.db();
        let mut now: FxHashMap<File, Vec<&Diagnostic>> =
            self.0.keys().map(|&file| (file, Vec::new())).collect();
        for report in documents.workspace.reports() {
            now.entry(report.file).or_default().push(&report.diagnostic);
        }
        for (path, _) in documents.open.iter().filter(|(_, document)| !document.is_diagnosed) {
            let file = db.file(path);
            self.publish(documents, file, &now.remove(&file).unwrap_or_default())?;
        }
        for (file, found) in now {
            if !self.0.get(&file).is_some_and(|(_, shown)| shown.iter().eq(found.iter().copied())) {
                self.publish(documents, file, &found)?;
            }
        }
        documents.open.values_mut().for_each(|document| document.is_diagnosed = true);
        Ok(())
    }

    fn publish(&mut self, documents: &Documents, file: File, found: &[&Diagnostic]) -> io::Result<()> {
        let (uri, lines) = (documents.uri(file), documents.lines(file));
        // A file can go by another URI while it is open.
        if let Some((earlier, _)) = self.0.remove(&file).filter(|(earlier, _)| *earlier != uri) {
            notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(earlier, Vec::new(), None))?;
        }
        if !found.is_empty() {
            self.0.insert(file, (uri.clone(), found.iter().copied().cloned().collect()));
        }
        let diagnostics = found.iter().map(|it| convert(it, &uri, &lines)).collect();
        let version = documents.open.get(&**file.path(documents.workspace.db())).map(|it| it.version);
        notify::<PublishDiagnostics>(PublishDiagnosticsParams { uri, diagnostics, version })
    }
}

fn convert(diagnostic: &Diagnostic, uri: &Uri, lines: &Lines) -> lsp_types::Diagnostic {
    let Diagnostic { severity, range, message, related, hint, .. } = diagnostic;
    let related = related.map(|(range, label)| DiagnosticRelatedInformation {
        location: Location::new(uri.clone(), lines.range(range)),
        message: label.to_owned(),
    });
    lsp_types::Diagnostic {
        range: lines.range(*range),
        severity: Some(if *severity == Severity::Error {
            DiagnosticSeverity::ERROR
        } else {
            DiagnosticSeverity::WARNING
        }),
        source: Some("hako".to_owned()),
        message: hint.as_ref().map_or_else(|| message.clone(), |hint| format!("{message}\nhelp: {hint}")),
        related_information: related.map(|it| vec![it]),
        tags: (*severity == Severity::Lint).then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Default::default()
    }
}
