//! Turns bindgen's function declarations into a table that is filled at run time.

/// A driver call that did not succeed.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    /// The function's name. A thin reference, so that an [`Outcome`] is returned in registers.
    pub call: &'static &'static str,
    /// What it returned.
    pub status: u32,
}

/// The result of driver calls, before it is put into words.
pub type Outcome<T = ()> = Result<T, Failure>;

/// What a driver's function returns.
pub trait Returned {
    /// What its caller gets for that.
    type Checked;

    /// `call` is the function's name.
    fn check(self, call: &'static &'static str) -> Self::Checked;
}

/// The status of either driver, in which zero is success.
impl Returned for u32 {
    type Checked = Outcome;

    #[inline]
    fn check(self, call: &'static &'static str) -> Outcome {
        if self == 0 { Ok(()) } else { Err(Failure { call, status: self }) }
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
#[macro_export]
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
                // One copy for all the functions, which keeps the library small.
                #[inline(never)]
                fn address(library: &libloading::Library, name: &str) -> Option<*const ()> {
                    // SAFETY: only the address is read.
                    let found = unsafe { library.get::<*const ()>(name) };
                    found.ok().map(|found| *found).filter(|address| !address.is_null())
                }
                Ok(Self {$($name: {
                    type Function = unsafe extern "C" fn($($type),*) $(-> $result)?;
                    let found = address(library, stringify!($name)).ok_or(stringify!($name))?;
                    // SAFETY: the type is the one in the vendor's header, and the library stays loaded.
                    unsafe { std::mem::transmute::<*const (), Function>(found) }
                },)*})
            }

            $(
                /// # Safety
                ///
                /// The arguments must be as the vendor's header requires.
                #[inline]
                #[allow(clippy::too_many_arguments, unused_parens)]
                pub(crate) unsafe fn $name(
                    &self,
                    $($argument: $type),*
                ) -> <($($result)?) as $crate::Returned>::Checked {
                    // SAFETY: the caller vouches for the arguments.
                    let returned = unsafe { (self.$name)($($argument),*) };
                    $crate::Returned::check(returned, &stringify!($name))
                }
            )*
        }
    };
}
