//! The lines that draw a hierarchy.

use palomino_client::Branch;

/// Deeper levels are drawn at this one, so that a long chain does not fill the screen.
const DEEPEST: usize = 40;

/// Labels the branches of a tree, which must be given in their order.
#[derive(Default)]
pub struct TreeLines {
    stems: Vec<&'static str>,
}

impl TreeLines {
    pub fn label(&mut self, branch: &Branch<'_>) -> String {
        let name = &branch.element.name;
        self.stems.truncate(branch.depth.clamp(1, DEEPEST) - 1);
        if branch.depth == 0 {
            return name.clone();
        }
        let (twig, stem) = if branch.is_last { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        let label = format!("{}{twig}{name}", self.stems.concat());
        self.stems.push(stem);
        label
    }
}
