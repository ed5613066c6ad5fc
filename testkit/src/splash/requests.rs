//! The model's cubes and calls as plain requests.

use std::fmt::Display;

use palomino_client::{Client, Database, Reply, Result};

use super::{Call, Cube, Decimal, Path};

fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

pub fn paths<'a>(paths: impl IntoIterator<Item = &'a Path>) -> String {
    joined(paths.into_iter().map(|path| joined(path, ",")), ":")
}

/// A call on the cube `C`, as a path and a query that needs no escaping.
pub fn on_cube(path: &str, database: &str, query: &str) -> String {
    format!("{path}?name_database={database}&name_cube=C&{query}").trim_end_matches('&').to_owned()
}

/// Sends a request once, exactly as written. Palo's errors come back as replies.
pub fn send(client: &Client, request: &str) -> Result<Reply> {
    let (path, query) = request.split_once('?').unwrap_or((request, ""));
    client.send(path, format!("{query}&sid={}", client.session()?).as_bytes())
}

impl Cube {
    /// Creates this cube as `C` in an empty database, on any server. Its dimensions are `D0`, `D1`
    /// and so on, and the element with the id 0 is `e0`.
    pub fn create_in(&self, database: &Database) -> Result<palomino_client::Cube> {
        for request in self.creation(&database.name) {
            send(database.client(), &request)?.into_result()?;
        }
        database.cube("C")
    }

    pub(super) fn creation(&self, database: &str) -> Vec<String> {
        let mut requests = Vec::new();
        for (nth, hierarchy) in self.dimensions().iter().enumerate() {
            requests.push(format!("/dimension/create?name_database={database}&new_name=D{nth}"));
            let of = format!("name_database={database}&name_dimension=D{nth}");
            let names = joined((0..hierarchy.leaves).map(|id| format!("e{id}")), ",");
            requests.push(format!("/element/create_bulk?{of}&name_elements={names}&type=1"));
            for (children, id) in hierarchy.totals.iter().zip(hierarchy.leaves..) {
                let ids = joined(children.iter().map(|child| child.0), ",");
                let weights = joined(children.iter().map(|child| child.1.to_f64()), ",");
                requests.push(format!(
                    "/element/create?{of}&new_name=e{id}&type=4&children={ids}&weights={weights}"
                ));
            }
        }
        let names = joined((0..self.dimensions().len()).map(|nth| format!("D{nth}")), ",");
        requests.push(format!(
            "/cube/create?name_database={database}&new_name=C&name_dimensions={names}"
        ));
        let cells = self.cells();
        if !cells.is_empty() {
            let query =
                format!("paths={}&values={}", paths(cells.keys()), joined(cells.values(), ":"));
            requests.push(on_cube("/cell/replace_bulk", database, &query));
        }
        requests
    }

    pub(super) fn destruction(&self, database: &str) -> impl Iterator<Item = String> {
        let dimensions = (0..self.dimensions().len()).map(move |nth| {
            format!("/dimension/destroy?name_database={database}&name_dimension=D{nth}")
        });
        std::iter::once(on_cube("/cube/destroy", database, "")).chain(dimensions)
    }
}

impl Call {
    pub(super) fn request(&self, database: &str) -> String {
        let (path, plural) = if self.writes.len() == 1 {
            ("/cell/replace", "")
        } else {
            ("/cell/replace_bulk", "s")
        };
        let values = self.writes.iter().map(|&(_, value)| Decimal::to_f64(value));
        let mut parts = vec![
            format!("path{plural}={}", paths(self.writes.iter().map(|(path, _)| path))),
            format!("value{plural}={}", joined(values, ":")),
            format!("splash={}", self.splash.number()),
        ];
        parts.extend(self.add.then(|| "add=1".to_owned()));
        parts.extend(
            (!self.locked.is_empty()).then(|| format!("locked_paths={}", paths(&self.locked))),
        );
        on_cube(path, database, &parts.join("&"))
    }
}
