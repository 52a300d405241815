//! Writes a file so that a failure leaves the old one whole.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// A link is followed. What cannot be replaced, such as a pipe or a file in a read-only folder, is written in place.
pub fn save(file: &Path, mut content: impl Read) -> io::Result<()> {
    let (real, old) = (file.canonicalize().unwrap_or_else(|_| file.into()), file.metadata().ok());
    let folder = real.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let is_stream = old.as_ref().is_some_and(|old| !old.is_file()) || file.starts_with("/dev") || real.is_symlink();
    let create =
        || tempfile::Builder::new().prefix(".autofl").permissions(Permissions::from_mode(0o666)).tempfile_in(folder);
    let mut draft = match (!is_stream).then(create) {
        Some(Ok(draft)) => draft,
        Some(Err(cause)) if cause.kind() != io::ErrorKind::PermissionDenied => return Err(cause),
        _ => return io::copy(&mut content, &mut File::create(file)?).map(drop),
    };
    io::copy(&mut content, draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    old.map_or(Ok(()), |old| fs::set_permissions(draft.path(), old.permissions()))?;
    draft.persist(real).map(drop).map_err(|failed| failed.error)
}
