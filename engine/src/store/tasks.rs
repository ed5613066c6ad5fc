//! Sharing work on chunks among the cores.

use parking_lot::Mutex;

/// The chunks that a thread takes at a time. Sums are grouped by this and not by thread.
const CHUNKS_PER_TASK: usize = 16;

/// Up to this many tasks are done sooner than another thread wakes.
const TASKS_ALONE: usize = 2;

/// The results for each run of items, in order.
///
/// The calling thread starts at once and the pool's threads join in as they wake, which matters
/// when the whole job takes a tenth of a millisecond.
pub fn in_tasks<T: Send, R: Send>(items: Vec<T>, work: impl Fn(Vec<T>) -> R + Sync) -> Vec<R> {
    let count = items.len().div_ceil(CHUNKS_PER_TASK);
    let queue = Mutex::new((0..count, items.into_iter()));
    let next = || {
        let (numbers, items) = &mut *queue.lock();
        Some((numbers.next()?, items.take(CHUNKS_PER_TASK).collect()))
    };
    let results = Mutex::new(Vec::with_capacity(count));
    let drain = || {
        while let Some((number, task)) = next() {
            let result = work(task);
            results.lock().push((number, result));
        }
    };
    if count <= TASKS_ALONE {
        drain();
    } else {
        rayon::in_place_scope(|scope| {
            (1..rayon::current_num_threads().min(count / TASKS_ALONE + 1))
                .for_each(|_| scope.spawn(|_| drain()));
            drain();
        });
    }
    let mut results = results.into_inner();
    results.sort_unstable_by_key(|&(number, _)| number);
    results.into_iter().map(|(_, result)| result).collect()
}
