//! Functions that older runtimes lack.

/// Exports a function that `dlsym` finds only from a version of the extension on. The symbol is an
/// indirect function, so the loader asks us for its address, and takes null for an answer.
macro_rules! export_since {
    ($version:literal, $symbol:ident = $function:ident) => {
        #[unsafe(no_mangle)]
        #[unsafe(naked)]
        extern "C" fn $symbol() {
            extern "C" fn resolve() -> *const () {
                if $crate::options::OPTIONS.version >= $version { $function as _ } else { std::ptr::null() }
            }
            std::arch::naked_asm!(
                concat!(".type ", stringify!($symbol), ", %gnu_indirect_function"),
                concat!(jump!(), " {}"),
                sym resolve
            )
        }
    };
}
#[cfg(target_arch = "x86_64")]
macro_rules! jump {
    () => {
        "jmp"
    };
}
#[cfg(target_arch = "aarch64")]
macro_rules! jump {
    () => {
        "b"
    };
}
