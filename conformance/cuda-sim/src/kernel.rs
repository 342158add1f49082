//! Loaded modules, and running their kernels.

use crate::image::{Kernel, compiled_name};
use crate::status::*;
use crate::world::{Id, finding};
use offload_exec::Workspace;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The kernels in which clang calls constructors and destructors, and how their variables start.
pub const CONSTRUCTORS: (&str, &str) = ("nvptx$device$init", "__init_array_");
pub const DESTRUCTORS: (&str, &str) = ("nvptx$device$fini", "__fini_array_");

pub struct Module {
    pub device: usize,
    pub functions: BTreeMap<String, Id>,
    /// The address and size of each.
    pub variables: BTreeMap<String, (usize, usize)>,
    /// What computes its results.
    pub code: Option<Arc<offload_exec::Module>>,
    /// Whether that was compiled from PTX. Otherwise it is the twin of a cubin.
    pub is_ptx: bool,
    /// Whether it has constructors that have not been launched.
    pub needs_constructing: bool,
}

impl Module {
    /// What its code calls one of its symbols.
    pub fn name_in_code(&self, name: &str) -> String {
        if self.is_ptx { compiled_name(name) } else { name.into() }
    }
}

pub struct Function {
    pub module: Id,
    pub kernel: Kernel,
    pub max_dynamic_shared: usize,
}

/// A launch that has been checked.
pub struct Job {
    /// What computes its results, if anything does.
    pub code: Option<(Arc<offload_exec::Module>, offload_exec::Kernel)>,
    pub list: Option<FunctionList>,
    pub arguments: Vec<u8>,
    pub grid: [u32; 3],
    pub group: [u32; 3],
    pub shared: u32,
    pub is_cooperative: bool,
}

/// What a loader must have set up before it launches a cubin's kernel for constructors or destructors.
/// PTX's kernel calls whatever is there.
pub struct FunctionList {
    /// The addresses of the variables that hold its start and its end.
    bounds: [usize; 2],
    /// The priority of each function, by its stand-in address: that of its own variable.
    priorities: BTreeMap<usize, u32>,
}

impl FunctionList {
    pub fn of(module: &Module, prefix: &str) -> Option<Self> {
        let bound = |name| Some(module.variables.get(&format!("{prefix}{name}"))?.0);
        let priorities = module.variables.iter().filter_map(|(name, &(address, _))| {
            let rest = name.strip_prefix(prefix)?.strip_prefix("object_")?;
            Some((address, rest.rsplit('_').next()?.parse().ok()?))
        });
        Some(Self { bounds: [bound("start")?, bound("end")?], priorities: priorities.collect() })
    }

    /// # Safety
    ///
    /// A bad list is a bad address, so this must run as a kernel does.
    unsafe fn passes_inspection(mut self) -> bool {
        // SAFETY: by the caller's guarantee.
        let read = |address: usize| unsafe { (address as *const usize).read_volatile() };
        let slots = (read(self.bounds[0])..read(self.bounds[1])).step_by(size_of::<usize>());
        let order: Option<Vec<_>> = slots.map(|slot| self.priorities.remove(&read(slot))).collect();
        order.is_some_and(|order| order.is_sorted()) && self.priorities.is_empty()
    }
}

impl Job {
    /// A launch of one thread with no arguments.
    pub fn single(code: Option<(Arc<offload_exec::Module>, offload_exec::Kernel)>) -> Self {
        Self {
            code,
            list: None,
            arguments: Vec::new(),
            grid: [1; 3],
            group: [1; 3],
            shared: 0,
            is_cooperative: false,
        }
    }

    /// # Safety
    ///
    /// The kernel may touch any address.
    pub unsafe fn run(self, workspace: &mut Workspace) -> Result {
        // SAFETY: by the caller's guarantee.
        if self.list.is_some_and(|list| !unsafe { list.passes_inspection() }) {
            finding("the list of constructors or destructors is incomplete or out of order");
            return Err(LAUNCH_FAILED);
        }
        let Some((_module, kernel)) = self.code else { return Ok(()) };
        let shape = (self.grid, self.group, self.shared);
        // SAFETY: the code is loaded, and the shape and the size of the arguments were checked.
        let outcome = unsafe {
            match self.is_cooperative {
                true => sim_kit::run_together(&kernel, &self.arguments, shape),
                false => sim_kit::twin::run(&kernel, &self.arguments, shape, workspace),
            }
        };
        outcome.map_err(|fault| match fault {
            offload_exec::Fault::Address(..) => ILLEGAL_ADDRESS,
            offload_exec::Fault::Assertion(_) => ASSERT,
            _ => LAUNCH_FAILED,
        })
    }
}
