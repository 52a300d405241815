//! How Spring MVC, WebFlux and JAX-RS map paths to methods, and how tests send requests.

const VERBS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];
/// Those that give a path. The verb is in the name, or in another annotation.
pub const MAPPINGS: [&str; 7] =
    ["RequestMapping", "GetMapping", "PostMapping", "PutMapping", "PatchMapping", "DeleteMapping", "Path"];
pub const PATH_ARGUMENTS: [&str; 2] = ["value", "path"];
/// `WebTestClient` and `MockMvcTester` name the verb in the call before this one.
pub const PATH_AFTER_VERB: &str = "uri";
/// Parts of the names of calls that check a path and send nothing.
const CHECKS: [&str; 7] = ["url", "equal", "contain", "with", "value", "match", "path"];

/// Whether a file with this import may map paths.
pub fn is_web_import(import: &str) -> bool {
    import.contains(".web.") || import.contains(".ws.rs.")
}

/// That of `GetMapping`, `GET`, `get` or `getForObject`.
pub fn verb_of(name: &str) -> Option<&'static str> {
    VERBS.into_iter().find(|verb| name.get(..verb.len()).is_some_and(|start| start.eq_ignore_ascii_case(verb)))
}

/// The path that a test's call asks for, given its first argument. `{}` stands for a part that is not known.
pub fn requested_path<'a>(call: &str, argument: &'a str) -> Option<&'a str> {
    let path = match argument.split_once("://") {
        Some((_, rest)) => &rest[rest.find('/')?..],
        None => argument,
    };
    let sends = verb_of(call).is_some() || !CHECKS.iter().any(|check| call.to_lowercase().contains(check));
    (sends && (path.starts_with('/') || path.starts_with("{}/"))).then(|| path.split(['?', '#']).next().unwrap_or(path))
}

/// How many segments match by name, if the mapping takes the path.
pub fn fit(mapping: &str, path: &str) -> Option<usize> {
    let segments = |text| Vec::from_iter(str::split(text, '/').filter(|segment| !segment.is_empty()));
    let (mut wanted, mut given) = (segments(mapping), segments(path));
    if path.starts_with("{}") {
        given.remove(0);
        wanted.drain(..wanted.len().checked_sub(given.len())?);
    }
    if wanted.last().is_some_and(|last| *last == "**" || last.starts_with("{*")) {
        wanted.pop();
        given.truncate(wanted.len());
    }
    let takes = |(wanted, given): (&&str, &&str)| wanted == given || wanted.contains(['{', '*']);
    (wanted.len() == given.len() && wanted.iter().zip(&given).all(takes))
        .then(|| wanted.iter().filter(|segment| !segment.contains(['{', '*'])).count())
}
