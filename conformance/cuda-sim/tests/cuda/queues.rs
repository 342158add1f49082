//! Order, and never waiting where a queue promises not to.

use crate::api::*;
use crate::harness::*;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::mpsc;

/// A kernel that keeps a queue busy until it is released.
pub struct Spinner(&'static [AtomicU32; 2]);

impl Spinner {
    pub fn start(program: Program, queue: Queue) -> Self {
        let memory = allocate(program.1, OL_ALLOC_TYPE_HOST, 8).unwrap();
        let words = unsafe { &*(memory.0 as *const [AtomicU32; 2]) };
        words.iter().for_each(|word| word.store(0, SeqCst));
        program.run(queue, c"spin", &[memory.0]).unwrap();
        while words[1].load(SeqCst) == 0 {
            std::thread::yield_now();
        }
        Self(words)
    }

    pub fn release(self) {
        self.0[0].store(1, SeqCst);
    }
}

#[test]
fn the_usual_calls_make_no_needless_driver_call() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let gpu = runtime.gpus[0];
        let (program, [main, other]) =
            (Program::standard(gpu).unwrap(), [gpu; 2].map(|gpu| queue(gpu).unwrap()));
        let [device, pinned, _] = KINDS.map(|kind| allocate(gpu, kind, 8).unwrap());
        let spinner = Spinner::start(program, main);
        let expect = |action: &dyn Fn() -> Result, names: &[&str]| {
            action().unwrap();
            let bound =
                |name| ["cuCtxGetCurrent", "cuCtxPushCurrent_v2", name, "cuCtxPopCurrent_v2"];
            let calls = trace(|| action().unwrap());
            assert_eq!(calls, names.iter().copied().flat_map(bound).collect::<Vec<_>>());

            cu!(cuCtxSetCurrent(made!(cuDevicePrimaryCtxRetain(0))));
            let calls = trace(|| action().unwrap());
            assert_eq!(
                calls,
                names.iter().flat_map(|name| ["cuCtxGetCurrent", name]).collect::<Vec<_>>()
            );
            assert_eq!(cu!(cuCtxSetCurrent(0)) + cu!(cuDevicePrimaryCtxRelease_v2(0)), 0);
        };
        expect(&|| program.run(main, c"increment", &[device.0]), &["cuLaunchKernel"]);
        expect(&|| copy(main, device, pinned, 8), &["cuMemcpyHtoDAsync_v2"]);
        expect(&|| fill(main, device, &[1, 2, 3, 4], 8), &["cuMemsetD32Async"]);
        expect(&|| follow(other, main), &["cuEventRecord", "cuStreamWaitEvent"]);
        expect(&|| check(unsafe { olDestroyQueue(queue(gpu)?) }), &[]);
        spinner.release();
    });
}

#[test]
fn no_submission_waits_for_a_running_kernel() {
    on_simulator("pageable=eager", || {
        let (runtime, mut bytes) = (Runtime::start(), vec![0; 1 << 20]);
        let (gpu, host) = (runtime.gpus[0], runtime.pageable(&mut bytes));
        let (program, queue) = (Program::standard(gpu).unwrap(), queue(gpu).unwrap());
        let [device, pinned, _] = KINDS.map(|kind| allocate(gpu, kind, 1 << 20).unwrap());
        let commands: [&dyn Fn() -> Result; 8] = [
            &|| copy(queue, device, host, 8),
            &|| copy(queue, host, device, 8),
            &|| copy(queue, device, host, 1 << 20),
            &|| copy(queue, pinned, host, 8),
            &|| copy(queue, device, device.at(1), 8),
            &|| fill(queue, device, &std::array::from_fn::<_, 99, _>(|at| at as u8), 990),
            &|| fill(queue, pinned, &[1], 8),
            &|| host_function(queue, || ()),
        ];
        for command in commands {
            let spinner = Spinner::start(program, queue);
            command().unwrap();
            let behind = event(queue).unwrap();
            spinner.release();
            sync_event(behind).unwrap();
        }
    });
}

/// Xorshift, so that a seed gives the same commands everywhere.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as usize % limit
    }
}

/// Gives commands to queues of three devices, chained by events, and does the same to a model.
fn run_random_commands(runtime: &Runtime, seed: u64) {
    const SIZE: usize = 128;
    let mut random = Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let (gpu, mut pageable) = (runtime.gpus[0], [0; SIZE]);
    let queues = [gpu, gpu, runtime.gpus[1], runtime.cpu].map(|device| queue(device).unwrap());
    let program = Program::standard(gpu).unwrap();
    // The kernel can reach the middle three, and the host the last three.
    let mut buffers = vec![allocate(runtime.gpus[1], OL_ALLOC_TYPE_DEVICE, SIZE).unwrap()];
    buffers.extend(KINDS.map(|kind| allocate(gpu, kind, SIZE).unwrap()));
    buffers.push(runtime.pageable(&mut pageable));
    let mut model = vec![[0u8; SIZE]; buffers.len()];
    buffers.iter().for_each(|&buffer| runtime.write(buffer, &[0; SIZE]).unwrap());

    let mut current = 0;
    for _ in 0..100 {
        let (queue, to, from) = (queues[current], random.below(5), random.below(5));
        let (offset, size) = (random.below(SIZE / 4), 1 + random.below(SIZE / 4));
        match random.below(10) {
            0..=4 if to != from => {
                copy(queue, buffers[to].at(offset), buffers[from], size * 3).unwrap();
                let source = model[from];
                model[to][offset..][..size * 3].copy_from_slice(&source[..size * 3]);
            }
            5 if to < 4 => {
                let pattern: Vec<_> = (0..size).map(|_| random.below(256) as u8).collect();
                fill(queue, buffers[to].at(offset), &pattern, size * 2).unwrap();
                model[to][offset..][..size * 2].copy_from_slice(&pattern.repeat(2));
            }
            6 if current < 2 && (1..4).contains(&to) => {
                program.launch(queue, c"increment", &[buffers[to].0], (size as u32, 0)).unwrap();
                model[to][..size].iter_mut().for_each(|byte| *byte = byte.wrapping_add(1));
            }
            7 if to >= 2 => {
                let bytes = buffers[to].0 as *mut [u8; SIZE];
                host_function(queue, move || unsafe { (*bytes).rotate_left(offset) }).unwrap();
                model[to].rotate_left(offset);
            }
            8 if from == 0 => sync(queue).unwrap(),
            9 => {
                current = random.below(queues.len());
                follow(queues[current], queue).unwrap();
            }
            _ => {}
        }
    }
    sync(queues[current]).unwrap();
    for (index, (buffer, expected)) in buffers.iter().zip(model).enumerate() {
        assert_eq!(runtime.read(*buffer, SIZE).unwrap(), expected, "seed {seed}, buffer {index}");
    }
}

#[test]
fn random_commands_give_what_running_them_in_order_would() {
    for settings in ["pageable=mixed,delay=200", "pageable=mixed,delay=0"] {
        on_simulator(settings, || {
            (1..=scaled(100, 400)).for_each(|seed| run_random_commands(&Runtime::start(), seed));
        });
    }
}

#[test]
fn threads_that_share_a_queue_lose_no_command_and_overlap_none() {
    on_simulator("delay=20", || {
        let runtime = Runtime::start();
        let counter = allocate(runtime.gpus[0], OL_ALLOC_TYPE_MANAGED, 1).unwrap();
        let (program, queue) = (Program::standard(counter.1).unwrap(), queue(counter.1).unwrap());
        runtime.write(counter, &[0]).unwrap();
        let (rounds, address) = (scaled(301, 3001), counter.0);
        let handles = [program.0 as usize, program.1 as usize, queue as usize];
        let submit = move |thread: u64| {
            let (program, queue) = (Program(handles[0] as _, handles[1] as _), handles[2] as Queue);
            // It is slow, so that a kernel that ran beside it would have its step overwritten.
            let increment = move || unsafe {
                let before = (address as *mut u8).read_volatile();
                std::thread::yield_now();
                (address as *mut u8).write_volatile(before.wrapping_add(1));
            };
            for round in 0..rounds {
                match (round + thread) % 16 {
                    0 => host_function(queue, increment).unwrap(),
                    _ => program.run(queue, c"increment", &[address]).unwrap(),
                }
                if round % 5 == thread {
                    sync(queue).unwrap();
                }
            }
        };
        std::thread::scope(|scope| {
            (0..5).for_each(|thread| drop(scope.spawn(move || submit(thread))))
        });
        sync(queue).unwrap();
        assert_eq!(runtime.read(counter, 1).unwrap(), [(5 * rounds) as u8]);
    });
}

/// The core lets each thread remember what it looked up. The driver shows what that keeps alive.
#[test]
fn what_another_thread_has_used_is_released_at_once_and_refused_afterwards() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let gpu = runtime.gpus[0];
        let [memory, pinned, _] = KINDS.map(|kind| allocate(gpu, kind, 2 << 20).unwrap());
        let (program, queue) = (Program::standard(gpu).unwrap(), queue(gpu).unwrap());
        let kernel = program.symbol(c"increment", OL_SYMBOL_KIND_KERNEL).unwrap();
        let handles = [gpu as usize, queue as usize, kernel as usize];
        let (to, from) = (memory.0, pinned.0);
        let ((ask, asked), (answer, answered)) = (mpsc::channel(), mpsc::channel());
        let other = std::thread::spawn(move || {
            let (gpu, queue) = (handles[0] as Device, handles[1] as Queue);
            for size in asked {
                let launched = launch(queue, gpu, handles[2] as _, &[from], (1, 0));
                let copied = copy(queue, Buffer(to, gpu), Buffer(from, gpu), size);
                answer.send([launched, copied].map(|result| result.err().map(|it| it.0))).unwrap();
            }
        });
        let submit = |size| ask.send(size).map(|()| answered.recv().unwrap()).unwrap();
        let makes_call = |name: &str, action: &dyn Fn() -> Result| {
            sync(queue).unwrap();
            trace(|| action().unwrap()).contains(&name.into())
        };

        assert_eq!([submit(8), submit(8)], [[None; 2]; 2]);
        assert_eq!(submit(3 << 20), [None, Some(OL_ERRC_INVALID_SIZE)]);
        assert!(makes_call("cuMemFree_v2", &|| memory.free()));
        assert_eq!(submit(8), [None, Some(OL_ERRC_INVALID_ARGUMENT)]);
        assert!(makes_call("cuModuleUnload", &|| program.destroy()));
        assert_eq!(submit(8), [Some(OL_ERRC_INVALID_ARGUMENT); 2]);
        check(unsafe { olDestroyQueue(queue) }).unwrap();
        assert_eq!(submit(8), [Some(OL_ERRC_INVALID_QUEUE); 2]);
        drop(runtime);
        assert_clean();
        assert_eq!(submit(8), [Some(OL_ERRC_UNINITIALIZED); 2]);
        drop(ask);
        other.join().unwrap();
    });
}
