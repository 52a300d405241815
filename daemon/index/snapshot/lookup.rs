//! Finds the files that hold a name. An edit copies only the shards that it touches.

use std::sync::Arc;

use super::views::{file_name, qualified_name, type_name};
use super::{FileEntry, FileId};
use crate::java::simple_name;

const SHARD_BITS: u32 = 11;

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

    pub fn member_name(name: &str) -> Self {
        Self::of(6, name.as_bytes())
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

pub fn keys_of(entry: &FileEntry) -> impl Iterator<Item = Key> {
    let symbols = &*entry.symbols;
    let of_file = [Key::path(&entry.path), Key::file_name(file_name(&entry.path)), Key::content(entry.content)];
    let of_types = symbols.types.iter().zip(0..).flat_map(move |(class, index)| {
        let own = [Key::type_name(type_name(entry, index)), Key::qualified_name(&qualified_name(entry, index, '.'))];
        own.into_iter().chain(symbols.list(class.supertypes).map(|name| Key::supertype_name(simple_name(name))))
    });
    let of_members = symbols.members.iter().map(|member| Key::member_name(symbols.name(member.name)));
    of_file.into_iter().chain(of_types).chain(of_members)
}

pub struct Lookup {
    /// Each sorted.
    shards: Vec<Arc<[(Key, FileId)]>>,
}

impl Default for Lookup {
    fn default() -> Self {
        Self { shards: vec![Arc::from([]); 1 << SHARD_BITS] }
    }
}

impl Lookup {
    pub fn get(&self, key: Key) -> impl ExactSizeIterator<Item = FileId> + '_ {
        let shard = &self.shards[key.shard()];
        let from = &shard[shard.partition_point(|&(other, _)| other < key)..];
        from[..from.partition_point(|&(other, _)| other == key)].iter().map(|&(_, file)| file)
    }

    pub fn edited(&self, mut removed: Vec<(Key, FileId)>, mut added: Vec<(Key, FileId)>) -> Self {
        removed.sort_unstable();
        added.sort_unstable();
        let mut shards = self.shards.clone();
        let same_shard = |a: &(Key, FileId), b: &(Key, FileId)| a.0.shard() == b.0.shard();
        for gone in removed.chunk_by(same_shard) {
            let shard = &mut shards[gone[0].0.shard()];
            *shard = shard.iter().copied().filter(|pair| gone.binary_search(pair).is_err()).collect();
        }
        for new in added.chunk_by(same_shard) {
            let shard = &mut shards[new[0].0.shard()];
            let mut pairs = [shard, new].concat();
            pairs.sort();
            pairs.dedup();
            *shard = pairs.into();
        }
        Self { shards }
    }
}
