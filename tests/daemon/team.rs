//! A team daemon, on loopback.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use autofl::v1::{ExportCoverageRequest, GetStatusRequest, IndexRequest, ShutdownRequest};
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tonic::Code;
use tonic::transport::Channel;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use super::{log, one_failure, status};
use crate::support::api::{Api, path};
use crate::support::{Outcome, Sandbox, fixture};

const TOKEN: &str = "0123456789abcdef-test";

/// Starts a daemon that serves the sandbox's repository on a free port.
async fn share(sandbox: &mut Sandbox, more: &[&str]) -> Api {
    let repo = sandbox.repo_name();
    sandbox.serve(&[&["--log-format", "json", "--listen", "127.0.0.1:0", "--root", &repo], more].concat()).await
}

fn events(sandbox: &Sandbox) -> Vec<Value> {
    log(sandbox).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn address(sandbox: &Sandbox, message: &str) -> String {
    events(sandbox).iter().find(|event| event["message"] == message).unwrap()["address"].as_str().unwrap().into()
}

async fn over_tcp(sandbox: &Sandbox) -> Channel {
    Channel::from_shared(format!("http://{}", address(sandbox, "serving TCP"))).unwrap().connect().await.unwrap()
}

fn write_beside(sandbox: &Sandbox, name: &str, text: &str) -> String {
    fs::write(sandbox.root.join(name), text).unwrap();
    sandbox.root.join(name).to_str().unwrap().into()
}

#[test]
fn settings_that_would_expose_the_code_are_refused_before_anything_listens() {
    let sandbox = Sandbox::empty();
    let (token, short) = (write_beside(&sandbox, "token", TOKEN), write_beside(&sandbox, "short", "secret"));
    for (args, advice) in [
        (&["--listen", "127.0.0.1:0"][..], "--root"),
        (&["--listen", "0.0.0.0:0", "--root", "."], "needs a token"),
        (&["--listen", "0.0.0.0:0", "--root", ".", "--token-file", &token], "needs TLS"),
        (&["--listen", "127.0.0.1:0", "--root", ".", "--token-file", &short], "16 or more"),
        (&["--listen", "127.0.0.1:0", "--root", ".", "--tls-cert", &token, "--tls-key", &token], "PEM"),
        (&["--listen", "127.0.0.1:0", "--root", "missing"], "cannot serve missing"),
    ] {
        let refusal = Outcome::of(sandbox.daemon().args(args));
        assert!(refusal.code == Some(2) && refusal.stderr.contains(advice), "{args:?}: {refusal:?}");
    }
}

#[tokio::test]
async fn every_call_but_health_needs_a_token_and_none_can_stop_the_daemon() {
    let mut sandbox = Sandbox::shop();
    let tokens = write_beside(&sandbox, "tokens", &format!("an-older-token-still-good\r\n{TOKEN}\r\n"));
    let mut local = share(&mut sandbox, &["--token-file", &tokens, "--log-level", "debug"]).await;
    let channel = over_tcp(&sandbox).await;
    let mut api = Api::new(channel.clone());
    fn signed<T>(message: T, token: &str) -> tonic::Request<T> {
        let mut request = tonic::Request::new(message);
        request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
        request
    }

    assert_eq!(api.get_status(GetStatusRequest {}).await.unwrap_err().code(), Code::Unauthenticated);
    for wrong in ["", &TOKEN[1..], &TOKEN.to_uppercase()] {
        assert_eq!(api.get_status(signed(GetStatusRequest {}, wrong)).await.unwrap_err().code(), Code::Unauthenticated);
    }
    HealthClient::new(channel).check(HealthCheckRequest::default()).await.unwrap();
    api.open_session(signed(one_failure(&sandbox), TOKEN)).await.unwrap();
    assert_eq!(api.shutdown(signed(ShutdownRequest {}, TOKEN)).await.unwrap_err().code(), Code::PermissionDenied);
    assert_eq!(status(&mut local).await.sessions, 1);
    assert!(!log(&sandbox).contains(&TOKEN[1..]));
    assert!(events(&sandbox).iter().any(|event| event["method"] == "OpenSession" && event["code"] == "Ok"));
}

#[tokio::test]
async fn nothing_outside_the_roots_is_read() {
    let mut sandbox = Sandbox::shop();
    let outside = sandbox.root.join("repo-private");
    fs::create_dir(&outside).unwrap();
    fs::copy(fixture("reports/07-assert-all.xml"), outside.join("report.xml")).unwrap();
    fs::write(outside.join("Secret.java"), "class Secret {}").unwrap();
    fs::create_dir(sandbox.repo.join("reports")).unwrap();
    symlink(&outside, sandbox.repo.join("door")).unwrap();
    symlink(outside.join("Secret.java"), sandbox.repo.join("Secret.java")).unwrap();
    symlink(outside.join("report.xml"), sandbox.repo.join("reports/link.xml")).unwrap();
    share(&mut sandbox, &[]).await;
    let mut api = Api::new(over_tcp(&sandbox).await);

    for place in ["../repo-private", "door", "door/missing", "../missing", ".."] {
        let repo = sandbox.repo.join(place).to_str().unwrap().to_owned();
        assert_eq!(api.index(IndexRequest { repo: repo.clone() }).await.unwrap_err().code(), Code::PermissionDenied);
        assert_eq!(
            api.export_coverage(ExportCoverageRequest { repo }).await.unwrap_err().code(),
            Code::PermissionDenied
        );
    }
    for place in ["../repo-private/report.xml", "door/report.xml", "door", "reports/link.xml", "reports"] {
        let input = vec![path(sandbox.repo.join(place))];
        for request in [sandbox.session_of(input.clone(), vec![]), sandbox.session_of(vec![], input)] {
            assert_eq!(api.open_session(request).await.unwrap_err().code(), Code::PermissionDenied, "{place}");
        }
    }
    let indexed = api.index(IndexRequest { repo: sandbox.repo_name() }).await.unwrap().into_inner();
    assert_eq!(indexed.status.unwrap().files, 8);
}

#[tokio::test]
async fn metrics_count_calls_and_sessions() {
    let mut sandbox = Sandbox::shop();
    let mut api = share(&mut sandbox, &["--metrics", "127.0.0.1:0"]).await;
    api.open_session(one_failure(&sandbox)).await.unwrap();
    api.index(IndexRequest::default()).await.unwrap_err();

    let mut connection = tokio::net::TcpStream::connect(address(&sandbox, "serving metrics")).await.unwrap();
    connection.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await.unwrap();
    let mut page = String::new();
    connection.read_to_string(&mut page).await.unwrap();
    for line in [
        r#"autofl_calls_total{method="OpenSession",code="Ok"} 1"#,
        r#"autofl_calls_total{method="Index",code="InvalidArgument"} 1"#,
        r#"autofl_call_seconds_count{method="OpenSession"} 1"#,
        "autofl_sessions 1",
        "autofl_indexed_files 8",
    ] {
        assert!(page.lines().any(|found| found == line), "no {line} in {page}");
    }
}

#[tokio::test]
#[ignore = "needs the openssl command; run with --ignored"]
async fn a_client_elsewhere_locates_over_tls_by_sending_its_files() {
    let mut server = Sandbox::shop();
    let openssl = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem \
                   -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    assert_eq!(
        Outcome::of(Command::new("openssl").args(openssl.split_whitespace()).current_dir(&server.root)).code,
        Some(0)
    );
    let token = write_beside(&server, "token", TOKEN);
    share(&mut server, &["--token-file", &token, "--tls-cert", "../cert.pem", "--tls-key", "../key.pem"]).await;

    let elsewhere =
        Sandbox::with_files(&[("spectrum.csv", "path,line,failing,passing\ncom/acme/shop/Coupons.java,10,1,0\n")]);
    let locate = |scheme: &str, token: &str| {
        let mut client = elsewhere.client();
        client.args(["locate", "--format", "json", "--coverage", "spectrum.csv", "--remote-repo", &server.repo_name()]);
        client.arg("--failures").arg(fixture("reports/09-colour-codes-in-xml.xml"));
        client.args(["--daemon", &format!("{scheme}://{}", address(&server, "serving TCP"))]);
        Outcome::of(client.arg("--daemon-ca").arg(server.root.join("cert.pem")).env("AUTOFL_TOKEN", token))
    };
    let report = locate("https", TOKEN).json();
    assert_eq!(report["failures"][0]["method"], "unknownCode");
    assert!(report["ranking"].to_string().contains("com.acme.shop.Coupons.percentFor(String)"), "{report}");
    assert!(!elsewhere.home.socket().exists());
    assert_eq!(locate("https", "not-the-right-token").code, Some(2));
    assert_eq!(locate("http", TOKEN).code, Some(2));
}
