//! The values of many cells.

use std::borrow::Cow;

use palomino_protocol::ErrorCode;

use crate::read::{EMPTY, filled};
use crate::rule::function::Value;
use crate::store::Row;
use crate::{Cell, CellKind};

/// A value for each of some paths. An empty numeric cell is [`EMPTY`], which computes as 0.
#[derive(Clone, Debug)]
pub enum Column {
    Numbers(Vec<f64>),
    Mixed(Vec<Value>),
}

impl FromIterator<Value> for Column {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let values: Vec<_> = values.into_iter().collect();
        if values.iter().all(|value| matches!(value, Value::Number(_))) {
            return Self::Numbers(values.iter().map(Value::number).collect());
        }
        Self::Mixed(values)
    }
}

impl Value {
    /// What an empty cell of a kind reads as.
    pub(super) fn empty(kind: CellKind) -> Self {
        if kind == CellKind::Text { "".into() } else { Self::Number(EMPTY) }
    }

    /// An error in place of a number that overflowed or is undefined.
    pub(super) fn finite(self) -> Self {
        if self.number().is_finite() { self } else { Self::Error(ErrorCode::ConversionFailed) }
    }
}

impl From<Value> for Cell {
    fn from(value: Value) -> Self {
        match value {
            Value::Number(number) => Self::Number(filled(number)),
            Value::Text(text) => Self::Text((!text.is_empty()).then(|| (*text).into())),
            Value::Error(code) => Self::Error(code),
        }
    }
}

impl Column {
    pub(super) fn of(value: Value, len: usize) -> Self {
        match value {
            Value::Number(number) => Self::Numbers(vec![number; len]),
            value => Self::Mixed(vec![value; len]),
        }
    }

    pub(super) fn blank(len: usize) -> Self {
        Self::Numbers(vec![EMPTY; len])
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Mixed(values) => values.len(),
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> Value {
        match self {
            Self::Numbers(numbers) => Value::Number(numbers[row]),
            Self::Mixed(values) => values[row].clone(),
        }
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// With 0 for a text or an error.
    pub(super) fn numbers(&self) -> Cow<'_, [f64]> {
        match self {
            Self::Numbers(numbers) => Cow::Borrowed(numbers),
            Self::Mixed(values) => values.iter().map(Value::number).collect(),
        }
    }

    pub(super) fn errors(&self) -> impl Iterator<Item = (usize, ErrorCode)> + Clone {
        let values = if let Self::Mixed(values) = self { &values[..] } else { &[] };
        values.iter().enumerate().filter_map(|(row, value)| Some((row, value.error()?)))
    }

    pub(super) fn take(&self, rows: &[Row]) -> Self {
        match self {
            Self::Numbers(numbers) => {
                Self::Numbers(rows.iter().map(|&row| numbers[row as usize]).collect())
            }
            Self::Mixed(values) => rows.iter().map(|&row| values[row as usize].clone()).collect(),
        }
    }

    pub(super) fn set(&mut self, row: usize, value: Value) {
        match (&mut *self, value) {
            (Self::Numbers(numbers), Value::Number(number)) => numbers[row] = number,
            (_, value) => self.mixed()[row] = value,
        }
    }

    /// Puts the values of another column into some rows.
    pub(super) fn put(&mut self, rows: &[Row], other: &Self) {
        if let (Self::Numbers(numbers), Self::Numbers(other)) = (&mut *self, other) {
            rows.iter().zip(other).for_each(|(&row, &number)| numbers[row as usize] = number);
        } else {
            rows.iter().zip(other.values()).for_each(|(&row, value)| self.set(row as usize, value));
        }
    }

    pub(super) fn append(&mut self, other: Self) {
        match (&mut *self, other) {
            (Self::Numbers(numbers), Self::Numbers(more)) => numbers.extend(more),
            (_, other) => self.mixed().extend(other.values()),
        }
    }

    /// A rule's results as cells of a kind: 0 and "" are empty, and what is not finite is an error.
    pub(super) fn settled(mut self, kind: CellKind) -> Self {
        if let Self::Numbers(numbers) = &mut self
            && kind != CellKind::Text
            && numbers.iter().fold(true, |finite, number| finite & number.is_finite())
        {
            for number in numbers {
                *number = if *number == 0.0 { EMPTY } else { *number };
            }
            return self;
        }
        let settle =
            |value: Value| if value.is_empty() { Value::empty(kind) } else { value.finite() };
        self.values().map(settle).collect()
    }

    fn mixed(&mut self) -> &mut Vec<Value> {
        loop {
            match self {
                Self::Mixed(values) => return values,
                Self::Numbers(_) => *self = Self::Mixed(self.values().collect()),
            }
        }
    }
}
