//! Reading the code: the tools, as text and as typed calls, with name resolution and search.

use autofl::v1 as api;

use super::daemon::{Daemon, Scope};
use super::paging::{DEFAULT_SIZE, MAX_SIZE, Window};
use super::wire;
use crate::error::{Error, Result};
use crate::index::{Hit, Member};
use crate::names::{self, LONGEST_NAME, Resolution};
use crate::ranking::Job;
use crate::ranking::focus::{self, Line};
use crate::session::Session;
use crate::tools::{self, Reply, TOOLS, covered, reading};

/// No page of a search reaches past this many hits.
const MOST_HITS: usize = 10_000;

pub async fn covered_classes(
    daemon: &Daemon,
    request: api::GetCoveredClassesRequest,
) -> Result<api::GetCoveredClassesResponse> {
    let (session, window) = (daemon.sessions.get(&request.session_id)?, Window::of(request.page, DEFAULT_SIZE)?);
    let list = move || {
        let classes = covered::classes(scope_of(&session), &session)?;
        let (class_names, next_page_token) = window.cut(classes, |class| Ok(class.qualified_name()))?;
        Ok(api::GetCoveredClassesResponse { class_names, next_page_token, inferred: session.coverage.is_none() })
    };
    daemon.compute.run(list).await
}

pub async fn covered_methods(
    daemon: &Daemon,
    request: api::GetCoveredMethodsRequest,
) -> Result<api::GetCoveredMethodsResponse> {
    let (session, window) = (daemon.sessions.get(&request.session_id)?, Window::of(request.page, DEFAULT_SIZE)?);
    let list = move || {
        let snapshot = &*session.snapshot;
        let found = names::resolve_class(snapshot, Some(&session), bounded("class name", &request.class_name)?);
        let methods = found.single().map(|class| covered::methods(scope_of(&session), &session, snapshot.class(class)));
        let (methods, next_page_token) =
            window.cut(methods.transpose()?.unwrap_or_default(), |it| Ok(wire::method(it)))?;
        Ok(api::GetCoveredMethodsResponse {
            verdict: wire::verdict(found.verdict).into(),
            class_names: found.matches.iter().map(|&class| snapshot.class(class).qualified_name()).collect(),
            methods,
            next_page_token,
            inferred: session.coverage.is_none(),
        })
    };
    daemon.compute.run(list).await
}

pub async fn code_snippet(daemon: &Daemon, request: api::GetCodeSnippetRequest) -> Result<api::GetCodeSnippetResponse> {
    let (scope, window) = (daemon.scope(request.scope).await?, Window::of(request.page, MAX_SIZE)?);
    let found = find(&scope, &request.signature)?;
    let member = found.single().map(|id| scope.snapshot.member(id));
    let page = member.map(|member| source_page(scope.session(), member, window));
    let (lines, next_page_token) = page.transpose()?.unwrap_or_default();
    let resolution = Some(wire::resolution(&scope.snapshot, &found));
    Ok(api::GetCodeSnippetResponse { resolution, lines, next_page_token })
}

fn source_page(session: Option<&Session>, member: Member, window: Window) -> Result<(Vec<api::SourceLine>, String)> {
    let source = member.file.source()?;
    let weighed = session.map(|session| focus::on(session, member).map(|(lines, _)| lines));
    let weighed = weighed.transpose()?.unwrap_or_default();
    let plain = member.lines().skip(weighed.len()).map(|number| Line { number, run_by_failing: false, suspicion: 0.0 });
    window.cut(weighed.into_iter().chain(plain), |line| Ok(wire::source_line(&source, &line)))
}

pub async fn comments(daemon: &Daemon, request: api::GetCommentsRequest) -> Result<api::GetCommentsResponse> {
    let scope = daemon.scope(request.scope).await?;
    let found = find(&scope, &request.signature)?;
    let comment = found.single().map(|id| reading::comment(scope.snapshot.member(id))).transpose()?.flatten();
    Ok(api::GetCommentsResponse {
        resolution: Some(wire::resolution(&scope.snapshot, &found)),
        inherited_from: comment.as_ref().and_then(|comment| comment.inherited_from).map(wire::method),
        comment: comment.map(|comment| comment.text).unwrap_or_default(),
    })
}

pub async fn resolve(daemon: &Daemon, request: api::ResolveRequest) -> Result<api::ResolveResponse> {
    let scope = daemon.scope(request.scope).await?;
    Ok(api::ResolveResponse { resolution: Some(wire::resolution(&scope.snapshot, &find(&scope, &request.name)?)) })
}

pub async fn search(daemon: &Daemon, request: api::SearchRequest) -> Result<api::SearchResponse> {
    let (snapshot, window) = (daemon.scope(request.scope).await?.snapshot, Window::of(request.page, DEFAULT_SIZE)?);
    let search = move || {
        // One more than the page, to learn whether another follows.
        let hits = snapshot.search(bounded("query", &request.query)?, MOST_HITS.min(window.start + window.size + 1))?;

        let (hits, next_page_token) = window.cut(hits, |Hit { member, score }| {
            let member = snapshot.member(member);
            Ok(api::SearchHit { method: Some(wire::method(member)), score, summary: tools::summary(member)? })
        })?;
        Ok(api::SearchResponse { hits, next_page_token })
    };
    daemon.compute.run(search).await
}

pub async fn list_tools(_: &Daemon, _: api::ListToolsRequest) -> Result<api::ListToolsResponse> {
    let tools = TOOLS.iter().map(|tool| api::Tool {
        name: tool.name.into(),
        description: tool.description.into(),
        parameters_json: tool.schema().to_string(),
        in_paper: tool.in_paper,
        needs_session: tool.needs_session(),
    });
    Ok(api::ListToolsResponse { tools: tools.collect() })
}

pub async fn call_tool(daemon: &Daemon, request: api::CallToolRequest) -> Result<api::CallToolResponse> {
    let api::CallToolRequest { scope, name, arguments_json, paper } = request;
    let Scope { snapshot, repo, session } = daemon.scope(scope).await?;
    let is_quick = TOOLS.iter().any(|tool| tool.name == name && tool.is_quick);
    let call = move || {
        let scope = tools::Scope { snapshot: &snapshot, repo: &repo, job: session.as_deref(), paper };
        let Reply { text, is_error, read, listed, shown } = tools::call(scope, &name, &arguments_json)?;
        let shown = shown.into_iter().map(wire::place).collect();
        Ok(api::CallToolResponse { text, is_error, read, listed, shown })
    };
    if is_quick { call() } else { daemon.compute.run(call).await }
}

fn find(scope: &Scope, name: &str) -> Result<Resolution> {
    Ok(names::resolve(&scope.snapshot, scope.session(), bounded("name", name)?))
}

fn scope_of(session: &Job) -> tools::Scope<'_> {
    tools::Scope { snapshot: &session.snapshot, repo: &session.repo, job: Some(session), paper: false }
}

fn bounded<'a>(what: &str, text: &'a str) -> Result<&'a str> {
    if text.len() > LONGEST_NAME {
        return Err(Error::Invalid(format!("the {what} has {} bytes; shorten it to {LONGEST_NAME} bytes", text.len())));
    }
    Ok(text)
}
