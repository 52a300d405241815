//! What the signals measured: all that the scorer sees, and all that training is given.

use std::rc::Rc;

use crate::index::MemberId;

/// A value for each suspect.
pub type Column = Vec<f32>;

#[derive(Clone)]
pub struct Matrix {
    /// One for each row. `None` for a suspect that is no member.
    pub suspects: Rc<[Option<MemberId>]>,
    /// Each under its signal's name.
    pub columns: Vec<(&'static str, Rc<Column>)>,
}

impl Matrix {
    /// 0 for a signal that it lacks.
    pub fn value(&self, signal: &str, row: usize) -> f32 {
        self.columns.iter().find(|(name, _)| *name == signal).map_or(0.0, |(_, values)| values[row])
    }
}

/// The mean of some columns of this length, each counted so many times.
pub fn mean<'a>(columns: impl Iterator<Item = (usize, &'a Column)> + Clone, length: usize) -> Column {
    let (mut sums, whole) = (vec![0.0; length], columns.clone().map(|(count, _)| count).sum::<usize>());
    columns.for_each(|(count, column)| add(&mut sums, column, count as f32 / whole as f32));
    sums
}

pub fn add(sums: &mut [f32], values: &[f32], weight: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}
