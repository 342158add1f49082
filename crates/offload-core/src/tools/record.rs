//! What a tool is told about an operation.

use crate::{Handle, Runtime};
use offload_hal::{Code, Shape};
use std::ffi::CStr;
use std::sync::Arc;

/// Each is the `OLX_TOOL_OPERATION_` of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Operation {
    DeviceStart,
    DeviceEnd,
    ProgramLoad,
    ProgramUnload,
    Allocate,
    Free,
    Adopt,
    Disown,
    Register,
    Unregister,
    Copy,
    Fill,
    Launch,
    HostFunction,
    Wait,
    QueueCreate,
    QueueDestroy,
    EventCreate,
    EventDestroy,
    Range,
}

/// Each is the `OLX_TOOL_PHASE_` of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Phase {
    Begin,
    End,
    Executed,
}

/// An operation and its operands, as in `olx_tool_record_t`. Those that do not apply are zero.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Call {
    pub operation: Operation,
    pub function: Option<&'static CStr>,
    /// The address of the caller's code location, which is valid until the call returns.
    pub location: usize,
    pub device: Handle,
    pub queue: Handle,
    pub event: Handle,
    pub program: Handle,
    pub kernel: Handle,
    pub kernel_name: Option<Arc<CStr>>,
    pub shape: Option<Shape>,
    pub address: usize,
    pub source: usize,
    pub size: usize,
    pub address_device: Handle,
    pub source_device: Handle,
    /// When it began, if that was before the call.
    pub start: Option<u64>,
}

impl Call {
    /// An operation with no operands.
    pub fn new(operation: Operation) -> Self {
        let none = Handle(0);
        Self {
            operation,
            function: None,
            location: 0,
            device: none,
            queue: none,
            event: none,
            program: none,
            kernel: none,
            kernel_name: None,
            shape: None,
            address: 0,
            source: 0,
            size: 0,
            address_device: none,
            source_device: none,
            start: None,
        }
    }
}

/// One phase of a call.
#[derive(Clone, Copy)]
pub struct Record<'c> {
    /// The call.
    pub call: &'c Call,
    /// The phase.
    pub phase: Phase,
    /// The same in each phase.
    pub id: u64,
    /// When the call, or its execution, began.
    pub start: u64,
    /// When that ended.
    pub end: u64,
    /// How the call failed.
    pub error: Option<Code>,
}

impl<'c> Record<'c> {
    pub(super) fn begin(call: &'c Call, id: u64, start: u64) -> Self {
        Self { call, phase: Phase::Begin, id, start, end: 0, error: None }
    }
}

/// What an operation gives.
pub trait Outcome {
    /// Adds it to the description.
    fn note_in(&self, _call: &mut Call) {}
}

impl Outcome for () {}

/// An address, which for a registration is the device's and not the one that is reported.
impl Outcome for usize {
    fn note_in(&self, call: &mut Call) {
        if call.operation == Operation::Allocate {
            call.address = *self;
        }
    }
}

impl Outcome for Handle {
    fn note_in(&self, call: &mut Call) {
        match call.operation {
            Operation::ProgramLoad => call.program = *self,
            Operation::QueueCreate => call.queue = *self,
            _ => call.event = *self,
        }
    }
}

impl Runtime {
    /// Fills in what follows from the arguments, as far as they are valid.
    pub(super) fn complete(&self, call: &mut Call) {
        let holder = |address| self.home_of(address).unwrap_or_default();
        let mut device = None;
        match call.operation {
            Operation::Free | Operation::Disown => {
                if let Some(region) = self.regions.owning(call.address) {
                    (device, call.size) = (Some(region.device.handle), region.size);
                }
            }
            Operation::Unregister => {
                if let Some(range) = self.registered_range(call.device, call.address) {
                    (call.address, call.size) = (range.start, range.len());
                }
            }
            Operation::Copy | Operation::Fill => {
                (call.address_device, call.source_device) =
                    (holder(call.address), holder(call.source));
                let holders = [call.address_device, call.source_device];
                device = holders.into_iter().find(|device| device.0 != 0);
                device = device.or_else(|| self.host().ok().map(|host| host.handle));
            }
            _ => {}
        }
        if let Some(symbol) = self.symbols.find(call.kernel) {
            call.program = symbol.program.handle;
            call.kernel_name = Some(symbol.source_name().into());
        } else if let Some(program) = self.programs.find(call.program) {
            device = Some(program.device.handle);
        }
        if let Some(event) = self.events.find(call.event) {
            (device, call.queue) = (Some(event.device), event.queue);
        } else if let Some(queue) = self.queues.find(call.queue) {
            device = Some(queue.device.handle);
        }
        call.device = device.unwrap_or(call.device);
    }
}
