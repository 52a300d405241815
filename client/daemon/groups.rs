//! The order in which to show failures that fall into groups.

/// Places among `total` failures: the first of each group, then the second of each, and so on.
pub fn one_of_each_first<'a>(groups: impl Iterator<Item = &'a [u32]>, total: usize) -> Vec<u32> {
    let mut placed = Vec::from_iter(groups.flat_map(|failures| failures.iter().enumerate()));
    placed.sort_by_key(|&(turn, _)| turn);
    if placed.is_empty() { (0..total as u32).collect() } else { placed.into_iter().map(|(_, &index)| index).collect() }
}
