//! What the signals measured: all that the scorer sees, and all that training is given.

use std::rc::Rc;

use crate::index::MemberId;

/// A value for each suspect.
pub type Column = Vec<f32>;

#[derive(Clone)]
pub struct Matrix {
    /// One for each row.
    pub suspects: Rc<[MemberId]>,
    /// Each under its signal's name.
    pub columns: Vec<(&'static str, Rc<Column>)>,
}

/// The mean of some columns of this length.
pub fn mean<'a>(columns: impl ExactSizeIterator<Item = &'a Column>, length: usize) -> Column {
    let (mut sums, part) = (vec![0.0; length], (columns.len() as f32).recip());
    columns.for_each(|column| add(&mut sums, column, part));
    sums
}

pub fn add(sums: &mut [f32], values: &[f32], weight: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}
