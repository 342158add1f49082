//! A kernel: its facts, its shared memory, and the launch call.

use crate::context::PrimaryContext;
use crate::driver::ffi::*;
use crate::driver::{Driver, Outcome, unless};
use crate::info::Facts;
use offload_hal::{Executor, Kernel, KernelInfo, Parameter, Result, Shape, error};
use std::ffi::{c_int, c_uint, c_void};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) struct CudaKernel {
    context: Arc<PrimaryContext>,
    function: CUfunction,
    info: KernelInfo,
    parameters: Arc<[Parameter]>,
    is_over_aligned: bool,
    /// The dynamic shared memory that the driver lets a launch have now, and after opting in.
    dynamic_allowed: AtomicUsize,
    dynamic_limit: usize,
    multiprocessors: u32,
}

/// A launch, less its arguments. The function lives as long as its program.
pub(crate) struct Launch {
    pub(crate) function: CUfunction,
    pub(crate) shape: Shape,
    /// Where each argument is, if the driver cannot be given them as one block.
    pub(crate) parameters: Option<Arc<[Parameter]>>,
}

impl CudaKernel {
    /// `declared` is our own reading of the image, which is used if the driver is too old to be
    /// asked, or if the kernel `is_over_aligned` and the driver would give other offsets than C's.
    pub(crate) fn new(
        context: &Arc<PrimaryContext>,
        facts: &Facts,
        function: CUfunction,
        declared: &[(usize, usize)],
        is_over_aligned: bool,
    ) -> Result<Self> {
        let asked = context.enter(|cu| match &cu.parameters {
            Some(cu) => unless(CUDA_ERROR_NOT_SUPPORTED, parameters(cu, function)),
            None => Ok(None),
        })?;
        let parameters: Arc<[_]> = match asked {
            Some(asked) if !is_over_aligned => asked.into(),
            _ => declared.iter().map(|&(offset, size)| Parameter { offset, size }).collect(),
        };
        let info = context.enter(|cu| {
            let get = |attribute| {
                let mut value = 0;
                // SAFETY: the driver writes one integer.
                unsafe { cu.cuFuncGetAttribute(&mut value, attribute, function) }.map(|()| value)
            };
            Ok(KernelInfo {
                argument_bytes: parameters.last().map_or(0, |last| last.offset + last.size),
                static_shared_bytes: get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize,
                max_group_threads: get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as u32,
                executor: Executor::Native,
            })
        })?;
        let left_of = |total: usize| total.saturating_sub(info.static_shared_bytes);
        Ok(Self {
            context: Arc::clone(context),
            function,
            info,
            parameters,
            is_over_aligned,
            dynamic_allowed: left_of(facts.default_shared_bytes).into(),
            dynamic_limit: left_of(facts.info.max_shared_bytes),
            multiprocessors: facts.info.compute_units,
        })
    }

    #[inline]
    pub(crate) fn prepare(&self, shape: Shape) -> Result<Launch> {
        self.allow_shared(shape.dynamic_shared_bytes)?;
        let parameters =
            (self.is_over_aligned || shape.cooperative).then(|| Arc::clone(&self.parameters));
        Ok(Launch { function: self.function, shape, parameters })
    }

    /// Opts in to more shared memory than the default. The setting is only a ceiling, so it goes
    /// straight to the highest, and threads that race here all write the same value.
    #[inline]
    fn allow_shared(&self, dynamic_bytes: usize) -> Result {
        if dynamic_bytes > self.dynamic_allowed.load(Ordering::Acquire) {
            let (attribute, limit) =
                (CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, self.dynamic_limit as c_int);
            self.context.enter(|cu| {
                // SAFETY: the function's program is loaded.
                unsafe { cu.cuFuncSetAttribute(self.function, attribute, limit) }
            })?;
            self.dynamic_allowed.store(self.dynamic_limit, Ordering::Release);
        }
        Ok(())
    }
}

/// The driver shows how many there are by refusing the next index.
fn parameters(cu: &ParameterFunctions, function: CUfunction) -> Outcome<Vec<Parameter>> {
    let mut found = Vec::new();
    loop {
        let (index, mut offset, mut size) = (found.len(), 0, 0);
        // SAFETY: the driver writes two sizes.
        let outcome = unsafe { cu.cuFuncGetParamInfo(function, index, &mut offset, &mut size) };
        if unless(CUDA_ERROR_INVALID_VALUE, outcome)?.is_none() {
            return Ok(found);
        }
        found.push(Parameter { offset, size });
    }
}

impl Kernel for CudaKernel {
    fn info(&self) -> &KernelInfo {
        &self.info
    }

    fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    fn cooperative_groups(&self, threads: u32, dynamic_shared_bytes: usize) -> Result<u32> {
        self.allow_shared(dynamic_shared_bytes)?;
        let (mut groups, threads, shared) = (0, threads as c_int, dynamic_shared_bytes);
        // SAFETY: the driver writes one integer.
        self.context.enter(|cu| unsafe {
            cu.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                &mut groups,
                self.function,
                threads,
                shared,
            )
        })?;
        Ok(self.multiprocessors.saturating_mul(groups as u32))
    }

    fn best_group_size(&self, dynamic_shared_bytes: usize) -> Result<usize> {
        self.allow_shared(dynamic_shared_bytes)?;
        let (mut groups, mut threads, shared) = (0, 0, dynamic_shared_bytes);
        // SAFETY: the driver writes two integers.
        self.context.enter(|cu| unsafe {
            cu.cuOccupancyMaxPotentialBlockSize(
                &mut groups,
                &mut threads,
                self.function,
                None,
                shared,
                0,
            )
        })?;
        if threads <= 0 {
            return Err(error!(InvalidSize, "no group fits with {shared} bytes of shared memory"));
        }
        Ok(threads as usize)
    }
}

impl Launch {
    /// # Safety
    ///
    /// `arguments` must be exactly the kernel's, and what it uses must stay valid until it ends.
    #[inline]
    pub(crate) unsafe fn issue(&self, cu: &Driver, stream: CUstream, arguments: &[u8]) -> Outcome {
        let (start, mut size) = (arguments.as_ptr().cast_mut(), arguments.len());
        let mut block: [*mut c_void; 5] = [
            ptr::without_provenance_mut(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT as usize),
            start.cast(),
            ptr::without_provenance_mut(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT as usize),
            (&raw mut size).cast(),
            ptr::without_provenance_mut(CU_LAUNCH_PARAM_END_AS_INT as usize),
        ];
        // Given a pointer to each argument, the driver puts it where the kernel looks.
        let parameters = self.parameters.iter().flat_map(|all| all.iter());
        let mut pointers: Vec<_> =
            parameters.map(|it| start.wrapping_add(it.offset).cast()).collect();
        let (array, extra) = match self.parameters {
            _ if arguments.is_empty() => (ptr::null_mut(), ptr::null_mut()),
            Some(_) => (pointers.as_mut_ptr(), ptr::null_mut()),
            None => (ptr::null_mut(), block.as_mut_ptr()),
        };
        let Shape { grid: [gx, gy, gz], group: [x, y, z], cooperative, .. } = self.shape;
        let (function, shared) = (self.function, self.shape.dynamic_shared_bytes as c_uint);
        // SAFETY: the driver only reads the arguments, during the call. The caller vouches for the rest.
        unsafe {
            if cooperative {
                cu.cuLaunchCooperativeKernel(function, gx, gy, gz, x, y, z, shared, stream, array)
            } else {
                cu.cuLaunchKernel(function, gx, gy, gz, x, y, z, shared, stream, array, extra)
            }
        }
    }
}
