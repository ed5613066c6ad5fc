//! Creating, renaming and destroying dimensions and cubes, and editing elements.

use palomino_protocol::{CubeId, DimensionId, ErrorCode, ObjectType, Result, Status, name};

use super::builtin::{CELL_PROPERTIES, CUBES, DIMENSIONS, GROUPS};
use super::companions;
use crate::dimension::Loss;
use crate::model::token_after;
use crate::{Cube, Database, DatabaseChange, Dimension, ElementEdit, limits};

impl Database {
    pub(crate) fn change(&mut self, change: &DatabaseChange, token: u32) -> Result<()> {
        (self.token, self.status) = (token, Status::Changed);
        match change {
            DatabaseChange::CreateDimension { name, kind } => self.create_dimension(name, *kind),
            DatabaseChange::RenameDimension(id, name) => self.rename_dimension(*id, name),
            DatabaseChange::DestroyDimension(id) => self.destroy_dimension(*id),
            DatabaseChange::Elements(id, edits) => {
                let dimension = self.dimension(*id)?;
                if dimension.policy.frozen {
                    let message =
                        format!("the server keeps {} up to date itself", dimension.name());
                    return Err(ErrorCode::DimensionNotChangeable.because(message));
                }
                self.edit_unless_locked(*id, edits)
            }
            DatabaseChange::CreateCube { name, kind, dimensions } => {
                self.create_cube(name, *kind, dimensions)
            }
            DatabaseChange::RenameCube(id, name) => self.rename_cube(*id, name),
            DatabaseChange::DestroyCube(id) => self.destroy_cube(*id),
        }
    }

    pub(super) fn create_dimension(&mut self, name: &str, kind: ObjectType) -> Result<()> {
        self.check_creatable(kind)?;
        name::check_dimension(name)?;
        check_user_info_name(name, kind, ErrorCode::InvalidDimensionName)?;
        let id = self.add_dimension(name, kind)?;
        self.add_attributes(id)?;
        if kind == ObjectType::Normal {
            self.add_element_rights(id)?;
            self.relist(DIMENSIONS, None, Some(name))?;
        }
        Ok(())
    }

    pub(super) fn add_dimension(&mut self, name: &str, kind: ObjectType) -> Result<DimensionId> {
        self.dimensions.add(|id| Dimension::new(id, name, kind, self.token))
    }

    pub(super) fn add_attributes(&mut self, owner: DimensionId) -> Result<()> {
        let name = self.dimension(owner)?.name().to_owned();
        let id =
            self.add_dimension(&companions::attribute_dimension(&name), ObjectType::Attribute)?;
        self.add_element_rights(id)?;
        self.add_cube(&companions::attribute_cube(&name), ObjectType::Attribute, &[id, owner])
            .map(drop)
    }

    pub(super) fn add_element_rights(&mut self, id: DimensionId) -> Result<CubeId> {
        let name = companions::element_rights_cube(self.dimension(id)?.name());
        self.add_cube(&name, ObjectType::System, &[GROUPS, id])
    }

    fn rename_dimension(&mut self, id: DimensionId, name: &str) -> Result<()> {
        let dimension = self.dimension(id)?;
        let old = own_name(dimension.name(), dimension.kind(), ErrorCode::DimensionNotRenamable)?;
        let attributes = self
            .attribute_partner(dimension)
            .map(|partner| (partner.id(), companions::attribute_dimension(name)));
        name::check_dimension(name)?;
        check_user_info_name(name, dimension.kind(), ErrorCode::InvalidDimensionName)?;
        for (id, name) in [(id, name.to_owned())].into_iter().chain(attributes) {
            self.dimensions.rename(id, &name)?;
            self.dimensions.get_mut(id)?.token = self.token;
        }
        self.rename_companions(companions::cubes_of_dimension, &old, name)?;
        self.relist(DIMENSIONS, Some(&old), Some(name))
    }

    fn destroy_dimension(&mut self, id: DimensionId) -> Result<()> {
        let dimension = self.dimension(id)?;
        let old = own_name(dimension.name(), dimension.kind(), ErrorCode::DimensionNotDeletable)?;
        let attributes = self.attribute_partner(dimension).map(Dimension::id);
        self.destroy_companions(&companions::cubes_of_dimension(&old))?;
        for id in [id].into_iter().chain(attributes) {
            if let Some(cube) = self.cubes_over(id).next() {
                let message =
                    format!("cube {:?} uses dimension {old:?}; destroy it first", cube.name());
                return Err(ErrorCode::DimensionInUse.because(message));
            }
            self.dimensions.remove(id)?;
        }
        self.relist(DIMENSIONS, Some(&old), None)
    }

    pub(crate) fn edit_elements(&mut self, id: DimensionId, edits: &[ElementEdit]) -> Result<()> {
        let dimension = self.dimensions.get_mut(id)?;
        dimension.token = self.token;
        let loss = dimension.edit(edits)?;
        self.drop_lost_cells(id, &loss)
    }

    pub(crate) fn drop_lost_cells(&mut self, dimension: DimensionId, loss: &Loss) -> Result<()> {
        if loss.any {
            for id in self.cubes_over(dimension).map(Cube::id).collect::<Vec<_>>() {
                self.update_cube(id, |cube, space| {
                    cube.drop_lost_cells(space, dimension, loss);
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    /// Keeps a dimension that lists objects by name in step with one that came, went or was renamed.
    pub(crate) fn relist(
        &mut self,
        list: DimensionId,
        old: Option<&str>,
        new: Option<&str>,
    ) -> Result<()> {
        let listed = old.map(|old| self.dimension(list).and_then(|list| list.element_id(old)));
        let edit = match (listed, new) {
            (None, Some(new)) => ElementEdit::text(new),
            (Some(Ok(id)), Some(new)) => ElementEdit::Rename(id, new.to_owned()),
            (Some(Ok(id)), None) => ElementEdit::Destroy(vec![id]),
            _ => return Ok(()),
        };
        if self.kind() == ObjectType::System {
            (self.token, self.status) = (token_after(self.token), Status::Changed);
        }
        self.edit_elements(list, &[edit])
    }

    fn create_cube(
        &mut self,
        name: &str,
        kind: ObjectType,
        dimensions: &[DimensionId],
    ) -> Result<()> {
        dimensions.iter().try_for_each(|&id| self.dimension(id).map(drop))?;
        self.check_creatable(kind)?;
        name::check_cube(name)?;
        check_user_info_name(name, kind, ErrorCode::InvalidCubeName)?;
        let id = self.add_cube(name, kind, dimensions)?;
        if dimensions.is_empty() {
            return Err(ErrorCode::CubeEmpty.because("a cube needs at least one dimension"));
        }
        if dimensions.len() > limits::DIMENSIONS_PER_CUBE {
            let message = format!("a cube has at most {} dimensions", limits::DIMENSIONS_PER_CUBE);
            return Err(ErrorCode::InvalidCoordinates.because(message));
        }
        self.add_cube_companions(id)?;
        self.relist(CUBES, None, Some(name))
    }

    pub(super) fn add_cube(
        &mut self,
        name: &str,
        kind: ObjectType,
        dimensions: &[DimensionId],
    ) -> Result<CubeId> {
        self.cubes.add(|id| Cube::new(id, name, kind, dimensions))
    }

    pub(super) fn add_cube_companions(&mut self, id: CubeId) -> Result<()> {
        let cube = self.cube(id)?;
        let [rights, properties] = companions::cubes_of_cube(cube.name());
        let all = [&[GROUPS], cube.dimensions(), &[CELL_PROPERTIES]].concat();
        self.add_cube(&rights, ObjectType::System, &all[..all.len() - 1])?;
        self.add_cube(&properties, ObjectType::Attribute, &all[1..]).map(drop)
    }

    fn rename_cube(&mut self, id: CubeId, name: &str) -> Result<()> {
        let cube = self.cube(id)?;
        let old = own_name(cube.name(), cube.kind(), ErrorCode::CubeNotRenamable)?;
        name::check_cube(name)?;
        check_user_info_name(name, cube.kind(), ErrorCode::InvalidCubeName)?;
        self.cubes.rename(id, name)?;
        self.rename_companions(companions::cubes_of_cube, &old, name)?;
        self.relist(CUBES, Some(&old), Some(name))
    }

    fn destroy_cube(&mut self, id: CubeId) -> Result<()> {
        let cube = self.cube(id)?;
        let old = own_name(cube.name(), cube.kind(), ErrorCode::CubeNotDeletable)?;
        self.cubes.remove(id)?;
        self.destroy_companions(&companions::cubes_of_cube(&old))?;
        self.relist(CUBES, Some(&old), None)
    }

    fn rename_companions<const N: usize>(
        &mut self,
        names: fn(&str) -> [String; N],
        old: &str,
        new: &str,
    ) -> Result<()> {
        let ids = names(old).map(|name| self.companion(&name).map(Cube::id));
        let mut renames = ids.into_iter().zip(names(new));
        renames.try_for_each(|(id, name)| id.map_or(Ok(()), |id| self.cubes.rename(id, &name)))
    }

    fn destroy_companions(&mut self, names: &[String]) -> Result<()> {
        names.iter().try_for_each(|name| {
            self.companion(name).map(Cube::id).map_or(Ok(()), |id| self.cubes.remove(id))
        })
    }

    fn check_creatable(&self, kind: ObjectType) -> Result<()> {
        if self.kind() == ObjectType::System {
            return Err(ErrorCode::NotAuthorized.because("nothing can be added to System"));
        }
        own_name("the type", kind, ErrorCode::InvalidType).map(drop)
    }
}

/// The name of an object that is the user's own and not the server's.
fn own_name(name: &str, kind: ObjectType, refusal: ErrorCode) -> Result<String> {
    match kind {
        ObjectType::Normal | ObjectType::UserInfo => Ok(name.to_owned()),
        _ => Err(refusal.because(format!("{name} is reserved for the server"))),
    }
}

fn check_user_info_name(name: &str, kind: ObjectType, refusal: ErrorCode) -> Result<()> {
    if kind == ObjectType::UserInfo && name.strip_prefix("##").is_none_or(str::is_empty) {
        return Err(refusal.because(format!("a user-info name is ## and more, unlike {name:?}")));
    }
    Ok(())
}
