//! What it takes to graft databases from elsewhere onto a model, with the ids that they have there.

use palomino_protocol::{CubeId, DatabaseId, DimensionId, ElementId, ErrorCode, Result, Value};

use super::ElementImage;
use crate::database::{builtin, system};
use crate::dimension::Loss;
use crate::model::token_after;
use crate::{Cube, Database, Dimension, ElementEdit, Model};

/// The least id that the next object of some kind gets.
#[derive(Clone, Copy, Debug)]
pub enum NextId {
    /// Of a dimension.
    Dimension(DimensionId),
    /// Of a cube.
    Cube(CubeId),
    /// Of the next dimension's element in `#_DIMENSION_`.
    ListedDimension(ElementId),
    /// Of the next cube's element in `#_CUBE_`.
    ListedCube(ElementId),
}

impl Model {
    /// The id that the next database gets.
    pub fn next_database_id(&self) -> DatabaseId {
        self.databases.next_id()
    }

    /// Leaves ids of a database unused.
    pub fn skip_to(&mut self, database: DatabaseId, next: NextId) -> Result<()> {
        let database = self.databases.get_mut(database)?;
        match next {
            NextId::Dimension(id) => database.dimensions.skip_to(id),
            NextId::Cube(id) => database.cubes.skip_to(id),
            NextId::ListedDimension(id) => {
                database.edit_elements(builtin::DIMENSIONS, &[ElementEdit::SkipTo(id)])?;
            }
            NextId::ListedCube(id) => {
                database.edit_elements(builtin::CUBES, &[ElementEdit::SkipTo(id)])?;
            }
        }
        Ok(())
    }

    /// Drops `Config`, so that another can take its id.
    pub fn remove_config(&mut self) -> Result<()> {
        self.databases.remove(Self::CONFIG)
    }

    /// Gives a dimension of `System` other elements. Cells stay only where id and name do.
    pub fn replace_system_elements(
        &mut self,
        id: DimensionId,
        rows: Vec<ElementImage>,
        next_id: ElementId,
    ) -> Result<()> {
        let system = self.databases.get_mut(Self::SYSTEM)?;
        let old = system.dimension(id)?.clone();
        let mut new = Dimension::new(id, old.name(), old.kind(), token_after(old.token));
        new.fill(rows, next_id)?;
        new.policy = old.policy;
        let stays = |&id: &ElementId| {
            let [old, new] = [&old, &new].map(|dimension| dimension.elements().get(id));
            old.map(|element| element.name()) == new.map(|element| element.name())
        };
        let gone: Vec<_> = old.elements().ids().filter(|id| !stays(id)).collect();
        if old.policy.protected > 0 && gone.contains(&system::ADMIN) {
            let message = format!("admin is not the element 0 of {}", old.name());
            return Err(ErrorCode::ElementNotFound.because(message));
        }
        system.dimensions.get_mut(id)?.policy.protected = 0;
        system.edit_elements(id, &[ElementEdit::Destroy(gone)])?;
        self.show_system()?;
        let system = self.databases.get_mut(Self::SYSTEM)?;
        let loss = Loss::between(old.elements(), new.elements(), old.elements().ids());
        *system.dimensions.get_mut(id)? = new;
        system.drop_lost_cells(id, &loss)?;
        self.show_system()
    }

    /// Makes `System` list exactly the databases that there are, besides itself and `Config`.
    ///
    /// It first catches up with those `renames` that it has missed, so that rights follow them.
    pub fn relist_databases(&mut self, renames: &[(String, String)]) -> Result<()> {
        self.token = token_after(self.token);
        let system = self.databases.get_mut(Self::SYSTEM)?;
        for (old, new) in renames {
            let list = system.dimension(system::DATABASES)?.elements();
            if list.id_of(old).is_some() && list.id_of(new).is_none() {
                system.relist(system::DATABASES, Some(old), Some(new))?;
            }
        }
        let before = self.clone();
        let list = before.database(Self::SYSTEM)?.dimension(system::DATABASES)?.elements();
        let system = self.databases.get_mut(Self::SYSTEM)?;
        for listed in list.iter().filter(|listed| before.database_named(listed.name()).is_err()) {
            system.relist(system::DATABASES, Some(listed.name()), None)?;
        }
        let own = before.databases().filter(|database| database.id() > Self::CONFIG);
        let mut unlisted = own.map(Database::name).filter(|name| list.id_of(name).is_none());
        unlisted.try_for_each(|name| system.relist(system::DATABASES, None, Some(name)))
    }

    /// Gives a database the default rights that its cells leave open, as Palo does on loading it.
    pub fn fill_default_rights(&mut self, database: DatabaseId) -> Result<()> {
        builtin::fill_default_rights(self.databases.get_mut(database)?)
    }

    fn show_system(&mut self) -> Result<()> {
        let system = self.database(Self::SYSTEM)?.clone();
        let others: Vec<_> = self.databases().map(Database::id).skip(1).collect();
        others.into_iter().try_for_each(|id| builtin::follow(self.databases.get_mut(id)?, &system))
    }
}

impl Cube {
    /// Visits the stored numbers and then the stored texts, each by ascending path.
    pub fn each_stored_cell<E>(
        &self,
        mut visit: impl FnMut(&[ElementId], Value) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut path = Vec::new();
        for block in self.numbers.sorted().blocks() {
            let columns: Vec<_> = block.ids.iter().filter_map(super::packed::Ids::unpack).collect();
            for (row, number) in block.values().into_iter().flatten().enumerate() {
                path.splice(.., columns.iter().map(|column| column[row]));
                visit(&path, number.into())?;
            }
        }
        self.texts.iter().try_for_each(|(path, text)| visit(path, text.as_str().into()))
    }
}
