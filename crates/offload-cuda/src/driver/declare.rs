//! The macros that `ffi` is written in. Each also lists what it declares, for the test that holds
//! the declarations against NVIDIA's header.

macro_rules! types {
    ($($name:ident = $type:ty;)*) => {
        $(pub(crate) type $name = $type;)*

        #[cfg(test)]
        pub(super) const TYPES: &[(&str, usize)] = &[$((stringify!($name), size_of::<$name>())),*];
    };
}

macro_rules! constants {
    ($($type:ty { $($name:ident = $value:literal,)* })*) => {
        $($(pub(crate) const $name: $type = $value;)*)*

        #[cfg(test)]
        pub(super) const CONSTANTS: &[(&str, u64)] = &[$($((stringify!($name), $value),)*)*];
    };
}

/// Declares the table of entry points, with a method for each that returns an `Outcome`. A function
/// marked `since` is used only from that driver version on, and otherwise fails as unsupported.
macro_rules! functions {
    ($($(#[since = $since:literal])? fn $name:ident($($argument:ident: $type:ty),* $(,)?);)*) => {
        pub(crate) struct Functions {
            $($name: unsafe extern "C" fn($($type),*) -> CUresult,)*
        }

        impl Functions {
            /// Fails with the name of a function that every supported driver has and this one lacks.
            pub(super) fn find(library: &Library, version: Version) -> Result<Self, &'static str> {
                Ok(Self {$($name: {
                    extern "C" fn absent($(_: $type),*) -> CUresult {
                        CUDA_ERROR_NOT_SUPPORTED
                    }
                    let since: &[c_int] = &[$($since)?];
                    // SAFETY: the type is the one in NVIDIA's header, and the library stays loaded.
                    let found = unsafe { library.get(concat!(stringify!($name), "\0").as_bytes()) };
                    match (found, since) {
                        (Ok(function), _) if since.iter().all(|&since| version.0 >= since) => {
                            *function
                        }
                        (_, [_, ..]) => absent,
                        (_, []) => return Err(stringify!($name)),
                    }
                },)*})
            }

            $(
                /// # Safety
                ///
                /// The arguments must be as NVIDIA's manual requires.
                #[inline]
                #[allow(clippy::too_many_arguments)]
                pub(crate) unsafe fn $name(&self, $($argument: $type),*) -> Outcome {
                    // SAFETY: the caller vouches for the arguments.
                    match unsafe { (self.$name)($($argument),*) } {
                        CUDA_SUCCESS => Ok(()),
                        status => Err(Failure { call: &stringify!($name), status }),
                    }
                }
            )*
        }

        #[cfg(test)]
        pub(super) const FUNCTIONS: &[(&str, &[&str])] =
            &[$((stringify!($name), &[$(stringify!($type)),*])),*];
    };
}

pub(super) use {constants, functions, types};
