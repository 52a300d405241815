//! The calls that serve a caller's own build: which files there are, which tests are near, and what reports say.

use autofl::v1 as api;
use futures_util::stream;

use super::{Daemon, Stream};
use crate::error::Result;
use crate::graph::nearest_tests;
use crate::index::{File, Type};
use crate::inputs::failures::{Head, head_of};

const FILES_PER_MESSAGE: usize = 500;

pub async fn list_sources(
    daemon: &Daemon,
    request: api::ListSourcesRequest,
) -> Result<Stream<api::ListSourcesResponse>> {
    let describe = |file: File| api::SourceFile {
        path: file.path().into(),
        test: file.is_test(),
        classes: file.types().filter(|class| class.outer().is_none()).map(Type::binary_name).collect(),
    };
    let listing = daemon.with_repository(request.repo, move |_, repository| {
        let mut files: Vec<_> = repository.sync()?.files().map(describe).collect();
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(Vec::from_iter(files.chunks(FILES_PER_MESSAGE).map(|it| Ok(api::ListSourcesResponse { files: it.into() }))))
    });
    Ok(Box::pin(stream::iter(listing.await?)))
}

pub async fn nearby_tests(
    daemon: &Daemon,
    request: api::FindNearbyTestsRequest,
) -> Result<api::FindNearbyTestsResponse> {
    let snapshot = daemon.with_repository(request.repo, |_, repository| repository.latest()).await?;
    let find = move || nearest_tests(&snapshot, &request.covered, request.tests);
    Ok(api::FindNearbyTestsResponse { tests: daemon.compute.run(find).await? })
}

pub async fn summarize(
    daemon: &Daemon,
    request: api::SummarizeReportsRequest,
) -> Result<api::SummarizeReportsResponse> {
    let reports = daemon.sources(request.reports)?;
    let summaries = daemon.read(move |opener| {
        let summaries = reports.iter().map(|report| {
            let Head { seconds, has_tests, red, maven_stamp } = head_of(report, opener);
            api::ReportSummary { seconds, has_tests, red, maven_stamp }
        });
        Ok(summaries.collect())
    });
    Ok(api::SummarizeReportsResponse { summaries: summaries.await? })
}
