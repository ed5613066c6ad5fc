//! Finding an element by name, in any case.

use std::hash::{BuildHasher, Hasher};
use std::sync::{Arc, LazyLock};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use palomino_protocol::{ElementId, name};

/// An edit copies the shards that it touches, and the list of all. This keeps both small.
const NAMES_PER_SHARD: usize = 2048;
const GROWTH: usize = 4;

/// A name's hash, which is the same for all its spellings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NameHash(u32);

impl NameHash {
    #[inline]
    pub fn of(name: &str) -> Self {
        if name.is_ascii() {
            Self::of_folded_but_ascii(name)
        } else {
            Self::of_folded_but_ascii(&name::fold(name))
        }
    }

    /// Lowers ASCII letters eight at a time, so that the usual name need not be copied.
    #[inline]
    fn of_folded_but_ascii(name: &str) -> Self {
        static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);
        const EACH_BYTE: u64 = u64::MAX / 255;
        let lowered = |word: u64| {
            let ascii = word & (0x7F * EACH_BYTE);
            let from_a = ascii + u64::from(0x80 - b'A') * EACH_BYTE;
            let past_z = ascii + u64::from(0x7F - b'Z') * EACH_BYTE;
            word | (from_a & !past_z & !word & (0x80 * EACH_BYTE)) >> 2
        };
        let mut hasher = SEED.build_hasher();
        let (words, rest) = name.as_bytes().as_chunks();
        for &word in words {
            hasher.write_u64(lowered(u64::from_le_bytes(word)));
        }
        hasher.write_u64(lowered(rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte))));
        Self((hasher.finish() >> 16) as u32)
    }

    /// A table reads the lowest and the highest bits, and the choice of shard those between.
    #[inline]
    fn spread(self) -> u64 {
        u64::from(self.0).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    }
}

type Entry = (NameHash, ElementId);

/// Ids by the hash of their names, in hash tables that versions of a dimension share.
#[derive(Clone, Debug)]
pub struct NameIndex {
    /// A power of two of them.
    shards: Vec<Arc<HashTable<Entry>>>,
    len: usize,
}

impl Default for NameIndex {
    fn default() -> Self {
        Self { shards: vec![Arc::default()], len: 0 }
    }
}

impl NameIndex {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn find(&self, hash: NameHash, is_named: impl Fn(ElementId) -> bool) -> Option<ElementId> {
        let shard = &self.shards[self.shard_of(hash)];
        shard.find(hash.spread(), |&(other, id)| other == hash && is_named(id)).map(|&(_, id)| id)
    }

    pub fn insert(&mut self, hash: NameHash, id: ElementId) {
        if self.len == self.shards.len() * NAMES_PER_SHARD {
            let fresh = (0..self.shards.len() * GROWTH)
                .map(|_| Arc::new(HashTable::with_capacity(NAMES_PER_SHARD / 2)));
            let old = std::mem::replace(self, Self { shards: fresh.collect(), len: 0 });
            old.shards
                .iter()
                .flat_map(|shard| shard.iter())
                .for_each(|&(hash, id)| self.insert(hash, id));
        }
        self.shard_mut(hash).insert_unique(hash.spread(), (hash, id), |(hash, _)| hash.spread());
        self.len += 1;
    }

    pub fn remove(&mut self, hash: NameHash, id: ElementId) {
        if let Ok(entry) = self.shard_mut(hash).find_entry(hash.spread(), |&(_, other)| other == id)
        {
            entry.remove();
            self.len -= 1;
        }
    }

    #[inline]
    fn shard_of(&self, hash: NameHash) -> usize {
        (hash.spread() >> 32) as usize & (self.shards.len() - 1)
    }

    fn shard_mut(&mut self, hash: NameHash) -> &mut HashTable<Entry> {
        let at = self.shard_of(hash);
        Arc::make_mut(&mut self.shards[at])
    }
}

#[cfg(test)]
mod tests {
    use super::NameHash;

    #[test]
    fn spellings_of_a_name_have_one_hash_and_other_names_do_not() {
        for (one, other) in [
            ("AZ az @[`{ Long Name", "az AZ @[`{ lONG nAME"),
            ("\u{212A}ELVIN", "kelvin"),
            ("ÄPFEL", "äpfel"),
        ] {
            assert_eq!(NameHash::of(one), NameHash::of(other));
        }
        assert_ne!(NameHash::of("@["), NameHash::of("`{"));
    }
}
