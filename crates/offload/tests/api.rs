//! The crate's promises, on the CPU device.

use offload::{Buffer, Device, DeviceKind, ErrorKind, Grid, HostBuffer, Program, Queue, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, LazyLock};

static IMAGE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernels.c");
    olcc::build(&[olcc::Target::Cpu], &[source.into()], &Default::default()).unwrap().image
});

fn queue() -> Queue {
    Queue::new(&Device::for_image(&IMAGE).unwrap()).unwrap()
}

fn program(queue: &Queue) -> Program {
    // `include_bytes!` promises no alignment.
    let shifted = [&[0], &IMAGE[..]].concat();
    // SAFETY: the image has no constructors or destructors.
    unsafe { Program::load(queue.device(), &shifted[1..]) }.unwrap()
}

/// Holds up the queue until the result is dropped.
fn block(queue: &Queue) -> Sender<()> {
    let (gate, opened) = channel();
    queue.call(move || assert!(opened.recv().is_err())).unwrap();
    gate
}

/// Holds up the queue for long enough that a missing wait shows.
fn delay(queue: &Queue) {
    queue.call(|| std::thread::sleep(std::time::Duration::from_millis(30))).unwrap();
}

fn kind<T: std::fmt::Debug>(result: Result<T>) -> ErrorKind {
    result.unwrap_err().kind()
}

#[test]
fn devices_describe_themselves() -> Result<()> {
    let device = Device::for_image(&IMAGE)?;
    assert_eq!(device.kind()?, DeviceKind::Cpu);
    assert_eq!(Device::all()?.last(), Some(&device));
    assert!(["baseline", "avx2", "avx512"].contains(&&*device.architecture()?));
    assert!(device.compute_units()? > 0 && device.memory_size()? > 0);
    assert!(!device.name()?.is_empty() && !device.name()?.contains('\0'));
    assert_eq!(kind(Device::for_image(&[])), ErrorKind::InvalidImage);
    Ok(())
}

#[test]
fn a_kernel_sees_slices_values_and_variables() -> Result<()> {
    let queue = queue();
    let (program, x) = (program(&queue), Buffer::from_slice(queue.device(), &[1, 2, 3, 4])?);
    let offsets = program.variable::<i32>("Offsets")?;
    assert_eq!(queue.to_vec(&offsets)?, [10, 20]);
    queue.fill(&offsets.slice(1..)?, 50)?;
    let (affine, middle) = (program.kernel("affine")?, x.slice(1..=2)?);
    // SAFETY: the slice has two elements.
    unsafe { queue.launch(&affine, Grid::covering(2, 32), [&middle, &3, &2u32]) }?;
    assert_eq!(queue.to_vec(&x)?, [1, 16, 59, 4]);
    Ok(())
}

#[test]
fn everything_may_be_dropped_while_work_is_pending() -> Result<()> {
    let queue = queue();
    let (gate, x) = (block(&queue), Buffer::from_slice(queue.device(), &[1; 1000])?);
    let affine = program(&queue).kernel("affine")?;
    // SAFETY: the buffer has 1000 elements.
    unsafe { queue.launch(&affine, Grid::covering(1000, 64), [&x, &2, &1000u32]) }?;
    let transfer = queue.start_read(vec![0; 1000], &x)?;
    assert!(!queue.is_idle()? && !transfer.event().is_complete()?);
    drop((queue, affine, x, gate));
    assert_eq!(transfer.wait()?, [12, 22].repeat(500));
    Ok(())
}

#[test]
fn mistakes_are_errors() -> Result<()> {
    let queue = queue();
    let (program, x) = (program(&queue), Buffer::<i32>::zeroed(queue.device(), 4)?);
    assert_eq!(kind(program.kernel("absent")), ErrorKind::NotFound);
    assert_eq!(kind(Buffer::<u64>::zeroed(queue.device(), usize::MAX)), ErrorKind::OutOfResources);
    assert_eq!(kind(Buffer::<u8>::zeroed(queue.device(), 1 << 60)), ErrorKind::OutOfResources);
    let (affine, grid) = (program.kernel("affine")?, Grid::covering(4, 4));
    let kinds = [
        kind(program.kernel("a\0")),
        kind(program.variable::<[u8; 3]>("Offsets")),
        kind(program.variable::<()>("Offsets")),
        kind(x.slice(2..5)),
        kind(x.slice(..=usize::MAX)),
        kind(queue.write(&x, &[1; 3])),
        kind(queue.start_read(vec![0; 5], &x)),
        kind(queue.copy(&x.slice(..3)?, &x.slice(1..)?)),
        // SAFETY: these are refused.
        kind(unsafe { queue.launch(&affine, grid, [&x, &2]) }),
        // SAFETY: as above.
        kind(unsafe { queue.launch(&affine, grid, [&x, &2, &4u64]) }),
        // SAFETY: as above.
        kind(unsafe { queue.launch(&affine, Grid::covering(4, 0), [&x, &2, &4u32]) }),
    ];
    assert_eq!(kinds, [ErrorKind::InvalidArgument; 11]);
    assert_eq!(queue.to_vec(&x)?, [0; 4]);
    Ok(())
}

#[test]
fn a_kernels_failure_is_reported_once() -> Result<()> {
    let queue = queue();
    let x = Buffer::from_slice(queue.device(), &[7])?;
    // SAFETY: the kernel touches no memory.
    unsafe { queue.launch(&program(&queue).kernel("fail")?, Grid::covering(1, 1), []) }?;
    assert_eq!(kind(queue.to_vec(&x)), ErrorKind::DeviceFailure);
    assert_eq!(Queue::new(queue.device())?.to_vec(&x)?, [7]);
    queue.wait()
}

#[test]
fn empty_buffers_work() -> Result<()> {
    let queue = queue();
    let empty = Buffer::<f32>::from_slice(queue.device(), &[])?;
    let end = Buffer::<f32>::zeroed(queue.device(), 64)?.slice(64..)?;
    queue.fill(&end, 1.0)?;
    queue.copy(&empty, &end)?;
    assert!(end.is_empty() && queue.to_vec(&empty)?.is_empty());
    assert_eq!(queue.to_vec(&Buffer::<()>::zeroed(queue.device(), 3)?)?.len(), 3);
    Ok(())
}

#[test]
fn copies_of_one_allocation_are_ordered_across_queues() -> Result<()> {
    let (first, second) = (queue(), queue());
    let x = Buffer::from_slice(first.device(), &[0; 4])?;
    delay(&first);
    first.fill(&x.slice(..2)?, 5)?;
    second.copy(&x.slice(2..)?, &x.slice(..2)?)?;
    assert_eq!(second.to_vec(&x)?, [5; 4]);
    Ok(())
}

#[test]
fn a_scope_waits_even_if_its_body_panics() -> Result<()> {
    let queue = queue();
    let (x, mut output) = (Buffer::from_slice(queue.device(), &[1, 2])?, [0; 2]);
    delay(&queue);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        queue.scope::<()>(|scope| {
            scope.read(&mut output, &x)?;
            panic!("on purpose")
        })
    }));
    assert!(outcome.is_err());
    assert_eq!(output, [1, 2]);
    Ok(())
}

#[test]
fn a_mistake_in_a_scope_does_not_hide_a_kernels_failure() -> Result<()> {
    let queue = queue();
    let x = Buffer::from_slice(queue.device(), &[1, 2])?;
    // SAFETY: the kernel touches no memory.
    unsafe { queue.launch(&program(&queue).kernel("fail")?, Grid::covering(1, 1), []) }?;
    assert_eq!(kind(queue.read(&mut [0; 3], &x)), ErrorKind::DeviceFailure);
    assert_eq!(kind(queue.read(&mut [0; 3], &x)), ErrorKind::InvalidArgument);
    Ok(())
}

#[test]
fn a_transfer_keeps_its_memory_when_dropped_or_forgotten() -> Result<()> {
    let queue = queue();
    let x = Buffer::zeroed(queue.device(), 1 << 16)?;
    delay(&queue);
    drop(queue.start_write(&x, vec![1u64; 1 << 16])?);
    assert!(queue.is_idle()?);
    delay(&queue);
    std::mem::forget(queue.start_write(&x, vec![2; 1 << 16])?);
    assert_eq!(queue.to_vec(&x)?, [2; 1 << 16]);
    Ok(())
}

#[test]
fn a_function_cannot_end_a_copy_that_is_behind_it() -> Result<()> {
    let queue = Arc::new(queue());
    let x = Buffer::from_slice(queue.device(), &[0; 1 << 16])?;
    let (same_queue, same_x, (sender, kinds)) = (queue.clone(), x.slice(..)?, channel());
    queue.call(move || {
        let borrowed = kind(same_queue.write(&same_x, &[1; 1 << 16]));
        let owned = kind(same_queue.start_write(&same_x, vec![2; 1 << 16]).unwrap().wait());
        sender.send([borrowed, owned]).unwrap();
        panic!("on purpose");
    })?;
    assert_eq!(kinds.recv(), Ok([ErrorKind::Deadlock; 2]));
    assert_eq!(queue.to_vec(&x)?, [2; 1 << 16]);
    Ok(())
}

#[test]
fn events_order_queues_and_tell_the_time() -> Result<()> {
    let (first, second) = (queue(), queue());
    let (start, gate) = (first.timed_event()?, block(&first));
    second.after(&first.event()?)?;
    let end = second.timed_event()?;
    start.wait()?;
    assert_eq!(kind(end.duration_since(&start)), ErrorKind::InvalidArgument);
    drop(gate);
    end.wait()?;
    assert!(!end.duration_since(&start)?.is_zero() && start.duration_since(&end)?.is_zero());
    Ok(())
}

fn host_buffers(device: &Device, len: usize) -> [HostBuffer<i32>; 2] {
    [HostBuffer::pinned(device, len), HostBuffer::managed(device, len)].map(Result::unwrap)
}

#[test]
fn the_host_waits_for_copies_and_fills_on_every_device() -> Result<()> {
    for device in Device::all()? {
        let (queue, on_device) = (Queue::new(&device)?, Buffer::zeroed(&device, 3)?);
        for mut x in host_buffers(&device, 3) {
            assert_eq!(x.access()?, [0; 3]);
            x.access()?.copy_from_slice(&[1, 2, 3]);
            delay(&queue);
            queue.copy(&on_device, &x)?;
            x.access()?.fill(7);
            assert_eq!(queue.to_vec(&on_device)?, [1, 2, 3]);
            delay(&queue);
            queue.fill(&x.slice(1..)?, 9)?;
            assert_eq!(x.access()?, [7, 9, 9]);
        }
        assert!(HostBuffer::<u8>::managed(&device, 0)?.access()?.is_empty());
    }
    Ok(())
}

#[test]
fn the_host_waits_for_launches_in_every_queue_and_for_nothing_else() -> Result<()> {
    let (fast, unrelated) = (queue(), queue());
    let (affine, grid) = (program(&fast).kernel("affine")?, Grid::covering(2, 32));
    let _gate = block(&unrelated);
    for mut x in host_buffers(fast.device(), 4) {
        let slow = queue();
        delay(&slow);
        // SAFETY: the launches use different halves of the buffer.
        unsafe {
            slow.launch(&affine, grid, [&x.slice(2..)?, &1, &2u32])?;
            fast.launch(&affine, grid, [&x, &1, &2u32])?;
        }
        drop(slow);
        assert_eq!(x.access()?, [10, 20, 10, 20]);
        delay(&fast);
        // SAFETY: the buffer has more than two elements.
        unsafe { fast.launch(&affine, grid, [&x, &2, &2u32]) }?;
        assert_eq!(x.access()?, [30, 60, 10, 20]);
    }
    Ok(())
}

#[test]
fn the_host_gets_no_access_while_work_could_use_the_memory() -> Result<()> {
    let queue = Arc::new(queue());
    let mut x = HostBuffer::managed(queue.device(), 2)?;
    let slice = x.slice(..1)?;
    assert_eq!(kind(x.access()), ErrorKind::InvalidArgument);
    drop(slice);

    let (same_queue, (sender, results)) = (queue.clone(), channel());
    queue.call(move || {
        same_queue.fill(&x, 5).unwrap();
        sender.send(([kind(x.access()), kind(x.access())], x)).unwrap();
    })?;
    let (kinds, mut x) = results.recv().unwrap();
    assert_eq!(kinds, [ErrorKind::Deadlock; 2]);
    assert_eq!(x.access()?, [5; 2]);
    Ok(())
}

#[test]
fn an_access_reports_a_failure_once() -> Result<()> {
    let queue = queue();
    let mut x = HostBuffer::pinned(queue.device(), 2)?;
    // SAFETY: the kernel touches no memory.
    unsafe { queue.launch(&program(&queue).kernel("fail")?, Grid::covering(1, 1), []) }?;
    queue.fill(&x, 5)?;
    assert_eq!(kind(x.access()), ErrorKind::DeviceFailure);
    assert_eq!(x.access()?, [5; 2]);
    Ok(())
}

#[test]
fn objects_can_be_shared_between_threads() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Device, Queue, offload::Event, Program, offload::Kernel, Buffer<u8>)>();
    shareable::<(offload::Transfer<u8>, offload::Error, HostBuffer<u8>)>();
}
