//! Sends the diagnostics of the documents for which they have changed.

use std::io;

use gen_lsp_types::{
    Code, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Location,
    PublishDiagnosticsNotification, PublishDiagnosticsParams, Uri,
};
use hako_hir::{File, Severity};
use hako_ide::Diagnostic;
use hako_report::Report;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::capabilities::Client;
use crate::documents::Documents;
use crate::positions::Lines;
use crate::transport::notify;

/// What the editor is showing, for each URI that has any diagnostics.
#[derive(Default)]
pub(crate) struct Published(FxHashMap<Uri, Vec<Report>>);

/// A URI that is to show a file's diagnostics.
struct Recipient {
    uri: Uri,
    file: File,
    /// `None` for a file that is not open.
    version: Option<i32>,
    is_new_version: bool,
}

impl Published {
    /// The workspace must be compiled. Each version of an open document gets a message, even if it says nothing
    /// new, and gets it first.
    pub(crate) fn update(&mut self, documents: &Documents, client: &Client) -> io::Result<()> {
        let mut by_file: FxHashMap<File, Vec<&Report>> = FxHashMap::default();
        for report in documents.workspace.reports() {
            by_file.entry(report.file).or_default().push(report);
        }
        let mut recipients = recipients(documents, by_file.keys().copied());
        recipients.sort_by_key(|recipient| !recipient.is_new_version);

        for Recipient { uri, file, version, is_new_version } in &recipients {
            let found = by_file.get(file).map_or(&[][..], Vec::as_slice);
            let shown = self.0.get(uri).into_iter().flatten();
            if !is_new_version && shown.eq(found.iter().copied()) {
                continue;
            }
            let lines = documents.lines(*file);
            publish(
                uri,
                *version,
                found.iter().map(|report| convert(&report.diagnostic, uri, &lines, client)).collect(),
            )?;
            match found {
                [] => self.0.remove(uri),
                _ => self.0.insert(uri.clone(), found.iter().copied().cloned().collect()),
            };
        }

        // What is left over belongs to a file that is now free of faults, or gone, or goes by another URI.
        let open = documents.all_open().map(|(_, document)| &document.uri);
        let in_use: FxHashSet<&Uri> = recipients.iter().map(|recipient| &recipient.uri).chain(open).collect();
        self.0
            .extract_if(|uri, _| !in_use.contains(uri))
            .try_for_each(|(uri, _)| publish(&uri, None, Vec::new()))
    }
}

/// Each open document whose text is the one that was compiled, and each closed file among `faulty_files`.
fn recipients(documents: &Documents, faulty_files: impl Iterator<Item = File>) -> Vec<Recipient> {
    let open = documents.all_open().filter_map(|(path, document)| {
        let file = documents.workspace.db().file(path);
        let is_compiled = documents.of_file(file).len() == 1 || document.text == documents.text(file);
        is_compiled.then(|| Recipient {
            uri: document.uri.clone(),
            file,
            version: Some(document.version),
            is_new_version: !document.is_diagnosed,
        })
    });
    let closed = faulty_files.filter(|&file| documents.of_file(file).is_empty()).map(|file| Recipient {
        uri: documents.uri(file),
        file,
        version: None,
        is_new_version: false,
    });
    open.chain(closed).collect()
}

fn publish(uri: &Uri, version: Option<i32>, diagnostics: Vec<gen_lsp_types::Diagnostic>) -> io::Result<()> {
    notify::<PublishDiagnosticsNotification>(PublishDiagnosticsParams {
        uri: uri.clone(),
        version,
        diagnostics,
    })
}

pub(crate) fn convert(
    diagnostic: &Diagnostic,
    uri: &Uri,
    lines: &Lines,
    client: &Client,
) -> gen_lsp_types::Diagnostic {
    let Diagnostic { severity, range, message, related, hint, kind, .. } = diagnostic;
    let related = related.as_ref().filter(|_| client.related_information).map(|(range, label)| {
        let location = Location::new(uri.clone(), lines.range(*range));
        vec![DiagnosticRelatedInformation { location, message: label.to_string() }]
    });
    let is_unnecessary = *severity == Severity::Lint && client.unnecessary_tag;
    gen_lsp_types::Diagnostic {
        range: lines.range(*range),
        severity: Some(match severity {
            Severity::Error => DiagnosticSeverity::Error,
            _ => DiagnosticSeverity::Warning,
        }),
        code: kind.map(|kind| Code::String(kind.name().to_owned())),
        source: Some("hako".to_owned()),
        message: hint
            .as_ref()
            .map_or_else(|| message.clone(), |hint| format!("{message}\nhelp: {hint}"))
            .into(),
        related_information: related,
        tags: is_unnecessary.then(|| vec![DiagnosticTag::Unnecessary]),
        ..Default::default()
    }
}
