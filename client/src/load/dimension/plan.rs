//! The dimension as it will be, worked out in full before anything is written.

use foldhash::{HashMap, HashSet};
use palomino_protocol::ElementType;

use super::wanted::Wanted;
use super::{Mode, Options};
use crate::error::refuse;
use crate::load::loss::AtStake;
use crate::nearest::hint;
use crate::{Element, Elements, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Removal {
    /// By `--mode delete`.
    Deleted,
    /// By `--mode force-add`; a new element takes its name.
    Replaced,
    /// Because the source no longer holds it.
    Pruned,
}

pub(super) struct Node<'a> {
    pub(super) name: &'a str,
    /// The element as it is now, unless it is new.
    pub(super) old: Option<&'a Element>,
    pub(super) removal: Option<Removal>,
    pub(super) kind: ElementType,
    /// Nodes, with their weights.
    pub(super) children: Vec<(usize, f64)>,
    /// Whether its cells will hold text.
    pub(super) textual: bool,
}

pub(super) struct Plan<'a> {
    pub(super) wanted: &'a Wanted,
    pub(super) existing: &'a Elements,
    /// The existing elements in their order, then the new ones in theirs.
    pub(super) nodes: Vec<Node<'a>>,
    /// The node of each wanted element that will exist.
    pub(super) node_of: Vec<Option<usize>>,
    /// The nodes that will exist, children before their parents.
    pub(super) upwards: Vec<usize>,
    /// The line of each link that the source holds.
    pub(super) lines: HashMap<(usize, usize), u64>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        wanted: &'a Wanted,
        existing: &'a Elements,
        options: &'a Options,
    ) -> Result<Self> {
        let node = |old: &'a Element| Node {
            old: Some(old),
            removal: options.prune.then_some(Removal::Pruned),
            kind: old.kind,
            children: old_children(existing, old).collect(),
            ..Node::new(&old.name)
        };
        let mut plan = Self {
            wanted,
            existing,
            nodes: existing.iter().map(node).collect(),
            node_of: vec![None; wanted.elements.len()],
            upwards: Vec::new(),
            lines: HashMap::default(),
        };
        plan.place_elements()?;
        let top = options.top.as_deref().map(|name| plan.place_top(name));
        plan.place_links(options.prune || options.prune_links, top);
        plan.settle_types()?;
        if let Some(top) = top {
            plan.link_roots(top);
            plan.settle_types()?;
        }
        plan.refuse_hidden_children()?;
        Ok(plan)
    }

    fn place_elements(&mut self) -> Result<()> {
        let (wanted, existing) = (self.wanted, self.existing);
        let mut order: Vec<usize> = (0..wanted.elements.len()).collect();
        order.sort_by_key(|&index| wanted.elements[index].position.unwrap_or(u32::MAX));
        for index in order {
            let element = &wanted.elements[index];
            let (name, dimension) = (&element.name, existing.dimension());
            let node = match (element.traits.mode, existing.index_of(name)) {
                (Mode::Add, Some(_)) => refuse!(
                    "{}: '{name}' exists in {dimension} already, which --mode add does not allow",
                    wanted.at(element.line)
                ),
                (Mode::Update, None) => refuse!(
                    "{}: --mode update needs '{name}' to exist in {dimension}{}",
                    wanted.at(element.line),
                    hint(name, existing.names())
                ),
                (Mode::Delete, None) => continue,
                (Mode::Delete, Some(node)) => {
                    self.nodes[node].removal = Some(Removal::Deleted);
                    continue;
                }
                (Mode::ForceAdd, Some(node)) => {
                    self.nodes[node].removal = Some(Removal::Replaced);
                    self.add(name)
                }
                (_, Some(node)) => node,
                (_, None) => self.add(name),
            };
            self.nodes[node].removal = None;
            self.nodes[node].kind = element.traits.kind.unwrap_or(self.nodes[node].kind);
            self.node_of[index] = Some(node);
        }
        Ok(())
    }

    fn add(&mut self, name: &'a str) -> usize {
        self.nodes.push(Node::new(name));
        self.nodes.len() - 1
    }

    fn place_top(&mut self, name: &'a str) -> usize {
        let named = self.wanted.find(name).and_then(|index| self.node_of[index]);
        let top = named.or_else(|| self.existing.index_of(name)).unwrap_or_else(|| self.add(name));
        self.nodes[top].removal = None;
        top
    }

    fn place_links(&mut self, prune: bool, top: Option<usize>) {
        let mut places: HashMap<(usize, usize), usize> = HashMap::default();
        for (parent, node) in self.nodes.iter().enumerate() {
            places.extend(node.children.iter().zip(0..).map(|(link, at)| ((parent, link.0), at)));
        }
        self.lines.reserve(self.wanted.links.len());
        for link in &self.wanted.links {
            let (Some(parent), Some(child)) = (self.node_of[link.parent], self.node_of[link.child])
            else {
                continue;
            };
            self.lines.insert((parent, child), link.line);
            let children = &mut self.nodes[parent].children;
            match places.get(&(parent, child)) {
                Some(&at) => children[at].1 = link.weight.unwrap_or(children[at].1),
                None => children.push((child, link.weight.unwrap_or(1.0))),
            }
        }
        let stays: Vec<bool> = self.nodes.iter().map(|node| node.removal.is_none()).collect();
        for (parent, node) in self.nodes.iter_mut().enumerate() {
            let keeps_all = !prune || Some(parent) == top;
            node.children.retain(|&(child, _)| {
                stays[parent]
                    && stays[child]
                    && (keeps_all || self.lines.contains_key(&(parent, child)))
            });
        }
    }

    /// A former root that has found another parent leaves the top, or it would count twice.
    fn link_roots(&mut self, top: usize) {
        let mut children = std::mem::take(&mut self.nodes[top].children);
        let mut placed: HashSet<usize> =
            self.nodes.iter().flat_map(|node| &node.children).map(|link| link.0).collect();
        children
            .retain(|link| !placed.contains(&link.0) || self.lines.contains_key(&(top, link.0)));
        placed.extend(children.iter().map(|link| link.0).chain([top]));
        let roots = self.nodes.iter().enumerate().filter(|(index, node)| {
            node.removal.is_none() && !node.textual && !placed.contains(index)
        });
        children.extend(roots.map(|(index, _)| (index, 1.0)));
        self.nodes[top].children = children;
    }

    fn settle_types(&mut self) -> Result<()> {
        self.upwards = self.children_first()?;
        for &index in &self.upwards {
            let textual = self.nodes[index].children.iter().any(|link| self.nodes[link.0].textual);
            let node = &mut self.nodes[index];
            if !node.children.is_empty() {
                node.kind = ElementType::Consolidated;
            } else if node.kind == ElementType::Consolidated {
                node.kind = ElementType::Numeric;
            }
            node.textual = textual || node.kind == ElementType::Text;
        }
        Ok(())
    }

    fn children_first(&self) -> Result<Vec<usize>> {
        let (mut seen, mut on_way) = (vec![false; self.nodes.len()], vec![false; self.nodes.len()]);
        let (mut order, mut way) = (Vec::new(), Vec::new());
        for start in (0..self.nodes.len()).filter(|&it| self.nodes[it].removal.is_none()) {
            if !std::mem::replace(&mut seen[start], true) {
                way.push((start, self.nodes[start].children.iter()));
            }
            while let Some((node, children)) = way.last_mut() {
                on_way[*node] = true;
                match children.next() {
                    Some(&(child, _)) if on_way[child] => {
                        let cycle = way.iter().map(|step| step.0).skip_while(|&it| it != child);
                        refuse!("{}", self.describe_cycle(&cycle.collect::<Vec<_>>()));
                    }
                    Some(&(child, _)) if !seen[child] => {
                        seen[child] = true;
                        way.push((child, self.nodes[child].children.iter()));
                    }
                    Some(_) => {}
                    None => {
                        on_way[*node] = false;
                        order.push(*node);
                        way.pop();
                    }
                }
            }
        }
        Ok(order)
    }

    fn describe_cycle(&self, cycle: &[usize]) -> String {
        let mut steps = vec![format!("'{}'", self.nodes[cycle[0]].name)];
        for (&parent, &child) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
            let line = self.lines.get(&(parent, child));
            let origin = line.map_or("on the server".to_owned(), |line| format!("line {line}"));
            steps.push(format!("'{}' ({origin})", self.nodes[child].name));
        }
        format!("{}: these links make a cycle: {}", self.wanted.source, steps.join(" > "))
    }

    /// Children are sent as a whole list, which would drop any that this user cannot see.
    fn refuse_hidden_children(&self) -> Result<()> {
        for node in self.nodes.iter().filter(|node| self.is_relinked(node)) {
            let visible = |old: &Element| old_children(self.existing, old).count();
            if node.old.is_some_and(|old| visible(old) < old.children.len()) {
                refuse!("'{}' has children that this user may not see", node.name);
            }
        }
        Ok(())
    }

    /// Whether a node that stays gets other children or weights than it has.
    pub(super) fn is_relinked(&self, node: &Node<'_>) -> bool {
        let old = node.old.into_iter().flat_map(|old| old_children(self.existing, old));
        let printed = |link: (usize, f64)| (link.0, as_printed(link.1));
        node.removal.is_none() && !old.eq(node.children.iter().copied().map(printed))
    }

    pub(super) fn at_stake(&self) -> AtStake {
        let mut stake = AtStake::default();
        for (node, old) in self.nodes.iter().zip(self.existing.iter()) {
            if node.removal.is_some() {
                stake.deleted.push(old.id);
            } else if old.kind == ElementType::Numeric && node.kind != ElementType::Numeric {
                stake.numbers.push(old.id);
            } else if self.existing.is_textual(old.id) && !node.textual {
                stake.texts.push(old.id);
            }
        }
        stake
    }

    /// Whether the element of this name goes because a mode says so in so many words.
    pub(super) fn is_removed_by_mode(&self, element: &str) -> bool {
        let node = self.existing.index_of(element).map(|index| &self.nodes[index]);
        node.is_some_and(|node| matches!(node.removal, Some(Removal::Deleted | Removal::Replaced)))
    }
}

impl<'a> Node<'a> {
    fn new(name: &'a str) -> Self {
        let kind = ElementType::Numeric;
        Self { name, old: None, removal: None, kind, children: Vec::new(), textual: false }
    }
}

pub(super) fn old_children<'a>(
    existing: &'a Elements,
    parent: &'a Element,
) -> impl Iterator<Item = (usize, f64)> + 'a {
    parent.children.iter().filter_map(|&(id, weight)| Some((existing.index_of_id(id)?, weight)))
}

/// A number as it comes back from the server, which prints 15 digits.
pub(super) fn as_printed(number: f64) -> f64 {
    if number == f64::from(number as i32) {
        return number;
    }
    palomino_protocol::number::format(number).parse().unwrap_or(number)
}
