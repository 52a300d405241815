//! Why a request fails. `service` maps each kind to a gRPC code.

/// A message names what is wrong, the cause and the remedy.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The request, or an input that it names, cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// A session, upload or stored coverage that is not there.
    #[error("{0}")]
    NotFound(String),
    /// A path outside the served roots.
    #[error("{0}")]
    Forbidden(String),
    /// Overload, or a stated limit passed.
    #[error("{0}")]
    Exhausted(String),
    /// The daemon's disk is full, read-only or damaged.
    #[error("{0}")]
    Storage(String),
    /// A fault of the daemon's own.
    #[error("{0}")]
    Internal(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn panicked() -> Self {
        Self::Internal("the daemon met a fault of its own in this call; its log has the details".into())
    }

    /// The same kind of error with another message.
    pub fn reworded(self, reword: impl FnOnce(String) -> String) -> Self {
        match self {
            Self::Invalid(message) => Self::Invalid(reword(message)),
            Self::NotFound(message) => Self::NotFound(reword(message)),
            Self::Forbidden(message) => Self::Forbidden(reword(message)),
            Self::Exhausted(message) => Self::Exhausted(reword(message)),
            Self::Storage(message) => Self::Storage(reword(message)),
            Self::Internal(message) => Self::Internal(reword(message)),
        }
    }

    pub fn storage(place: &std::path::Path, cause: impl std::fmt::Display) -> Self {
        Self::Storage(format!(
            "cannot use {}: {cause}; free some space, or set AUTOFL_HOME to a writable directory",
            place.display()
        ))
    }
}
