//! The folders that the daemon may read.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// Every path that a request names passes through here. With no roots, the daemon reads whatever its user can.
#[derive(Debug, Default)]
pub struct Roots(Vec<PathBuf>);

impl Roots {
    pub fn new(roots: &[PathBuf]) -> Result<Self> {
        let real = |root: &PathBuf| {
            root.canonicalize().map_err(|cause| Error::Invalid(format!("cannot serve {}: {cause}", root.display())))
        };
        roots.iter().map(real).collect::<Result<_>>().map(Self)
    }

    /// The real place of `path`, with links and `..` resolved, if that is under a root.
    pub fn admit(&self, path: &Path) -> Result<PathBuf> {
        let shown = path.display();
        if !path.is_absolute() {
            return Err(Error::Invalid(format!("{shown:?} is not an absolute path")));
        }
        // A missing path is judged by its nearest ancestor, so the answer never tells what exists outside the roots.
        let nearest = path.ancestors().find_map(|place| place.canonicalize().ok());
        if !nearest.is_some_and(|place| self.hold(&place)) {
            return Err(outside(path));
        }
        let real = path.canonicalize().map_err(|cause| Error::Invalid(format!("cannot open {shown}: {cause}")))?;
        if self.hold(&real) { Ok(real) } else { Err(outside(path)) }
    }

    fn hold(&self, real: &Path) -> bool {
        self.0.is_empty() || self.0.iter().any(|root| real.starts_with(root))
    }
}

fn outside(path: &Path) -> Error {
    Error::Forbidden(format!(
        "{} is outside the folders that this daemon serves; its operator can add one with --root",
        path.display()
    ))
}
