//! The commands of a database's journal.

use std::collections::HashSet;

use palomino_engine::image::NextId;
use palomino_engine::{Child, DatabaseChange, ElementEdit, ElementRef};
use palomino_protocol::{DimensionId, ElementId, ObjectType, Result};

use super::super::structure::check_ids;
use super::{ARGUMENTS, Import, Pending, Rows, malformed, unknown};

const FIRST: usize = ARGUMENTS;
const SECOND: usize = ARGUMENTS + 1;
const THIRD: usize = ARGUMENTS + 2;

impl Import<'_> {
    pub(super) fn replay_structure(&mut self, command: &str, row: &Rows<'_>) -> Result<()> {
        let id = row.id(FIRST)?;
        let (dimension, cube) = (self.placement.dimensions.of(id), self.placement.cubes.of(id));
        if command.contains("ELEMENT") || command.contains("CHILDREN") {
            return self.replay_elements(dimension, command, row);
        }
        self.flush()?;
        let change = match command {
            "ADD_DIMENSION" => self.add_dimension(dimension, row)?,
            "ADD_CUBE" => self.add_cube(cube, row)?,
            "RENAME_DIMENSION" => {
                DatabaseChange::RenameDimension(dimension, row.text(SECOND)?.into())
            }
            "RENAME_CUBE" => DatabaseChange::RenameCube(cube, row.text(SECOND)?.into()),
            "DELETE_DIMENSION" => DatabaseChange::DestroyDimension(dimension),
            "DELETE_CUBE" => DatabaseChange::DestroyCube(cube),
            _ => return Err(unknown(command)),
        };
        self.restructure(change)
    }

    /// A call that fails in Palo may use ids up, so each new object is given the journal's.
    fn add_dimension(&mut self, id: DimensionId, row: &Rows<'_>) -> Result<DatabaseChange> {
        let database = self.placement.database;
        check_unused(id, self.model.database(database)?.image().next_dimension)?;
        self.model.skip_to(database, NextId::Dimension(id))?;
        let attribute_cube = row.id(ARGUMENTS + 4)?;
        self.model.skip_to(database, NextId::Cube(attribute_cube.saturating_sub(1)))?;
        if let Ok(listed) = row.id(ARGUMENTS + 6) {
            check_ids([listed].into_iter())?;
            self.model.skip_to(database, NextId::ListedDimension(listed))?;
        }
        Ok(DatabaseChange::CreateDimension {
            name: row.text(SECOND)?.into(),
            kind: kind(row.id(THIRD)?),
        })
    }

    fn add_cube(&mut self, id: u32, row: &Rows<'_>) -> Result<DatabaseChange> {
        let (database, listed) = (self.placement.database, row.id(ARGUMENTS + 4)?);
        check_unused(id, self.model.database(database)?.image().next_cube)?;
        check_ids([listed].into_iter())?;
        self.model.skip_to(database, NextId::Cube(id))?;
        self.model.skip_to(database, NextId::ListedCube(listed))?;
        let dimensions = row.ids(THIRD)?.into_iter().map(|id| self.placement.dimensions.of(id));
        Ok(DatabaseChange::CreateCube {
            name: row.text(SECOND)?.into(),
            kind: kind(row.id(ARGUMENTS + 3)?),
            dimensions: dimensions.collect(),
        })
    }

    fn replay_elements(
        &mut self,
        dimension: DimensionId,
        command: &str,
        row: &Rows<'_>,
    ) -> Result<()> {
        let id = || row.id(SECOND);
        let edit = match command {
            "ADD_ELEMENT" => return self.add_element(dimension, row),
            "ADD_CHILDREN" => self.add_children(dimension, id()?, &row.links(THIRD)?),
            "REMOVE_CHILDREN" | "REMOVE_CHILDREN_NOT_INT" => {
                self.flush()?;
                let kept: HashSet<_> =
                    if row.has(THIRD) { row.ids(THIRD)? } else { vec![] }.into_iter().collect();
                let database = self.model.database(self.placement.database)?;
                let children = database.dimension(dimension)?.element(id()?)?.children().iter();
                let children = children.filter(|(child, _)| kept.contains(child)).map(child);
                ElementEdit::SetChildren(id()?.into(), children.collect())
            }
            // It becomes consolidated with its first child.
            "CHANGE_ELEMENT" if row.id(THIRD)? == 4 => return Ok(()),
            "CHANGE_ELEMENT" => {
                self.flush()?;
                ElementEdit::SetLeaf { element: id()?.into(), text: row.id(THIRD)? == 2 }
            }
            "RENAME_ELEMENT" => ElementEdit::Rename(id()?, row.text(THIRD)?.into()),
            "MOVE_ELEMENT" | "MOVE_ELEMENT_BULK" => {
                ElementEdit::Move(row.ids(SECOND)?.into_iter().zip(row.ids(THIRD)?).collect())
            }
            "DELETE_ELEMENT" | "DELETE_ELEMENTS" => {
                self.flush()?;
                ElementEdit::Destroy(row.ids(SECOND)?)
            }
            "CLEAR_ELEMENTS" => ElementEdit::Clear,
            _ => return Err(unknown(command)),
        };
        // Cells go by the difference that a change makes, so one that drops cells stands alone.
        let drops_cells = matches!(
            edit,
            ElementEdit::SetLeaf { .. } | ElementEdit::Destroy(_) | ElementEdit::Clear
        );
        self.edit(dimension, [edit])?;
        if drops_cells { self.flush() } else { Ok(()) }
    }

    fn add_element(&mut self, dimension: DimensionId, row: &Rows<'_>) -> Result<()> {
        let (id, name, text) = (row.id(SECOND)?, row.text(THIRD)?, row.id(ARGUMENTS + 3)? == 2);
        let others = self.model.database(self.placement.database)?.dimensions();
        let others = others.filter(|other| other.id() != dimension);
        check_ids(others.map(|other| other.elements().next_id()).chain([id]))?;
        let create = ElementEdit::Create { name: name.into(), text };
        match self.names.get_mut(&dimension) {
            Some(names) => {
                names.insert(id, name.into());
                self.edit(dimension, [create])
            }
            None => self.edit(dimension, [ElementEdit::SkipTo(id), create]),
        }
    }

    /// Palo replaces children by removing the others and then adding all, in their new order.
    fn add_children(
        &mut self,
        dimension: DimensionId,
        id: ElementId,
        links: &[(ElementId, f64)],
    ) -> ElementEdit {
        let children = links.iter().map(child).collect();
        if let Pending::Edits(edited, edits) = &self.pending
            && let Some(ElementEdit::SetChildren(ElementRef::Id(parent), kept)) = edits.last()
            && (*edited, *parent) == (dimension, id)
        {
            let added: HashSet<_> = links.iter().map(|&(child, _)| child).collect();
            if kept
                .iter()
                .all(|kept| matches!(kept.element, ElementRef::Id(id) if added.contains(&id)))
            {
                return ElementEdit::SetChildren(id.into(), children);
            }
        }
        ElementEdit::Append(id.into(), children)
    }

    fn edit(
        &mut self,
        dimension: DimensionId,
        more: impl IntoIterator<Item = ElementEdit>,
    ) -> Result<()> {
        match &mut self.pending {
            Pending::Edits(edited, edits) if *edited == dimension => edits.extend(more),
            _ => {
                self.flush()?;
                self.pending = Pending::Edits(dimension, more.into_iter().collect());
            }
        }
        Ok(())
    }
}

fn child(&(id, weight): &(ElementId, f64)) -> Child {
    Child { element: id.into(), weight }
}

fn kind(number: u32) -> ObjectType {
    if number == 3 { ObjectType::UserInfo } else { ObjectType::Normal }
}

fn check_unused(id: u32, next: u32) -> Result<()> {
    if id < next {
        return Err(malformed(format!(
            "the id {id} is used; the journal is older than database.csv"
        )));
    }
    Ok(())
}
