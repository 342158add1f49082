//! Random sequences of calls, good and bad, against a model that does everything at once.
//!
//! Work is spread over queues of two devices and held up by gates. Whenever a buffer moves to another
//! queue, an event orders the two, so the library must end with the values that the model has.

use offload_capi as _;
use offload_sys::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::ffi::c_void;
use std::path::Path;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, mpsc};

#[derive(Clone, Debug)]
enum Action {
    Allocate(usize),
    Free(Index),
    CreateQueue(bool),
    DestroyQueue(Index),
    Block(Index),
    UnblockAndSync(Index),
    Fill { queue: Index, buffer: Index, start: Index, length: Index, value: u32 },
    Copy { queue: Index, to: Index, from: Index, length: Index },
    Launch { queue: Index, buffer: Index, addend: u32 },
    Inspect { queue: Index, buffer: Index },
    Reload,
}

fn action() -> impl Strategy<Value = Action> {
    let index = any::<Index>;
    prop_oneof![
        2 => prop_oneof![1..100usize, 1..70_000usize].prop_map(Action::Allocate),
        1 => index().prop_map(Action::Free),
        1 => any::<bool>().prop_map(Action::CreateQueue),
        1 => index().prop_map(Action::DestroyQueue),
        1 => index().prop_map(Action::Block),
        1 => index().prop_map(Action::UnblockAndSync),
        3 => (index(), index(), index(), index(), any::<u32>()).prop_map(
            |(queue, buffer, start, length, value)| Action::Fill { queue, buffer, start, length, value }),
        3 => (index(), index(), index(), index())
            .prop_map(|(queue, to, from, length)| Action::Copy { queue, to, from, length }),
        4 => (index(), index(), any::<u32>())
            .prop_map(|(queue, buffer, addend)| Action::Launch { queue, buffer, addend }),
        3 => (index(), index()).prop_map(|(queue, buffer)| Action::Inspect { queue, buffer }),
        1 => Just(Action::Reload),
    ]
}

/// Makes a call and checks its result. Every pointer that the model passes is valid or refused.
macro_rules! expect {
    ($code:expr, $call:expr) => {{
        // SAFETY: see above.
        let found = unsafe { $call.as_ref() }.map_or(OL_ERRC_SUCCESS, |error| error.Code);
        assert_eq!(found.name(), $code.name(), "{}", stringify!($call));
    }};
}

struct Buffer {
    address: *mut u32,
    words: Vec<u32>,
    /// Behind its last use, and whether a closed gate holds that up.
    last_use: Option<(ol_event_handle_t, bool)>,
}

struct Queue {
    handle: ol_queue_handle_t,
    on_cpu: bool,
    live: bool,
    blocked: bool,
}

struct World<'a> {
    image: &'a [u8],
    cpu: ol_device_handle_t,
    host: ol_device_handle_t,
    program: ol_program_handle_t,
    step: ol_symbol_handle_t,
    buffers: Vec<Buffer>,
    queues: Vec<Queue>,
    /// Dropping one opens it.
    gates: Vec<mpsc::Sender<()>>,
    /// Whether each inspection that has run found the model's values, and how many were added.
    verdicts: Arc<Mutex<Vec<bool>>>,
    inspections: usize,
}

fn host_function(queue: ol_queue_handle_t, function: impl FnOnce() + Send + 'static) {
    unsafe extern "C" fn call(data: *mut c_void) {
        // SAFETY: it is the box from below, and runs once.
        (unsafe { Box::from_raw(data.cast::<Box<dyn FnOnce()>>()) })();
    }
    let data = Box::into_raw(Box::new(Box::new(function) as Box<dyn FnOnce()>));
    expect!(OL_ERRC_SUCCESS, olLaunchHostFunction(queue, Some(call), data.cast()));
}

impl<'a> World<'a> {
    fn start(image: &'a [u8]) -> Self {
        unsafe extern "C" fn keep_last_two(device: ol_device_handle_t, data: *mut c_void) -> bool {
            // SAFETY: it is the array from below.
            let pair = unsafe { &mut *data.cast::<[ol_device_handle_t; 2]>() };
            *pair = [pair[1], device];
            true
        }
        let mut pair = [null_mut(); 2];
        expect!(OL_ERRC_SUCCESS, olInit());
        expect!(OL_ERRC_SUCCESS, olIterateDevices(Some(keep_last_two), (&raw mut pair).cast()));
        let mut world = Self {
            image,
            cpu: pair[0],
            host: pair[1],
            program: null_mut(),
            step: null_mut(),
            buffers: Vec::new(),
            queues: Vec::new(),
            gates: Vec::new(),
            verdicts: Arc::default(),
            inspections: 0,
        };
        for action in [Action::Reload, Action::CreateQueue(true), Action::Allocate(64)] {
            world.apply(action);
        }
        world
    }

    /// Orders `work` on a queue behind the last use of some buffers. If the queue is live, `work`
    /// should give `code`. Returns whether it took effect.
    fn submit(
        &mut self,
        queue: usize,
        buffers: &[usize],
        code: ol_errc_t,
        work: impl FnOnce(ol_queue_handle_t, ol_errc_t),
    ) -> bool {
        let queue = &mut self.queues[queue];
        if !queue.live {
            work(queue.handle, OL_ERRC_INVALID_QUEUE);
            return false;
        }
        for (mut event, blocked) in buffers.iter().filter_map(|&at| self.buffers[at].last_use) {
            let mut complete = true;
            let value = (&raw mut complete).cast();
            expect!(OL_ERRC_SUCCESS, olGetEventInfo(event, OL_EVENT_INFO_IS_COMPLETE, 1, value));
            assert!(!(blocked && complete), "an event completed behind a closed gate");
            expect!(OL_ERRC_SUCCESS, olWaitEvents(queue.handle, &mut event, 1));
            queue.blocked |= blocked;
        }
        work(queue.handle, code);
        for &at in buffers {
            let mut event = null_mut();
            expect!(OL_ERRC_SUCCESS, olCreateEvent(queue.handle, &mut event));
            if let Some((old, _)) = self.buffers[at].last_use.replace((event, queue.blocked)) {
                expect!(OL_ERRC_SUCCESS, olDestroyEvent(old));
                expect!(OL_ERRC_INVALID_EVENT, olSyncEvent(old));
            }
        }
        code == OL_ERRC_SUCCESS
    }

    fn apply(&mut self, action: Action) {
        let (cpu, buffers, queues) = (self.cpu, self.buffers.len(), self.queues.len());
        let size_code = |fits| if fits { OL_ERRC_SUCCESS } else { OL_ERRC_INVALID_SIZE };
        match action {
            Action::Allocate(words) => {
                let mut address = null_mut();
                expect!(
                    OL_ERRC_SUCCESS,
                    olMemAlloc(cpu, OL_ALLOC_TYPE_MANAGED, words * 4, &mut address)
                );
                expect!(
                    OL_ERRC_SUCCESS,
                    olMemFill(null_mut(), address, 1, [0u8].as_ptr().cast(), words * 4)
                );
                self.buffers.push(Buffer {
                    address: address.cast(),
                    words: vec![0; words],
                    last_use: None,
                });
            }
            Action::Free(buffer) if buffers > 1 => {
                let address =
                    self.buffers.swap_remove(buffer.index(buffers)).address.cast::<c_void>();
                expect!(OL_ERRC_INVALID_ARGUMENT, olMemFree(address.wrapping_byte_add(1)));
                expect!(OL_ERRC_SUCCESS, olMemFree(address));
                expect!(OL_ERRC_INVALID_ARGUMENT, olMemFree(address));
            }
            Action::Free(_) => {}
            Action::CreateQueue(on_cpu) => {
                let mut handle = null_mut();
                expect!(
                    OL_ERRC_SUCCESS,
                    olCreateQueue(if on_cpu { cpu } else { self.host }, &mut handle)
                );
                self.queues.push(Queue { handle, on_cpu, live: true, blocked: false });
            }
            Action::DestroyQueue(queue) => {
                let queue = &mut self.queues[queue.index(queues)];
                let was_live = std::mem::take(&mut queue.live);
                let code = if was_live { OL_ERRC_SUCCESS } else { OL_ERRC_INVALID_QUEUE };
                expect!(code, olDestroyQueue(queue.handle));
                if was_live {
                    self.apply(Action::CreateQueue(true));
                }
            }
            Action::Block(queue) => {
                let (queue, (gate, opened)) =
                    (&mut self.queues[queue.index(queues)], mpsc::channel());
                if queue.live {
                    host_function(queue.handle, move || while opened.recv().is_ok() {});
                    queue.blocked = true;
                    self.gates.push(gate);
                }
            }
            Action::UnblockAndSync(queue) => {
                self.gates.clear();
                self.queues.iter_mut().for_each(|queue| queue.blocked = false);
                self.buffers.iter_mut().flat_map(|it| &mut it.last_use).for_each(|it| it.1 = false);
                let sync = |queue, code: ol_errc_t| expect!(code, olSyncQueue(queue));
                self.submit(queue.index(queues), &[], OL_ERRC_SUCCESS, sync);
            }
            Action::Fill { queue, buffer, start, length, value } => {
                let at = buffer.index(buffers);
                let (address, words) = (self.buffers[at].address, self.buffers[at].words.len());
                let (start, length) = (start.index(words), 1 + length.index(words));
                let (to, pattern) = (address.wrapping_add(start).cast(), (&raw const value).cast());
                let fill = |queue, code: ol_errc_t| {
                    expect!(code, olMemFill(queue, to, 4, pattern, length * 4))
                };
                if self.submit(queue.index(queues), &[at], size_code(start + length <= words), fill)
                {
                    self.buffers[at].words[start..][..length].fill(value);
                }
            }
            Action::Copy { queue, to, from, length } => {
                let (to, from) = (to.index(buffers), from.index(buffers));
                let words = self.buffers[from].words
                    [..=length.index(self.buffers[from].words.len())]
                    .to_vec();
                let [target, source] =
                    [to, from].map(|at| self.buffers[at].address.cast::<c_void>());
                let size = words.len() * 4;
                let copy = |queue, code: ol_errc_t| {
                    expect!(code, olMemcpy(queue, target, cpu, source, cpu, size))
                };
                let code = size_code(words.len() <= self.buffers[to].words.len());
                if self.submit(queue.index(queues), &[to, from], code, copy) {
                    self.buffers[to].words[..words.len()].copy_from_slice(&words);
                }
            }
            Action::Launch { queue, buffer, addend } => {
                self.launch(queue.index(queues), buffer.index(buffers), addend)
            }
            Action::Inspect { queue, buffer } => {
                self.inspect(queue.index(queues), buffer.index(buffers))
            }
            Action::Reload => {
                if !self.program.is_null() {
                    expect!(OL_ERRC_SUCCESS, olDestroyProgram(self.program));
                }
                let (image, size, name) =
                    (self.image.as_ptr().cast(), self.image.len(), c"step".as_ptr());
                expect!(OL_ERRC_SUCCESS, olCreateProgram(cpu, image, size, &mut self.program));
                expect!(
                    OL_ERRC_SUCCESS,
                    olGetSymbol(self.program, name, OL_SYMBOL_KIND_KERNEL, &mut self.step)
                );
            }
        }
    }

    fn launch(&mut self, queue: usize, at: usize, addend: u32) {
        #[repr(C)]
        struct Arguments(*mut u32, u32, u32);
        let count = self.buffers[at].words.len() as u32;
        let arguments = Arguments(self.buffers[at].address, count, addend);
        let row = |x| ol_dimensions_t { x, y: 1, z: 1 };
        let size = ol_kernel_launch_size_args_t {
            Dimensions: 1,
            NumGroups: row(count.div_ceil(96)),
            GroupSize: row(96),
            DynSharedMemory: 0,
        };
        let (cpu, step, block) = (self.cpu, self.step, (&raw const arguments).cast());
        let launch = |queue, code: ol_errc_t| {
            expect!(code, olLaunchKernel(queue, cpu, step, block, 16, &size))
        };
        let code = if self.queues[queue].on_cpu { OL_ERRC_SUCCESS } else { OL_ERRC_INVALID_DEVICE };
        if self.submit(queue, &[at], code, launch) {
            self.buffers[at]
                .words
                .iter_mut()
                .for_each(|it| *it = it.wrapping_mul(3).wrapping_add(addend));
        }
    }

    fn inspect(&mut self, queue: usize, at: usize) {
        if !self.queues[queue].live {
            return;
        }
        let (address, expected) =
            (self.buffers[at].address as usize, self.buffers[at].words.clone());
        let verdicts = Arc::clone(&self.verdicts);
        let compare = move || {
            // SAFETY: the library keeps even a freed buffer for the work that was pending on it.
            let found =
                unsafe { std::slice::from_raw_parts(address as *const u32, expected.len()) };
            verdicts.lock().unwrap().push(found == expected);
        };
        self.submit(queue, &[at], OL_ERRC_SUCCESS, |queue, _| host_function(queue, compare));
        self.inspections += 1;
    }
}

impl Drop for World<'_> {
    fn drop(&mut self) {
        self.gates.clear();
        expect!(OL_ERRC_SUCCESS, olShutDown());
    }
}

#[test]
fn random_calls_agree_with_the_model() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../kernels/basic.c");
    let image = olcc::compile(&source, &olcc::Options::default()).unwrap().image;
    let long = std::env::var("OFFLOAD_STRESS").is_ok_and(|value| value == "1");
    let cases = if long { 10_000 } else { 300 };
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome =
        TestRunner::new(config).run(&prop::collection::vec(action(), 0..120), |actions| {
            let mut world = World::start(&image);
            actions.into_iter().for_each(|action| world.apply(action));
            world.apply(Action::CreateQueue(true));
            (0..world.buffers.len()).for_each(|at| world.inspect(world.queues.len() - 1, at));
            let (verdicts, inspections) = (Arc::clone(&world.verdicts), world.inspections);
            drop(world);
            prop_assert_eq!(&*verdicts.lock().unwrap(), &vec![true; inspections]);
            Ok(())
        });
    outcome.unwrap();
}
