//! What derives from `api-spec/`.

#[test]
fn files_are_current() -> anyhow::Result<()> {
    xtask::generate::run(true)
}
