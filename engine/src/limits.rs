//! The sizes past which the engine refuses a call.

/// The dimensions of one cube.
pub const DIMENSIONS_PER_CUBE: usize = 256;

/// The cells of one area that is read whole. This is Palo's default.
pub const CELLS_PER_AREA: usize = 20_000;

/// The elements under each of the totals of one dimension that a call names, added up.
pub const ELEMENTS_UNDER_TOTALS: usize = 15_000_000;

/// The base cells that one call may fill by splashing. Scaling filled cells has no limit.
pub const CELLS_PER_SPLASH: usize = 50_000_000;

/// The pieces into which locked paths may cut the area of a splash.
pub const PIECES_PER_SPLASH: usize = 20_000;

/// The text of one rule, in bytes.
pub const RULE_BYTES: usize = 1 << 18;

/// The levels of a rule's expression. Each operator, call and bracket is a level.
pub const RULE_NESTING: usize = 1000;

/// A text that a rule makes, in bytes.
pub const RULE_TEXT_BYTES: usize = 1 << 20;

/// The combinations of different element rights in an area that a limited user changes or filters.
pub const RIGHTS_PER_AREA: usize = 1_000_000;

/// The levels of expressions and cells that refer to one another, in one read. A running total
/// takes three for each element that it goes back.
pub const RULE_DEPTH: usize = 40_000;

/// The work that rules may take in one read, in steps of about a nanosecond.
pub const RULE_WORK: usize = 400_000_000;

/// The further steps for each cell that is asked for, or is stored in a cube that the rules read.
pub const RULE_WORK_PER_CELL: usize = 2000;

/// The locks on one cube.
pub const LOCKS_PER_CUBE: usize = 1000;

/// The memory for a lock's single steps. Past it, the oldest can only be undone together.
pub const UNDO_BYTES_PER_LOCK: usize = 64 << 20;

/// The cells that one copy may write.
pub const CELLS_PER_COPY: usize = 10_000_000;

/// The cells that one goal seek may move.
pub const CELLS_PER_GOAL_SEEK: usize = 1_000_000;

/// The members on one axis of a view, and the filled cells of a view.
pub const ROWS_PER_VIEW: usize = 1_000_000;
