//! Keeping the elements with the greatest, least or middle values.

use palomino_protocol::ElementId;

use crate::Cell;

/// Which of the elements that pass a filter to keep. Percentages are of the sum of their values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ranking {
    /// All of them.
    All,
    /// This many of the greatest.
    Top(usize),
    /// The greatest, as many as come closest to this percentage.
    Upper(f64),
    /// The least, as many as come closest to this percentage.
    Lower(f64),
    /// Those that are neither in this upper nor in this lower percentage.
    Middle(f64, f64),
}

impl Cell {
    /// The number to rank or sort by.
    pub(crate) fn rank(&self) -> f64 {
        if let &Self::Number(Some(number)) = self { number + 0.0 } else { 0.0 }
    }
}

impl Ranking {
    /// Those that are kept, in their order.
    pub(super) fn keep(self, mut passed: Vec<(ElementId, Cell)>) -> Vec<(ElementId, Cell)> {
        let values: &Vec<_> = &passed.iter().map(|(_, value)| value.rank()).collect();
        let ordered = |sign: f64| {
            let mut order: Vec<_> = (0..values.len()).collect();
            order.sort_by(|&one, &other| (sign * values[one]).total_cmp(&(sign * values[other])));
            order
        };
        let share = |sign, percent: f64| {
            let mut remainder = values.iter().sum::<f64>() * percent / 100.0;
            let within = move |&at: &usize| {
                let taken = remainder > 0.0 && values[at] < 2.0 * remainder;
                remainder -= values[at];
                taken
            };
            ordered(sign).into_iter().take_while(within).collect::<Vec<_>>()
        };
        let (marked, keep_marked) = match self {
            Self::All => return passed,
            Self::Top(count) => (ordered(-1.0).into_iter().take(count).collect(), true),
            Self::Upper(percent) => (share(-1.0, percent), true),
            Self::Lower(percent) => (share(1.0, percent), true),
            Self::Middle(upper, lower) => ([share(-1.0, upper), share(1.0, lower)].concat(), false),
        };
        let mut kept = vec![!keep_marked; passed.len()];
        for at in marked {
            kept[at] = keep_marked;
        }
        let mut kept = kept.into_iter();
        passed.retain(|_| kept.next() == Some(true));
        passed
    }
}
