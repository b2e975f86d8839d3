#[derive(Default)]
pub(super) struct Index {}

impl Index {
    pub fn held_bytes(&self) -> u64 {
        0
    }
}
