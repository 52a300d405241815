//! The gRPC API. Only this module sees the wire types.
//!
//! A call that only reads memory is answered on the spot. Any other takes its turn in a `Lane`.

mod builds;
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
type Stream<T> = BoxStream<'static, Result<T, Status>>;

/// Implements the API. Each listed call is answered by a function of the daemon and the request's message.
macro_rules! serve {
    ($($call:ident($request:ident) -> $response:ty = $handler:path;)*) => {
        #[tonic::async_trait]
        impl AutoflService for Service {
            type ListSourcesStream = Stream<api::ListSourcesResponse>;
            type ExportCoverageStream = Stream<api::ExportCoverageResponse>;
            type HoldSessionStream = Stream<api::HoldSessionResponse>;

            $(async fn $call(&self, request: Request<api::$request>) -> Answer<$response> {
                Ok(Response::new($handler(&self.0, request.into_inner()).await?))
            })*

            async fn shutdown(&self, request: Request<api::ShutdownRequest>) -> Answer<api::ShutdownResponse> {
                Ok(Response::new(status::shutdown(&self.0, request.extensions().get::<UdsConnectInfo>().is_some())?))
            }

            async fn upload(&self, request: Request<Streaming<api::UploadRequest>>) -> Answer<api::UploadResponse> {
                let upload_id = self.0.uploads.receive(request.into_inner()).await?;
                Ok(Response::new(api::UploadResponse { upload_id }))
            }
        }
    };
}

serve! {
    get_status(GetStatusRequest) -> api::GetStatusResponse = status::of_daemon;
    index(IndexRequest) -> api::IndexResponse = status::index;
    list_sources(ListSourcesRequest) -> Stream<api::ListSourcesResponse> = builds::list_sources;
    find_nearby_tests(FindNearbyTestsRequest) -> api::FindNearbyTestsResponse = builds::nearby_tests;
    summarize_reports(SummarizeReportsRequest) -> api::SummarizeReportsResponse = builds::summarize;
    import_coverage(ImportCoverageRequest) -> api::ImportCoverageResponse = coverage::import;
    export_coverage(ExportCoverageRequest) -> Stream<api::ExportCoverageResponse> = coverage::export;
    open_session(OpenSessionRequest) -> api::OpenSessionResponse = sessions::open;
    hold_session(HoldSessionRequest) -> Stream<api::HoldSessionResponse> = sessions::hold;
    close_session(CloseSessionRequest) -> api::CloseSessionResponse = sessions::close;
    list_failures(ListFailuresRequest) -> api::ListFailuresResponse = sessions::list_failures;
    describe_failure(DescribeFailureRequest) -> api::DescribeFailureResponse = sessions::describe_failure;
    get_covered_classes(GetCoveredClassesRequest) -> api::GetCoveredClassesResponse = navigation::covered_classes;
    get_covered_methods(GetCoveredMethodsRequest) -> api::GetCoveredMethodsResponse = navigation::covered_methods;
    get_code_snippet(GetCodeSnippetRequest) -> api::GetCodeSnippetResponse = navigation::code_snippet;
    get_comments(GetCommentsRequest) -> api::GetCommentsResponse = navigation::comments;
    resolve(ResolveRequest) -> api::ResolveResponse = navigation::resolve;
    search(SearchRequest) -> api::SearchResponse = navigation::search;
    list_tools(ListToolsRequest) -> api::ListToolsResponse = navigation::list_tools;
    call_tool(CallToolRequest) -> api::CallToolResponse = navigation::call_tool;
    rank(RankRequest) -> api::RankResponse = suspects::rank;
    list_suspects(ListSuspectsRequest) -> api::ListSuspectsResponse = suspects::list;
}
