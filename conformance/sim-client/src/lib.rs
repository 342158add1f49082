//! What the simulators' tests share: the C API in a handy form, a process for each test, and the
//! tests that both backends must pass alike.
//!
//! A test program names its simulator with [`simulator!`], once.

#![allow(missing_docs, reason = "only tests use this crate")]
// This drives two C APIs, with buffers and handles that the tests have just made.
#![allow(clippy::undocumented_unsafe_blocks)]
#![allow(clippy::missing_safety_doc, clippy::not_unsafe_ptr_arg_deref)]

pub mod api;
pub mod child;
pub mod sharing;

/// What the shared code must know about a simulator.
pub struct Simulated {
    /// How its library's and its own functions' names start.
    pub driver: &'static str,
    /// The variable that holds its settings.
    pub settings: &'static str,
    /// The test program's `CARGO_TARGET_TMPDIR`.
    pub temporary: &'static str,
    /// Fills [`child::folder`].
    pub build_kernels: fn(),
    pub standard_image: fn() -> Vec<u8>,
}

// SAFETY: only `simulator!` defines this symbol, with this type, and it is never written.
unsafe extern "Rust" {
    safe static SIMULATED: Simulated;
}

/// Takes a [`Simulated`], and adds the shared tests to the program.
#[macro_export]
macro_rules! simulator {
    ($simulated:expr) => {
        // SAFETY: a second definition of the name would fail the link.
        #[unsafe(no_mangle)]
        static SIMULATED: $crate::Simulated = $simulated;
        $crate::simulator!(@tests
            another_process_shares_exported_memory
            exported_memory_outlives_its_allocation_and_no_descriptor_leaks
            the_most_cooperative_groups_meet_and_one_that_faults_strands_none
            asking_about_an_address_starts_no_device
            a_held_copy_of_many_rows_takes_no_memory_for_each
        );
    };
    (@tests $($name:ident)*) => {
        mod shared {$(
            #[test]
            fn $name() {
                $crate::sharing::$name()
            }
        )*}
    };
}
