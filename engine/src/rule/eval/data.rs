//! `PALO.DATA`: the cells of any cube, found by name.

use std::rc::Rc;

use palomino_protocol::{ElementId, ErrorCode};

use super::{Column, Evaluator, Flow, Scene, Site};
use crate::rule::formula::Expr;
use crate::rule::function::Value;
use crate::store::Paths;

impl<'a> Evaluator<'a> {
    pub(super) fn data(
        &mut self,
        scene: Scene<'_, 'a>,
        arguments: &[Expr],
        paths: &Paths,
    ) -> Flow<Column> {
        let [database, cube, names @ ..] = arguments else { return Ok(Column::blank(paths.len())) };
        let bits = scene.site.bits(database.depends.iter().chain(&cube.depends).copied());
        let (few, groups) = paths.groups(&bits);
        let databases = self.evaluate(scene, database, &few)?;
        let cubes = self.evaluate(scene, cube, &few)?;
        self.spend(300 * few.len())?;
        let open = |(database, cube)| {
            let site = self.site_named(scene, &[database, cube], names.len());
            site.map(|site| site.index).map_err(ErrorCode::number)
        };
        let sites: Vec<_> = databases.values().zip(cubes.values()).map(open).collect();
        let read = |this: &mut Self, site: Result<usize, u32>, paths: &Paths| match site {
            Ok(index) => this.named_cells(scene, &this.sites[index].clone(), names, paths),
            Err(code) => Ok(Column::of(Value::Error(ErrorCode::from_number(code)), paths.len())),
        };
        if let [only] = sites[..] {
            return read(self, only, paths);
        }
        let sites: Vec<_> = groups.iter().map(|&group| sites[group as usize]).collect();
        self.in_groups(paths, &sites, read)
    }

    /// The cube that a database's name and its own stand for, which must have `width` dimensions.
    pub(super) fn site_named(
        &mut self,
        scene: Scene<'_, 'a>,
        names: &[Value; 2],
        width: usize,
    ) -> Result<Rc<Site<'a>>, ErrorCode> {
        names.iter().find_map(Value::error).map_or(Ok(()), Err)?;
        let (database, cube) = self.args(scene, names).cube().map_err(|error| error.code)?;
        if cube.dimensions().len() != width {
            return Err(ErrorCode::InvalidCoordinates);
        }
        self.open(database, cube).map_err(|error| error.code)
    }

    fn named_cells(
        &mut self,
        scene: Scene<'_, 'a>,
        other: &Site<'a>,
        names: &[Expr],
        paths: &Paths,
    ) -> Flow<Column> {
        let mut there = Paths::zeros(other.layout(), paths.len());
        let mut failures = vec![None; paths.len()];
        for (place, name) in names.iter().enumerate() {
            let (few, groups) = self.nested(|this| this.evaluate_once_each(scene, name, paths))?;
            let ids = self.element_ids(other, place, &few)?;
            self.spend(3 * paths.len())?;
            let id = |(row, failure): (usize, &mut Option<ErrorCode>)| {
                let id = ids[groups.as_ref().map_or(row, |groups| groups[row] as usize)];
                id.unwrap_or_else(|code| {
                    failure.get_or_insert(code);
                    0
                })
            };
            there.set(other.field(place), failures.iter_mut().enumerate().map(id));
        }
        let found: Vec<_> = failures.iter().map(Option::is_none).collect();
        self.in_groups(&there, &found, |this, found, paths| {
            if found {
                return this.cells(other, paths);
            }
            Ok(failures.iter().flatten().map(|&code| Value::Error(code)).collect())
        })
    }

    pub(super) fn element_ids(
        &mut self,
        site: &Site<'a>,
        place: usize,
        names: &Column,
    ) -> Flow<Vec<Result<ElementId, ErrorCode>>> {
        let id = |name: Value| {
            self.spend(60 + 4 * name.text().len())?;
            let found =
                || site.elements(place).id_of(name.text()).ok_or(ErrorCode::ElementNotFound);
            Ok(name.error().map_or_else(found, Err))
        };
        names.values().map(id).collect()
    }
}
