//! Finds the files that hold a name. An edit copies only the shards that it touches.

use std::sync::Arc;

use rayon::slice::ParallelSliceMut;

use super::{FileEntry, FileId, file_name};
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

/// What a name in a key is of. Members have the numbers between the last two, one for each role.
#[derive(Clone, Copy)]
pub enum Named {
    Path = 1,
    File,
    Type,
    Qualified,
    Supertype,
    Import,
    /// Only members with an underscore are listed under it, by their name without any.
    Underscored,
    /// Such as `Order.discounted`.
    Extension = 12,
}

impl Named {
    pub fn key(self, name: &str) -> Key {
        Key::of(self as u8, name.as_bytes())
    }
}

impl Key {
    pub fn member_name(name: &str, role: Role) -> Self {
        Self::of(8 + 2 * u8::from(role.is_field) + u8::from(role.is_test), name.as_bytes())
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
    let mut keys = Vec::with_capacity(32 + 2 * symbols.members.len());
    keys.extend([Named::Path.key(&entry.path), Named::File.key(file_name(&entry.path)), Key::content(entry.content)]);
    keys.extend(symbols.list(symbols.imports).map(|import| Named::Import.key(simple_name(import))));
    for (class, index) in symbols.types.iter().zip(0..) {
        keys.extend([Named::Type.key(entry.type_name(index)), Named::Qualified.key(&entry.qualified_name(index, '.'))]);
        keys.extend(symbols.list(class.supertypes).map(|name| Named::Supertype.key(simple_name(name))));
    }
    for member in &symbols.members {
        let (name, alias, role) = (symbols.name(member.name), symbols.name(member.alias), Role::of(member, entry));
        keys.push(Key::member_name(name, role));
        keys.extend((!alias.is_empty()).then(|| Key::member_name(alias, role)));
        keys.extend(name.contains('_').then(|| Named::Underscored.key(&name.replace('_', ""))));
        if let Some(receiver) = symbols.receiver(member) {
            keys.extend([name, alias].map(|name| Named::Extension.key(&format!("{receiver}.{name}"))));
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
