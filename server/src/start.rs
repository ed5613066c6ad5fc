//! Starting a server: from its data folder, or else with what its settings ask for.

use std::io;
use std::sync::Arc;

use palomino_engine::{Change, Cost, Model};
use palomino_protocol::password_digest;
use tokio::sync::watch;

use crate::door::Door;
use crate::origins::Origins;
use crate::sessions::Sessions;
use crate::storage::{self, Backups, Disk, Folder, Recovered};
use crate::store::Store;
use crate::{Config, Error, Server, Shared, control, demo};

impl Server {
    /// Sets up a server, which nobody can reach until it [listens](Self::listen).
    pub fn new(config: Config) -> Result<Self, Error> {
        Self::seeded(config, |_| Ok::<(), Error>(()))
    }

    /// As [`Server::new`], and lets `seed` fill the server if its store is empty.
    ///
    /// Nothing reaches the data folder until `seed` has succeeded, so a failure leaves it empty.
    #[expect(clippy::needless_pass_by_value, reason = "as in `new`, which callers give a literal")]
    pub fn seeded<E: From<Error>>(
        config: Config,
        seed: impl FnOnce(&Self) -> Result<(), E>,
    ) -> Result<Self, E> {
        let folder = config.data_dir.as_deref().map(Folder::lock);
        let folder = folder.transpose().map_err(Error::from)?;
        let stored = folder.as_ref().map_or(Ok(None), Folder::recover).map_err(Error::from)?;
        let server = Self::in_memory(&config, stored.as_ref())?;
        if !server.resumed {
            seed(&server)?;
        }
        let may_reset = folder.is_none() || config.allow_reset;
        if let Some(folder) = folder {
            server.move_into(folder, stored, &config)?;
        }
        if may_reset {
            server.control().mark_start();
        }
        Ok(server)
    }

    fn in_memory(config: &Config, stored: Option<&Recovered>) -> Result<Self, Error> {
        let resumed = stored.is_some_and(|stored| !is_empty(stored));
        let mut model = stored.map_or_else(new_model, |stored| Ok(stored.model.clone()))?;
        if !resumed {
            model = fill(model, config)?;
        }
        let shared = Shared {
            store: Store::new(model),
            backups: Backups::new(config.data_dir.as_deref()),
            limits: config.limits,
            sessions: Sessions::new(config.session_timeout),
            control: control::State::new(config),
            door: Door::default(),
            origins: Origins::new(&config.cors)?,
            shutdown: watch::Sender::new(false),
        };
        Ok(Self { shared: Arc::new(shared), resumed })
    }

    fn move_into(
        &self,
        folder: Folder,
        stored: Option<Recovered>,
        config: &Config,
    ) -> Result<(), Error> {
        crate::runtime::survive_file_size_limit()?;
        let store = &self.shared.store;
        store.attach(|model| {
            let disk = match stored {
                Some(stored) => Disk::resume(folder, config.sync, stored),
                None => Disk::new(folder, config.sync, model.clone(), 0),
            }?;
            if !self.resumed {
                disk.replace(model)?;
            }
            Ok(disk)
        })?;
        if self.resumed
            && let Some(change) = new_password(&self.model(), config)?
        {
            store.with_everything(|model| store.commit(model, &change))?;
        }
        Ok(())
    }
}

/// Whether a store holds only what every new server does.
fn is_empty(stored: &Recovered) -> bool {
    stored.changes == 0 && stored.model.databases().len() == Model::new().databases().len()
}

fn new_model() -> io::Result<Model> {
    Ok(Model::new().with_tokens_after(getrandom::u32().map_err(io::Error::other)?))
}

fn fill(mut model: Model, config: &Config) -> Result<Model, Error> {
    for path in &config.import {
        model = storage::import(model, path, config.allow_empty_cubes)?;
    }
    if config.demo {
        model = demo::add_to(&model)?;
    }
    if let Some(change) = new_password(&model, config)? {
        model = model.apply(&change)?;
    }
    Ok(model)
}

/// The change that gives `admin` the password of the settings, unless it has it.
fn new_password(model: &Model, config: &Config) -> Result<Option<Change>, Error> {
    let Some(password) = config.admin_password.as_ref().filter(|given| !given.is_empty()) else {
        return Ok(None);
    };
    let cost = if config.data_dir.is_some() { Cost::Full } else { Cost::Light };
    let has_it = !model.has_default_password(Model::ADMIN)
        && model.authenticate("admin", &password_digest(password.as_bytes())).is_ok();
    Ok((!has_it)
        .then(|| Change::set_password(Model::ADMIN, password.as_bytes(), cost))
        .transpose()?)
}
