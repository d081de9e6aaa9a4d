//! `hako cache`, and the settings of the cache that builds use.

use std::env;
use std::path::PathBuf;

use hako_driver::build::Cache;

use crate::cli::{CacheAction, CacheArgs};
use crate::failure::{CommandResult, Failure, Status};
use crate::output;

const PLACE_VARIABLE: &str = "HAKO_CACHE_DIR";
const LIMIT_VARIABLE: &str = "HAKO_CACHE_MEGABYTES";
const DEFAULT_MEGABYTES: u32 = 512;
const MEGABYTE: u64 = 1_000_000;

pub(super) fn cache(args: &CacheArgs) -> CommandResult {
    let unknown = || Failure::Error(format!("cannot find your cache directory; set {PLACE_VARIABLE}"));
    let place = place().ok_or_else(unknown)?;
    match args.action {
        Some(CacheAction::Clear) => {
            Cache::clear(&place).map_err(|error| Failure::on(&place, "clear", error))?
        }
        None => {
            let usage = Cache::usage(&place).map_err(|error| Failure::on(&place, "read", error))?;
            let (megabytes, files) =
                (usage.bytes as f64 / MEGABYTE as f64, output::counted(usage.files, "file"));
            let limit = limit_in_megabytes()?;
            output::print(&format!(
                "{}\n{megabytes:.1} MB in {files}, of at most {limit} MB\n",
                place.display()
            ))?;
            if place.exists()
                && let Err(error) = Cache::open(&place, 0)
            {
                output::say(format!("warning: builds cannot use the cache: {error}"));
            }
        }
    }
    Ok(Status::SUCCESS)
}

/// `None` if the cache cannot be used, which is no reason for a build to fail.
pub(super) fn open() -> CommandResult<Option<Cache>> {
    let limit_bytes = u64::from(limit_in_megabytes()?) * MEGABYTE;
    Ok(place().and_then(|place| Cache::open(&place, limit_bytes).ok()))
}

fn place() -> Option<PathBuf> {
    let chosen = env::var_os(PLACE_VARIABLE).filter(|path| !path.is_empty());
    chosen.map(PathBuf::from).or_else(Cache::default_place)
}

fn limit_in_megabytes() -> CommandResult<u32> {
    let Some(text) = env::var_os(LIMIT_VARIABLE).filter(|text| !text.is_empty()) else {
        return Ok(DEFAULT_MEGABYTES);
    };
    let limit = text.to_str().and_then(|text| text.parse().ok());
    limit.ok_or_else(|| Failure::Usage(format!("{LIMIT_VARIABLE} must be a whole number, not {text:?}")))
}
