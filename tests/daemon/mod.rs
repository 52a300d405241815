//! The daemon as a process and a server.

mod lifecycle;
mod limits;
mod stored_coverage;
mod team;

use std::fs;

use autofl::v1::{GetStatusRequest, GetStatusResponse, OpenSessionRequest};

use crate::support::Sandbox;
use crate::support::api::{Api, report};

fn one_failure(sandbox: &Sandbox) -> OpenSessionRequest {
    sandbox.session_of(vec![report("09-colour-codes-in-xml.xml")], vec![])
}

async fn status(api: &mut Api) -> GetStatusResponse {
    api.get_status(GetStatusRequest {}).await.unwrap().into_inner()
}

fn log(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.root.join("daemon.log")).unwrap()
}

fn scratch_files(sandbox: &Sandbox) -> usize {
    sandbox.home.root().join("run/scratch").read_dir().map_or(0, Iterator::count)
}
