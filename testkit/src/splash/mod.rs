//! Splash maths for property tests: random cubes and writes, and an exact model of what they do.
//!
//! The model follows Palo's rules cell by cell in rational arithmetic. It is slow and plain on
//! purpose, and shares no code with the server.
//!
//! ```
//! use palomino_protocol::SplashMode;
//! use palomino_testkit::splash::{Call, Cube, Decimal, Hierarchy};
//!
//! // Elements 0 and 1 are leaves, and element 2 is their sum.
//! let one = Decimal::whole(1);
//! let items = Hierarchy { leaves: 2, totals: vec![vec![(0, one), (1, one)]] };
//! let cube = Cube::new(vec![items], [(vec![0], Decimal::whole(1)), (vec![1], Decimal::whole(3))]);
//!
//! let after = cube.apply(&Call::one(vec![2], Decimal::whole(100), SplashMode::Default));
//! assert_eq!(after.map(|cube| cube.value(&[0])), Ok(Some(25.0)));
//! ```
//!
//! To test planning logic of your own, draw a [`Case`] from [`cases`], put its cube on a server with
//! [`Cube::create_in`], let your code make the write, and compare with [`Cube::apply`]. [`verify`] does
//! that with plain requests, and [`preview`] shows what a write would do to a cube on a server.

mod model;
mod preview;
mod requests;
mod smaller;
mod strategies;
mod verify;

pub use model::{Call, Cube, Decimal, Hierarchy, Path};
pub use palomino_engine::Spread;
pub use preview::{ChangedCell, Preview, preview};
pub use strategies::{Case, calls, cases, cubes, hierarchies};
pub use verify::{Failure, verify};
