//! Exporting the cells of an area in blocks, numbers and texts in one order.

use std::ops::{Bound, ControlFlow};

use palomino_protocol::{ElementId, Result};

use super::walk::{WINDOW, Walk};
use super::{Cell, Condition, Reader};
use crate::rule::eval::Selection;
use crate::space::{advance, ascending, contains};
use crate::{Area, CellKind, Path};

/// Which cells to export. They come by ascending ids, last dimension fastest.
#[derive(Clone, Debug)]
pub struct Export {
    /// Where to look; the whole cube if none. Order and repeats do not matter.
    pub area: Option<Area>,
    /// The last cell already seen, which need not lie in the area.
    pub after: Option<Vec<ElementId>>,
    /// The most cells to give.
    pub block_size: usize,
    /// Whether to give base cells.
    pub base: bool,
    /// Whether to give consolidated cells too.
    pub consolidated: bool,
    /// Whether to give text cells.
    pub texts: bool,
    /// Whether to leave out empty cells.
    pub skip_empty: bool,
    /// Whether to give the values of rules, if the reader heeds them, instead of stored ones.
    pub use_rules: bool,
    /// What a cell must satisfy.
    pub condition: Option<Condition>,
}

impl Default for Export {
    /// All stored cells.
    fn default() -> Self {
        Self {
            area: None,
            after: None,
            block_size: usize::MAX,
            base: true,
            consolidated: false,
            texts: true,
            skip_empty: true,
            use_rules: false,
            condition: None,
        }
    }
}

impl Export {
    /// All filled cells of an area, totals too, with rules if the reader heeds them.
    pub(crate) fn filled(area: Area) -> Self {
        Self { area: Some(area), consolidated: true, use_rules: true, ..Self::default() }
    }

    fn wants(&self, kind: CellKind) -> bool {
        match kind {
            CellKind::Base => self.base,
            CellKind::Consolidated => self.base && self.consolidated,
            CellKind::Text => self.texts,
        }
    }

    /// No condition hides the error of a rule.
    pub(crate) fn accepts(&self, cell: &Cell) -> bool {
        self.condition.as_ref().is_none_or(|it| matches!(cell, Cell::Error(_)) || it.holds(cell))
    }

    fn gives_empty(&self, cell: &Cell) -> bool {
        !self.skip_empty && self.accepts(cell)
    }
}

fn skip(_: &[ElementId], _: Cell) {}

type Texts<'a> = Box<dyn Iterator<Item = (Path, Cell)> + 'a>;

impl Reader<'_> {
    /// Visits one block of cells. Returns how far through the area it ends, in thousandths.
    pub fn export(
        &self,
        export: &Export,
        mut visit: impl FnMut(&[ElementId], Cell),
    ) -> Result<u32> {
        let area = ascending(export.area.clone().unwrap_or_else(|| self.space.whole_area()));
        self.space.check_area(&area)?;
        if export.consolidated {
            self.space.check_area_descent(&area, WINDOW)?;
        }
        let after = export.after.as_deref();
        after.map(|path| self.space.kind(path)).transpose()?;
        if export.block_size == 0 {
            // Palo tells where the first cell lies, whatever the condition.
            let first = Export { block_size: 1, condition: None, ..export.clone() };
            return self.export(&first, skip);
        }
        let (mut room, mut progress) = (export.block_size, 1000);
        let mut give = |path: &[ElementId], cell: Cell| {
            if export.accepts(&cell) {
                visit(path, cell);
                room -= 1;
                if room == 0 {
                    progress = thousandths(&area, path);
                    return ControlFlow::Break(());
                }
            }
            ControlFlow::Continue(())
        };
        if export.use_rules
            && let Some(mut ruled) = self.ruled()?
        {
            let kinds = [CellKind::Base, CellKind::Consolidated, CellKind::Text];
            let kinds: Vec<_> = kinds.into_iter().filter(|&kind| export.wants(kind)).collect();
            let empties = [Cell::Number(None), Cell::Text(None)];
            let skip_empty = !empties.iter().any(|empty| export.gives_empty(empty));
            ruled.walk(
                Selection { area: &area, after, kinds: &kinds, skip_empty },
                |path, cell| {
                    let wanted = match cell {
                        Cell::Number(None) | Cell::Text(None) => !export.skip_empty,
                        Cell::Number(_) => export.base,
                        Cell::Text(_) => export.texts,
                        Cell::Error(_) => true,
                    } && export.accepts(&cell);
                    if wanted {
                        give(path, cell)?;
                    }
                    ControlFlow::Continue(wanted)
                },
            )?;
            return Ok(progress);
        }
        let numeric = self.filter_area(&area, |kind| kind != CellKind::Text && export.wants(kind));
        let walk =
            Walk { area: &numeric, after, skip_empty: !export.gives_empty(&Cell::Number(None)) };
        let mut texts = self.texts(export, &area);
        let mut next_text = texts.next();
        let flow = self.walk(walk, |path, number| {
            while let Some((text_path, text)) =
                next_text.take_if(|(text_path, _)| &text_path[..] < path)
            {
                give(&text_path, text)?;
                next_text = texts.next();
            }
            give(path, Cell::Number(number))
        });
        if flow.is_continue() {
            let _ =
                next_text.into_iter().chain(texts).try_for_each(|(path, text)| give(&path, text));
        }
        Ok(progress)
    }

    pub(crate) fn filter_area(&self, area: &Area, keep: impl Fn(CellKind) -> bool) -> Area {
        let lists = self.space.dimensions().iter().zip(area).map(|(dimension, ids)| {
            ids.iter()
                .copied()
                .filter(|&id| dimension.elements().cell_kind(id).is_some_and(&keep))
                .collect()
        });
        lists.collect()
    }

    fn texts<'t>(&'t self, export: &'t Export, area: &'t Area) -> Texts<'t> {
        let after = export.after.as_deref();
        if !export.texts || area.iter().any(Vec::is_empty) {
            return Box::new(std::iter::empty());
        }
        if export.gives_empty(&Cell::Text(None)) {
            return Box::new(
                self.text_paths(area, after).map(|path| (path.clone(), self.text(&path))),
            );
        }
        let corner = |end: fn(&[ElementId]) -> Option<&ElementId>| {
            area.iter().filter_map(|ids| end(ids)).copied().collect()
        };
        let (lowest, highest): (Path, Path) = (corner(<[_]>::first), corner(<[_]>::last));
        let start = match after {
            Some(after) if after >= &lowest[..] => Bound::Excluded(Path::from(after)),
            _ => Bound::Included(lowest),
        };
        let stored = self
            .cube
            .texts
            .range((start, Bound::Unbounded))
            .take_while(move |(path, _)| **path <= highest);
        let inside = stored.filter(|(path, _)| contains(area, path));
        Box::new(inside.map(|(path, text)| (path.clone(), Cell::Text(Some(text.clone())))))
    }

    /// The paths of all text cells in the area, filled or not.
    fn text_paths<'t>(
        &'t self,
        area: &'t Area,
        after: Option<&'t [ElementId]>,
    ) -> impl Iterator<Item = Path> + 't {
        let textual = self.filter_area(area, |kind| kind == CellKind::Text);
        let last_textual = textual.iter().rposition(|ids| !ids.is_empty());
        let mut at = vec![0; area.len()];
        for ((index, ids), id) in at.iter_mut().zip(area).zip(after.unwrap_or_default()) {
            *index = ids.partition_point(|other| other < id).min(ids.len() - 1);
            if ids[*index] != *id {
                break;
            }
        }
        let mut more = true;
        std::iter::from_fn(move || {
            while more {
                let path: Path = area.iter().zip(&at).map(|(ids, &index)| ids[index]).collect();
                let is_text = matches!(self.space.kind(&path), Ok(CellKind::Text));
                // No later dimension can turn a numeric cell into a text cell.
                let moving = if is_text { at.len() } else { last_textual? + 1 };
                at[moving..].fill(0);
                more = advance(&mut at[..moving], |place| area[place].len());
                if is_text && after.is_none_or(|after| &path[..] > after) {
                    return Some(path);
                }
            }
            None
        })
    }
}

/// `floor(1000 * index of the path / size of the area)`, exactly, however large the area is.
pub(crate) fn thousandths(area: &Area, path: &[ElementId]) -> u32 {
    let places = area.iter().zip(path).rev();
    let carry = |carry, (ids, id): (&Vec<_>, _)| {
        (1000 * ids.partition_point(|other| other < id) + carry) / ids.len()
    };
    places.fold(0, carry) as u32
}
