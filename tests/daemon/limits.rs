//! Many sessions, overload, huge requests and clients that vanish.

use std::fmt::Write;

use autofl::v1::{
    CloseSessionRequest, DescribeFailureRequest, IndexRequest, Input, ListFailuresRequest, Page, RankRequest,
    UploadRequest, input,
};
use futures_util::future::join_all;
use tonic::Code;

use super::{one_failure, scratch_files, status};
use crate::support::Sandbox;
use crate::support::api::{Api, content, eventually, path};

fn trace(message: &str) -> String {
    format!("java.lang.IllegalStateException: {message}\n\tat com.acme.shop.Cart.total(Cart.java:15)\n")
}

async fn upload(api: &mut Api, bytes: &[u8]) -> Input {
    let chunks: Vec<_> = bytes.chunks(1 << 20).map(|chunk| UploadRequest { chunk: chunk.into() }).collect();
    let id = api.upload(tokio_stream::iter(chunks)).await.unwrap().into_inner().upload_id;
    Input { name: "upload".into(), source: Some(input::Source::UploadId(id)) }
}

#[tokio::test]
async fn a_thousand_sessions_at_once_each_keep_their_own_failure() {
    let mut sandbox = Sandbox::shop();
    let mut api = sandbox.serve(&[]).await;
    let open = async |number: usize| {
        let request = sandbox.session_of(vec![content("trace", trace(&number.to_string()))], vec![]);
        api.clone().open_session(request).await.unwrap().into_inner().session_id
    };
    let ids = join_all((0..1000).map(open)).await;
    let check = async |(number, session_id): (usize, String)| {
        let described =
            api.clone().describe_failure(DescribeFailureRequest { session_id, index: 0, paper: false }).await;
        assert_eq!(described.unwrap().into_inner().failure.unwrap().message, number.to_string());
    };
    join_all(ids.into_iter().enumerate().map(check)).await;
    assert_eq!(status(&mut api).await.sessions, 1000);
}

#[tokio::test]
async fn a_session_past_the_limit_is_refused_until_one_closes() {
    let mut sandbox = Sandbox::shop();
    let mut api = sandbox.serve(&["--max-sessions", "1"]).await;
    let session_id = api.open_session(one_failure(&sandbox)).await.unwrap().into_inner().session_id;
    assert_eq!(api.open_session(one_failure(&sandbox)).await.unwrap_err().code(), Code::ResourceExhausted);
    for _ in 0..2 {
        api.close_session(CloseSessionRequest { session_id: session_id.clone() }).await.unwrap();
    }
    api.open_session(one_failure(&sandbox)).await.unwrap();
}

#[tokio::test]
async fn what_sessions_have_ranked_counts_against_their_memory() {
    let methods: String = (0..1000).map(|number| format!("void step{number}() {{}}\n")).collect();
    let mut sandbox = Sandbox::with_files(&[("Job.java", &format!("class Job {{ {methods} }}"))]);
    let mut api = sandbox.serve(&["--max-session-memory", "1"]).await;
    let request = sandbox.session_of(vec![content("trace", "java.lang.Error\n\tat Job.step0(Job.java:1)\n")], vec![]);
    let mut sessions = Vec::new();
    for _ in 0..30 {
        sessions.push(api.open_session(request.clone()).await.unwrap().into_inner().session_id);
    }
    for session_id in sessions.clone() {
        api.rank(RankRequest { session_id, ..Default::default() }).await.unwrap();
    }
    assert_eq!(api.open_session(request.clone()).await.unwrap_err().code(), Code::ResourceExhausted);
    for session_id in sessions {
        api.close_session(CloseSessionRequest { session_id }).await.unwrap();
    }
    api.open_session(request).await.unwrap();
}

#[tokio::test]
async fn overload_is_refused_and_the_work_of_vanished_clients_stops() {
    let mut sandbox = Sandbox::shop();
    let mut api = sandbox.serve(&["--max-queued", "0"]).await;
    // Reading this many copies would take hours, so the lane frees up only if the reading stops.
    let log = path(sandbox.write("long.log", "[INFO] nothing to see\n".repeat(500_000)));
    let endless = sandbox.session_of(vec![log; 10_000], vec![]);
    let mut clients = tokio::task::JoinSet::new();
    let refusal = eventually("a call is refused", async || {
        let (mut api, request) = (api.clone(), endless.clone());
        clients.spawn(async move { api.open_session(request).await });
        clients.try_join_next()
    });
    assert_eq!(refusal.await.unwrap().unwrap_err().code(), Code::ResourceExhausted);
    assert_eq!(status(&mut api).await.sessions, 0);

    drop(clients);
    eventually("the daemon has room", async || api.open_session(one_failure(&sandbox)).await.ok()).await;
}

#[tokio::test]
async fn an_upload_that_breaks_off_leaves_nothing() {
    let mut sandbox = Sandbox::empty();
    sandbox.serve(&[]).await;
    let socket = format!("unix://{}", sandbox.home.socket().display());
    // A runtime of its own, so that ending it cuts the connection as a killed process would.
    let vanishing = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    vanishing
        .spawn(async { Api::connect(socket).await.unwrap().upload(tokio_stream::pending::<UploadRequest>()).await });
    eventually("the upload begins", async || (scratch_files(&sandbox) == 1).then_some(())).await;
    vanishing.shutdown_background();
    eventually("its file is removed", async || (scratch_files(&sandbox) == 0).then_some(())).await;
}

#[tokio::test]
async fn bad_requests_get_their_codes() {
    let mut sandbox = Sandbox::shop();
    let mut api = sandbox.serve(&[]).await;
    let huge_file = sandbox.write("huge.log", "");
    std::fs::File::options().write(true).open(&huge_file).unwrap().set_len(3 << 30).unwrap();
    let lost_upload = Input { name: "lost".into(), source: Some(input::Source::UploadId("none".into())) };
    for (input, code, advice) in [
        (content("big", vec![b'x'; 5 << 20]), Code::ResourceExhausted, "Upload"),
        (path(huge_file), Code::ResourceExhausted, "2 GiB"),
        (content("deep.xml", "<testsuite>".repeat(100_000)), Code::ResourceExhausted, "deeper than"),
        (lost_upload, Code::NotFound, "send it again"),
        (Input::default(), Code::InvalidArgument, "no path"),
        (path("relative.xml"), Code::InvalidArgument, "absolute"),
        (path(sandbox.repo.join("missing.xml")), Code::InvalidArgument, "missing.xml"),
    ] {
        let refusal = api.open_session(sandbox.session_of(vec![input], vec![])).await.unwrap_err();
        assert!(refusal.code() == code && refusal.message().contains(advice), "{advice}: {refusal:?}");
    }
    let refusal = api.index(IndexRequest { repo: "/é".repeat(100_000) }).await.unwrap_err();
    assert_eq!(refusal.code(), Code::InvalidArgument);
}

#[tokio::test]
async fn an_uploaded_report_of_large_failures_is_listed_whole_in_pages() {
    let mut sandbox = Sandbox::shop();
    let mut api = sandbox.serve(&[]).await;
    let mut report = String::from("<testsuite>");
    for number in 0..800 {
        let failure = trace(&"€".repeat(2000));
        write!(report, r#"<testcase classname="a.BigTest" name="t{number}"><error>{failure}</error></testcase>"#)
            .unwrap();
    }
    let input = upload(&mut api, (report + "</testsuite>").as_bytes()).await;
    let session_id = api.open_session(sandbox.session_of(vec![input], vec![])).await.unwrap().into_inner().session_id;

    let (mut methods, mut token) = (Vec::new(), Some(String::new()));
    while let Some(next) = token {
        let request =
            ListFailuresRequest { session_id: session_id.clone(), page: Some(Page { size: 1000, token: next }) };
        let page = api.list_failures(request).await.unwrap().into_inner();
        methods.extend(page.failures.into_iter().filter_map(|failure| failure.method));
        token = Some(page.next_page_token).filter(|token| !token.is_empty());
    }
    assert_eq!(methods, (0..800).map(|number| format!("t{number}")).collect::<Vec<_>>());
    let request = ListFailuresRequest { session_id, page: Some(Page { size: 0, token: "forged".into() }) };
    assert_eq!(api.list_failures(request).await.unwrap_err().code(), Code::InvalidArgument);
}
