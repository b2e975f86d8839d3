//! Whether the answer under way may show the program's data: the contents of strings, primitive values and map keys.

use std::cell::Cell;

thread_local! {
    static IS_WITHHOLDING: Cell<bool> = const { Cell::new(false) };
}

#[inline]
pub fn is_withholding() -> bool {
    IS_WITHHOLDING.get()
}

/// Does `work` without the data. Other answers, which run while it pauses, are not affected.
pub async fn withholding_if<T>(withholds: bool, work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    std::future::poll_fn(|context| {
        let before = IS_WITHHOLDING.replace(withholds || is_withholding());
        let progress = work.as_mut().poll(context);
        IS_WITHHOLDING.set(before);
        progress
    })
    .await
}
