//! The keys, tables, files and libraries that the code on a trail names.

use rustc_hash::FxHashMap;

use super::terms::{folded, names_in};
use super::trail::{Node, Trail};
use crate::error::Result;
use crate::frameworks::spring;
use crate::index::Snapshot;
use crate::project::keys::Format;
use crate::project::{Resource, resource_name};
use crate::ranking::rules::doubt;

/// Who names something, and how doubtful it is that the test got there.
#[derive(Clone)]
pub struct Use {
    pub doubt: u32,
    pub user: String,
}

#[derive(Default)]
pub struct Vocabulary {
    /// What strings say, folded.
    quoted: FxHashMap<String, Use>,
    /// The names of the members and classes themselves, folded.
    declared: FxHashMap<String, Use>,
    /// Least doubtful first.
    pub imports: Vec<(String, Use)>,
    pub has_context: bool,
}

impl Vocabulary {
    pub fn of(snapshot: &Snapshot, trail: &Trail, resources: &[Resource]) -> Result<Self> {
        let mut words = Self::default();
        for &node in &trail.nodes {
            let (file, doubt) = (node.file(snapshot), trail.visit(node).map_or(0, |visit| visit.doubt));
            let (source, used) = (file.source()?, Use { doubt, user: node.name(snapshot) });
            let wording = file.language().wording(source.slice(&node.bytes(snapshot)));
            wording.texts.iter().for_each(|text| words.quote(text, &used));
            if let Node::Class(id) = node {
                // A resource with a class's own path is read for it, as a MyBatis mapper's statements are.
                words.quote(&snapshot.class(id).qualified_name(), &used);
            }
            words.declared.entry(folded(used.user.rsplit('.').next().unwrap_or_default())).or_insert(used.clone());
            let imported =
                file.imports().filter(|it| wording.names.iter().any(|name| it.ends_with(name)) || it.ends_with('*'));
            words.imports.extend(imported.map(|import| (import.into(), used.clone())));
            words.has_context |=
                matches!(node, Node::Class(_)) && wording.names.iter().any(|it| spring::starts_context(it));
        }
        // A template names its fragments and its messages, and so may a fragment.
        let is_template = |it: &&Resource| {
            !spring::loads(resource_name(&it.path)) && matches!(Format::of(&it.path), Format::Markup | Format::Plain)
        };
        for resource in resources.iter().chain(resources).filter(is_template) {
            if let Some(Use { doubt, .. }) = words.of_file(&resource.path) {
                let used = Use { doubt: doubt + doubt::CALL, user: resource_name(&resource.path).into() };
                words.quote(&resource.source.text, &used);
            }
        }
        Ok(words)
    }

    fn quote(&mut self, text: &str, used: &Use) {
        for name in names_in(text).map(folded) {
            if self.quoted.get(&name).is_none_or(|known| known.doubt > used.doubt) {
                self.quoted.insert(name, used.clone());
            }
        }
    }

    pub fn quotes(&self, name: &str) -> Option<Use> {
        self.quoted.get(&folded(name)).cloned()
    }

    pub fn of_file(&self, path: &str) -> Option<Use> {
        names_of_file(path).filter_map(|name| self.quotes(name)).min_by_key(|used| used.doubt)
    }

    /// A key may be written out, or be a field of the class that is bound to its prefix.
    pub fn of_whole_key(&self, key: &str) -> Option<Use> {
        self.quotes(key)
            .or_else(|| self.of_prefix(key).and(self.declared.get(&folded(key.rsplit('.').next()?)).cloned()))
    }

    /// It may also be built from its prefix.
    pub fn of_key(&self, key: &str) -> Option<Use> {
        self.of_whole_key(key).or_else(|| self.of_prefix(key).map(|it| Use { doubt: it.doubt + doubt::CALLBACK, ..it }))
    }

    fn of_prefix(&self, key: &str) -> Option<Use> {
        key.rmatch_indices('.').find_map(|(at, _)| self.quotes(&key[..at]))
    }

    /// A table may be named, or be named after its entity.
    pub fn of_table(&self, table: &str) -> Option<Use> {
        let entities = [Some(table), table.strip_suffix(['s', 'S'])].into_iter().flatten();
        let entities = entities.filter_map(|entity| self.declared.get(&folded(entity)).cloned());
        entities.chain(self.quotes(table)).min_by_key(|used| used.doubt)
    }
}

/// How code may name a resource: with or without its leading folders and its extension.
pub fn names_of_file(path: &str) -> impl Iterator<Item = &str> {
    let name = resource_name(path);
    let endings = std::iter::once(name).chain(name.match_indices('/').map(|(at, _)| &name[at + 1..]));
    // A bare stem deep in a folder, such as `list`, would be named by any `"list"`.
    let is_near_top = move |ending: &str| name[..name.len() - ending.len()].matches('/').count() <= 1;
    let stem = |ending| str::rsplit_once(ending, '.').map(|(stem, _)| stem);
    endings.flat_map(move |ending| std::iter::once(ending).chain(stem(ending).filter(|_| is_near_top(ending))))
}
