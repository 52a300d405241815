//! The calls that store and export coverage.

use std::path::Path;

use autofl::v1 as api;
use futures_util::stream;
use tokio::io::AsyncReadExt;

use super::{Daemon, Stream, wire};
use crate::error::{Error, Result};

const CHUNK_BYTES: usize = 1 << 20;

pub async fn import(daemon: &Daemon, request: api::ImportCoverageRequest) -> Result<api::ImportCoverageResponse> {
    let (sources, store) = (daemon.sources(request.coverage)?, daemon.coverage.clone());
    let (repo, snapshot) =
        daemon.with_repository(request.repo, |root, repository| Ok((root, repository.sync()?))).await?;
    let stored = daemon.read(move |opener| store.import(&repo, &snapshot, &sources, opener)).await?;
    let coverage = Some(wire::coverage(Some(&stored.found)));
    Ok(api::ImportCoverageResponse { coverage, warnings: wire::warnings(&stored.warnings) })
}

pub async fn export(daemon: &Daemon, call: api::ExportCoverageRequest) -> Result<Stream<api::ExportCoverageResponse>> {
    let file = daemon.coverage.export(&daemon.roots.admit(Path::new(&call.repo))?)?;
    Ok(Box::pin(stream::try_unfold(tokio::fs::File::from_std(file), async |mut file| {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES);
        let count = file.read_buf(&mut chunk).await;
        let count = count.map_err(|cause| Error::Storage(format!("cannot read the stored coverage: {cause}")))?;
        Ok((count > 0).then_some((api::ExportCoverageResponse { chunk }, file)))
    })))
}
