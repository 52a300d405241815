//! The date and the time of day.

use jiff::civil::{Date, date};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::rules::{OF_THE_AGENT, Rules};
use super::surroundings::Surroundings;
use crate::proof::{Condition, Kind};

/// So many days ago, a date that has since passed may still have been ahead.
const DAYS_BACK: [i64; 5] = [1, 7, 35, 365, 3650];
const WITH_DAYLIGHT_SAVING: [&str; 2] = ["America/New_York", "Europe/Berlin"];

pub const RULES: Rules = Rules {
    kind: Kind::Clock,
    reported: |around| Vec::from_iter(around.there.time.map(at)),
    usual,
    relief: |around| {
        let earlier = DAYS_BACK.map(|days| now(around) - SignedDuration::from_hours(24 * days));
        let other_hours = [-6, -12].map(|hours| now(around) + SignedDuration::from_hours(hours));
        let of_base = around.base_time.filter(|&time| now(around).duration_since(time).as_hours() > 0);
        of_base.into_iter().chain(earlier).chain(other_hours).map(at).collect()
    },
    here: |machine, _| at(machine.time.unwrap_or_default()).value,
    accepts: |time| time.ends_with('Z') && time.parse::<Timestamp>().is_ok(),
    shown: |_, time| ("now".into(), time.into()),
    phrase: |_, time| format!("the time is {time}"),
    dependence: "reads the clock",
    ..OF_THE_AGENT
};

fn now(around: &Surroundings) -> Timestamp {
    around.here.time.unwrap_or_default()
}

fn at(time: Timestamp) -> Condition {
    Condition::new(Kind::Clock, "", time.strftime("%Y-%m-%dT%H:%M:%SZ"))
}

/// The ends of months, of a year and of a day, a leap day, a weekend, and the changes of daylight saving.
fn usual(around: &Surroundings) -> Vec<Vec<Condition>> {
    let zone = TimeZone::system();
    let today = zone.to_datetime(now(around)).date();
    let (year, leap_year) = (today.year() + 1, (today.year() / 4 + 1) * 4);
    let sunday = today.nth_weekday(1, jiff::civil::Weekday::Sunday).unwrap_or(today);
    let days: [(Date, i8); 8] = [
        (date(year, 1, 31), 12),
        (date(year, 3, 31), 12),
        (date(today.year(), 12, 31), 23),
        (date(year, 1, 1), 0),
        (date(leap_year, 2, 29), 12),
        (sunday, 12),
        (today, 23),
        (today, 0),
    ];
    let times = days.into_iter().filter_map(|(day, hour)| zone.to_timestamp(day.at(hour, 45, 0, 0)).ok());
    let mut settings: Vec<_> = times.chain(around.base_time).map(|time| vec![at(time)]).collect();
    for (name, zone) in WITH_DAYLIGHT_SAVING.into_iter().filter_map(|name| Some((name, TimeZone::get(name).ok()?))) {
        for change in zone.following(now(around)).take(2) {
            let around_it = [-12, 12].map(|hours| at(change.timestamp() + SignedDuration::from_hours(hours)));
            settings.extend(around_it.map(|clock| vec![clock, Condition::new(Kind::Timezone, "", name)]));
        }
    }
    settings
}
