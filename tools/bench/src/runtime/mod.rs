//! What the benchmarks need of a runtime, and its two C APIs, both opened at run time.

use anyhow::Result;

/// Declares a struct with a shared library's functions, and `open` to fill it.
macro_rules! c_api {
    ($name:ident { $($function:ident($($parameter:ty),*) -> $result:ty;)* }) => {
        #[allow(non_snake_case)]
        struct $name {
            $($function: unsafe extern "C" fn($($parameter),*) -> $result,)*
        }

        impl $name {
            /// The library stays loaded for the life of the process.
            fn open(path: &std::path::Path) -> anyhow::Result<&'static Self> {
                // SAFETY: it is the library that the user named, and these are its signatures.
                unsafe {
                    let library = Box::leak(Box::new(libloading::Library::new(path)?));
                    Ok(Box::leak(Box::new(Self { $($function: *library.get(stringify!($function))?,)* })))
                }
            }
        }
    };
}

pub mod offload;
pub mod opencl;

/// A two-dimensional launch.
#[derive(Clone, Copy)]
pub struct Size {
    pub grid: [u32; 2],
    pub group: [u32; 2],
}

pub enum Argument<'a, Buffer> {
    Buffer(&'a Buffer),
    Number(i32),
}

/// Buffers are freed when dropped; kernels and queues are few, and last as long as the process.
pub trait Runtime: Sync {
    type Buffer;
    type Kernel: Send + Sync;
    type Queue: Send + Sync;
    const HAS_HOST_FUNCTIONS: bool;

    /// Compiles the kernel `run`, written in the words of `dialect.h`.
    fn build(&self, source: &str) -> Result<Self::Kernel>;
    fn bind(
        &self,
        kernel: Self::Kernel,
        arguments: Vec<Argument<Self::Buffer>>,
    ) -> Result<Self::Kernel>;
    fn allocate(&self, bytes: usize) -> Result<Self::Buffer>;
    fn upload(&self, words: &[u32]) -> Result<Self::Buffer>;
    fn download(&self, buffer: &Self::Buffer, length: usize) -> Result<Vec<u32>>;
    /// Copies `from`, or without it fills with a word, and waits.
    fn copy_or_fill(
        &self,
        to: &Self::Buffer,
        from: Option<&Self::Buffer>,
        bytes: usize,
    ) -> Result<()>;
    fn queue(&self) -> Result<Self::Queue>;
    fn launch(&self, queue: &Self::Queue, kernel: &Self::Kernel, size: Size) -> Result<()>;
    fn finish(&self, queue: &Self::Queue) -> Result<()>;
    /// Records an event, waits for it and releases it.
    fn mark_and_wait(&self, queue: &Self::Queue) -> Result<()>;
    /// Enqueues a function that does nothing.
    fn host_function(&self, queue: &Self::Queue) -> Result<()>;
}

/// A handle of either C API, both of which allow calls from any thread.
#[derive(Clone, Copy)]
pub struct Handle<T>(*mut T);

// SAFETY: see above.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: see above.
unsafe impl<T> Sync for Handle<T> {}
