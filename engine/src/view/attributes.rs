//! Elements' attributes, as aliases, as keys to sort by, and in conditions.

use compact_str::CompactString;
use foldhash::{HashMap, HashMapExt};
use palomino_protocol::{ElementId, ErrorCode, Result, number};

use super::Pattern;
use crate::{Cell, Condition, Database, Dimension, Export, Model, Right, Rights};

/// Conditions on attributes: an element is kept if it meets all conditions of any one row.
#[derive(Clone, Debug, Default)]
pub struct AttributeTable {
    /// For each attribute, by name, a condition in each row. An empty one always holds.
    pub columns: Vec<(String, Vec<String>)>,
}

/// The filled values of one attribute that a user may read.
pub(super) type Values = HashMap<ElementId, Cell>;

/// Reads the attributes of one dimension for one user.
#[derive(Clone, Copy)]
pub(super) struct Attributes<'a> {
    pub model: &'a Model,
    pub database: &'a Database,
    pub dimension: &'a Dimension,
    pub rights: &'a Rights<'a>,
}

enum Test {
    Always,
    Compare(Condition),
    Match(Pattern),
}

impl Attributes<'_> {
    pub fn values(self, name: &str) -> Result<Values> {
        let cube = self.database.attribute_cube(self.dimension);
        let names = self.database.attribute_partner(self.dimension);
        let (cube, names) = cube.zip(names).ok_or_else(|| {
            let message = format!("dimension {:?} has no attributes", self.dimension.name());
            ErrorCode::ElementNotFound.because(message)
        })?;
        self.rights.check_cells(self.database, cube, Right::Read)?;
        let area = vec![vec![names.element_id(name)?], self.dimension.elements().ids().collect()];
        let export = Export::filled(area);
        let (rights, mut values) = (self.rights.cells(self.database, cube)?, Values::new());
        self.model.reader(self.database.id(), cube.id())?.export(&export, |path, cell| {
            if rights.may_read(path) {
                values.insert(path[1], cell);
            }
        })?;
        Ok(values)
    }

    /// For each element, the last of these text attributes that is filled.
    pub fn aliases(self, names: &[String]) -> Result<HashMap<ElementId, CompactString>> {
        let mut aliases = HashMap::new();
        for name in names {
            aliases.extend(self.values(name)?.into_iter().filter_map(|(id, cell)| match cell {
                Cell::Text(text) => Some((id, text?)),
                _ => None,
            }));
        }
        Ok(aliases)
    }

    /// Which elements a table keeps.
    pub fn test(self, table: &AttributeTable) -> Result<impl Fn(ElementId) -> bool> {
        let columns = table.columns.iter().map(|(name, conditions)| {
            let values = self.values(name)?;
            let names = self.database.attribute_partner(self.dimension);
            let kind =
                names.and_then(|names| names.elements().cell_kind(names.element_id(name).ok()?));
            let is_text = kind == Some(crate::CellKind::Text);
            let tests = conditions.iter().map(|text| Test::new(text, is_text));
            let empty = if is_text { Cell::Text(Some("".into())) } else { Cell::Number(None) };
            Ok((values, empty, tests.collect::<Result<Vec<_>>>()?))
        });
        let columns = columns.collect::<Result<Vec<_>>>()?;
        let rows = columns.iter().map(|(_, _, tests)| tests.len()).max().unwrap_or(1);
        Ok(move |id| {
            (0..rows).any(|row| {
                columns.iter().all(|(values, empty, tests)| {
                    tests.get(row).is_none_or(|test| test.holds(values.get(&id).unwrap_or(empty)))
                })
            })
        })
    }
}

impl Test {
    /// A comparison with a number, such as `>5`, or else a pattern with wildcards.
    fn new(text: &str, is_text: bool) -> Result<Self> {
        Ok(match text {
            "" => Self::Always,
            _ if text.starts_with(['<', '>', '=']) => Self::Compare(text.parse()?),
            _ if is_text => Self::Match(Pattern::wildcards(text)?),
            _ => Self::Compare(format!("={text}").parse()?),
        })
    }

    fn holds(&self, cell: &Cell) -> bool {
        match (self, cell) {
            (Self::Always, _) => true,
            (Self::Compare(condition), Cell::Text(Some(text))) => {
                condition.holds(&Cell::Number(number::parse(text.as_bytes())))
            }
            (Self::Compare(condition), _) => condition.holds(cell),
            (Self::Match(pattern), Cell::Text(Some(text))) => pattern.matches(text),
            (Self::Match(_), _) => false,
        }
    }
}
