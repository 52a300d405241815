//! All that is set by hand and not fitted, because the known bugs hold too few such cases, or none.

use super::shares::normalized;

/// However little the evidence thinks of what a run names, the runs can still lift it.
pub const LEAST_SHARE_OF_NAMED: f64 = 0.002;

/// The first suspect's chances from which confidence is high, and medium.
pub const HIGH_CHANCE: f64 = 0.8;
pub const MEDIUM_CHANCE: f64 = 0.3;

/// The most that a first suspect gets if no reason can be given for it.
pub const UNGROUNDED: f64 = 0.1;
/// For the method that threw, in a group that is too small to be ranked.
pub const UNSTUDIED_CRASH: f64 = 0.25;
/// With half, no other method can have more than a lone one. For a crash, the fitted value puts no more faults first.
const SHARE_OF_A_SITE: f64 = 0.5;

/// If every failure points at the same methods outright, those get a part of all the suspicion on top of their share
/// of the rest.
pub fn favour_site(shares: &mut [f64], site: &[usize]) {
    let whole: f64 = site.iter().map(|&place| shares[place]).sum();
    let own = |&place: &usize| if whole > 0.0 { shares[place] / whole } else { 1.0 / site.len() as f64 };
    let gains = Vec::from_iter(site.iter().map(own));
    if !site.is_empty() {
        shares.iter_mut().for_each(|share| *share *= 1.0 - SHARE_OF_A_SITE);
    }
    site.iter().zip(gains).for_each(|(&place, gain)| shares[place] += SHARE_OF_A_SITE * gain);
}

/// A test's request leads to its handler first, which says little if that has no logic and only passes the work on.
pub fn pass_on(shares: &mut [f64], handler: usize, workers: &[usize]) {
    let (passed, whole) = (shares[handler] / 2.0, workers.iter().map(|&place| shares[place]).sum::<f64>());
    if whole > 0.0 {
        shares[handler] -= passed;
        workers.iter().for_each(|&place| shares[place] *= 1.0 + passed / whole);
    }
}

/// A method that every run names alone is favoured as a site is.
pub fn put_first_if_unanimous(shares: &mut [f64], mut choices: impl Iterator<Item = Option<usize>>) {
    let place = choices.next().flatten().filter(|&first| choices.all(|other| other == Some(first)));
    favour_site(shares, place.as_slice());
}

/// The others keep their order, but none passes the first.
pub fn keep_first(shares: &mut [f64]) {
    let (first, best) = (shares[0], shares.iter().copied().fold(f64::MIN_POSITIVE, f64::max));
    shares[1..].iter_mut().for_each(|share| *share = (*share * first / best).min(first));
}

/// What the written methods keep when none of them was running as a start-up failed or the stack overflowed.
pub const LEFT_TO_BYSTANDERS: f64 = 0.1;

/// More groups than this are more likely one deep fault, seen through many tests. Those are then joined that have
/// the overall first suspect among their leading ones.
pub const BELIEVABLE_CAUSES: usize = 3;
pub const LEADING_SUSPECTS: usize = 3;

/// Even odds that the groups are real or that there is one cause after all. Each group counts by its size.
pub fn mix_causes<'a>(mut as_one: Vec<f64>, causes: impl Iterator<Item = (usize, &'a [f64])> + Clone) -> Vec<f64> {
    let whole: usize = causes.clone().map(|(size, _)| size).sum();
    for (size, shares) in causes {
        as_one.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share * size as f64 / whole as f64);
    }
    as_one
}

/// For runs that have read the code and explain the failure by it.
pub mod judgement {
    /// What a judgement leaves to the evidence: little enough that a judge's first name always comes first.
    pub const LEFT_TO_EVIDENCE: f64 = 0.2;
    /// From this chance up, the evidence's first suspect yields only to judges that agree. One may have been lucky.
    pub const GOOD_EVIDENCE: f64 = 0.5;
    /// A method is read if so many of its lines were shown together.
    pub const LINES_TO_READ: usize = 3;
    pub const MOST_LINES: usize = 3;

    /// Each name of an answer has a third of the share of the one before.
    pub fn shares_by_order(names: usize) -> Vec<f64> {
        super::normalized((0..names as i32).map(|place| 3.0_f64.powi(-place)).collect())
    }
}

/// What a proof leaves to all the other suspects.
pub const LEFT_BY_A_PROOF: f64 = 0.01;
/// The scores are fitted on tests that fail every time. For any other, none may reach high confidence.
pub const LEFT_BY_A_FLAKE: f64 = 0.4;

/// The share of all the new code that proven changes call, and that of each proven change.
pub fn proven_shares(proven: usize, call_new_code: bool) -> (f64, f64) {
    let each = (1.0 - LEFT_BY_A_PROOF) / (proven as f64 + if call_new_code { 0.8 } else { 0.0 });
    (if call_new_code { 0.8 * each } else { 0.0 }, each)
}

/// Which lines of a suspect to read first, beside the fitted weights.
pub mod lines {
    /// It multiplies a changed line's odds. A seeded fault is always on one, so a fit would know no bound.
    pub const CHANGED: f64 = 100.0;
    /// Against the likeliest line.
    pub const STANDS_OUT: f64 = 0.4;
}

/// How doubtful it is that a test got somewhere: the sum of these along the way. Each 100 divides the odds by e.
pub mod doubt {
    /// A field or helper that code names, and a member's class.
    pub const NAME: u32 = 10;
    pub const CALL: u32 = 25;
    pub const EARLIER_STATEMENT: u32 = 40;
    pub const NAMED_CLASS: u32 = 50;
    /// From a class to its fields and constructors.
    pub const STATE: u32 = 70;
    /// From a class to what a framework may call.
    pub const CALLBACK: u32 = 110;
    /// What a framework applies to every test.
    pub const AMBIENT: u32 = 150;
    pub const MOST: u32 = 450;

    /// For a call with several possible targets.
    pub fn among(rivals: u32) -> u32 {
        (25.0 * f64::from(rivals.max(1)).ln()) as u32
    }
}

/// The odds of suspects that are not ranked methods. All the ranked methods together have 1. Each kind of an edit's ties
/// is raised to a fitted power.
pub mod odds {
    /// That a lead's odds are misplaced, and the cause is nothing that is listed.
    pub const NONE_OF_THESE: f64 = 0.08;
    /// It may be wrong itself, or expose an old bug.
    pub const NEW_FAILING_TEST: f64 = 0.15;

    // An edit's nature, against one that replaces code.
    pub const COSMETIC: f64 = 0.000_01;
    pub const IMPORTS: f64 = 0.005;
    pub const ADDITION: f64 = 0.5;
    pub const SWAP: f64 = 2.5;
    pub const OVERWRITTEN: f64 = 0.5;
    pub const TEST_CODE: f64 = 0.6;
    pub const NOT_AFTER_THE_TEST: f64 = 0.4;
    /// What each edit of a place adds, beyond the likeliest.
    pub const FURTHER_EDIT: f64 = 0.3;

    // Whether the test gets there.
    pub const OTHER_MODULE: f64 = 0.02;
    pub const NOT_RUN: f64 = 0.03;
    pub const UNREACHED: f64 = 0.3;
    pub const LINE_ON_TRACE: f64 = 3.0;

    // What the failure says.
    pub const LOST_THE_EXPECTED: f64 = 25.0;
    pub const GAINED_THE_ACTUAL: f64 = 15.0;
    pub const IN_MESSAGE: f64 = 8.0;
    pub const LOST_THE_ASKED: f64 = 5.0;
    pub const HOLDS_A_VALUE: f64 = 6.0;
    pub const HOLDS_A_NAME: f64 = 2.5;
    pub const IN_STEP: f64 = 4.0;
    pub const CONCERN: f64 = 6.0;
    pub const NAMED: f64 = 3.0;
    pub const CLASS_NAMED: f64 = 1.5;
    pub const RESOURCE_NAMED: f64 = 6.0;
    pub const LIBRARY_IN_FAILURE: f64 = 3.0;
    pub const LINKAGE_ERROR: f64 = 10.0;
    pub const DOWNGRADE: f64 = 3.0;
    pub const LIBRARY_REMOVED: f64 = 6.0;
    /// A key or file that code still asks for is gone.
    pub const DANGLING: f64 = 10.0;
    pub const NEW_EXPECTATION: f64 = 5.0;

    /// With no change needed.
    pub mod pointed {
        pub const SPOT: f64 = 3.0;
        pub const MEMBER: f64 = 1.5;
        /// The top frame in a file that is not indexed, of main code and of a test.
        pub const FRAME: f64 = 1.5;
        pub const TEST_FRAME: f64 = 0.1;
        pub const BEAN: f64 = 1.0;
        pub const KEY: f64 = 1.0;
        pub const VALUE: f64 = 0.6;
        /// These two are times the reader's share.
        pub const READ: f64 = 0.2;
        pub const READ_VALUE: f64 = 1.2;
        /// Times those of the methods and the edits.
        pub const SETTING: f64 = 1.5;
    }

    /// The ties of an edit to a failure with no test.
    pub mod step {
        pub const OWN_LINE: f64 = 1.5;
        pub const WROTE_THE_LINE: f64 = 20.0;
        pub const SAME_FILE: f64 = 2.0;
        pub const BUILD_FILE: f64 = 1.6;
        pub const ANNOTATION: f64 = 25.0;
        /// It declared a name that the compiler misses, or another on the error's line.
        pub const MISSED: f64 = 40.0;
        pub const ON_THE_LINE: f64 = 7.0;
        /// These two are factors of those.
        pub const IN_THE_CLASS: f64 = 4.0;
        pub const ADDED: f64 = 0.4;
    }

    pub fn of_doubt(doubt: u32) -> f64 {
        UNREACHED + 12.0 * (-f64::from(doubt) / 100.0).exp()
    }

    /// A commit's risk grows more slowly than its size, so each edit of a large one has less.
    pub fn in_commit_of(edits: f64) -> f64 {
        edits.max(1.0).powf(-0.7)
    }

    /// Among many terms, one will match by chance.
    pub fn diluted(terms: usize) -> f64 {
        (terms as f64 / 3.0).max(1.0).powf(-0.75)
    }

    /// `edits` is how many lost or gained it.
    pub fn of_term(is_common: bool, edits: f64) -> f64 {
        (if is_common { 0.3 } else { 1.0 }) / edits.sqrt()
    }

    pub fn of_likeness(against_best: f64) -> f64 {
        1.0 + 5.0 * against_best * against_best
    }

    pub fn beside_new_test(ties: f64) -> f64 {
        NEW_FAILING_TEST * ties / (ties + 30.0)
    }

    pub fn of_pointer(odds: f64) -> f64 {
        1.0 + 6.0 * odds
    }

    /// For a changed method, by its share of the evidence against a usual one. No share rules it out.
    pub fn of_share(share: f64) -> f64 {
        (share + 0.000_01) / 0.003
    }

    pub fn of_size(lines: usize) -> f64 {
        1.0 + lines as f64 / 2.0
    }

    /// One line came, went or was replaced, and nothing else. That is seldom done for tidiness.
    pub fn of_slip(lines: usize) -> f64 {
        if (1..=2).contains(&lines) { std::f64::consts::E } else { 1.0 }
    }

    pub fn of_turns(turns: usize, usual: f64) -> f64 {
        (1.0 + turns as f64) / (1.0 + usual)
    }

    /// How much each tie counts. The first is whether the test gets there. Of the others, those that lift often repeat
    /// each other, so each counts for less than a stronger one.
    pub fn part_of_tie(place: usize, factors: impl Iterator<Item = f64> + Clone) -> f64 {
        let own = factors.clone().nth(place).filter(|&factor| place > 0 && factor > 1.0);
        let is_ahead = |&(at, factor): &(usize, f64)| own.is_some_and(|own| (factor, place) > (own, at));
        0.7_f64.powi(factors.enumerate().skip(1).filter(is_ahead).count() as i32)
    }

    /// One cause must fit every failure, and each of several need fit only its own.
    pub fn across_failures(strengths: impl Iterator<Item = f64> + Clone) -> f64 {
        let count = strengths.clone().count().max(1) as f64;
        0.8 * (strengths.clone().map(f64::ln).sum::<f64>() / count).exp() + 0.2 * strengths.sum::<f64>() / count
    }
}
