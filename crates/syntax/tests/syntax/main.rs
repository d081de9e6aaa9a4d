//! Tests of the public interface. `UPDATE_EXPECT=1` rewrites the golden files in `tests/data`.

mod golden;
mod limits;
mod outline;
mod random;
mod text;
