//! Dimensions, and changes to their elements.

use palomino_protocol::{
    CubeId, DimensionId, ElementId, ElementType, ErrorCode, ObjectType, Query, Row, list, name,
};

use crate::database::read_kind;
use crate::error::{refuse, unless};
use crate::nearest::{listed, not_found};
use crate::{Cube, Database, Element, Elements, Reply, Result, wire};

/// A dimension of a database. The fields are as they were when it was fetched.
#[derive(Clone, Debug)]
pub struct Dimension {
    database: Database,
    /// Its id in the database.
    pub id: DimensionId,
    /// Its name.
    pub name: String,
    /// How many elements it has.
    pub element_count: u32,
    /// The highest level of an element.
    pub max_level: u32,
    /// The largest indent of an element.
    pub max_indent: u32,
    /// The largest depth of an element.
    pub max_depth: u32,
    /// What it is for.
    pub kind: ObjectType,
    /// The dimension whose elements are its attributes.
    pub attribute_dimension: Option<DimensionId>,
    /// The cube that holds its attributes' values.
    pub attribute_cube: Option<CubeId>,
    /// The cube that holds the rights to its elements.
    pub rights_cube: Option<CubeId>,
}

impl Database {
    /// All dimensions, of every type.
    pub fn dimensions(&self) -> Result<Vec<Dimension>> {
        let reply = self.list("/database/dimensions", self.query())?;
        reply.rows().map(|row| Dimension::read(self, row)).collect()
    }

    /// The dimension of this name, in any case, if there is one.
    pub fn find_dimension(&self, name: &str) -> Result<Option<Dimension>> {
        let found = self.dimension_by(&self.query().text("name_dimension", name));
        unless(found, ErrorCode::DimensionNotFound)
    }

    /// The dimension of this name, in any case.
    pub fn dimension(&self, name: &str) -> Result<Dimension> {
        if let Some(dimension) = self.find_dimension(name)? {
            return Ok(dimension);
        }
        let (known, lack) = (self.dimensions()?, format!("{} has no dimension", self.name));
        let known = known.iter().map(|dimension| dimension.name.as_str());
        Err(not_found(ErrorCode::DimensionNotFound, &lack, name, known))
    }

    /// Creates an empty dimension, of the normal or the user-info type.
    pub fn create_dimension(&self, name: &str, kind: ObjectType) -> Result<Dimension> {
        name::check_dimension(name)?;
        let query = self.query().text("new_name", name).integer("type", kind.number());
        Dimension::read(self, self.client().request("/dimension/create", &query)?.row()?)
    }

    pub(crate) fn dimension_with_id(&self, id: DimensionId) -> Result<Dimension> {
        self.dimension_by(&self.query().integer("dimension", id))
    }

    fn dimension_by(&self, query: &Query) -> Result<Dimension> {
        Dimension::read(self, self.client().request_repeatable("/dimension/info", query)?.row()?)
    }
}

impl Dimension {
    fn read(database: &Database, mut row: Row<'_>) -> Result<Self> {
        let mut dimension = Self {
            database: database.clone(),
            id: row.integer()?,
            name: row.text()?.into_owned(),
            element_count: row.integer()?,
            max_level: row.integer()?,
            max_indent: row.integer()?,
            max_depth: row.integer()?,
            kind: read_kind(&mut row)?,
            attribute_dimension: row.optional()?,
            attribute_cube: row.optional()?,
            rights_cube: row.optional()?,
        };
        // An attribute dimension names its owner in that field.
        dimension.attribute_dimension.take_if(|_| dimension.attribute_cube.is_none());
        Ok(dimension)
    }

    /// The database that holds it.
    pub fn database(&self) -> &Database {
        &self.database
    }

    /// The parameters that name this dimension in a raw request.
    pub fn query(&self) -> Query {
        self.database.query().integer("dimension", self.id)
    }

    /// All elements, in their order, fetched in one request.
    pub fn elements(&self) -> Result<Elements> {
        Ok(Elements::new(&self.name, self.list_elements(&self.query())?))
    }

    /// One element, by its name in any case.
    pub fn element(&self, name: &str) -> Result<Element> {
        let reply = self.repeatable("/element/info", &self.query().text("name_element", name));
        match unless(reply, ErrorCode::ElementNotFound)? {
            Some(reply) => Ok(Element::read(reply.row()?)?),
            None => self.elements()?.named(name).cloned(),
        }
    }

    /// The cubes that use it, but for those that Palo keeps beside a dimension or cube.
    pub fn cubes(&self) -> Result<Vec<Cube>> {
        let reply = self.database.list("/dimension/cubes", self.query())?;
        let cubes = reply.rows().map(|row| Cube::read(&self.database, row));
        let mut cubes = cubes.collect::<Result<Vec<_>>>()?;
        cubes.retain(|cube| !matches!(cube.kind, ObjectType::System | ObjectType::Attribute));
        Ok(cubes)
    }

    /// Adds numeric or text elements at the end, all or none, and returns their ids.
    pub fn create_elements(
        &self,
        names: &[impl AsRef<str>],
        kind: ElementType,
    ) -> Result<Vec<ElementId>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        names.iter().try_for_each(|name| name::check_element(name.as_ref()))?;
        let before = self.database.dimension_with_id(self.id)?.element_count;
        let mut quoted = Vec::new();
        list::write_joined(&mut quoted, names, b',', |out, name| {
            list::write_quoted(out, name.as_ref());
        });
        let query = self.query().bytes("name_elements", &quoted).integer("type", kind.number());
        self.database.client().request("/element/create_bulk", &query)?;

        let added = self.list_elements(&self.query().integer("limit", before))?;
        if added.iter().map(|element| element.name.as_str()).eq(names.iter().map(AsRef::as_ref)) {
            return Ok(added.iter().map(|element| element.id).collect());
        }
        // Someone else changed the dimension meanwhile, or part of it is hidden from this user.
        let all = self.elements()?;
        names.iter().map(|name| Ok(all.named(name.as_ref())?.id)).collect()
    }

    /// Gives each parent exactly these children and weights. There must be at least one each:
    /// [`set_type`](Self::set_type) takes all children away. A leaf loses its cells.
    pub fn set_children(
        &self,
        parents: &[(ElementId, impl AsRef<[(ElementId, f64)]>)],
    ) -> Result<()> {
        if parents.iter().any(|(_, children)| children.as_ref().is_empty()) {
            refuse!("a consolidated element of {} needs at least one child", self.name);
        }
        let groups = |write: fn(&mut Vec<u8>, &(ElementId, f64))| {
            let mut out = Vec::new();
            list::write_joined(&mut out, parents, b':', |out, (_, children)| {
                list::write_joined(out, children.as_ref(), b',', write);
            });
            out
        };
        let ids: Vec<ElementId> = parents.iter().map(|(id, _)| *id).collect();
        // Unlike `/element/append`, this never leaves a real Palo with wrong totals.
        let query = self
            .query()
            .bytes("children", &groups(|out, child| list::write_id(out, child.0)))
            .bytes("weights", &groups(|out, child| wire::write_number(out, child.1)));
        self.replace(query, &ids, ElementType::Consolidated)
    }

    /// Makes elements numeric or text leaves. Those that change lose their children and cells.
    pub fn set_type(&self, elements: &[ElementId], kind: ElementType) -> Result<()> {
        if kind == ElementType::Consolidated {
            refuse!("an element of {} becomes consolidated by getting children", self.name);
        }
        self.replace(self.query(), elements, kind)
    }

    /// Deletes elements with their cells. An empty list sends no request.
    pub fn delete_elements(&self, elements: &[ElementId]) -> Result<()> {
        if !elements.is_empty() {
            let query = self.query().ids("elements", elements);
            self.database.client().request("/element/destroy_bulk", &query)?;
        }
        Ok(())
    }

    /// Deletes the dimension. If cubes use it, it refuses and lists them.
    pub fn delete(self) -> Result<()> {
        self.refuse_if_used()?;
        self.database.client().request("/dimension/destroy", &self.query()).map(drop)
    }

    /// Deletes the cubes that use it and then the dimension. Returns the cubes' names.
    pub fn delete_with_cubes(self) -> Result<Vec<String>> {
        let cubes = self.cubes()?;
        let names = cubes.iter().map(|cube| cube.name.clone()).collect();
        cubes.into_iter().try_for_each(Cube::delete)?;
        self.delete().map(|()| names)
    }

    pub(crate) fn refuse_if_used(&self) -> Result<()> {
        let cubes = self.cubes()?;
        if cubes.is_empty() {
            return Ok(());
        }
        let message = format!(
            "{} is used by these cubes, which --cascade would delete with it: {}",
            self.name,
            listed(cubes.iter().map(|cube| &cube.name))
        );
        Err(ErrorCode::DimensionInUse.because(message).into())
    }

    fn replace(&self, query: Query, elements: &[ElementId], kind: ElementType) -> Result<()> {
        if !elements.is_empty() {
            let query = query.ids("elements", elements).integer("type", kind.number());
            self.repeatable("/element/replace_bulk", &query)?;
        }
        Ok(())
    }

    fn list_elements(&self, query: &Query) -> Result<Vec<Element>> {
        let reply = self.repeatable("/dimension/elements", query)?;
        Ok(reply.rows().map(Element::read).collect::<Result<_, _>>()?)
    }

    fn repeatable(&self, path: &str, query: &Query) -> Result<Reply> {
        self.database.client().request_repeatable(path, query)
    }
}
