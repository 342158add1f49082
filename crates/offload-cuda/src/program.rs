//! Loading a module, finding its symbols, and running its constructors and destructors.

use crate::context::PrimaryContext;
use crate::copy::{Route, Transfer};
use crate::driver::ffi::*;
use crate::driver::{is_fatal, unless};
use crate::info::Facts;
use crate::kernel::{CudaKernel, Launch};
use crate::memory::Heap;
use crate::pin::PinTable;
use crate::stream::{CudaStream, Work};
use offload_gpu::{Stream, invalid_image, load_best};
use offload_hal::{
    Error, Global, Kernel, Memory, MemoryKind, Program, Result, Shape, SymbolKind, error,
};
use offload_image::nvidia::{self, Contents};
use offload_image::source;
use offload_jit::Target;
use std::ffi::{CStr, CString, c_void};
use std::ptr;
use std::sync::Arc;

/// How much of the compiler's error log goes into a message.
const LOG_BYTES: usize = 4096;
/// A later GPU, whose name `olcc`'s LLVM may not know, gets PTX for this one.
const NEWEST_KNOWN_SM: u32 = 120;
const POINTER_BYTES: usize = size_of::<CUdeviceptr>();

/// The names that clang gives the kernel that walks a list of functions, and that list's bounds.
struct Walker {
    kernel: &'static str,
    bounds: [&'static str; 2],
}

const CONSTRUCTORS: Walker =
    Walker { kernel: nvidia::CONSTRUCTORS, bounds: ["__init_array_start", "__init_array_end"] };
/// This kernel walks its list backwards, so that too is sorted by ascending priority.
const DESTRUCTORS: Walker =
    Walker { kernel: nvidia::DESTRUCTORS, bounds: ["__fini_array_start", "__fini_array_end"] };

pub(crate) struct CudaProgram {
    heap: Arc<Heap>,
    pins: Arc<PinTable>,
    facts: Arc<Facts>,
    module: CUmodule,
    contents: Contents,
    /// The driver loads kernels lazily, and does not say that it has copied the image by then.
    _image: Vec<Chunk>,
}

/// A piece of an image, aligned for any table of an ELF file.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
struct Chunk([u8; 16]);

impl CudaProgram {
    pub(crate) fn load(
        heap: &Arc<Heap>,
        pins: &Arc<PinTable>,
        facts: &Arc<Facts>,
        image: &[u8],
    ) -> Result<Self> {
        let source = source::for_nvidia(image, facts.sm).map_err(invalid_image)?;
        let target = Target::Ptx(facts.sm.min(NEWEST_KNOWN_SM));
        let built = source.map(|source| offload_jit::compile(source, target)).transpose()?;
        let image = built.as_deref().unwrap_or(image);
        let program = load_best(nvidia::choose(image, facts.sm), |code| {
            let nvidia::Module { bytes, contents } = code.open().map_err(invalid_image)?;
            let copy = aligned_with_nul(&bytes)?;
            let module = heap.with_room(|| load_module(&heap.driver, &copy, code))?;
            let (heap, pins, facts) = (heap.clone(), pins.clone(), facts.clone());
            Ok(Self { heap, pins, facts, module, contents, _image: copy })
        })?;
        program.walk(&CONSTRUCTORS, &program.contents.constructors).map(|()| program)
    }

    fn function(&self, name: &str) -> Result<Option<CUfunction>> {
        let Ok(name) = CString::new(name) else { return Ok(None) };
        let mut function = CUfunction::default();
        self.heap.driver.enter(|cu| {
            // SAFETY: the module is loaded, and the driver writes one handle.
            let found =
                unsafe { cu.cuModuleGetFunction(&mut function, self.module, name.as_ptr()) };
            unless(CUDA_ERROR_NOT_FOUND, found.map(|()| function))
        })
    }

    /// The address of a variable that the image must have, and that must hold a pointer.
    fn pointer_variable(&self, name: &str) -> Result<usize> {
        let global = self.global(name)?.filter(|global| global.size == POINTER_BYTES);
        global.map(|global| global.address).ok_or_else(|| missing(name))
    }

    /// Calls the functions whose addresses are in `variables`, on one GPU thread, and waits. No
    /// linker has made the list of them, so it is put together here.
    fn walk(&self, walker: &Walker, variables: &[String]) -> Result {
        if variables.is_empty() {
            return Ok(());
        }
        self.heap.driver.health()?;
        let function = self.function(walker.kernel)?.ok_or_else(|| missing(walker.kernel))?;
        let list = self.heap.allocate(MemoryKind::Device, variables.len() * POINTER_BYTES)?;
        let slot = |index| list.address() + index * POINTER_BYTES;
        let bounds = [slot(0), slot(variables.len())];

        let copy = |route, to, from| Work::Copy(Transfer { to, from, size: POINTER_BYTES, route });
        let mut steps = Vec::new();
        for (index, name) in variables.iter().enumerate() {
            steps.push(copy(Route::Within, slot(index), self.pointer_variable(name)?));
        }
        for (name, bound) in walker.bounds.iter().zip(&bounds) {
            let from = ptr::from_ref(bound) as usize;
            steps.push(copy(Route::Upload, self.pointer_variable(name)?, from));
        }
        let shape =
            Shape { grid: [1; 3], group: [1; 3], dynamic_shared_bytes: 0, cooperative: false };
        steps.push(Work::Launch(Launch { function, shape, parameters: None }));

        let stream = CudaStream::new(&self.heap.driver, &self.pins)?;
        // SAFETY: `list` and `bounds` outlive the wait, which happens even after a failure.
        let issued = steps.iter().try_for_each(|step| unsafe { stream.issue(step, &[]) });
        issued.and(stream.finish(None))
    }
}

fn missing(name: &str) -> Error {
    error!(InvalidBinary, "the image has constructors or destructors, but no usable {name}")
}

/// The driver takes no length, and reads PTX up to a NUL.
fn aligned_with_nul(bytes: &[u8]) -> Result<Vec<Chunk>> {
    let count = bytes.len() / size_of::<Chunk>() + 1;
    let mut chunks = Vec::new();
    (chunks.try_reserve_exact(count))
        .map_err(|_| error!(OutOfResources, "no memory to copy {} bytes of code", bytes.len()))?;
    chunks.resize(count, Chunk::default());
    for (chunk, part) in chunks.iter_mut().zip(bytes.chunks(size_of::<Chunk>())) {
        chunk.0[..part.len()].copy_from_slice(part);
    }
    Ok(chunks)
}

fn load_module(
    context: &PrimaryContext,
    image: &[Chunk],
    code: &nvidia::Code<'_>,
) -> Result<CUmodule> {
    let mut log = vec![0u8; LOG_BYTES + 1];
    let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values: [*mut c_void; 2] =
        [log.as_mut_ptr().cast(), ptr::without_provenance_mut(LOG_BYTES)];
    let mut module = CUmodule::default();
    // SAFETY: the image has been checked to end where it says, and the log has the size given.
    let outcome = context.attempt(|cu| unsafe {
        let (options, values) = (options.as_mut_ptr(), values.as_mut_ptr());
        cu.cuModuleLoadDataEx(&mut module, image.as_ptr().cast(), 2, options, values)
    });
    outcome.map(|()| module).map_err(|failure| {
        if is_fatal(failure) {
            return context.error(failure);
        }
        let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
        let more = format!(", loading {code} with CUDA {}\n{log}", context.driver.version);
        context.driver.error(failure, more.trim_end())
    })
}

impl Program for CudaProgram {
    fn names(&self, kind: SymbolKind) -> Result<Vec<String>> {
        Ok(match kind {
            SymbolKind::Kernel => self.contents.kernel_names().map(String::from).collect(),
            SymbolKind::Variable => self.contents.variables.keys().cloned().collect(),
        })
    }

    fn kernel(&self, name: &str) -> Result<Option<Box<dyn Kernel>>> {
        let Some(declared) = self.contents.parameters.get(name) else { return Ok(None) };
        let Some(function) = self.function(name)? else { return Ok(None) };
        let is_over_aligned = self.contents.over_aligned.contains(name);
        let kernel =
            CudaKernel::new(&self.heap.driver, &self.facts, function, declared, is_over_aligned)?;
        Ok(Some(Box::new(kernel)))
    }

    fn global(&self, name: &str) -> Result<Option<Global>> {
        let Ok(name) = CString::new(name) else { return Ok(None) };
        let (mut address, mut size) = (0, 0);
        // SAFETY: the module is loaded, and the driver writes an address and a size.
        let found = self.heap.driver.enter(|cu| unsafe {
            let found =
                cu.cuModuleGetGlobal_v2(&mut address, &mut size, self.module, name.as_ptr());
            unless(CUDA_ERROR_NOT_FOUND, found)
        })?;
        // Even constant memory is the host's to write.
        Ok(found.map(|()| Global { address: address as usize, size, writable: true }))
    }

    fn has_destructors(&self) -> bool {
        !self.contents.destructors.is_empty()
    }

    fn finalize(&self) -> Result {
        let outcome = self.walk(&DESTRUCTORS, &self.contents.destructors);
        // In an exit handler the driver may have gone first, which is nobody's mistake.
        if self.heap.driver.has_exited() { Ok(()) } else { outcome }
    }

    fn may_wait_for_device(&self) -> bool {
        true
    }

    fn drop_without_waiting(self: Arc<Self>) {
        Arc::clone(&self.heap.driver.releaser).add(self);
    }
}

impl Drop for CudaProgram {
    fn drop(&mut self) {
        // SAFETY: no launch of the module is pending, and its functions are never used again.
        self.heap.driver.release(|cu| unsafe { cu.cuModuleUnload(self.module) });
    }
}
