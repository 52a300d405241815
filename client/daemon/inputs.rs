//! Getting reports and coverage to the daemon: by path if it shares our files, and by content if not.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use autofl::folders::has_extension;
use autofl::v1::{Breakage, Condition, Folder, Input, UploadRequest, input};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::Client;
use crate::history::Change;
use crate::proof::Step;

/// What one list of inputs may carry in the request itself. A request has two lists and holds 4 MiB.
const INLINE_BYTES: u64 = 1 << 20;
const LINE_MAP_BYTES: usize = 1 << 18;
const CHUNK_BYTES: u64 = 1 << 20;
/// The daemon reads no more, so an endless pipe need not fill the disk.
const LARGEST_SPOOL: u64 = 2 << 30;

/// What a debugging job starts from.
#[derive(Default)]
pub struct JobInputs {
    pub failures: Vec<Source>,
    /// The failures with no test. The daemon lists them last, in this order.
    pub breakages: Vec<(Breakage, Step)>,
    /// The build tool that wrote them, if they tell.
    pub tool: Option<&'static str>,
    /// How the machine of the reports differs from this one.
    pub differences: Vec<Condition>,
    pub coverage: Vec<Source>,
    pub change: Change,
    /// By class, if the failures come from class files that the repository does not have.
    pub line_maps: BTreeMap<String, String>,
    /// Whether source was saved after the tests that the failures come from.
    pub is_outdated: bool,
    pub warnings: Vec<String>,
}

impl JobInputs {
    pub fn has_failures(&self) -> bool {
        !self.failures.is_empty() || !self.breakages.is_empty()
    }

    /// As many as a request has room for.
    pub(super) fn line_maps_to_send(&self) -> HashMap<String, String> {
        let mut bytes = 0;
        let fits = |(class, text): &(String, String)| {
            bytes += class.len() + text.len();
            bytes <= LINE_MAP_BYTES
        };
        self.line_maps.clone().into_iter().take_while(fits).collect()
    }
}

/// A file or folder that can be read again, should the session have to be reopened.
pub struct Source {
    pub name: String,
    place: Place,
}

enum Place {
    Disk(PathBuf),
    /// A copy of what could be read only once, such as a pipe. It has no name, so no crash leaves it behind.
    Spool(File),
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

    /// A file that goes by another name.
    pub fn named(name: &Path, file: PathBuf) -> Self {
        Self { name: name.display().to_string(), place: Place::Disk(file) }
    }

    pub fn try_clone(&self) -> Result<Self> {
        let place = match &self.place {
            Place::Disk(path) => Place::Disk(path.clone()),
            Place::Spool(copy) => Place::Spool(copy.try_clone()?),
        };
        Ok(Self { name: self.name.clone(), place })
    }

    /// Where it lies, unless it could be read only once.
    pub fn path(&self) -> Option<&Path> {
        if let Place::Disk(path) = &self.place { Some(path) } else { None }
    }

    pub fn spool(name: &str, content: impl Read) -> Result<Self> {
        let mut copy = tempfile::tempfile().context("cannot create a temporary file; set TMPDIR")?;
        let size = io::copy(&mut content.take(LARGEST_SPOOL + 1), &mut copy)?;
        ensure!(size <= LARGEST_SPOOL, "it is over the limit of {} GiB; keep only its end", LARGEST_SPOOL >> 30);
        Ok(Self { name: name.into(), place: Place::Spool(copy) })
    }

    pub fn files_in(&self, folder: &Path, extensions: &[&str]) -> Vec<Self> {
        let mut walk = ignore::WalkBuilder::new(folder);
        let walk = walk.standard_filters(false).hidden(true).sort_by_file_path(Path::cmp).build();
        let source = |file: PathBuf| Self {
            name: Path::new(&self.name).join(file.strip_prefix(folder).unwrap_or(&file)).display().to_string(),
            place: Place::Disk(file),
        };
        let paths = walk.flatten().map(ignore::DirEntry::into_path);
        paths.filter(|path| has_extension(path, extensions) && path.is_file()).map(source).collect()
    }

    /// A file's content: in the request while there is `room`, and else uploaded.
    async fn by_content(&self, client: &Client, room: &mut u64) -> Result<Input, Status> {
        let (mut file, size) = self.rewound().map_err(|cause| self.unreadable(cause))?;
        let source = if size <= *room {
            *room -= size;
            input::Source::Content(read_up_to(&mut file, size).map_err(|cause| self.unreadable(cause))?)
        } else {
            input::Source::UploadId(self.upload(client.clone(), file).await?)
        };
        Ok(Input { name: self.name.clone(), source: Some(source) })
    }

    pub fn rewound(&self) -> io::Result<(File, u64)> {
        let mut file = match &self.place {
            Place::Disk(path) => File::open(path)?,
            Place::Spool(copy) => copy.try_clone()?,
        };
        file.rewind()?;
        let size = file.metadata()?.len();
        Ok((file, size))
    }

    async fn upload(&self, mut client: Client, mut file: File) -> Result<String, Status> {
        let (sender, chunks) = mpsc::channel(2);
        let reading = async move {
            loop {
                let chunk = read_up_to(&mut file, CHUNK_BYTES).map_err(|cause| self.unreadable(cause))?;
                if chunk.is_empty() || sender.send(UploadRequest { chunk }).await.is_err() {
                    return Ok(());
                }
            }
        };
        let (uploaded, ()) = tokio::try_join!(client.upload(ReceiverStream::new(chunks)), reading)?;
        Ok(uploaded.into_inner().upload_id)
    }

    fn unreadable(&self, cause: impl std::fmt::Display) -> Status {
        Status::invalid_argument(format!("cannot read {}: {cause}", self.name))
    }
}

/// Of a folder that the daemon cannot see, it is sent the files with these `extensions`.
pub(super) async fn send(
    client: &Client,
    sources: &[Source],
    extensions: &[&str],
    shares_files: bool,
) -> Result<Vec<Input>, Status> {
    let mut inputs = Vec::new();
    let mut room = INLINE_BYTES;
    for source in sources {
        match &source.place {
            Place::Disk(path) if shares_files && path.to_str().is_some() => {
                let path = input::Source::Path(path.display().to_string());
                inputs.push(Input { name: source.name.clone(), source: Some(path) });
            }
            Place::Disk(folder) if folder.is_dir() => {
                let mut files = Vec::new();
                for file in source.files_in(folder, extensions) {
                    files.push(file.by_content(client, &mut room).await?);
                }
                inputs.push(Input { name: source.name.clone(), source: Some(input::Source::Folder(Folder { files })) });
            }
            _ => inputs.push(source.by_content(client, &mut room).await?),
        }
    }
    Ok(inputs)
}

fn read_up_to(file: &mut File, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
