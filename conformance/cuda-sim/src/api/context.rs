//! Primary contexts, and which is current on a thread.

use crate::call::{Call, Out, STACK, Stack, entries};
use crate::engine::Stream;
use crate::options::OPTIONS;
use crate::status::*;
use crate::world::{Id, new_id};

/// `CU_LIMIT_STACK_SIZE`.
const STACK_SIZE: u32 = 0;
/// All the local memory that a thread can have.
const LARGEST_STACK: usize = 512 << 10;

/// Destroys a context at its last release, and reports what was left in it.
fn reset(call: &mut Call, device: usize) {
    let leaks = call.live_objects(device);
    if !leaks.is_empty() && OPTIONS.checks {
        let (count, first) = (leaks.len(), leaks[..leaks.len().min(8)].join(", "));
        call.refuse(0, format_args!("device {device} leaked {count} objects: {first}"));
    }
    let is_busy = call.streams.values().any(|stream| stream.device == device && stream.is_busy());
    if is_busy && call.devices[device].fault.is_none() {
        call.refuse(0, format_args!("device {device} still has work pending"));
    }
    call.cancel_work(device);

    let streams = call.streams.iter().filter(|(_, stream)| stream.device == device);
    for id in streams.map(|(&id, _)| id).collect::<Vec<_>>() {
        call.destroy_stream(id);
    }
    let modules = call.modules.iter().filter(|(_, module)| module.device == device);
    for id in modules.map(|(&id, _)| id).collect::<Vec<_>>() {
        call.unload(id);
    }
    let regions = call.regions.iter().filter(|(_, region)| region.device == device);
    for start in regions.map(|(&start, _)| start).collect::<Vec<_>>() {
        call.free_region(start);
    }
    call.release_shared(device);
    call.events.retain(|_, event| event.device != device);
    call.devices.iter_mut().for_each(|other| other.peers.retain(|&peer| peer != device));
    call.devices[device].peers.clear();
    call.devices[device].limits.clear();
}

fn set_current(stack: &Stack, context: Id) {
    stack.pop();
    if context != 0 {
        stack.push(context);
    }
}

entries! {
    fn cuDevicePrimaryCtxRetain(call, context: Out<Id>, device: i32) {
        let index = call.ordinal(device)?;
        let device = &mut call.devices[index];
        device.retains += 1;
        if device.retains == 1 {
            let null_stream = new_id();
            (device.context, device.null_stream, device.fault) = (new_id(), null_stream, None);
            call.streams.insert(null_stream, Stream::new(index, true));
        }
        call.put(context, call.devices[index].context)
    }

    fn cuDevicePrimaryCtxRelease_v2(call, device: i32) {
        let device = call.ordinal(device)?;
        match call.devices[device].retains {
            0 => return Err(call.refuse(INVALID_CONTEXT, "the context is not retained")),
            1 => reset(call, device),
            _ => {}
        }
        call.devices[device].retains -= 1;
        Ok(())
    }

    fn cuDevicePrimaryCtxGetState(call, device: i32, flags: Out<u32>, is_active: Out<i32>) {
        let device = &call.devices[call.ordinal(device)?];
        call.put(flags, device.flags)?;
        call.put(is_active, (device.retains > 0).into())
    }

    fn cuDevicePrimaryCtxSetFlags_v2(call, device: i32, flags: u32) {
        let device = call.ordinal(device)?;
        call.devices[device].flags = flags;
        Ok(())
    }

    fn cuCtxPushCurrent_v2(call, context: Id) {
        call.device_of(context)?;
        let pushed = STACK.with(|stack| stack.push(context));
        call.require(pushed.is_some(), "many contexts have been pushed and not popped")
    } unchecked {
        STACK.with(|stack| stack.push(context));
    }

    fn cuCtxPopCurrent_v2(call, context: Out<Id>) {
        let popped = STACK.with(Stack::pop);
        context.offer(popped.ok_or_else(|| call.refuse(INVALID_CONTEXT, "no context is current"))?);
        Ok(())
    } unchecked {
        context.offer(STACK.with(Stack::pop).unwrap_or(0));
    }

    fn cuCtxSetCurrent(call, context: Id) {
        if context != 0 {
            call.device_of(context)?;
        }
        STACK.with(|stack| set_current(stack, context));
        Ok(())
    } unchecked {
        STACK.with(|stack| set_current(stack, context));
    }

    fn cuCtxGetCurrent(call, context: Out<Id>) {
        call.put(context, STACK.with(Stack::top).unwrap_or(0))
    } unchecked {
        context.offer(STACK.with(Stack::top).unwrap_or(0));
    }

    fn cuCtxGetDevice(call, out: Out<i32>) {
        call.put(out, call.current().ok_or(INVALID_CONTEXT)? as i32)
    }

    fn cuMemGetInfo_v2(call, free: Out<usize>, total: Out<usize>) {
        let device = call.device()?;
        call.put(free, call.devices[device].arena.free_bytes())?;
        call.put(total, OPTIONS.memory)
    }

    fn cuCtxGetLimit(call, value: Out<usize>, limit: u32) {
        let device = call.device()?;
        let default = if limit == STACK_SIZE { 1024 } else { 8 << 20 };
        call.put(value, call.devices[device].limits.get(&limit).copied().unwrap_or(default))
    }

    fn cuCtxSetLimit(call, limit: u32, value: usize) {
        let device = call.device()?;
        // Not a finding: nothing tells a caller the most that is possible.
        if limit == STACK_SIZE && value > LARGEST_STACK {
            return Err(INVALID_VALUE);
        }
        call.devices[device].limits.insert(limit, value);
        Ok(())
    }

    fn cuCtxEnablePeerAccess(call, peer: Id, flags: u32) {
        let (device, peer) = (call.device()?, call.device_of(peer)?);
        call.require(flags == 0, "the flags must be 0")?;
        if device == peer || !OPTIONS.peers {
            return Err(call.refuse(PEER_ACCESS_UNSUPPORTED, "cuDeviceCanAccessPeer says no"));
        }
        if call.devices[device].peers.contains(&peer) {
            return Err(PEER_ACCESS_ALREADY_ENABLED);
        }
        call.devices[device].peers.push(peer);
        Ok(())
    }
}
