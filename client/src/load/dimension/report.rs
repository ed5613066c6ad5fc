//! What a dimension load changed, or would change.

use foldhash::{HashMap, HashSet};
use palomino_protocol::number;
use serde::Serialize;

use super::plan::{Plan, as_printed, old_children};
use super::values::Assignment;
use crate::element::type_name;
use crate::load::Loss;

/// What a dimension load changed, or in a dry run would change.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The rows read.
    pub rows: u64,
    /// Whether the dimension is new.
    pub is_new: bool,
    /// The elements that the dimension has afterwards.
    pub elements: u64,
    /// Elements added.
    pub added: u64,
    /// Elements deleted.
    pub deleted: u64,
    /// Elements that change their type.
    pub retyped: u64,
    /// Links added.
    pub linked: u64,
    /// Links removed.
    pub unlinked: u64,
    /// Links that get another weight.
    pub reweighted: u64,
    /// Attribute values written.
    pub attribute_values: u64,
    /// Elements that get a new parent and also keep one that the source does not give them.
    pub moved: Vec<String>,
    /// The stored cells that are erased.
    pub losses: Vec<Loss>,
    /// In a dry run, every change.
    pub changes: Vec<Change>,
    /// In a dry run, why the load itself would be refused.
    pub refusal: Option<String>,
}

/// One change that a dry run foresees.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    /// `add`, `delete`, `retype`, `link`, `unlink`, `reweight` or `attribute`.
    pub kind: &'static str,
    /// The element; of a link, the child.
    pub element: String,
    /// The rest, for people.
    pub detail: String,
}

impl Report {
    pub(super) fn new(plan: &Plan<'_>, values: &[Assignment<'_>], detailed: bool) -> Self {
        let mut report = Self::default();
        let mut changes = Vec::new();
        let mut note = |count: &mut u64, kind, node: usize, detail: &dyn Fn() -> String| {
            *count += 1;
            if detailed {
                let element = plan.nodes[node].name.to_owned();
                changes.push(Change { kind, element, detail: detail() });
            }
        };
        for (index, node) in plan.nodes.iter().enumerate() {
            match node.old {
                None => note(&mut report.added, "add", index, &|| type_name(node.kind).to_owned()),
                Some(_) if node.removal.is_some() => {
                    note(&mut report.deleted, "delete", index, &String::new);
                }
                Some(old) if old.kind != node.kind => {
                    let detail = || format!("{} to {}", type_name(old.kind), type_name(node.kind));
                    note(&mut report.retyped, "retype", index, &detail);
                }
                Some(_) => {}
            }
        }
        let mut newly_linked = HashSet::default();
        for (index, node) in plan.nodes.iter().enumerate().filter(|it| plan.is_relinked(it.1)) {
            let old = || node.old.into_iter().flat_map(|old| old_children(plan.existing, old));
            let mut gone: HashMap<usize, f64> = old().collect();
            for &(child, weight) in &node.children {
                let link = || format!("under {}, weight {}", node.name, number::format(weight));
                match gone.remove(&child) {
                    None => {
                        if child < plan.existing.len() && plan.lines.contains_key(&(index, child)) {
                            newly_linked.insert(child);
                        }
                        note(&mut report.linked, "link", child, &link);
                    }
                    Some(before) if before != as_printed(weight) => {
                        let detail = || format!("{} (was {})", link(), number::format(before));
                        note(&mut report.reweighted, "reweight", child, &detail);
                    }
                    Some(_) => {}
                }
            }
            for (child, _) in old().filter(|link| gone.contains_key(&link.0)) {
                note(&mut report.unlinked, "unlink", child, &|| format!("from {}", node.name));
            }
        }
        for value in values {
            let detail = || format!("{} = {}", plan.wanted.attributes[value.attribute].name, value);
            note(&mut report.attribute_values, "attribute", value.node, &detail);
        }
        let moved = with_unstated_parent(plan, newly_linked);
        Self {
            rows: plan.wanted.rows,
            elements: plan.upwards.len() as u64,
            moved,
            changes,
            ..report
        }
    }

    /// Whether the dimension stays exactly as it is.
    pub fn is_unchanged(&self) -> bool {
        let links = self.linked + self.unlinked + self.reweighted;
        !self.is_new
            && self.added + self.deleted + self.retyped + links + self.attribute_values == 0
    }
}

fn with_unstated_parent(plan: &Plan<'_>, mut candidates: HashSet<usize>) -> Vec<String> {
    let links = plan
        .nodes
        .iter()
        .enumerate()
        .flat_map(|(parent, node)| node.children.iter().map(move |link| (parent, link.0)));
    links
        .filter(|link| !plan.lines.contains_key(link) && candidates.remove(&link.1))
        .map(|(_, child)| plan.nodes[child].name.to_owned())
        .collect()
}
