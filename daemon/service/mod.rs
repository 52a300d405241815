//! The gRPC API. Only this module sees the wire types.
//!
//! A call that only reads memory is answered on the spot. Any other takes its turn in a `Lane`.

mod builds;
mod changes;
mod coverage;
mod daemon;
mod jobs;
mod lane;
mod navigation;
mod paging;
mod ranking;
mod sessions;
mod status;
mod suspects;
mod uploads;
mod wire;

use std::sync::Arc;

use autofl::text::first_chars;
use autofl::v1 as api;
use autofl::v1::autofl_service_server::{AutoflService, AutoflServiceServer};
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use tonic::transport::server::UdsConnectInfo;
use tonic::{Code, Request, Response, Status, Streaming};

pub use daemon::Daemon;

use crate::error::{Error, Result};

/// What gRPC libraries receive by default. No request or answer is larger.
const MAX_MESSAGE_BYTES: usize = 4 << 20;

pub fn new(daemon: Arc<Daemon>) -> AutoflServiceServer<Service> {
    AutoflServiceServer::new(Service(daemon))
        .max_decoding_message_size(MAX_MESSAGE_BYTES)
        .max_encoding_message_size(MAX_MESSAGE_BYTES)
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        // The message travels escaped in a header, and clients refuse headers of more than 8 KiB.
        const MAX_CHARS: usize = 2_000;
        let code = match error {
            Error::Invalid(_) => Code::InvalidArgument,
            Error::NotFound(_) => Code::NotFound,
            Error::Forbidden(_) => Code::PermissionDenied,
            Error::Exhausted(_) => Code::ResourceExhausted,
            Error::Storage(_) => Code::FailedPrecondition,
            Error::Internal(_) => Code::Internal,
        };
        let message = error.to_string();
        Self::new(code, first_chars(&message, if message.is_ascii() { MAX_CHARS } else { MAX_CHARS / 3 }))
    }
}

pub struct Service(Arc<Daemon>);

type Answer<T> = Result<Response<T>, Status>;

fn answer<T>(outcome: Result<T>) -> Answer<T> {
    Ok(Response::new(outcome?))
}

#[tonic::async_trait]
impl AutoflService for Service {
    async fn get_status(&self, _: Request<api::GetStatusRequest>) -> Answer<api::GetStatusResponse> {
        answer(Ok(status::of_daemon(&self.0)))
    }

    async fn shutdown(&self, request: Request<api::ShutdownRequest>) -> Answer<api::ShutdownResponse> {
        answer(status::shutdown(&self.0, request.extensions().get::<UdsConnectInfo>().is_some()))
    }

    async fn index(&self, request: Request<api::IndexRequest>) -> Answer<api::IndexResponse> {
        answer(status::index(&self.0, request.into_inner()).await)
    }

    type ListSourcesStream = builds::Files;

    async fn list_sources(&self, request: Request<api::ListSourcesRequest>) -> Answer<builds::Files> {
        answer(builds::list_sources(&self.0, request.into_inner()).await)
    }

    async fn find_nearby_tests(
        &self,
        call: Request<api::FindNearbyTestsRequest>,
    ) -> Answer<api::FindNearbyTestsResponse> {
        answer(builds::nearby_tests(&self.0, call.into_inner()).await)
    }

    async fn summarize_reports(
        &self,
        call: Request<api::SummarizeReportsRequest>,
    ) -> Answer<api::SummarizeReportsResponse> {
        answer(builds::summarize(&self.0, call.into_inner()).await)
    }

    async fn upload(&self, request: Request<Streaming<api::UploadRequest>>) -> Answer<api::UploadResponse> {
        answer(self.0.uploads.receive(request.into_inner()).await.map(|upload_id| api::UploadResponse { upload_id }))
    }

    async fn import_coverage(
        &self,
        request: Request<api::ImportCoverageRequest>,
    ) -> Answer<api::ImportCoverageResponse> {
        answer(coverage::import(&self.0, request.into_inner()).await)
    }

    type ExportCoverageStream = coverage::Chunks;

    async fn export_coverage(&self, request: Request<api::ExportCoverageRequest>) -> Answer<coverage::Chunks> {
        answer(coverage::export(&self.0, &request.into_inner()))
    }

    async fn open_session(&self, request: Request<api::OpenSessionRequest>) -> Answer<api::OpenSessionResponse> {
        answer(sessions::open(&self.0, request.into_inner()).await)
    }

    type HoldSessionStream = BoxStream<'static, Result<api::HoldSessionResponse, Status>>;

    async fn hold_session(&self, request: Request<api::HoldSessionRequest>) -> Answer<Self::HoldSessionStream> {
        answer(sessions::hold(self.0.clone(), request.into_inner().session_id).map(|held| held.map(Ok).boxed()))
    }

    async fn close_session(&self, request: Request<api::CloseSessionRequest>) -> Answer<api::CloseSessionResponse> {
        self.0.sessions.remove(&request.into_inner().session_id);
        answer(Ok(api::CloseSessionResponse {}))
    }

    async fn list_failures(&self, request: Request<api::ListFailuresRequest>) -> Answer<api::ListFailuresResponse> {
        answer(sessions::list_failures(&self.0, request.into_inner()))
    }

    async fn describe_failure(
        &self,
        request: Request<api::DescribeFailureRequest>,
    ) -> Answer<api::DescribeFailureResponse> {
        answer(sessions::describe_failure(&self.0, &request.into_inner()))
    }

    async fn get_covered_classes(
        &self,
        request: Request<api::GetCoveredClassesRequest>,
    ) -> Answer<api::GetCoveredClassesResponse> {
        answer(navigation::covered_classes(&self.0, request.into_inner()).await)
    }

    async fn get_covered_methods(
        &self,
        request: Request<api::GetCoveredMethodsRequest>,
    ) -> Answer<api::GetCoveredMethodsResponse> {
        answer(navigation::covered_methods(&self.0, request.into_inner()).await)
    }

    async fn get_code_snippet(
        &self,
        request: Request<api::GetCodeSnippetRequest>,
    ) -> Answer<api::GetCodeSnippetResponse> {
        answer(navigation::code_snippet(&self.0, request.into_inner()).await)
    }

    async fn get_comments(&self, request: Request<api::GetCommentsRequest>) -> Answer<api::GetCommentsResponse> {
        answer(navigation::comments(&self.0, request.into_inner()).await)
    }

    async fn resolve(&self, request: Request<api::ResolveRequest>) -> Answer<api::ResolveResponse> {
        answer(navigation::resolve(&self.0, request.into_inner()).await)
    }

    async fn search(&self, request: Request<api::SearchRequest>) -> Answer<api::SearchResponse> {
        answer(navigation::search(&self.0, request.into_inner()).await)
    }

    async fn list_tools(&self, _: Request<api::ListToolsRequest>) -> Answer<api::ListToolsResponse> {
        answer(Ok(navigation::list_tools()))
    }

    async fn call_tool(&self, request: Request<api::CallToolRequest>) -> Answer<api::CallToolResponse> {
        answer(navigation::call_tool(&self.0, request.into_inner()).await)
    }

    async fn rank(&self, request: Request<api::RankRequest>) -> Answer<api::RankResponse> {
        answer(suspects::rank(&self.0, request.into_inner()).await)
    }

    async fn list_suspects(&self, request: Request<api::ListSuspectsRequest>) -> Answer<api::ListSuspectsResponse> {
        answer(suspects::list(&self.0, request.into_inner()).await)
    }
}
