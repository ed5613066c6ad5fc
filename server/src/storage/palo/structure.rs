//! `database.csv`: the dimensions, elements and cubes of a database.

use std::collections::{BTreeMap, HashMap};

use palomino_engine::image::{
    CubeImage, DatabaseImage, DimensionImage, ElementImage, Part, Restorer,
};
use palomino_engine::{Cube, Model};
use palomino_protocol::{CubeId, DatabaseId, DimensionId, ObjectType, Result as Parsed};

use super::rows::Rows;
use super::{Result, malformed};
use crate::limits::IMPORTED_ELEMENT_IDS;

/// How many dimensions and cubes every database has from the start.
const BUILT_IN: (usize, usize) = (13, 15);

/// What the file says, under the file's ids.
#[derive(Default)]
pub struct Structure {
    pub database: DatabaseImage,
    /// With their elements, by position.
    pub dimensions: BTreeMap<DimensionId, (DimensionImage, Vec<ElementImage>)>,
    pub cubes: BTreeMap<CubeId, CubeImage>,
}

/// Our id for each of the files' ids that differs.
#[derive(Default)]
pub struct Renumbering(pub HashMap<u32, u32>);

impl Renumbering {
    pub fn of(&self, id: u32) -> u32 {
        self.0.get(&id).copied().unwrap_or(id)
    }

    /// Lets `theirs` become `ours`, by a swap with the id that did.
    fn swap(&mut self, theirs: u32, ours: u32) {
        if self.of(theirs) != ours {
            let holder = self.0.iter().find(|pair| *pair.1 == ours).map_or(ours, |pair| *pair.0);
            self.0.extend([(holder, self.of(theirs)), (theirs, ours)]);
        }
    }
}

/// Where the dimensions and cubes of the files are in the model.
#[derive(Default)]
pub struct Placement {
    pub database: DatabaseId,
    pub dimensions: Renumbering,
    pub cubes: Renumbering,
}

impl Structure {
    pub fn read(rows: Rows<'_>) -> Result<Self> {
        let mut structure = Self::default();
        let mut elements = BTreeMap::<DimensionId, Vec<_>>::new();
        rows.each(|row| {
            let (section, id) = row.section().rsplit_once(' ').unwrap_or((row.section(), ""));
            match (section, id.parse()) {
                ("DATABASE", _) => structure.database = database(row)?,
                ("DIMENSIONS", _) => {
                    structure.dimensions.insert(row.id(0)?, (dimension(row)?, Vec::new()));
                }
                ("DIMENSION", Ok(id)) => structure.dimension(id)?.0.next_element = row.id(5)?,
                ("ELEMENTS DIMENSION", Ok(id)) => {
                    structure.dimension(id)?;
                    elements.entry(id).or_default().push((row.id(2)?, element(row)?));
                }
                ("CUBES", _) => drop(structure.cubes.insert(row.id(0)?, cube(row)?)),
                _ => return Err(malformed("the row is in no section of a database.csv")),
            }
            Ok(())
        })?;
        for (image, rows) in structure.dimensions.values_mut() {
            let mut placed = elements.remove(&image.id).unwrap_or_default();
            placed.sort_by_key(|&(position, _)| position);
            *rows = placed.into_iter().map(|(_, element)| element).collect();
            let after_last = rows.iter().map(|row| row.id.saturating_add(1));
            image.next_element = after_last.fold(image.next_element, u32::max);
        }
        Ok(structure)
    }

    fn dimension(&mut self, id: DimensionId) -> Parsed<&mut (DimensionImage, Vec<ElementImage>)> {
        self.dimensions
            .get_mut(&id)
            .ok_or_else(|| malformed(format!("no dimension has the id {id}")))
    }

    /// Memory goes by the greatest id, so a small file must not ask for a vast one.
    pub fn check_size(&self) -> Parsed<()> {
        check_ids(self.dimensions.values().map(|(image, _)| image.next_element))
    }

    /// Adds the database to a model, with empty cubes.
    pub fn add_to(self, model: &mut Model, id: DatabaseId, name: &str) -> Parsed<Placement> {
        let new = Model::new();
        let template = new.database(Model::CONFIG)?;
        let placement = self.place(id, template)?;
        let (token, system) = (model.token(), new.database(Model::SYSTEM)?);
        let mut restorer = Restorer::adding_to(model.clone());
        restorer.push(Part::Database(DatabaseImage {
            id,
            name: name.into(),
            token,
            ..self.database
        }))?;
        for (theirs, (mut image, rows)) in self.dimensions {
            let (id, next_element) = (placement.dimensions.of(theirs), image.next_element);
            if (id as usize) < BUILT_IN.0 {
                let original = system.dimension_named(&image.name).ok().filter(|_| id < 2);
                let mirrors = original.map(palomino_engine::Dimension::id);
                image = DimensionImage { mirrors, ..template.dimension(id)?.image() };
            }
            restorer.push(Part::Dimension(DimensionImage { id, token, next_element, ..image }))?;
            restorer.push(Part::Elements(rows))?;
        }
        for (theirs, mut image) in self.cubes {
            image.id = placement.cubes.of(theirs);
            for id in &mut image.dimensions {
                *id = placement.dimensions.of(*id);
            }
            let built_in =
                template.cube(image.id).ok().filter(|_| (image.id as usize) < BUILT_IN.1);
            if built_in.is_some_and(|cube| cube.dimensions() != image.dimensions) {
                return Err(malformed(format!("{} has other dimensions than Palo's", image.name)));
            }
            restorer.push(Part::Cube(Box::new(image)))?;
        }
        *model = restorer.push(Part::End)?.unwrap_or_default();
        Ok(placement)
    }

    /// The engine knows the built-in objects by id, and a database from an older Palo has others.
    fn place(
        &self,
        database: DatabaseId,
        template: &palomino_engine::Database,
    ) -> Parsed<Placement> {
        let lacks = |name| malformed(format!("it lacks {name}; save it in Palo 5.1 first"));
        let mut placement = Placement { database, ..Placement::default() };
        for ours in template.dimensions().take(BUILT_IN.0) {
            let theirs = self.dimensions.values().find(|(image, _)| image.name == ours.name());
            placement.dimensions.swap(theirs.ok_or_else(|| lacks(ours.name()))?.0.id, ours.id());
        }
        for (name, ours) in template.cubes().take(BUILT_IN.1).map(Cube::name).zip(0..) {
            let theirs = self.cubes.values().find(|image| image.name == name);
            placement.cubes.swap(theirs.ok_or_else(|| lacks(name))?.id, ours);
        }
        Ok(placement)
    }
}

pub fn check_ids(bounds: impl Iterator<Item = u32>) -> Parsed<()> {
    if bounds.map(u64::from).sum::<u64>() > IMPORTED_ELEMENT_IDS {
        return Err(malformed(format!("it uses more than {IMPORTED_ELEMENT_IDS} element ids")));
    }
    Ok(())
}

fn database(row: &Rows<'_>) -> Parsed<DatabaseImage> {
    let kind = match row.id(2)? {
        2 => ObjectType::System,
        3 => ObjectType::UserInfo,
        _ => ObjectType::Normal,
    };
    let (next_dimension, next_cube) = (row.id(0)?, row.id(1)?);
    Ok(DatabaseImage { kind, next_dimension, next_cube, ..DatabaseImage::default() })
}

fn dimension(row: &Rows<'_>) -> Parsed<DimensionImage> {
    let kind = match row.id(2)? {
        1 => ObjectType::Normal,
        4 => ObjectType::Attribute,
        9 => ObjectType::UserInfo,
        _ => ObjectType::System,
    };
    let (id, name) = (row.id(0)?, row.text(1)?.into());
    Ok(DimensionImage { id, name, kind, ..DimensionImage::default() })
}

fn element(row: &Rows<'_>) -> Parsed<ElementImage> {
    Ok(ElementImage {
        id: row.id(0)?,
        name: row.text(1)?.into(),
        text: row.id(3)? == 2,
        parents: row.ids(8)?,
        children: row.links(9)?,
    })
}

fn cube(row: &Rows<'_>) -> Parsed<CubeImage> {
    let kind = match row.id(3)? {
        2 | 7 => ObjectType::Normal,
        3 => ObjectType::Attribute,
        6 => ObjectType::UserInfo,
        8.. => ObjectType::Virtual,
        _ => ObjectType::System,
    };
    let (id, name, dimensions) = (row.id(0)?, row.text(1)?.into(), row.ids(2)?);
    Ok(CubeImage { id, name, kind, dimensions, ..CubeImage::default() })
}
