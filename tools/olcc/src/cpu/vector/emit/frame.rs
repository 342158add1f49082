//! Starts a function of vector code, and reads what the launch gives it.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use offload_kernel_abi::{Isa, SHARED_ALIGNMENT, Tile, dynamic_shared_offset};

use crate::cpu::primitive::Primitive;
use crate::cpu::scalar::Kernel;
use crate::cpu::source_line;
use crate::cpu::vector::prepare::{Prepared, STAGING_BYTES};
use crate::cpu::vector::schedule::Run;
use crate::ir::{Builder, Function, Module, Type, Value};
use crate::{Remark, SlowOperation};

/// What all the regions of the function being written have in common.
pub struct Frame {
    pub b: Builder,
    pub tile: Tile,
    pub isa: Isa,
    /// The runtime's `Thread`.
    pub thread: Value,
    /// That of the first group, if they are interleaved.
    pub shared: Value,
    pub interleaves_groups: bool,
    pub dynamic_shared_offset: i64,
    pub scratch: Value,
    /// Where threads in step leave the number of the region that they run next.
    pub next_region: Value,
    pub arguments: Vec<Value>,
    pub grid: [Value; 3],
    pub group: [Value; 3],
    pub remarks: RefCell<BTreeSet<Remark>>,
    pub staging: OnceCell<Value>,
    pub relay: OnceCell<Value>,
}

/// Adds a function that takes the thread, shared memory, scratch memory and then `more`.
pub fn add_function(module: Module, symbol: &str, prepared: &Prepared, more: &[Type]) -> Function {
    let parameters = [&[Type::pointer(); 3], more].concat();
    let function = module.add_function(symbol, Type::function(Type::void(), &parameters));
    function.set_option("no-builtins", Some(""));
    function.set_option("min-legal-vector-width", Some("512"));
    // Otherwise LLVM may spill vectors across cache lines.
    function.set_option("stackrealign", Some(""));
    for (index, alignment) in [(1, SHARED_ALIGNMENT as u64), (2, 64)] {
        function.add_parameter_attribute(index, "align", alignment);
        // Scalar code finds shared memory through the thread.
        if !prepared.makes_calls {
            function.add_parameter_attribute(index, "noalias", 0);
        }
    }
    function
}

/// The three answers to `query` that `thread` holds.
pub fn read_axes(b: &Builder, thread: Value, query: fn(usize) -> Primitive) -> [Value; 3] {
    let field = |axis| query(axis).thread_field().expect("it is a query") as i64;
    [0, 1, 2].map(|axis| b.load(Type::int(32), b.offset(thread, field(axis))))
}

impl Frame {
    /// `function` comes from [`add_function`].
    pub fn new(
        function: Function,
        kernel: &Kernel,
        prepared: &Prepared,
        tile: Tile,
        isa: Isa,
    ) -> Self {
        let [thread, shared, scratch, ..] = function.parameters()[..] else {
            unreachable!("it has at least three")
        };
        let b = Builder::at_end(function.append_block());
        Self {
            tile,
            isa,
            thread,
            shared,
            interleaves_groups: prepared.interleaves_groups,
            dynamic_shared_offset: dynamic_shared_offset(kernel.shared_bytes as usize) as i64,
            scratch,
            next_region: b.variable(Type::int(32)),
            arguments: kernel.load_arguments(&b, prepared.regions[0], thread),
            grid: read_axes(&b, thread, Primitive::GridSize),
            group: read_axes(&b, thread, Primitive::GroupSize),
            remarks: RefCell::default(),
            staging: OnceCell::new(),
            relay: OnceCell::new(),
            b,
        }
    }

    /// Notes what `instructions` make slow, if there are any, at the first line that one of them has.
    pub fn remark(&self, instructions: &[Value], operation: SlowOperation) {
        if !instructions.is_empty() {
            let place = instructions.iter().copied().find_map(source_line);
            self.remarks.borrow_mut().insert(Remark { place, operation });
        }
    }

    /// The answer to [`Primitive::Staging`].
    pub fn staging(&self) -> Value {
        *self.staging.get_or_init(|| self.buffer(STAGING_BYTES))
    }

    /// The buffer of every [`Relay`](super::relay::Relay).
    pub fn relay(&self) -> Value {
        *self.relay.get_or_init(|| self.buffer(Run::MAX_BYTES as u64))
    }

    /// With so many `bytes` for each lane.
    fn buffer(&self, bytes: u64) -> Value {
        self.b.variable(Type::int(8).array(bytes * u64::from(self.tile.lanes()))).aligned(64)
    }
}
