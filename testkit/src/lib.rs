//! Private Palo-compatible servers for your tests, and transcripts to hold any server to.
//!
//! ```
//! use palomino_testkit::{TestServer, Transcript};
//!
//! let server = TestServer::start()?;
//! let transcript = Transcript::parse("> /database/create?new_name=Shop\n< 200\n| 2;\"Shop\";...")?;
//! assert!(transcript.replay(server.address())?.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod server;
pub mod splash;
mod transcript;
pub mod wire;

pub use palomino_server::Config;
pub use server::TestServer;
pub use transcript::{Mismatch, Transcript, TranscriptError};
