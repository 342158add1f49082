//! Tables of functions from a library that is opened at run time.

/// Declares a struct of function pointers that all return `$result`, and `load` to fill it.
macro_rules! symbols {
    ($table:ident -> $result:ty { $($name:ident($($type:ty),*);)* }) => {
        #[allow(non_snake_case)]
        struct $table {
            $($name: unsafe extern "C" fn($($type),*) -> $result,)*
        }

        impl $table {
            /// # Safety
            ///
            /// The functions must have the declared types, and the library must stay loaded.
            unsafe fn load(library: &libloading::Library) -> anyhow::Result<Self> {
                // SAFETY: by the caller's guarantee.
                Ok(unsafe { Self { $($name: *library.get(stringify!($name))?,)* } })
            }
        }
    };
}

pub(crate) use symbols;
