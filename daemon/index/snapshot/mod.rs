//! A repository's code at one moment. Exact look-ups need neither the disk nor a query.

mod compiled;
mod hierarchy;
mod lookup;
mod search;
mod test_code;
mod views;

use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use lookup::Role;
use lookup::{Key, Lookup, Named};
pub use search::Hit;
pub use test_code::is_test_path;
pub use views::{File, Member, Type};

use super::store::TextReader;
use crate::languages::facts::{MemberKind, Symbols, TypeDecl, TypeKind, simple_name};
use crate::languages::{self, Language};

/// Ids hold within one snapshot, and their order depends on its history: break ties with `Member::position`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId {
    pub file: FileId,
    index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MemberId {
    pub file: FileId,
    index: u32,
}

pub(super) struct FileEntry {
    path: String,
    /// The hash of the file's bytes, which keys it in the stores.
    content: u64,
    is_test: bool,
    language: &'static dyn Language,
    /// The name of the class that is named after it. Empty if there is none.
    file_class: Box<str>,
    symbols: Arc<Symbols>,
    keys: Box<[Key]>,
}

impl FileEntry {
    pub fn new(path: String, content: u64, symbols: Arc<Symbols>) -> Self {
        let is_test = test_code::is_test_code(&path, &symbols);
        let language = languages::of_file(&path).expect("only source files are listed");
        let is_unnamed = |class: &TypeDecl| class.kind != TypeKind::Anonymous && symbols.name(class.name).is_empty();
        let file_class = symbols.types.iter().any(is_unnamed).then(|| language.file_class(file_stem(&path)));
        let file_class = file_class.unwrap_or_default().into();
        let entry = Self { path, content, is_test, language, file_class, symbols, keys: Box::default() };
        Self { keys: lookup::keys_of(&entry), ..entry }
    }

    fn type_name(&self, index: u32) -> &str {
        let decl = &self.symbols.types[index as usize];
        match self.symbols.name(decl.name) {
            "" if decl.kind != TypeKind::Anonymous => &self.file_class,
            name => name,
        }
    }

    fn qualified_name(&self, index: u32, separator: char) -> String {
        let (&TypeDecl { outer, number, .. }, name) = (&self.symbols.types[index as usize], self.type_name(index));
        match (outer, self.symbols.name(self.symbols.package)) {
            (Some(outer), _) if number > 0 => format!("{}${number}{name}", self.qualified_name(outer, separator)),
            (Some(outer), _) => format!("{}{separator}{name}", self.qualified_name(outer, separator)),
            (None, "") => name.to_owned(),
            (None, package) => format!("{package}.{name}"),
        }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn file_stem(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or(path, |(stem, _)| stem)
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub files: u32,
    pub classes: u32,
    pub methods: u32,
    pub fields: u32,
    pub files_with_syntax_errors: u32,
}

impl Counts {
    fn tally(&mut self, symbols: &Symbols, sign: i32) {
        let fields = symbols.members.iter().filter(|member| member.kind == MemberKind::Field).count();
        let add = |count: &mut u32, amount: usize| *count = count.wrapping_add_signed(sign * amount as i32);
        add(&mut self.files, 1);
        add(&mut self.classes, symbols.types.len());
        add(&mut self.methods, symbols.members.len() - fields);
        add(&mut self.fields, fields);
        add(&mut self.files_with_syntax_errors, symbols.has_syntax_errors.into());
    }
}

pub struct Snapshot {
    files: Vec<Option<Arc<FileEntry>>>,
    vacant: Vec<FileId>,
    lookup: Lookup,
    counts: Counts,
    text: Arc<TextReader>,
}

impl Snapshot {
    pub(super) fn empty(text: Arc<TextReader>) -> Self {
        Self { files: Vec::new(), vacant: Vec::new(), lookup: Lookup::default(), counts: Counts::default(), text }
    }

    /// The next snapshot. It shares all that did not change with this one.
    pub(super) fn edited(&self, removed: &[String], mut added: Vec<FileEntry>, text: Arc<TextReader>) -> Self {
        let (mut files, mut vacant, mut counts) = (self.files.clone(), self.vacant.clone(), self.counts);
        let (mut old_keys, mut new_keys) = (Vec::new(), Vec::new());
        let replaced = removed.iter().chain(added.iter().map(|entry| &entry.path));
        for file in replaced.filter_map(|path| self.file_at(path)) {
            if let Some(entry) = files[file.id.0 as usize].take() {
                old_keys.extend(entry.keys.iter().map(|&key| (key, file.id)));
                counts.tally(&entry.symbols, -1);
                vacant.push(file.id);
            }
        }
        added.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        vacant.sort_unstable_by(|a, b| b.cmp(a));
        for entry in added {
            let id = vacant.pop().unwrap_or_else(|| {
                files.push(None);
                FileId(files.len() as u32 - 1)
            });
            new_keys.extend(entry.keys.iter().map(|&key| (key, id)));
            counts.tally(&entry.symbols, 1);
            files[id.0 as usize] = Some(Arc::new(entry));
        }
        let path = |id: FileId| files[id.0 as usize].as_ref().map_or("", |entry| &entry.path);
        Self { lookup: self.lookup.edited(old_keys, new_keys, path), files, vacant, counts, text }
    }

    pub fn counts(&self) -> Counts {
        self.counts
    }

    pub fn file(&self, id: FileId) -> File<'_> {
        let entry = self.files[id.0 as usize].as_deref().expect("an id is used only with the snapshot that gave it");
        File { id, snapshot: self, entry }
    }

    pub fn class(&self, id: TypeId) -> Type<'_> {
        self.file(id.file).type_number(id.index)
    }

    pub fn member(&self, id: MemberId) -> Member<'_> {
        self.file(id.file).member_number(id.index)
    }

    /// In no fixed order.
    pub fn files(&self) -> impl Iterator<Item = File<'_>> {
        let present = self.files.iter().enumerate().filter(|(_, entry)| entry.is_some());
        present.map(|(index, _)| self.file(FileId(index as u32)))
    }

    /// By its path in the repository.
    pub fn file_at(&self, path: &str) -> Option<File<'_>> {
        self.files_with(Named::Path.key(path)).find(|file| file.path() == path)
    }

    /// By a name such as `Cart.java`, ignoring case, in path order.
    pub fn files_named(&self, name: &str) -> Vec<File<'_>> {
        self.files_with(Named::File.key(name)).filter(|file| file.name().eq_ignore_ascii_case(name)).collect()
    }

    /// By simple name, ignoring case, in path order.
    pub fn types_named<'a>(&'a self, name: &str) -> impl Iterator<Item = Type<'a>> {
        let types = self.files_with(Named::Type.key(name)).flat_map(File::types);
        types.filter(move |class| class.name().eq_ignore_ascii_case(name))
    }

    /// By name or alias, ignoring case, in path order. A constructor has its class's name.
    pub fn members_in_role<'a>(&'a self, name: &str, role: Role) -> impl Iterator<Item = Member<'a>> {
        let members = self.files_with(Key::member_name(name, role)).flat_map(File::members);
        let is_named = move |member: &Member| {
            member.name().eq_ignore_ascii_case(name) || !name.is_empty() && member.alias().eq_ignore_ascii_case(name)
        };
        members.filter(move |member| member.role() == role && is_named(member))
    }

    /// The same for one role after another.
    pub fn members_named<'a>(&'a self, name: &str) -> impl Iterator<Item = Member<'a>> {
        Role::ALL.into_iter().flat_map(move |role| self.members_in_role(name, role))
    }

    /// Whether more than so many files declare a member of this name. Far cheaper than listing the members.
    pub fn is_declared_widely(&self, name: &str, most_files: usize) -> bool {
        let files = Role::ALL.into_iter().flat_map(|role| self.lookup.get(Key::member_name(name, role)));
        let mut seen = FxHashSet::default();
        files.filter(|&file| seen.insert(file)).nth(most_files).is_some()
    }

    /// False if it is sure that no member has this name, give or take case and underscores.
    pub fn may_declare(&self, name: &str) -> bool {
        !name.is_ascii()
            || self.is_declared_widely(&name.replace('_', ""), 0)
            || self.lookup.get(Named::Underscored.key(&name.replace('_', ""))).next().is_some()
    }

    /// False if it is sure that no extension of this type has this name.
    pub fn may_extend(&self, receiver: &str, name: &str) -> bool {
        self.lookup.get(Named::Extension.key(&format!("{receiver}.{name}"))).next().is_some()
    }

    /// Every import that ends in this simple name, once for each file that has it.
    pub fn imports_of<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        let symbols = self.files_with(Named::Import.key(name)).map(File::symbols);
        symbols.flat_map(|it| it.list(it.imports)).filter(move |import| simple_name(import) == name)
    }

    /// The types with exactly this name, their nested classes joined by dots, in path order.
    pub fn types_qualified<'a>(&'a self, qualified: &str) -> impl Iterator<Item = Type<'a>> {
        let simple = simple_name(qualified);
        let types = self.files_with(Named::Qualified.key(qualified)).flat_map(File::types);
        types.filter(move |class| class.name() == simple && class.qualified_name() == qualified)
    }

    /// Of such twins in several modules, the one whose path is most like `near`.
    pub fn type_qualified(&self, qualified: &str, near: &str) -> Option<Type<'_>> {
        let shared = |path: &str| path.bytes().zip(near.bytes()).take_while(|(a, b)| a == b).count();
        self.types_qualified(qualified).min_by_key(|class| std::cmp::Reverse(shared(class.file.path())))
    }

    pub(super) fn files_with_content(&self, content: u64) -> impl Iterator<Item = File<'_>> {
        self.files_with(Key::content(content)).filter(move |file| file.entry.content == content)
    }

    /// In path order. Keys are hashes, so the caller checks each file.
    fn files_with(&self, key: Key) -> impl Iterator<Item = File<'_>> {
        self.lookup.get(key).map(|id| self.file(id))
    }
}
