//! OpenBLAS's routines, through their Fortran names. Those take everything by address, so one call serves
//! all four types.

use crate::loader;
use crate::number::Number;
use crate::operand::Address;
use crate::status::unsupported;
use libloading::os::unix::Library;
use offload_cudalib::Result;
use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::OnceLock;

static LOADED: OnceLock<std::result::Result<OpenBlas, String>> = OnceLock::new();

/// Calls a routine for a type, as in `blas!(axpy::<T>(n, alpha, x, 1, y, 1))`. It is unsafe, and for tasks only.
macro_rules! blas {
    ($name:ident::<$type:ty>($($argument:expr),* $(,)?) $(-> $result:ty)?) => {
        std::mem::transmute::<usize, unsafe extern "C" fn($(blas!(@pointer $argument)),*) $(-> $result)?>(
            $crate::openblas::loaded().$name[<$type as $crate::number::Number>::LETTER],
        )($($crate::openblas::Argument::pointer(&$argument)),*)
    };
    (@pointer $argument:expr) => { *const std::ffi::c_void };
}

/// What Fortran takes by address.
pub trait Argument {
    fn pointer(&self) -> *const c_void {
        ptr::from_ref(self).cast()
    }
}

impl Argument for u8 {}
impl Argument for c_int {}
impl<T: Number> Argument for T {}
impl Argument for Address {
    fn pointer(&self) -> *const c_void {
        self.cast()
    }
}

macro_rules! routines {
    ($($field:ident: $names:literal,)*) => {
        /// The address of each routine, by [`Number::LETTER`].
        pub struct OpenBlas {
            $(pub $field: [usize; 4],)*
            openmp: Option<OpenMp>,
            library: Library,
        }

        impl OpenBlas {
            fn bind(library: Library) -> std::result::Result<Self, String> {
                Ok(Self { $($field: find_four(&library, $names)?,)* openmp: OpenMp::of(&library), library })
            }
        }
    };
}

routines! {
    axpy: "saxpy daxpy caxpy zaxpy",
    copy: "scopy dcopy ccopy zcopy",
    swap: "sswap dswap cswap zswap",
    scal: "sscal dscal cscal zscal",
    real_scal: "sscal dscal csscal zdscal",
    rot: "srot drot csrot zdrot",
    dotu: "sdot ddot cdotu zdotu",
    dotc: "sdot ddot cdotc zdotc",
    nrm2: "snrm2 dnrm2 scnrm2 dznrm2",
    asum: "sasum dasum scasum dzasum",
    iamax: "isamax idamax icamax izamax",
    iamin: "isamin idamin icamin izamin",
    gemv: "sgemv dgemv cgemv zgemv",
    geru: "sger dger cgeru zgeru",
    gerc: "sger dger cgerc zgerc",
    gemm: "sgemm dgemm cgemm zgemm",
    syrk: "ssyrk dsyrk csyrk zsyrk",
    trsm: "strsm dtrsm ctrsm ztrsm",
    getrf: "sgetrf dgetrf cgetrf zgetrf",
    getrs: "sgetrs dgetrs cgetrs zgetrs",
}

/// # Safety
///
/// `F` must be the function's type, or an address.
unsafe fn find<F: Copy>(library: &Library, name: &str) -> std::result::Result<F, String> {
    // SAFETY: the caller vouches for the type.
    unsafe { library.get::<F>(name) }.map(|it| *it).map_err(|_| format!("it lacks {name}"))
}

fn find_four(library: &Library, names: &str) -> std::result::Result<[usize; 4], String> {
    let mut all = [0; 4];
    for (address, name) in all.iter_mut().zip(names.split(' ')) {
        // SAFETY: it is taken as an address.
        *address = unsafe { find(library, &format!("{name}_")) }?;
    }
    Ok(all)
}

/// The runtime of an OpenBLAS that was built with OpenMP, which asks it for a count of threads at each call.
struct OpenMp {
    threads: extern "C" fn() -> c_int,
    set_threads: extern "C" fn(c_int),
}

impl OpenMp {
    fn of(library: &Library) -> Option<Self> {
        // SAFETY: these are the functions' types.
        unsafe {
            let threads = find(library, "omp_get_max_threads").ok()?;
            Some(Self { threads, set_threads: find(library, "omp_set_num_threads").ok()? })
        }
    }
}

impl OpenBlas {
    fn open() -> std::result::Result<Self, String> {
        let it = Self::bind(loader::private_copy()?)?;
        // SAFETY: these are the functions' types.
        unsafe {
            let set_threads: extern "C" fn(c_int) = find(&it.library, "openblas_set_num_threads")?;
            it.on_this_thread(|| set_threads(1));
            // A build with threads of its own has started them as it was loaded.
            if let Ok(end) = find::<extern "C" fn() -> c_int>(&it.library, "blas_thread_shutdown_")
            {
                end();
            }
        }
        Ok(it)
    }

    /// Keeps the calls of `work` from starting threads. This thread may be one of the program's, which
    /// helps while it waits, so it gets its own setting back.
    pub fn on_this_thread(&self, work: impl FnOnce()) {
        let Some(openmp) = &self.openmp else { return work() };
        let own = (openmp.threads)();
        (openmp.set_threads)(1);
        work();
        (openmp.set_threads)(own);
    }
}

/// Opens OpenBLAS if no call has.
pub fn load() -> Result {
    LOADED.get_or_init(OpenBlas::open).as_ref().map(drop).map_err(|cause| {
        unsupported(format_args!(
            "cuBLAS needs OpenBLAS, which cannot be opened ({cause}); install the package \
             libopenblas0-pthread (conda-forge's is libopenblas), or name its file in OFFLOAD_OPENBLAS"
        ))
    })
}

pub fn loaded() -> &'static OpenBlas {
    LOADED.get().and_then(|it| it.as_ref().ok()).expect("tasks are launched only after a load")
}
