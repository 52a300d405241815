//! The least accuracy that a change may leave, on the recorded faults of `fixtures/accuracy`.

use std::fs;

use serde::Deserialize;

use super::*;
use crate::support::api::path;
use crate::support::fixture;

const PROJECTS: [&str; 3] = ["formula", "ledger", "toolbox"];
/// Faults ranked first and among three: from the report alone, then with coverage. Raise them as the ranking improves.
const FLOORS: [[usize; 2]; 2] = [[12, 22], [17, 26]];

#[derive(Deserialize)]
struct Fault {
    id: String,
    path: String,
    find: String,
    replace: String,
    method: String,
}

/// For each fault, its place from the report alone and with coverage.
async fn places_in(project: &str) -> Vec<(String, [usize; 2])> {
    let folder = fixture("accuracy").join(project);
    let mut sandbox = Sandbox::copy_of(&folder.join("repo"));
    let (mut daemon, mut places) = (sandbox.serve(&[]).await, Vec::new());
    for fault in serde_json::from_slice::<Vec<Fault>>(&fs::read(folder.join("faults.json")).unwrap()).unwrap() {
        let sound = fs::read_to_string(sandbox.repo.join(&fault.path)).unwrap();
        assert_eq!(sound.matches(&fault.find).count(), 1, "{}", fault.id);
        sandbox.write(&fault.path, sound.replace(&fault.find, &fault.replace));
        let recorded = |extension: &str| vec![path(folder.join(format!("recorded/{}.{extension}", fault.id)))];
        let mut place_with = async |coverage| {
            let opened = daemon.open_session(sandbox.session_of(recorded("xml"), coverage)).await.unwrap().into_inner();
            let request = api::ListSuspectsRequest { session_id: opened.session_id, ..Default::default() };
            let suspects = daemon.list_suspects(request).await.unwrap().into_inner().suspects;
            let place = suspects.iter().position(|it| it.name.contains(&format!(".{}(", fault.method)));
            place.map_or(usize::MAX, |place| place + 1)
        };
        places.push((fault.id.clone(), [place_with(vec![]).await, place_with(recorded("jsonl")).await]));
        sandbox.write(&fault.path, sound);
    }
    places
}

#[tokio::test]
async fn enough_faults_are_ranked_first() {
    let places = futures_util::future::join_all(PROJECTS.map(places_in)).await.concat();
    let found = [0, 1].map(|mode| [1, 3].map(|within| places.iter().filter(|(_, at)| at[mode] <= within).count()));
    println!("{found:?} of {}", places.len());
    assert!(found.as_flattened().iter().zip(FLOORS.as_flattened()).all(|(found, floor)| found >= floor), "{places:?}");
}
