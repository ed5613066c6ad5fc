//! An in-memory OLAP model that computes as Palo 5.1 does, with no I/O and no async.
//!
//! A [`Model`] is an immutable value that is cheap to clone. [`Model::apply`] takes a [`Change`]
//! and gives the next model, so a failed change leaves no trace and a reader never sees half of one.
//!
//! ```
//! use palomino_engine::{Cell, Change, Child, DatabaseChange, ElementEdit, Model, Writes};
//! use palomino_protocol::ObjectType::Normal;
//!
//! let model = Model::new().apply(&Change::CreateDatabase { name: "Shop".into(), kind: Normal })?;
//! let shop = model.database_named("Shop")?.id();
//! let create = DatabaseChange::CreateDimension { name: "Item".into(), kind: Normal };
//! let model = model.apply(&Change::Database(shop, create))?;
//! let item = model.database(shop)?.dimension_named("Item")?.id();
//!
//! let mut edits = ["Tea", "Coffee", "Drinks"].map(ElementEdit::numeric).to_vec();
//! edits.push(ElementEdit::SetChildren("Drinks".into(), vec![Child::of("Tea"), Child::of("Coffee")]));
//! let model = model.apply(&Change::Database(shop, DatabaseChange::Elements(item, edits)))?;
//! let create = DatabaseChange::CreateCube { name: "Sales".into(), kind: Normal, dimensions: vec![item] };
//! let model = model.apply(&Change::Database(shop, create))?;
//! let sales = model.database(shop)?.cube_named("Sales")?.id();
//!
//! // Drinks has the id 2. Its 10 is splashed evenly over Tea and Coffee.
//! let model = model.apply(&Change::Cells(shop, sales, Writes::one(&[2], 10.0).into()))?;
//! assert_eq!(model.reader(shop, sales)?.cell(&[0])?, Cell::Number(Some(5.0)));
//! # Ok::<(), palomino_protocol::Error>(())
//! ```

mod accounts;
mod catalog;
mod change;
mod cube;
mod database;
mod dimension;
mod filter;
pub mod image;
pub mod limits;
mod lock;
mod model;
mod paged;
mod plan;
mod read;
mod rights;
mod rule;
mod space;
mod status;
mod store;
mod view;
mod write;

pub use accounts::UserId;
pub use change::{CellChange, Change, Child, DatabaseChange, ElementEdit, ElementRef, Writes};
pub use cube::Cube;
pub use database::Database;
pub use dimension::{Dimension, Element, Elements, Extent};
pub use filter::{DataFilter, Measure, Ranking};
pub use lock::{Lock, LockChange, LockId, Locks};
pub use model::Model;
pub use plan::{CellCopy, GoalSeek, Planner, Sharing};
pub use read::{Cell, Condition, Expansion, Export, Function, Reader};
pub use rights::{
    CellRights, Cost, Demand, ElementRights, Properties, Right, RightObject, Rights, UserReader,
    stored_password,
};
pub use rule::{Activation, Notation, Rule, RuleChange, RuleDraft, RuleId, Rules};
pub use rule::{canonical_rule, functions_xml, rule_xml, unbound_rule_xml};
pub use space::{CellKind, Space};
pub use status::StatusChange;
pub use view::{
    AttributeTable, AxisPart, Hierarchy, Member, Order, Pattern, Picking, Reach, Revolve, Scope,
    Sheet, SortKey, Subset, Tier, Tree, View,
};
pub use write::{CellDifference, Preview, Spread};

/// For each dimension of a cube, a list of its elements. The cells are all their combinations.
pub type Area = Vec<Vec<palomino_protocol::ElementId>>;

/// One element of each dimension of a cube.
pub(crate) type Path = smallvec::SmallVec<[palomino_protocol::ElementId; 6]>;
