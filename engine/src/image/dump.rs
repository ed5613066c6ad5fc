//! Taking a model apart.

use std::sync::Arc;

use super::{CubeImage, DatabaseImage, DimensionImage, Part};
use crate::dimension::Policy;
use crate::{Cube, Database, Dimension, Model, Space};

/// The most elements or texts in one part.
const ROWS_PER_PART: usize = 4096;

type Emit<'a, E> = &'a mut dyn FnMut(Part) -> Result<(), E>;

impl Model {
    /// Gives all of the model to `emit`, in small parts, until that fails.
    pub fn dump<E>(&self, mut emit: impl FnMut(Part) -> Result<(), E>) -> Result<(), E> {
        let &Self { ref databases, token, data_token } = self;
        emit(Part::Model { token, data_token, next_database: databases.next_id() })?;
        for database in databases.iter() {
            let system = self.database(Self::SYSTEM).ok().filter(|_| database.id != Self::SYSTEM);
            database.dump(system, &mut emit)?;
        }
        emit(Part::End)
    }
}

impl Database {
    /// The database without its dimensions and cubes.
    pub fn image(&self) -> DatabaseImage {
        let &Self { id, ref name, kind, status, token, ref dimensions, ref cubes } = self;
        let (next_dimension, next_cube) = (dimensions.next_id(), cubes.next_id());
        DatabaseImage { id, name: name.clone(), kind, status, token, next_dimension, next_cube }
    }

    fn dump<E>(&self, system: Option<&Self>, emit: Emit<'_, E>) -> Result<(), E> {
        emit(Part::Database(self.image()))?;
        for dimension in self.dimensions() {
            let mut originals = system.into_iter().flat_map(Self::dimensions);
            let original = originals.find(|one| Arc::ptr_eq(&one.elements, &dimension.elements));
            let mirrors = original.map(Dimension::id);
            emit(Part::Dimension(DimensionImage { mirrors, ..dimension.image() }))?;
            if mirrors.is_none() {
                in_parts(dimension.elements.images(), Part::Elements, emit)?;
            }
        }
        self.cubes().try_for_each(|cube| cube.dump(self, emit))
    }
}

impl Dimension {
    /// The dimension without its elements.
    pub fn image(&self) -> DimensionImage {
        let &Self { id, ref name, kind, policy, token, ref elements } = self;
        let Policy { frozen, all_text, protected } = policy;
        let (name, next_element, mirrors) = (name.clone(), elements.next_id(), None);
        DimensionImage { id, name, kind, token, next_element, frozen, all_text, protected, mirrors }
    }
}

impl Cube {
    fn dump<E>(&self, database: &Database, emit: Emit<'_, E>) -> Result<(), E> {
        let Self {
            id,
            name,
            kind,
            dimensions,
            status,
            data_token,
            numbers,
            dropped_but_counted,
            texts,
            rules,
            locks,
        } = self;
        emit(Part::Cube(Box::new(CubeImage {
            id: *id,
            name: name.clone(),
            kind: *kind,
            dimensions: dimensions.clone(),
            status: *status,
            data_token: *data_token,
            dropped_but_counted: *dropped_but_counted,
            rules: Space::new(database, self).iter().flat_map(|space| rules.saved(space)).collect(),
            next_rule: rules.next_id(),
            locks: locks.clone(),
        })))?;
        numbers.sorted().blocks().try_for_each(|block| emit(Part::Numbers(block)))?;
        in_parts(texts.iter().map(|(path, text)| (path.to_vec(), text.clone())), Part::Texts, emit)
    }
}

fn in_parts<T, E>(
    rows: impl Iterator<Item = T>,
    part: fn(Vec<T>) -> Part,
    emit: Emit<'_, E>,
) -> Result<(), E> {
    let mut rows = rows.peekable();
    while rows.peek().is_some() {
        emit(part(rows.by_ref().take(ROWS_PER_PART).collect()))?;
    }
    Ok(())
}
