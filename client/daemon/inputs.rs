//! Getting reports and coverage to the daemon: by path if it shares our files, and by content if not.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use autofl::v1::{Input, UploadRequest, input};
use tempfile::{NamedTempFile, TempPath};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::Client;

/// What one list of inputs may carry in the request itself. A request has two lists and holds 4 MiB.
const INLINE_BYTES: u64 = 1 << 20;
const CHUNK_BYTES: u64 = 1 << 20;

/// A file or folder that can be read again, should the session have to be reopened.
pub struct Source {
    name: String,
    place: Place,
}

enum Place {
    Disk(PathBuf),
    /// A copy of what could be read only once, such as a pipe.
    Spool(TempPath),
}

impl Source {
    pub fn open_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let open = |path: &PathBuf| Self::open(path).with_context(|| format!("cannot read {}", path.display()));
        paths.iter().map(open).collect()
    }

    fn open(path: &Path) -> Result<Self> {
        if path.as_os_str() == "-" {
            return Self::spool("stdin", io::stdin().lock());
        }
        let name = path.display().to_string();
        // Canonical, because a name such as /dev/stdin means something else to the daemon.
        match path.canonicalize() {
            Ok(real) if real.is_file() || real.is_dir() => Ok(Self { name, place: Place::Disk(real) }),
            _ => Self::spool(&name, File::open(path)?),
        }
    }

    pub fn spool(name: &str, mut content: impl Read) -> Result<Self> {
        let mut copy = NamedTempFile::new().context("cannot create a temporary file; set TMPDIR")?;
        io::copy(&mut content, &mut copy)?;
        Ok(Self { name: name.into(), place: Place::Spool(copy.into_temp_path()) })
    }

    fn shared_path(&self) -> Option<&str> {
        match &self.place {
            Place::Disk(path) => path.to_str(),
            Place::Spool(_) => None,
        }
    }

    /// The file itself, or a folder's files, each with its name.
    fn files(&self) -> Result<Vec<(String, PathBuf)>> {
        let path: &Path = match &self.place {
            Place::Disk(path) => path,
            Place::Spool(path) => path,
        };
        if !path.is_dir() {
            return Ok(vec![(self.name.clone(), path.to_owned())]);
        }
        let mut files = Vec::new();
        for entry in ignore::WalkBuilder::new(path).standard_filters(false).sort_by_file_path(Path::cmp).build() {
            let file = entry?.into_path();
            if file.is_file() && file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xml")) {
                files.push((Path::new(&self.name).join(file.strip_prefix(path)?).display().to_string(), file));
            }
        }
        ensure!(!files.is_empty(), "it holds no XML file; name the files to send one by one");
        Ok(files)
    }
}

pub(super) async fn send(client: &Client, sources: &[Source], shares_files: bool) -> Result<Vec<Input>, Status> {
    let mut inputs = Vec::new();
    let mut room = INLINE_BYTES;
    for source in sources {
        if let Some(path) = source.shared_path().filter(|_| shares_files) {
            inputs.push(Input { name: source.name.clone(), source: Some(input::Source::Path(path.into())) });
            continue;
        }
        for (name, path) in source.files().map_err(|cause| unreadable(&source.name, cause))? {
            let size = path.metadata().map_err(|cause| unreadable(&name, cause))?.len();
            let content = if size <= room {
                room -= size;
                input::Source::Content(std::fs::read(&path).map_err(|cause| unreadable(&name, cause))?)
            } else {
                input::Source::UploadId(upload(client.clone(), &name, path).await?)
            };
            inputs.push(Input { name, source: Some(content) });
        }
    }
    Ok(inputs)
}

async fn upload(mut client: Client, name: &str, path: PathBuf) -> Result<String, Status> {
    let (sender, chunks) = mpsc::channel(2);
    let reader = tokio::task::spawn_blocking(move || -> io::Result<()> {
        let mut file = File::open(path)?;
        loop {
            let mut chunk = Vec::new();
            let at_end = file.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? == 0;
            if at_end || sender.blocking_send(UploadRequest { chunk }).is_err() {
                return Ok(());
            }
        }
    });
    let uploaded = client.upload(ReceiverStream::new(chunks)).await?;
    reader.await.unwrap_or_else(|panic| Err(panic.into())).map_err(|cause| unreadable(name, cause))?;
    Ok(uploaded.into_inner().upload_id)
}

fn unreadable(name: &str, cause: impl std::fmt::Display) -> Status {
    Status::invalid_argument(format!("cannot read {name}: {cause}"))
}
