//! What AutoFL knows of libraries, as names and small rules. It knows no language and no repository.

pub mod assertions;
pub mod failures;
pub mod generators;
pub mod spring;
pub mod testing;
pub mod web;
