//! Loading a code object, finding its symbols, and running its constructors and destructors.

use crate::copy::Span;
use crate::gpu::{Gpu, NAP};
use crate::kernel::HsaKernel;
use crate::runtime::ffi::*;
use crate::runtime::{Outcome, Plain, ask};
use crate::stream::{HsaStream, Work};
use crate::{fault, output};
use offload_gpu::{Stream, invalid_image, load_best};
use offload_hal::{Global, Kernel, Program, Result, Shape, SymbolKind, error};
use offload_image::amd::{self, CONSTRUCTORS, DESTRUCTORS};
use offload_image::source;
use offload_jit::Target;
use offload_sync::{CpuSet, Pool, Spin};
use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::{Arc, OnceLock};
use std::{mem, ptr};

pub(crate) struct HsaProgram {
    gpu: Arc<Gpu>,
    kernels: BTreeMap<String, Arc<amd::Kernel>>,
    variables: Vec<String>,
    /// The bytes outlive the reader, and that the executable. A handle is 0 until it is made.
    executable: hsa_executable_t,
    reader: hsa_code_object_reader_t,
    bytes: Vec<u8>,
}

impl HsaProgram {
    pub(crate) fn load(gpu: &Arc<Gpu>, image: &[u8]) -> Result<Self> {
        let isas = &gpu.facts.isas;
        let source = source::for_amd(image, isas).map_err(invalid_image)?;
        let compile = |(source, own): (_, &amd::Arch)| {
            offload_jit::compile(source, Target::Amd(&own.to_string()))
        };
        let built = source.zip(isas.first()).map(compile).transpose()?;
        let image = built.as_deref().unwrap_or(image);
        let mut program = load_best(amd::choose(image, isas), |it| Self::load_code(gpu, it))?;
        program.connect_output()?;
        program.run(CONSTRUCTORS).map(|()| program)
    }

    fn load_code(gpu: &Arc<Gpu>, code: &amd::Code<'_>) -> Result<Self> {
        let kernels = code.open().map_err(invalid_image)?;
        let (mut bytes, size) = (Vec::new(), code.bytes.len());
        (bytes.try_reserve_exact(size))
            .map_err(|_| error!(OutOfResources, "no memory to copy {size} bytes of code"))?;
        bytes.extend_from_slice(code.bytes);
        let mut program = Self {
            gpu: Arc::clone(gpu),
            kernels: kernels.into_iter().map(|(name, kernel)| (name, Arc::new(kernel))).collect(),
            variables: code.variables().map_err(invalid_image)?.into_keys().collect(),
            executable: hsa_executable_t { handle: 0 },
            reader: hsa_code_object_reader_t { handle: 0 },
            bytes,
        };
        let (version, runtime) = (code.version, gpu.hsa.version);
        let failed = |failure| {
            gpu.hsa
                .error(failure, format_args!(", loading {code} (version {version}) with {runtime}"))
        };
        program.link().map_err(failed)?;
        program.freeze()?.map_err(failed)?;
        Ok(program)
    }

    fn link(&mut self) -> Outcome {
        let Self { gpu, executable, reader, bytes, .. } = self;
        let (hsa, facts) = (&gpu.hsa, &gpu.facts);
        let (rounding, none) = (HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, ptr::null());
        // SAFETY: the code object has been checked, and each call writes at most one handle.
        unsafe {
            hsa.hsa_code_object_reader_create_from_memory(
                bytes.as_ptr().cast(),
                bytes.len(),
                reader,
            )?;
            hsa.hsa_executable_create_alt(facts.profile, rounding, none, executable)?;
            let (executable, agent, unwanted) = (*executable, facts.agent, ptr::null_mut());
            hsa.hsa_executable_load_agent_code_object(executable, agent, *reader, none, unwanted)
        }
    }

    /// Freezes the executable, unless the GPUs are lost first. ROCr waits for the GPU in this call,
    /// for ever after a page fault, so it is made on a thread that can be left behind.
    fn freeze(&mut self) -> Result<Outcome> {
        let pool = Pool::for_blocking("offload-loader", CpuSet::of_process());
        (pool.ensure_started())
            .map_err(|cause| error!(OutOfResources, "cannot start a thread: {cause}"))?;
        let (hsa, executable) = (Arc::clone(&self.gpu.hsa), self.executable);
        let (outcome, mut spin) = (Arc::new(OnceLock::new()), Spin::eager());
        let report = Arc::clone(&outcome);
        pool.spawn(move || {
            // SAFETY: the executable is loaded, and stays so until the call has returned.
            _ = report.set(unsafe { hsa.hsa_executable_freeze(executable, ptr::null()) });
        });
        loop {
            if let Some(&outcome) = outcome.get() {
                pool.stop();
                return Ok(outcome);
            } else if fault::has_lost_gpus()
                && let Err(loss) = self.gpu.health()
            {
                // The thread may still use these.
                (self.executable.handle, self.reader.handle) = (0, 0);
                mem::take(&mut self.bytes).leak();
                return Err(loss);
            } else if !spin.pause() {
                std::thread::sleep(NAP);
            }
        }
    }

    /// The symbol of that name, if there is one of that kind.
    fn symbol(
        &self,
        name: &str,
        kind: hsa_symbol_kind_t,
    ) -> Result<Option<hsa_executable_symbol_t>> {
        let Ok(name) = CString::new(name) else { return Ok(None) };
        let (hsa, agent) = (&self.gpu.hsa, &self.gpu.facts.agent);
        let mut symbol = hsa_executable_symbol_t { handle: 0 };
        // SAFETY: the executable is frozen, and the runtime writes one handle.
        let found = unsafe {
            hsa.hsa_executable_get_symbol_by_name(
                self.executable,
                name.as_ptr(),
                agent,
                &mut symbol,
            )
        };
        match found {
            Ok(()) => {}
            Err(failure) if failure.status == HSA_STATUS_ERROR_INVALID_SYMBOL_NAME => {
                return Ok(None);
            }
            Err(failure) => return Err(self.gpu.error(failure)),
        }
        Ok((self.info::<u32>(symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE)? == kind).then_some(symbol))
    }

    fn info<T: Plain>(
        &self,
        symbol: hsa_executable_symbol_t,
        attribute: hsa_executable_symbol_info_t,
    ) -> Result<T> {
        // SAFETY: the symbol is of this executable, and `ask` has room for the attribute.
        ask(|value| unsafe {
            self.gpu.hsa.hsa_executable_symbol_get_info(symbol, attribute, value)
        })
        .map_err(|failure| self.gpu.error(failure))
    }

    fn find_kernel(&self, name: &str) -> Result<Option<HsaKernel>> {
        let Some(metadata) = self.kernels.get(name) else { return Ok(None) };
        if metadata.needs_apertures {
            return Err(error!(
                Unsupported,
                "kernel {name:?} converts shared or private pointers, which needs gfx9 or later"
            ));
        }
        let Some(symbol) = self.symbol(&metadata.symbol, HSA_SYMBOL_KIND_KERNEL)? else {
            return Err(error!(InvalidBinary, "kernel {name:?} has metadata, but no descriptor"));
        };
        let object = self.info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT)?;
        Ok(Some(HsaKernel::new(&self.gpu.facts, metadata, object)))
    }

    /// Tells a program that prints or asserts where the GPU's buffer is.
    fn connect_output(&mut self) -> Result {
        let Some(index) = self.variables.iter().position(|name| name == output::VARIABLE) else {
            return Ok(());
        };
        self.variables.remove(index);
        let pointer = self.global(output::VARIABLE)?;
        let Some(Global { address: to, size: size @ 8, .. }) = pointer else {
            return Err(error!(InvalidBinary, "{} is no pointer", output::VARIABLE));
        };
        let buffer = self.gpu.output.address(&self.gpu)?;
        let stream = HsaStream::new(&self.gpu, Arc::default(), Arc::default());
        let upload = Work::BriefUpload(Span { to, from: (&raw const buffer).addr(), size });
        // SAFETY: both ranges hold an address, and the program outlives the wait.
        unsafe { stream.issue(&upload, &[]) }?;
        stream.wait(None)
    }

    /// Runs a kernel on one thread, if the program has it, and waits.
    fn run(&self, name: &str) -> Result {
        let Some(kernel) = self.find_kernel(name)? else { return Ok(()) };
        let stream = HsaStream::new(&self.gpu, Arc::default(), Arc::default());
        let shape =
            Shape { grid: [1; 3], group: [1; 3], dynamic_shared_bytes: 0, cooperative: false };
        let arguments = vec![0; kernel.info().argument_bytes];
        // SAFETY: the program outlives the wait.
        unsafe { stream.issue(&stream.launch(&kernel, shape)?, &arguments) }?;
        stream.wait(None)
    }
}

impl Program for HsaProgram {
    fn names(&self, kind: SymbolKind) -> Result<Vec<String>> {
        let kernels = self.kernels.keys().filter(|name| !amd::is_toolchain_kernel(name));
        Ok(match kind {
            SymbolKind::Kernel => kernels.cloned().collect(),
            SymbolKind::Variable => self.variables.clone(),
        })
    }

    fn kernel(&self, name: &str) -> Result<Option<Box<dyn Kernel>>> {
        if amd::is_toolchain_kernel(name) {
            return Ok(None);
        }
        Ok(self.find_kernel(name)?.map(|kernel| Box::new(kernel) as _))
    }

    fn global(&self, name: &str) -> Result<Option<Global>> {
        let Some(symbol) = self.symbol(name, HSA_SYMBOL_KIND_VARIABLE)? else { return Ok(None) };
        let address = self.info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS)?;
        let size: u32 = self.info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE)?;
        // Even constant memory is the host's to write.
        Ok(Some(Global { address, size: size as usize, writable: true }))
    }

    fn has_destructors(&self) -> bool {
        self.kernels.contains_key(DESTRUCTORS)
    }

    fn finalize(&self) -> Result {
        self.run(DESTRUCTORS)
    }
}

impl Drop for HsaProgram {
    fn drop(&mut self) {
        // SAFETY: no launch of the program is pending, and its kernels are never used again.
        unsafe {
            if self.executable.handle != 0 {
                let _ = self.gpu.hsa.hsa_executable_destroy(self.executable);
            }
            if self.reader.handle != 0 {
                let _ = self.gpu.hsa.hsa_code_object_reader_destroy(self.reader);
            }
        }
    }
}
