//! Affinity masks.

/// The cores that a thread may run on.
#[derive(Clone)]
pub struct CpuSet(Vec<libc::c_ulong>);

impl CpuSet {
    /// Enough for the largest machine that Linux can be configured for.
    const MAX_CPUS: usize = 8192;

    /// The cores of the process's first thread. The caller's own mask would mislead: runtimes such
    /// as OpenMP pin each of their threads to one core.
    pub fn of_process() -> Option<Self> {
        let mut words = vec![0; Self::MAX_CPUS / libc::c_ulong::BITS as usize];
        let bytes = size_of_val(words.as_slice());
        // SAFETY: the kernel writes at most `bytes` bytes, which `words` holds.
        let status =
            unsafe { libc::sched_getaffinity(libc::getpid(), bytes, words.as_mut_ptr().cast()) };
        (status == 0).then_some(Self(words))
    }

    /// How many cores there are.
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Lets the calling thread run on these cores. If they have gone, it stays where it is.
    pub(crate) fn enter(&self) {
        // SAFETY: the kernel reads exactly the bytes of the vector.
        unsafe {
            libc::sched_setaffinity(0, size_of_val(self.0.as_slice()), self.0.as_ptr().cast())
        };
    }
}
