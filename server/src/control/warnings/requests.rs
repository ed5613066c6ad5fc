//! Hazards that show in a call's parameters, or in a change to a whole database or cube.

use std::collections::VecDeque;

use palomino_engine::{Change, LockChange, Model, StatusChange};
use palomino_protocol::{DatabaseId, name};
use parking_lot::Mutex;

use super::{Found, Hazard, rules};
use crate::api::Call;

const MOST_FORMER_NAMES: usize = 1000;

/// The names that databases had before they were renamed.
#[derive(Default)]
pub struct FormerNames(Mutex<VecDeque<(DatabaseId, String)>>);

impl FormerNames {
    /// Takes note of a call that has succeeded.
    pub(super) fn note(&self, path: &[u8], call: &Call<'_>) {
        if path == b"/database/rename"
            && let Ok(database) = call.database_loaded_or_not()
        {
            let mut names = self.0.lock();
            names.truncate(MOST_FORMER_NAMES - 1);
            names.push_front((database.id(), database.name().to_owned()));
        }
    }

    fn holds(&self, model: &Model, wanted: &str) -> bool {
        let renamed = |(id, former): &(DatabaseId, String)| {
            former == wanted && model.database(*id).is_ok_and(|it| !name::same(it.name(), wanted))
        };
        self.0.lock().iter().any(renamed)
    }
}

pub fn check(path: &[u8], call: &Call<'_>) -> Found {
    let args = call.args;
    match path {
        b"/server/databases" => flag!(
            call.headers.contains_key("x-palo-sv"),
            Crash,
            "databases-with-token",
            "Palo dies of an X-PALO-SV header on /server/databases; leave the header out"
        ),
        b"/cell/value" if args.filled("path").is_none() => {
            flag!(
                args.filled("properties").is_some(),
                Crash,
                "named-path-with-properties",
                "Palo dies of name_path with properties; give the path by ids"
            );
            flag!(
                args.flag("show_lock_info") && !call.cube().ok()?.1.locks().is_empty(),
                Crash,
                "named-path-with-lock-info",
                "Palo dies of name_path with show_lock_info in a locked cube; give the path by ids"
            );
        }
        b"/database/unload" => flag!(
            call.database().ok()?.id() == Model::SYSTEM,
            Crash,
            "unload-system",
            "Palo dies of unloading System; leave it loaded"
        ),
        b"/cell/copy" => flag!(
            args.integer("function") == Some(1) && args.get("area").is_none(),
            Crash,
            "predict-without-area",
            "Palo dies of function=1 without area; give the series by ids"
        ),
        b"/dimension/dfilter" => flag!(
            args.get("area")?.split(|&byte| byte == b',').count()
                < call.cube().ok()?.1.dimensions().len(),
            Crash,
            "filter-area-too-short",
            "Palo dies of an area with too few dimensions; give a list for each"
        ),
        b"/rule/parse" if args.filled("functions").is_some() => flag!(
            rules::code_of(&String::from_utf8_lossy(args.get("definition")?)).contains('{'),
            Crash,
            "parse-id-area",
            "Palo dies of an area by ids together with functions; write the area with names"
        ),
        b"/server/load" => flag!(
            true,
            WrongData,
            "server-load",
            "Palo ends all sessions and leaves its databases unloaded; load them one by one"
        ),
        b"/event/end" | b"/server/markers" => flag!(
            true,
            WrongData,
            "always-fails",
            "Palo without a supervision server fails /event/end and /server/markers; do without"
        ),
        _ => {}
    }
    None
}

pub fn check_change(call: &Call<'_>, change: &Change) -> Found {
    match change {
        Change::CreateDatabase { name, .. } => flag!(
            call.shared.control.former_names.holds(call.model, name),
            Crash,
            "former-database-name",
            "Palo cannot load a new database under the former name of a renamed one, and dies \
             of destroying it; choose another name"
        ),
        Change::Lock(_, _, LockChange::Take { .. }) => flag!(
            !call.cube().ok()?.1.locks().is_empty(),
            WrongData,
            "second-lock",
            "Palo refuses a second lock on a cube even if they are apart; take one for both areas"
        ),
        Change::Status(StatusChange::UnloadCube(..)) => {
            let (_, cube) = call.cube().ok()?;
            flag!(
                cube.rules().ids().next().is_some(),
                WrongData,
                "unload-loses-rules",
                "Palo loses the rules of a cube that is unloaded and loaded; leave it loaded"
            );
            flag!(
                cube.filled_cells() > 0,
                Caveat,
                "reloaded-cell-count",
                "Palo counts no filled cells in a reloaded cube; do not rely on the count"
            );
        }
        _ => {}
    }
    None
}
