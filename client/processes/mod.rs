//! Starts builds and JVMs so that none is left behind, and none can fill the disk with its output.

mod guard;
mod log;
mod passing;
mod process;
mod tree;

pub use guard::{GUARD_COMMAND, Guard, delete_folder, serve_guard};
pub use log::Log;
pub use passing::pass_through;
pub use process::{Ending, Limits, Process, run};
pub use tree::{RUN_VARIABLE, Tree};
