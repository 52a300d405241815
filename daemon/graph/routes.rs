//! Which method handles the request that a test sends.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::frameworks::web::{MAPPINGS, PATH_ARGUMENTS, fit, is_web_import, verb_of};
use crate::index::{Member, Snapshot};
use crate::languages::facts::{Annotation, MemberKind};

/// Past this, only those nearest to the test are read.
const MOST_CONTROLLERS: usize = 2000;

struct Route<'a> {
    verb: Option<&'static str>,
    path: String,
    handler: Member<'a>,
}

pub struct Routes<'a>(Vec<Route<'a>>);

impl<'a> Routes<'a> {
    pub fn of(snapshot: &'a Snapshot, near: &str) -> Result<Self> {
        let mut files = BTreeMap::new();
        for name in MAPPINGS {
            for file in snapshot.files_mentioning(&[name])?.into_iter().filter(|it| it.imports().any(is_web_import)) {
                let shared = file.path().bytes().zip(near.bytes()).take_while(|(a, b)| a == b).count();
                files.insert((std::cmp::Reverse(shared), file.path()), file);
            }
        }
        let mut routes = Vec::new();
        for class in files.into_values().take(MOST_CONTROLLERS).flat_map(|file| file.types()) {
            let prefixes = paths(&class.annotations());
            for method in class.members().filter(|member| member.kind() == MemberKind::Method) {
                let annotations = method.annotations();
                let names = || annotations.iter().map(|annotation| annotation.name.as_str());
                let is_verb = |name: &&str| MAPPINGS.contains(name) || !name.contains(char::is_lowercase);
                let verb = names().filter(is_verb).find_map(verb_of);
                if verb.is_none() && !names().any(|name| MAPPINGS.contains(&name)) {
                    continue;
                }
                let handlers = if method.has_body() { vec![method] } else { method.overriders() };
                let own = paths(&annotations);
                for path in prefixes.iter().flat_map(|prefix| own.iter().map(move |path| format!("{prefix}/{path}"))) {
                    routes.extend(handlers.iter().map(|&handler| Route { verb, path: path.clone(), handler }));
                }
            }
        }
        Ok(Self(routes))
    }

    /// Those that fit best.
    pub fn handlers(&self, verb: Option<&str>, path: &str) -> Vec<Member<'a>> {
        let fitting = self.0.iter().filter_map(|route| {
            let has_verb = verb.zip(route.verb).is_none_or(|(sent, taken)| sent == taken);
            Some(((fit(&route.path, path)?, has_verb), route.handler))
        });
        let best = fitting.clone().map(|(fit, _)| fit).max();
        fitting.filter(|&(fit, _)| Some(fit) == best).map(|(_, handler)| handler).collect()
    }
}

pub fn is_handler(member: Member) -> bool {
    member.file.imports().any(is_web_import) && member.annotations().iter().any(|it| MAPPINGS.contains(&&*it.name))
}

/// Never empty.
fn paths(annotations: &[Annotation]) -> Vec<String> {
    let arguments = annotations.iter().filter(|it| MAPPINGS.contains(&&*it.name)).flat_map(|it| &it.arguments);
    let paths = arguments.filter(|it| PATH_ARGUMENTS.contains(&&*it.name)).flat_map(|it| it.texts.clone());
    Some(Vec::from_iter(paths)).filter(|paths| !paths.is_empty()).unwrap_or_else(|| vec![String::new()])
}
