//! A cube: its description and its stored cells.

use compact_str::CompactString;
use palomino_protocol::{CubeId, DimensionId, ElementId, ErrorCode, ObjectType, Status};

use crate::Path;
use crate::catalog::Named;
use crate::model::token_after;
use crate::store::Numbers;

/// Cells over an ordered list of dimensions. A [`Reader`](crate::Reader) gives their values.
#[derive(Clone, Debug)]
pub struct Cube {
    pub(crate) id: CubeId,
    pub(crate) name: CompactString,
    pub(crate) kind: ObjectType,
    pub(crate) dimensions: Vec<DimensionId>,
    pub(crate) status: Status,
    pub(crate) data_token: u32,
    pub(crate) numbers: Numbers,
    /// See [`ElementEdit::SetTextLeafInBulk`](crate::ElementEdit::SetTextLeafInBulk).
    pub(crate) dropped_but_counted: usize,
    pub(crate) texts: imbl::OrdMap<Path, CompactString>,
    pub(crate) rules: crate::Rules,
    pub(crate) locks: crate::lock::Locks,
}

impl Named for Cube {
    const NOUN: &'static str = "cube";
    const NOT_FOUND: ErrorCode = ErrorCode::CubeNotFound;
    const NAME_IN_USE: ErrorCode = ErrorCode::CubeNameInUse;

    fn name_mut(&mut self) -> &mut CompactString {
        &mut self.name
    }
}

impl Cube {
    pub(crate) fn new(
        id: CubeId,
        name: &str,
        kind: ObjectType,
        dimensions: &[DimensionId],
    ) -> Self {
        Self {
            id,
            name: name.into(),
            kind,
            dimensions: dimensions.to_vec(),
            status: Status::Saved,
            data_token: 0,
            numbers: Numbers::default(),
            dropped_but_counted: 0,
            texts: imbl::OrdMap::new(),
            rules: crate::Rules::default(),
            locks: crate::lock::Locks::default(),
        }
    }

    /// The id within its database.
    pub fn id(&self) -> CubeId {
        self.id
    }

    /// The name, as it was spelt when given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the cube is for.
    pub fn kind(&self) -> ObjectType {
        self.kind
    }

    /// The dimensions, in the order of a path.
    pub fn dimensions(&self) -> &[DimensionId] {
        &self.dimensions
    }

    /// Whether cells changed since the cube was saved.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Changes with the cube's cells.
    pub fn data_token(&self) -> u32 {
        self.data_token
    }

    /// The rules, active or not.
    pub fn rules(&self) -> &crate::Rules {
        &self.rules
    }

    /// How many numbers and texts are stored.
    pub fn filled_cells(&self) -> usize {
        self.numbers.sorted().len() + self.texts.len() + self.dropped_but_counted
    }

    /// The length of the texts that are stored at these paths, in all.
    pub fn text_bytes<'a>(&self, paths: impl Iterator<Item = &'a [ElementId]>) -> usize {
        if self.texts.is_empty() {
            return 0;
        }
        paths.filter_map(|path| self.texts.get(path)).map(CompactString::len).sum()
    }

    pub(crate) fn mark_changed(&mut self) {
        if self.status != Status::Unloaded {
            self.status = Status::Changed;
        }
        self.data_token = token_after(self.data_token);
    }
}
