//! Finds the files that hold a name. An edit copies only the shards that it touches.

use std::sync::Arc;

use rayon::slice::ParallelSliceMut;

use super::naming::{file_name, qualified_name, type_name};
use super::{FileEntry, FileId};
use crate::languages::facts::{MemberDecl, MemberKind, simple_name};

const SHARD_BITS: u32 = 11;

/// Members of one name are listed apart by this, so that a search for the best of them can stop early.
#[derive(Clone, Copy, PartialEq)]
pub struct Role {
    pub is_field: bool,
    pub is_test: bool,
}

impl Role {
    pub const ALL: [Self; 4] = [
        Self { is_field: false, is_test: false },
        Self { is_field: false, is_test: true },
        Self { is_field: true, is_test: false },
        Self { is_field: true, is_test: true },
    ];

    pub(super) fn of(member: &MemberDecl, file: &FileEntry) -> Self {
        Self { is_field: member.kind == MemberKind::Field, is_test: file.is_test }
    }
}

/// A hash of a name, blind to ASCII case, and of what kind of thing it names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u32);

impl Key {
    pub fn path(path: &str) -> Self {
        Self::of(1, path.as_bytes())
    }

    pub fn file_name(name: &str) -> Self {
        Self::of(2, name.as_bytes())
    }

    pub fn type_name(name: &str) -> Self {
        Self::of(3, name.as_bytes())
    }

    pub fn qualified_name(name: &str) -> Self {
        Self::of(4, name.as_bytes())
    }

    pub fn supertype_name(name: &str) -> Self {
        Self::of(5, name.as_bytes())
    }

    pub fn imported_name(name: &str) -> Self {
        Self::of(6, name.as_bytes())
    }

    /// Only members with an underscore are listed under it, by their name without any.
    pub fn underscored_name(name: &str) -> Self {
        Self::of(7, name.replace('_', "").as_bytes())
    }

    pub fn member_name(name: &str, role: Role) -> Self {
        Self::of(8 + 2 * u8::from(role.is_field) + u8::from(role.is_test), name.as_bytes())
    }

    pub fn extension(receiver: &str, name: &str) -> Self {
        Self::of(12, format!("{receiver}.{name}").as_bytes())
    }

    pub fn content(hash: u64) -> Self {
        Self(hash as u32)
    }

    /// FNV-1a, which can fold case as it goes.
    fn of(kind: u8, name: &[u8]) -> Self {
        let step = |hash: u64, byte: &u8| (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x100_0000_01b3);
        let hash = name.iter().chain(&[kind]).fold(0xcbf2_9ce4_8422_2325, step);
        Self((hash ^ (hash >> 32)) as u32)
    }

    fn shard(self) -> usize {
        (self.0 >> (u32::BITS - SHARD_BITS)) as usize
    }
}

/// Each once.
pub fn keys_of(entry: &FileEntry) -> Box<[Key]> {
    let symbols = &*entry.symbols;
    let of_file = [Key::path(&entry.path), Key::file_name(file_name(&entry.path)), Key::content(entry.content)];
    let of_types = symbols.types.iter().zip(0..).flat_map(move |(class, index)| {
        let own = [Key::type_name(type_name(entry, index)), Key::qualified_name(&qualified_name(entry, index, '.'))];
        own.into_iter().chain(symbols.list(class.supertypes).map(|name| Key::supertype_name(simple_name(name))))
    });
    let of_members = symbols.members.iter().map(|it| Key::member_name(symbols.name(it.name), Role::of(it, entry)));
    let imported = symbols.list(symbols.imports).map(|import| Key::imported_name(simple_name(import)));
    let names = symbols.members.iter().map(|member| symbols.name(member.name));
    let underscored = names.filter(|name| name.contains('_')).map(Key::underscored_name);
    let mut keys = Vec::with_capacity(32 + 2 * symbols.members.len());
    of_file
        .into_iter()
        .chain(imported)
        .chain(of_types)
        .chain(of_members)
        .chain(underscored)
        .for_each(|key| keys.push(key));
    for member in &symbols.members {
        let (name, alias) = (symbols.name(member.name), symbols.name(member.alias));
        keys.extend((!alias.is_empty()).then(|| Key::member_name(alias, Role::of(member, entry))));
        if let Some(receiver) = symbols.receiver(member) {
            keys.extend([name, alias].map(|name| Key::extension(receiver, name)));
        }
    }
    keys.sort_unstable();
    keys.dedup();
    keys[..].into()
}

pub struct Lookup {
    /// Each sorted by key, and then by path.
    shards: Vec<Arc<[(Key, FileId)]>>,
}

impl Default for Lookup {
    fn default() -> Self {
        Self { shards: vec![Arc::from([]); 1 << SHARD_BITS] }
    }
}

impl Lookup {
    /// In path order.
    pub fn get(&self, key: Key) -> impl Iterator<Item = FileId> + '_ {
        let shard = &self.shards[key.shard()];
        let from = &shard[shard.partition_point(|&(other, _)| other < key)..];
        from.iter().take_while(move |&&(other, _)| other == key).map(|&(_, file)| file)
    }

    /// The added files' ids rise with their paths, and `path` knows the files that there will be.
    pub fn edited<'a>(
        &self,
        mut removed: Vec<(Key, FileId)>,
        mut added: Vec<(Key, FileId)>,
        path: impl Fn(FileId) -> &'a str,
    ) -> Self {
        removed.sort_unstable();
        added.par_sort_unstable_by_key(|&(key, file)| u64::from(key.0) << 32 | u64::from(file.0));
        let mut shards = self.shards.clone();
        let same_shard = |a: &(Key, FileId), b: &(Key, FileId)| a.0.shard() == b.0.shard();
        for gone in removed.chunk_by(same_shard) {
            let shard = &mut shards[gone[0].0.shard()];
            *shard = shard.iter().copied().filter(|pair| gone.binary_search(pair).is_err()).collect();
        }
        for new in added.chunk_by(same_shard) {
            let shard = &mut shards[new[0].0.shard()];
            let (mut pairs, mut old) = (Vec::with_capacity(shard.len() + new.len()), &shard[..]);
            for &(key, file) in new {
                let is_before = |&(other, of): &(Key, FileId)| other < key || other == key && path(of) < path(file);
                let (before, after) = old.split_at(old.partition_point(is_before));
                pairs.extend(before);
                pairs.push((key, file));
                old = after;
            }
            pairs.extend(old);
            *shard = pairs.into();
        }
        Self { shards }
    }
}
