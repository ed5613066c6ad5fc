//! `palomino replay`.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use palomino_client::load::Pair;
use palomino_client::{Field, RowSink};
use palomino_testkit::control::Remote;
use palomino_testkit::{Config, Mismatch, TestServer, Transcript};

use super::{Outcome, Run};
use crate::Usage;
use crate::context::Context;
use crate::output::{Format, count, tell};

const MISMATCHES_SHOWN: usize = 3;
const LINES_SHOWN: usize = 24;

/// Send the requests of transcripts to a server, and compare its replies; exit with 1 if any differ
///
/// The requests are really made, and change the server's data.
#[derive(Args)]
pub struct Replay {
    /// .palo files, or folders of them
    #[arg(value_name = "TRANSCRIPT", required = true)]
    paths: Vec<PathBuf>,
    /// Run each on a private, empty server
    #[arg(long)]
    embedded: bool,
    /// Reset the server, which must be a Palomino, before each
    #[arg(long, conflicts_with = "embedded")]
    reset: bool,
    /// A value for ${NAME}, such as the password.editor that a recording leaves out
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<Pair>,
}

impl Run for Replay {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let mut transcripts = Vec::new();
        self.paths.iter().try_for_each(|path| read(path, &mut transcripts))?;
        ensure!(!transcripts.is_empty(), Usage("the folders hold no .palo file".into()));
        let control =
            self.reset.then(|| context.connection().connect_by(Remote::connect)).transpose()?;
        let (mut results, mut failed) = (context.results(Format::Table)?, 0);
        results.header(["transcript", "replies", "different"])?;
        for (name, transcript) in &transcripts {
            control.iter().try_for_each(Remote::reset)?;
            let mismatches = self.play(context, transcript).with_context(|| name.clone())?;
            for mismatch in mismatches.iter().take(MISMATCHES_SHOWN) {
                let text = format!("{name}, {mismatch}");
                tell(&text.lines().take(LINES_SHOWN).collect::<Vec<_>>().join("\n"));
            }
            let [all, different] =
                [transcript.checks(), mismatches.len()].map(|it| Field::Number(it as f64));
            results.put(&[Field::Text(name), all, different])?;
            failed += u64::from(!mismatches.is_empty());
        }
        let (printed, all) = (results.finish(), count(transcripts.len() as u64, "transcript"));
        let shared = transcripts.len() > 1 && !self.embedded && !self.reset;
        let advice =
            if shared { "; if each needs a fresh server, give --reset or --embedded" } else { "" };
        ensure!(failed == 0, "{failed} of {all} failed{advice}");
        context.say(&format!("{all} passed"));
        printed.map(|()| Outcome::Done)
    }
}

impl Replay {
    fn play(&self, context: &Context, transcript: &Transcript) -> Result<Vec<Mismatch>> {
        let variables = self.var.iter().map(|it| (it.name.clone(), it.value.clone())).collect();
        let mut replay = palomino_testkit::Replay { session: None, variables };
        if self.embedded {
            let server = TestServer::with(Config::default())?;
            return Ok(transcript.replay_with(server.address(), replay)?);
        }
        // A transcript may end its session, so each gets one of its own.
        let client = context.connection().connect()?;
        replay.session = Some(client.session()?);
        Ok(transcript.replay_with(address(client.url())?, replay)?)
    }
}

/// Transcripts hold a server to the exact bytes of its headers, so they run on a bare socket.
fn address(url: &str) -> Result<SocketAddr> {
    let host = url.strip_prefix("http://").filter(|host| !host.contains('/'));
    let host =
        host.with_context(|| format!("a replay needs a plain http://HOST:PORT, not {url}"))?;
    let has_port = !host.ends_with(']') && host.contains(':');
    Ok(std::net::TcpStream::connect(if has_port { host.to_owned() } else { format!("{host}:80") })?
        .peer_addr()?)
}

fn read(path: &Path, transcripts: &mut Vec<(String, Transcript)>) -> Result<()> {
    let name = path.display().to_string();
    if !path.is_dir() {
        let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
        let transcript =
            Transcript::parse(&text).map_err(|error| Usage(format!("{name}, {error}")))?;
        transcripts.push((name, transcript));
        return Ok(());
    }
    let entries = std::fs::read_dir(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.with_context(|| format!("cannot read {name}"))?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries {
        if entry.file_type()?.is_dir() || entry.path().extension().is_some_and(|it| it == "palo") {
            read(&entry.path(), transcripts)?;
        }
    }
    Ok(())
}
