//! Putting a model together from its parts.

use palomino_protocol::{DatabaseId, Error, ErrorCode, Result};

use super::{CubeImage, DatabaseImage, DimensionImage, ElementImage, Part};
use crate::catalog::Catalog;
use crate::dimension::Policy;
use crate::model::token_after;
use crate::store::{Loader, Numbers};
use crate::{Cube, Database, Dimension, Model, RuleChange, Rules, Space, limits};

/// Builds a model from [`Part`]s, and refuses those that contradict each other.
#[derive(Debug)]
pub struct Restorer {
    model: Model,
    database: DatabaseId,
    open: Open,
}

/// The object whose contents are still coming.
#[derive(Debug, Default)]
enum Open {
    #[default]
    Nothing,
    Dimension(DimensionImage, Vec<ElementImage>),
    Cube(Box<Cube>, Loader),
}

impl Default for Restorer {
    fn default() -> Self {
        Self::adding_to(Model { databases: Catalog::default(), token: 0, data_token: 0 })
    }
}

impl Restorer {
    /// Adds the databases that follow to those of a model.
    pub fn adding_to(model: Model) -> Self {
        Self { model, database: DatabaseId::MAX, open: Open::Nothing }
    }

    /// Takes the next part. The last one gives the model.
    pub fn push(&mut self, part: Part) -> Result<Option<Model>> {
        if !matches!(part, Part::Elements(_) | Part::Numbers(_) | Part::Texts(_)) {
            self.close()?;
        }
        match (part, &mut self.open) {
            (Part::Model { token, data_token, next_database }, _) => {
                self.model =
                    Model { databases: Catalog::starting_at(next_database), token, data_token };
            }
            (Part::Database(image), _) => {
                self.database = image.id;
                self.model.databases.insert(image.id, database(&image))?;
            }
            (Part::Dimension(image), _) => self.open = Open::Dimension(image, Vec::new()),
            (Part::Elements(more), Open::Dimension(_, elements)) => elements.extend(more),
            (Part::Cube(image), _) => self.open = self.open_cube(*image)?,
            (Part::Numbers(block), Open::Cube(_, loader)) => {
                loader.push(&block).ok_or_else(|| invalid("a block of numbers is malformed"))?;
            }
            (Part::Texts(texts), Open::Cube(cube, _)) => {
                let space = Space::new(self.model.database(self.database)?, cube)?;
                for (path, text) in texts {
                    space.kind(&path)?;
                    cube.texts.insert(path.into(), text);
                }
            }
            (Part::End, _) => {
                return self.model.database(Model::SYSTEM).map(|_| Some(self.model.clone()));
            }
            _ => return Err(invalid("elements or cells belong to nothing")),
        }
        Ok(None)
    }

    fn open_cube(&self, image: CubeImage) -> Result<Open> {
        let CubeImage {
            id,
            name,
            kind,
            dimensions,
            status,
            data_token,
            dropped_but_counted,
            rules,
            next_rule,
            locks,
        } = image;
        if !(1..=limits::DIMENSIONS_PER_CUBE + 1).contains(&dimensions.len()) {
            return Err(invalid(&format!("cube {name:?} has {} dimensions", dimensions.len())));
        }
        let mut cube = Cube {
            id,
            name,
            kind,
            dimensions,
            status,
            data_token,
            numbers: Numbers::default(),
            dropped_but_counted,
            texts: imbl::OrdMap::new(),
            rules: Rules::default(),
            locks,
        };
        let space = Space::new(self.model.database(self.database)?, &cube)?;
        cube.rules.change(&RuleChange::Restore { rules, next_id: next_rule }, &space)?;
        let bounds = space.dimensions().iter().map(|dimension| dimension.elements().next_id());
        Ok(Open::Cube(Box::new(cube), Loader::new(bounds.collect())))
    }

    fn close(&mut self) -> Result<()> {
        match std::mem::take(&mut self.open) {
            Open::Nothing => Ok(()),
            Open::Dimension(image, elements) => {
                let dimension = self.dimension(image, elements)?;
                let database = self.model.databases.get_mut(self.database)?;
                database.dimensions.insert(dimension.id, dimension)
            }
            Open::Cube(mut cube, loader) => {
                loader.finish(cube.numbers.sorted_mut());
                self.model.databases.get_mut(self.database)?.cubes.insert(cube.id, *cube)
            }
        }
    }

    fn dimension(&self, image: DimensionImage, rows: Vec<ElementImage>) -> Result<Dimension> {
        let DimensionImage {
            id,
            name,
            kind,
            token,
            next_element,
            frozen,
            all_text,
            protected,
            mirrors,
        } = image;
        let mut dimension = Dimension::new(id, &name, kind, token);
        if let Some(original) = mirrors {
            let original = self.model.database(Model::SYSTEM)?.dimension(original)?;
            dimension.elements = original.elements.clone();
        } else {
            dimension.fill(rows, next_element)?;
        }
        dimension.policy = Policy { frozen, all_text, protected };
        Ok(dimension)
    }
}

impl Model {
    /// This model with new tokens, so that it can take the place of `current` and leave no client
    /// trusting what it has cached.
    pub fn succeeding(&self, current: &Self) -> Result<Self> {
        let token = token_after(current.token);
        let mut next = Self { token, data_token: token_after(current.data_token), ..self.clone() };
        for old in self.databases() {
            let replaced = current.database(old.id).ok();
            let database = next.databases.get_mut(old.id)?;
            // A database's token may have run ahead of the model's.
            database.token = replaced.map_or(token, |old| token_after(old.token).max(token));
            next.token = next.token.max(database.token);
            for id in old.dimensions().map(Dimension::id) {
                database.dimensions.get_mut(id)?.token = database.token;
            }
            for id in old.cubes().map(Cube::id) {
                let replaced = replaced.and_then(|replaced| replaced.cube(id).ok());
                database.cubes.get_mut(id)?.data_token = replaced.map_or(0, Cube::data_token);
            }
        }
        Ok(next)
    }
}

fn database(image: &DatabaseImage) -> Database {
    let &DatabaseImage { id, ref name, kind, status, token, next_dimension, next_cube } = image;
    let (dimensions, cubes) =
        (Catalog::starting_at(next_dimension), Catalog::starting_at(next_cube));
    Database { id, name: name.clone(), kind, status, token, dimensions, cubes }
}

fn invalid(fault: &str) -> Error {
    ErrorCode::Internal.because(fault)
}
