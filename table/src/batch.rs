/// The rows of a source.
pub(crate) struct Batch {
    pub name: String,
    pub columns: Vec<String>,
    pub rows: Vec<(u64, Vec<String>)>,
}
