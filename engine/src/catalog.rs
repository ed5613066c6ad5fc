//! Objects that are found by id or by name: databases, dimensions and cubes.

use std::sync::Arc;

use compact_str::CompactString;
use palomino_protocol::{Error, ErrorCode, Result, name};

/// An object that a [`Catalog`] can hold.
pub trait Named: Clone {
    const NOUN: &'static str;
    const NOT_FOUND: ErrorCode;
    const NAME_IN_USE: ErrorCode;

    fn name_mut(&mut self) -> &mut CompactString;
}

/// Names are unique regardless of case. Ids count up and are never used again.
#[derive(Clone, Debug)]
pub struct Catalog<T> {
    by_id: imbl::OrdMap<u32, Arc<T>>,
    by_name: imbl::OrdMap<CompactString, u32>,
    next_id: u32,
}

impl<T> Default for Catalog<T> {
    fn default() -> Self {
        Self { by_id: imbl::OrdMap::new(), by_name: imbl::OrdMap::new(), next_id: 0 }
    }
}

impl<T: Named> Catalog<T> {
    /// The objects, by ascending id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> {
        self.by_id.values().map(Arc::as_ref)
    }

    pub fn get(&self, id: u32) -> Result<&T> {
        self.by_id.get(&id).map(Arc::as_ref).ok_or_else(|| Self::unknown(id))
    }

    pub fn get_mut(&mut self, id: u32) -> Result<&mut T> {
        self.by_id.get_mut(&id).map(Arc::make_mut).ok_or_else(|| Self::unknown(id))
    }

    pub fn id_of(&self, name: &str) -> Option<u32> {
        self.by_name.get(&name::fold(name)).copied()
    }

    pub fn named(&self, name: &str) -> Result<&T> {
        let unknown = || T::NOT_FOUND.because(format!("there is no {} named {name:?}", T::NOUN));
        self.get(self.id_of(name).ok_or_else(unknown)?)
    }

    /// Adds the object that `make` builds for the next id.
    pub fn add(&mut self, make: impl FnOnce(u32) -> T) -> Result<u32> {
        let id = self.next_id;
        self.insert(id, make(id)).map(|()| id)
    }

    /// No objects yet, and ids below `next_id` only for those that are [inserted](Self::insert).
    pub fn starting_at(next_id: u32) -> Self {
        Self { next_id, by_id: imbl::OrdMap::new(), by_name: imbl::OrdMap::new() }
    }

    pub fn next_id(&self) -> u32 {
        self.next_id
    }

    /// Leaves all ids below this one unused.
    pub fn skip_to(&mut self, id: u32) {
        self.next_id = self.next_id.max(id);
    }

    /// Adds an object that has its id already.
    pub fn insert(&mut self, id: u32, mut object: T) -> Result<()> {
        if id == u32::MAX || self.by_id.contains_key(&id) {
            return Err(T::NAME_IN_USE.because(format!("no {} can have the id {id}", T::NOUN)));
        }
        self.claim(object.name_mut(), id)?;
        self.by_id.insert(id, Arc::new(object));
        self.skip_to(id + 1);
        Ok(())
    }

    pub fn rename(&mut self, id: u32, name: &str) -> Result<()> {
        let old = std::mem::replace(self.get_mut(id)?.name_mut(), name.into());
        self.by_name.remove(&name::fold(&old));
        self.claim(name, id)
    }

    pub fn remove(&mut self, id: u32) -> Result<()> {
        let name = name::fold(self.get_mut(id)?.name_mut());
        self.by_name.remove(&name);
        self.by_id.remove(&id);
        Ok(())
    }

    /// Takes over another catalog's version of one object, which must have the same name in both.
    pub fn adopt(&mut self, other: &Self, id: u32) -> Result<()> {
        self.by_id.insert(id, other.by_id.get(&id).ok_or_else(|| Self::unknown(id))?.clone());
        Ok(())
    }

    fn claim(&mut self, name: &str, id: u32) -> Result<()> {
        match self.by_name.insert(name::fold(name), id) {
            Some(_) => Err(T::NAME_IN_USE.because(format!("a {} named {name:?} exists", T::NOUN))),
            None => Ok(()),
        }
    }

    fn unknown(id: u32) -> Error {
        T::NOT_FOUND.because(format!("there is no {} with the id {id}", T::NOUN))
    }
}
