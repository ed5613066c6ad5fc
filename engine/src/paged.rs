//! A vector that is cheap to clone and almost as quick to index as a plain one.

// Unlike the standard one, it needs no atomic write to find that it is unique.
use triomphe::Arc;

const FAN: usize = 64;

type Page<T> = [T; FAN];
type Group<T> = [Option<Arc<Page<T>>>; FAN];

/// An endless vector of default items, kept in shared pages that are copied when written.
///
/// A general persistent vector costs several times as much per lookup, and every cell of a bulk
/// write looks up each of its elements.
#[derive(Clone, Debug, Default)]
pub struct Paged<T> {
    groups: Vec<Arc<Group<T>>>,
}

impl<T: Clone + Default> Paged<T> {
    /// The item at an index, unless nothing near it was ever written.
    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        let index = index as usize;
        let page = self.groups.get(index / (FAN * FAN))?[index / FAN % FAN].as_ref()?;
        Some(&page[index % FAN])
    }

    #[inline]
    pub fn get_mut(&mut self, index: u32) -> &mut T {
        let index = index as usize;
        while self.groups.len() <= index / (FAN * FAN) {
            self.groups.push(Arc::new(std::array::from_fn(|_| None)));
        }
        let page = Arc::make_mut(&mut self.groups[index / (FAN * FAN)])[index / FAN % FAN]
            .get_or_insert_with(|| Arc::new(std::array::from_fn(|_| T::default())));
        &mut Arc::make_mut(page)[index % FAN]
    }
}

impl<T: Copy + Default> Paged<T> {
    #[inline]
    pub fn at(&self, index: u32) -> T {
        self.get(index).copied().unwrap_or_default()
    }
}
