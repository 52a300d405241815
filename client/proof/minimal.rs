//! Cuts a set down to one that needs every item. Hunks and polluting tests are such sets.

use anyhow::Result;

use super::pool::{union, without};

/// Sets are places among the items, in order.
pub trait Question {
    async fn holds(&mut self, set: &[usize]) -> Result<bool>;

    /// Adds what the set cannot be tried without. Gives the larger set, and whether that holds.
    async fn holds_with_more(&mut self, set: Vec<usize>) -> Result<(bool, Vec<usize>)> {
        Ok((self.holds(&set).await?, set))
    }
}

/// All `count` items together hold, and none do not. The likeliest come first, which makes the search shorter.
pub async fn minimal(count: usize, question: &mut impl Question) -> Result<Vec<usize>> {
    let mut best: Vec<_> = (0..count).collect();
    let (mut needed, mut rest) = (Vec::new(), best.clone());
    // The last sets that held and that did not.
    let (mut enough, mut too_little) = (best.clone(), Vec::new());
    // The shortest start of the rest that is enough ends in an item that is needed.
    while best.len() > 1 && !rest.is_empty() {
        let (mut low, mut high) = (0, rest.len());
        while high - low > 1 {
            let middle = low.midpoint(high).min(4 * low + 1);
            match question.holds_with_more(union(&rest[..middle], &needed)).await? {
                (true, set) => (high, best, enough) = (middle, smaller(set.clone(), best), set),
                (false, set) => (low, too_little) = (middle, set),
            }
        }
        // Or that item only brought one along, which it may not do in other company.
        needed = union(&union(&needed, &rest[low..high]), &without(&enough, &too_little));
        rest = without(&rest[..low], &needed);
        match question.holds_with_more(needed.clone()).await? {
            (true, set) => {
                best = smaller(set, best);
                break;
            }
            (false, set) => too_little = set,
        }
    }
    without_spare(best, question).await
}

/// The same, where it is not known whether all of them hold. `None` if they do not, or there are none.
pub async fn minimal_if_all_hold(count: usize, question: &mut impl Question) -> Result<Option<Vec<usize>>> {
    if count == 0 || !question.holds(&Vec::from_iter(0..count)).await? {
        return Ok(None);
    }
    minimal(count, question).await.map(Some)
}

fn smaller(new: Vec<usize>, old: Vec<usize>) -> Vec<usize> {
    if new.len() < old.len() { new } else { old }
}

/// Delta debugging: leaves out ever smaller pieces, until no single item can go.
async fn without_spare(mut set: Vec<usize>, question: &mut impl Question) -> Result<Vec<usize>> {
    let mut size = set.len() / 2;
    while size > 0 && set.len() > 1 {
        let (before, mut end) = (set.len(), set.len());
        while end > 0 && set.len() > 1 {
            let start = end.saturating_sub(size);
            let fewer = [&set[..start], &set[end..]].concat();
            if !fewer.is_empty() && question.holds(&fewer).await? {
                set = fewer;
            }
            end = start;
        }
        size = if size == 1 && set.len() < before { 1 } else { size / 2 };
    }
    Ok(set)
}
