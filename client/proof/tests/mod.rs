//! Proofs against a fake oracle, on seeded worlds.

mod world;

use futures_util::FutureExt;

use super::{Condition, Finding, Kind, Note, Verdict, prove};
use world::{Flake, World};

fn findings(world: &mut World) -> Vec<Finding> {
    let case = world.case();
    prove(&case, world).now_or_never().expect("the fake oracle never waits")
}

/// The hunks of a `change`, by their numbers.
fn proven(finding: &Finding) -> Option<Vec<usize>> {
    let Verdict::Change(undo) = &finding.verdict else { return None };
    let mut numbers: Vec<_> = undo.iter().map(|it| world::number_of(&it.edit)).collect();
    numbers.sort_unstable();
    Some(numbers)
}

/// It passes without all these hunks, and with any one of them it does not.
fn is_sufficient_and_minimal(world: &World, undo: &[usize]) -> bool {
    let without = |left_out: &usize| Vec::from_iter(undo.iter().copied().filter(|it| it != left_out));
    world.passes(undo) && undo.iter().all(|hunk| !world.passes(&without(hunk)))
}

#[test]
fn a_steady_failure_is_proven_by_a_sufficient_and_minimal_undo() {
    for seed in 0..600 {
        let mut world = World::random(seed, 60);
        let found = findings(&mut world);
        let undo =
            proven(&found[0]).unwrap_or_else(|| panic!("seed {seed}: {:?} {:?}", found[0].verdict, found[0].notes));
        assert!(is_sufficient_and_minimal(&world, &undo), "seed {seed}: {undo:?} for {:?}", world.causes);
    }
}

#[test]
fn trials_grow_with_the_logarithm_of_the_change() {
    let mean_trials = |hunks: usize| {
        let trials = |seed| findings(&mut World::with_one_cause(seed, hunks))[0].trials;
        (0..20).map(trials).sum::<u32>() / 20
    };
    let (small, large) = (mean_trials(64), mean_trials(2048));
    assert!(large <= small + 12, "{small} trials for 64 hunks, {large} for 2,048");
}

/// Half of the worlds have no cause at all. Each kind of flake is tried at every rate.
#[test]
fn fewer_than_one_verdict_in_a_thousand_is_a_wrong_change() {
    const WORLDS: u64 = 3000;
    for flake in [Flake::EachRun, Flake::EachJvm, Flake::EachJvmAndCode, Flake::EverySecondRun] {
        let (mut wrong, mut right) = (Vec::new(), 0);
        for seed in 0..WORLDS {
            let mut world = World::random(seed, 8);
            world.flake = Some((flake, 0.02 + 0.96 * (seed / 2 % 50) as f64 / 49.0));
            if seed % 2 == 0 {
                world.causes.clear();
            }
            match proven(&findings(&mut world)[0]) {
                Some(undo) if !world.causes.is_empty() && is_sufficient_and_minimal(&world, &undo) => right += 1,
                Some(undo) => wrong.push((seed, undo, world.causes)),
                None => {}
            }
        }
        assert!((wrong.len() as u64) < WORLDS / 1000, "{flake:?}: seeds, undos and causes: {wrong:?}");
        assert!(
            right > 0 || flake == Flake::EverySecondRun,
            "{flake:?}: a rare flake must not keep every cause hidden"
        );
    }
}

#[test]
fn a_failure_that_the_base_has_too_is_not_the_change_s_even_if_half_an_undo_passes() {
    for seed in 0..100 {
        let mut world = World::with_half_a_refactoring(seed);
        world.fails_at_base = true;
        assert!(
            matches!(findings(&mut world)[0].verdict, Verdict::AlreadyFailing { test_is_new: false, .. }),
            "seed {seed}"
        );
    }
}

#[test]
fn half_a_refactoring_is_not_the_cause() {
    for (seed, is_one_member) in (0..200).flat_map(|seed| [(seed, true), (seed, false)]) {
        let mut world = World::with_half_a_refactoring(seed);
        world.halves_share_a_member = is_one_member;
        // Across members, only a nearby test can tell.
        world.has_neighbour = !is_one_member;
        assert_eq!(proven(&findings(&mut world)[0]), Some(world.causes.concat()), "seed {seed}");
    }
}

#[test]
fn a_warm_jvm_that_keeps_state_does_not_clear_the_change() {
    for seed in 0..100 {
        let mut world = World::with_one_cause(seed, 20);
        world.warm_jvm_keeps_state = true;
        assert_eq!(proven(&findings(&mut world)[0]), Some(world.causes.concat()), "seed {seed}");
    }
}

#[test]
fn a_run_that_never_started_is_no_pass() {
    for (seed, has_cause) in (0..200).flat_map(|seed| [(seed, true), (seed, false)]) {
        let mut world = World::with_one_cause(seed, 10);
        world.runs_that_start = Some(seed as u32 % 4);
        if !has_cause {
            world.causes.clear();
        }
        let found = findings(&mut world);
        assert!(matches!(found[0].verdict, Verdict::Unknown), "seed {seed}: {:?}", found[0].verdict);
    }
}

#[test]
fn a_budget_that_ends_early_gives_no_more_than_likely() {
    // The last four only record values.
    let needed = findings(&mut World::with_one_cause(1, 10))[0].trials - 4;
    let mut likely = 0;
    for budget in 0..needed {
        let mut world = World::with_one_cause(1, 10);
        world.budget = budget;
        let found = findings(&mut world);
        assert!(matches!(found[0].verdict, Verdict::Unknown | Verdict::Likely(..)), "{budget}: {:?}", found[0].verdict);
        assert!(found[0].notes.iter().any(|note| matches!(note, Note::Stopped(_))), "{budget}");
        likely += u32::from(matches!(found[0].verdict, Verdict::Likely(..)));
    }
    assert_eq!(likely, 10, "the base, the real build and the four pairs");
}

#[test]
fn the_polluter_is_found_among_the_earlier_tests() {
    for seed in 0..100 {
        let mut world = World::with_one_cause(seed, 5);
        world.causes.clear();
        world.polluter = Some(seed as usize % world::EARLIER_TESTS);
        let Verdict::Order(earlier) = &findings(&mut world)[0].verdict else { panic!("seed {seed}") };
        assert_eq!(*earlier, [world::earlier_test(seed as usize % world::EARLIER_TESTS)]);
    }
}

#[test]
fn under_a_condition_the_change_is_blamed_only_if_the_base_passes_under_it() {
    for seed in 0..200 {
        let (mut world, zone) = (World::random(seed, 20), Condition::new(Kind::Timezone, "", "Asia/Tokyo"));
        (world.fails_only_under, world.fails_at_base) = (Some(zone.clone()), seed % 2 == 0);
        let found = findings(&mut world).remove(0);
        let setting = found.setting.unwrap_or_else(|| panic!("seed {seed}: {:?} {:?}", found.verdict, found.notes));
        assert!(matches!(found.verdict, Verdict::Environment), "seed {seed}");
        assert_eq!(Vec::from_iter(setting.conditions.iter().map(|it| &it.condition)), [&zone]);
        let undo = Vec::from_iter(setting.undo.unwrap().iter().map(|it| world::number_of(&it.edit)));
        assert!(
            if world.fails_at_base { undo.is_empty() } else { is_sufficient_and_minimal(&world, &undo) },
            "seed {seed}"
        );
    }
}
