//! The build tools that AutoFL knows.

use super::bazel::Bazel;
use super::gradle::Gradle;
use super::maven::Maven;
use super::tool::Tool;

/// Of two that fit a folder equally well, the later is taken.
pub fn tools() -> Vec<Box<dyn Tool>> {
    vec![Box::<Bazel>::default(), Box::new(Gradle), Box::<Maven>::default()]
}
