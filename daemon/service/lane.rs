//! Runs one kind of slow work on a few threads, so that it holds up neither other kinds nor the quick reads.

use std::sync::Arc;

use tokio::sync::{Semaphore, oneshot};

use crate::error::{Error, Result};

pub struct Lane {
    /// A permit for each call that is running or waiting.
    admitted: Arc<Semaphore>,
    running: Arc<Semaphore>,
    is_pooled: bool,
}

impl Lane {
    pub fn new(threads: usize, most_waiting: usize) -> Self {
        let admitted = threads.saturating_add(most_waiting).min(Semaphore::MAX_PERMITS);
        Self {
            admitted: Arc::new(Semaphore::new(admitted)),
            running: Arc::new(Semaphore::new(threads)),
            is_pooled: true,
        }
    }

    /// Each call gets a new thread. Left in the pool, each of a burst's threads would later fill caches of its own.
    pub fn for_waiting(threads: usize, most_waiting: usize) -> Self {
        Self { is_pooled: false, ..Self::new(threads, most_waiting) }
    }

    /// If the caller goes away while it waits, the work never starts.
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let overloaded = || Error::Exhausted("the daemon is overloaded; try again in a moment".into());
        let admission = self.admitted.clone().try_acquire_owned().map_err(|_| overloaded())?;
        let turn = self.running.clone().acquire_owned().await.map_err(|_| overloaded())?;
        let (reply, answer) = oneshot::channel();
        let task = move || {
            // Bound after `reply`, the permits are given back before the caller hears of a result or a panic.
            let (reply, held) = (reply, (admission, turn));
            let result = work();
            drop(held);
            _ = reply.send(result);
        };
        match self.is_pooled {
            true => drop(tokio::task::spawn_blocking(task)),
            false => drop(std::thread::Builder::new().spawn(task).map_err(|_| overloaded())?),
        }
        answer.await.unwrap_or_else(|_| Err(Error::panicked()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_costs_one_call() {
        let lane = Lane::new(1, 0);
        assert!(matches!(lane.run::<()>(|| panic!("on purpose")).await, Err(Error::Internal(_))));
        assert_eq!(lane.run(|| Ok(7)).await.unwrap(), 7);
    }
}
