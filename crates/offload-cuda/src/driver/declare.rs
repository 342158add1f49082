//! The macros that `ffi` is written in. Each also lists what it declares, for the test that holds
//! the declarations against NVIDIA's header.

macro_rules! types {
    ($($name:ident = $type:ty;)*) => {
        $(pub(crate) type $name = $type;)*

        #[cfg(test)]
        pub(super) const TYPES: &[(&str, usize)] = &[$((stringify!($name), size_of::<$name>())),*];
    };
}

/// Declares structures, of which all zeros is a value. A field's name is its path in C, with `__`
/// for a dot. One that starts with `_` only takes up room.
macro_rules! structures {
    ($($name:ident { $($field:ident: $type:ty,)* })*) => {
        $(
            #[derive(Clone, Copy, Default)]
            #[repr(C)]
            pub(crate) struct $name {
                $(pub(crate) $field: $type,)*
            }
        )*

        /// The name and size of each, and the name, offset and size of its fields.
        #[cfg(test)]
        #[allow(clippy::type_complexity)]
        pub(super) const STRUCTURES: &[(&str, usize, &[(&str, usize, usize)])] = &[$((
            stringify!($name),
            size_of::<$name>(),
            &[$((stringify!($field), std::mem::offset_of!($name, $field), size_of::<$type>())),*],
        )),*];
    };
}

macro_rules! constants {
    ($($type:ty { $($name:ident = $value:expr,)* })*) => {
        $($(pub(crate) const $name: $type = $value;)*)*

        #[cfg(test)]
        pub(super) const CONSTANTS: &[(&str, u64)] = &[$($((stringify!($name), $name as u64),)*)*];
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

pub(super) use {constants, functions, structures, types};
