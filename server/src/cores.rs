//! Sharing the parsing and printing of one large call between two cores.

/// Does both jobs, at once if they are `large` enough to be worth waking a thread.
///
/// `there` may run in the engine's pool, so it must not read cells, which waits for that pool.
pub fn both<A, B: Send + Default>(
    large: bool,
    here: impl FnOnce() -> A,
    there: impl FnOnce() -> B + Send,
) -> (A, B) {
    if !large {
        return (here(), there());
    }
    let mut second = B::default();
    let first = rayon::in_place_scope(|scope| {
        scope.spawn(|_| second = there());
        here()
    });
    (first, second)
}
