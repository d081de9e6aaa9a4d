//! What a host may keep a program from reaching.

use hako_builtins::{CsvId, EntryId, FileId, ForeignId, ProgramId};

use super::call::Call;
use crate::{ErrorKind, Outcome};

/// The default allows nothing. The clock, the time zone and random numbers need no permission.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Permissions {
    /// Reading, writing and listing files and directories.
    pub files: bool,
    /// Running other programs, which may then do anything.
    pub processes: bool,
    /// Loading plugins, which may then do anything.
    pub plugins: bool,
    /// Reading the variables of the environment.
    pub environment: bool,
}

impl Permissions {
    pub const ALL: Permissions =
        Permissions { files: true, processes: true, plugins: true, environment: true };
}

impl Call<'_> {
    /// Raises an error unless the host allows this call.
    #[inline]
    pub(super) fn check_permission(&mut self) -> Outcome<()> {
        let allowed = self.runtime.host.permissions;
        let (is_allowed, what) = match self.builtin.id {
            EntryId::Disk(_) | EntryId::File(FileId::New | FileId::Open | FileId::Exists) => {
                (allowed.files, "files")
            }
            EntryId::Csv(CsvId::NewReader | CsvId::NewWriter) if self.args[0].as_library().is_none() => {
                (allowed.files, "files")
            }
            EntryId::Process(_) => (allowed.processes, "other programs"),
            EntryId::Foreign(ForeignId::NewPlugin) => (allowed.plugins, "plugins"),
            EntryId::Program(ProgramId::EnvGet) => (allowed.environment, "the environment"),
            _ => return Ok(()),
        };
        if is_allowed {
            return Ok(());
        }
        Err(self
            .runtime
            .raise(ErrorKind::IoError, format_args!("the host does not let this script use {what}")))
    }
}
