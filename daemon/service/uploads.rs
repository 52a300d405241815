//! Inputs that are too large for one message. They wait on disk until a call names them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use autofl::v1 as api;
use parking_lot::Mutex;
use tempfile::{NamedTempFile, TempPath};
use tokio::io::AsyncWriteExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::Streaming;

use crate::error::{Error, Result};
use crate::inputs::MAX_INPUT_BYTES;

const KEEP: Duration = Duration::from_secs(3600);
const MAX_PAUSE: Duration = Duration::from_secs(60);
/// For all uploads together. Each counts as at least one.
const MAX_MEBIBYTES: usize = 16 << 10;

pub struct Uploads {
    folder: PathBuf,
    kept: Mutex<HashMap<String, Upload>>,
    /// A permit for each free mebibyte.
    space: Arc<Semaphore>,
}

struct Upload {
    file: Arc<TempPath>,
    arrived: Instant,
    _space: OwnedSemaphorePermit,
}

impl Uploads {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, kept: Mutex::default(), space: Arc::new(Semaphore::new(MAX_MEBIBYTES)) }
    }

    /// Returns the upload's id. One that breaks off leaves nothing behind.
    pub async fn receive(&self, mut chunks: Streaming<api::UploadRequest>) -> Result<String> {
        let disk_error = |cause| Error::storage(&self.folder, cause);
        let mut space = self.reserve(1)?;
        tokio::fs::create_dir_all(&self.folder).await.map_err(disk_error)?;
        let (file, path) = NamedTempFile::new_in(&self.folder).map_err(disk_error)?.into_parts();
        let (mut file, mut bytes) = (tokio::fs::File::from_std(file), 0);
        while let Some(chunk) = next_chunk(&mut chunks).await? {
            bytes += chunk.len() as u64;
            if bytes > MAX_INPUT_BYTES {
                return Err(Error::Exhausted("the upload is larger than the limit of 2 GiB; split the input".into()));
            }
            space.merge(self.reserve((bytes >> 20) as usize + 1 - space.num_permits())?);
            file.write_all(&chunk).await.map_err(disk_error)?;
        }
        file.flush().await.map_err(disk_error)?;
        let id = uuid::Uuid::new_v4().simple().to_string();
        self.kept.lock().insert(id.clone(), Upload { file: Arc::new(path), arrived: Instant::now(), _space: space });
        Ok(id)
    }

    pub fn get(&self, id: &str) -> Result<Arc<TempPath>> {
        let file = self.kept.lock().get(id).map(|upload| upload.file.clone());
        file.ok_or_else(|| Error::NotFound("an upload has expired, or the daemon restarted; send it again".into()))
    }

    pub fn expire(&self) {
        // Their files are removed after the lock is let go.
        let _expired: Vec<_> = self.kept.lock().extract_if(|_, upload| upload.arrived.elapsed() > KEEP).collect();
    }

    fn reserve(&self, mebibytes: usize) -> Result<OwnedSemaphorePermit> {
        let space = self.space.clone().try_acquire_many_owned(mebibytes as u32);
        space.map_err(|_| Error::Exhausted("the daemon holds its limit of 16 GiB of uploads; try again later".into()))
    }
}

async fn next_chunk(chunks: &mut Streaming<api::UploadRequest>) -> Result<Option<Vec<u8>>> {
    match tokio::time::timeout(MAX_PAUSE, chunks.message()).await {
        Ok(Ok(message)) => Ok(message.map(|message| message.chunk)),
        Ok(Err(status)) => Err(Error::Invalid(format!("the upload broke off: {}", status.message()))),
        Err(_) => Err(Error::Invalid("the upload paused for a minute; send it again".into())),
    }
}
