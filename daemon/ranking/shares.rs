//! Turns scores into shares of suspicion.

/// The softmax: shares that sum to 1.
pub fn shares(scores: &[f32]) -> Vec<f64> {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    normalized(scores.iter().map(|score| f64::from(score - best).exp()).collect())
}

pub fn normalized(mut masses: Vec<f64>) -> Vec<f64> {
    let total: f64 = masses.iter().sum();
    masses.iter_mut().for_each(|mass| *mass /= total);
    masses
}

/// Gives one place half of all the suspicion, on top of its share of the rest. No other can then have more.
pub fn put_first(shares: &mut [f64], place: usize) {
    shares.iter_mut().for_each(|share| *share /= 2.0);
    shares[place] += 0.5;
}

/// Places from the largest share to the smallest. Ties keep their order.
pub fn best_first(shares: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..shares.len()).collect();
    order.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
    order
}
