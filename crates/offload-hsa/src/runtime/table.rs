//! Turns bindgen's function declarations into a table that is filled at run time.

use super::ffi::{HSA_STATUS_SUCCESS, hsa_status_t};
use super::{Failure, Outcome};

/// What a function returns, and what its caller gets for that.
pub(crate) trait Returned {
    type Checked;

    fn check(self, call: &'static &'static str) -> Self::Checked;
}

impl Returned for hsa_status_t {
    type Checked = Outcome;

    #[inline]
    fn check(self, call: &'static &'static str) -> Outcome {
        if self == HSA_STATUS_SUCCESS { Ok(()) } else { Err(Failure { call, status: self }) }
    }
}

macro_rules! infallible {
    ($($type:ty),*) => {$(
        impl Returned for $type {
            type Checked = Self;

            #[inline]
            fn check(self, _: &'static &'static str) -> Self {
                self
            }
        }
    )*};
}
infallible!((), u64, i64);

/// Declares a table of entry points, with a method for each.
macro_rules! functions {
    ($table:ident:
        $(pub fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)?;)*
    ) => {
        pub(crate) struct $table {
            $($name: unsafe extern "C" fn($($type),*) $(-> $result)?,)*
        }

        impl $table {
            /// Fails with the name of a function that the library lacks.
            pub(super) fn find(library: &libloading::Library) -> Result<Self, &'static str> {
                Ok(Self {$($name: {
                    // SAFETY: the type is the one in AMD's header, and the library stays loaded.
                    let found = unsafe { library.get::<Option<_>>(stringify!($name)) };
                    found.ok().and_then(|found| *found).ok_or(stringify!($name))?
                },)*})
            }

            $(
                /// # Safety
                ///
                /// The arguments must be as AMD's header requires.
                #[inline]
                #[allow(clippy::too_many_arguments, unused_parens)]
                pub(crate) unsafe fn $name(
                    &self,
                    $($argument: $type),*
                ) -> <($($result)?) as super::table::Returned>::Checked {
                    // SAFETY: the caller vouches for the arguments.
                    let returned = unsafe { (self.$name)($($argument),*) };
                    super::table::Returned::check(returned, &stringify!($name))
                }
            )*
        }
    };
}
pub(super) use functions;
