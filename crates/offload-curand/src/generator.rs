//! A generator: the states of its subsequences, and whose turn is next.
//!
//! The states stay on the device. So a call in a graph gives new numbers each time that is launched.

use crate::request::{Engine, Filling, Shape, Shaping, Source};
use crate::status::*;
use offload_cudalib::runtime::{Allocation, Kernel, Stream};
use offload_cudalib::{Failure, Result, require};
use std::ffi::c_int;

static FILL: Kernel = Kernel::new(c"curandFill");
static SHAPE: Kernel = Kernel::new(c"curandShape");
const BLOCK_THREADS: u32 = 128;

/// The most numbers that are made at a time. A thread's lie far apart, so the host makes as many as stay
/// in its cache.
const MOST_ON_HOST: u32 = 1 << 18;
const MOST_ON_DEVICE: u32 = 1 << 26;

/// The most numbers in a turn. Places in a round are counted in these parts of one.
const PARTS: u32 = 4;

const LEGACY_ORDERING: c_int = 103;

unsafe extern "C" {
    fn offloadFillOnHost(request: &Filling);
    fn offloadShapeOnHost(request: &Shaping);
}

/// Room for the state of any engine.
#[derive(Clone)]
#[repr(C, align(16))]
struct State([u8; 64]);

enum States {
    Host(Vec<State>),
    Device(Allocation),
}

#[derive(Default)]
pub struct Options {
    pub seed: u64,
    pub offset: u64,
    pub ordering: c_int,
}

pub struct Generator {
    engine: Engine,
    states: States,
    pub stream: Stream,
    options: Options,
    /// Where in a round the next number is, once the states are seeded.
    place: Option<u32>,
}

/// These counts are in cuRAND's manual, and decide the order of the output.
fn subsequences(engine: Engine, is_legacy: bool) -> u32 {
    match engine {
        Engine::Philox => 65_536,
        Engine::Mrg32k3a if !is_legacy => 81_920,
        _ => 4096,
    }
}

fn engine(rng_type: c_int) -> Result<Engine> {
    match rng_type {
        100 | 101 => Ok(Engine::Xorwow),
        121 => Ok(Engine::Mrg32k3a),
        161 => Ok(Engine::Philox),
        _ => Err(Failure::refusal(
            TYPE_ERROR,
            format_args!(
                "rng_type is {rng_type}; liboffload has XORWOW, MRG32k3a and Philox, and no Sobol or \
                 Mersenne Twister generator"
            ),
        )),
    }
}

impl Generator {
    pub fn on_host(rng_type: c_int) -> Result<Self> {
        Self::new(rng_type, |count| Ok(States::Host(vec![State([0; 64]); count])))
    }

    pub fn on_device(rng_type: c_int) -> Result<Self> {
        Self::new(rng_type, |count| {
            if !FILL.fits_device().map_err(|cause| Failure::new(INITIALIZATION_FAILED, cause))? {
                return Err(Failure::refusal(ARCH_MISMATCH, "cuRAND has no code for this GPU"));
            }
            let states = Allocation::new(count * size_of::<State>());
            states.map(States::Device).map_err(|cause| Failure::new(ALLOCATION_FAILED, cause))
        })
    }

    fn new(rng_type: c_int, allocate: impl FnOnce(usize) -> Result<States>) -> Result<Self> {
        let engine = engine(rng_type)?;
        let states = allocate(subsequences(engine, false) as usize)?;
        Ok(Self {
            engine,
            states,
            stream: Stream::default(),
            options: Options::default(),
            place: None,
        })
    }

    /// To set an option starts the sequence anew.
    pub fn restart(&mut self) -> &mut Options {
        self.place = None;
        &mut self.options
    }

    /// Seeds the states unless they are, and gives the place of the next number.
    pub fn seed(&mut self) -> Result<u32> {
        if let Some(place) = self.place {
            return Ok(place);
        }
        let it = Filling { first: self.options.offset, ..self.filling(Source::Nothing, false) };
        self.run(&FILL, offloadFillOnHost, it.threads, &it)?;
        let taken = it.first % u64::from(it.subsequences * it.per_turn);
        Ok(*self.place.insert(taken as u32 * (PARTS / it.per_turn)))
    }

    /// The program vouches for room for `count` numbers at `output`.
    pub fn generate(
        &mut self,
        (output, count): (usize, usize),
        source: Source,
        shape: Option<(Shape, [f64; 2])>,
    ) -> Result {
        let in_pairs = shape.is_some_and(|(shape, _)| shape != Shape::Poisson);
        require!(
            !in_pairs || count.is_multiple_of(2),
            LENGTH_NOT_MULTIPLE,
            "n is {count}; expected an even count"
        );
        require!(output != 0 || count == 0, OUT_OF_RANGE, "outputPtr is null; expected a pointer");
        require!(count < 1 << 44, OUT_OF_RANGE, "n is {count}; expected the length of an array");
        let most = if let States::Host(_) = self.states { MOST_ON_HOST } else { MOST_ON_DEVICE };
        for done in (0..count).step_by(most as usize) {
            let output = output.wrapping_add(done * source.size());
            let count = (count - done).min(most as usize) as u32;
            let filling = Filling { output, count, ..self.filling(source, in_pairs) };
            self.fill(filling)?;
            if let Some((shape, parameters)) = shape {
                let items = if in_pairs { count / 2 } else { count };
                let shaping = Shaping { source, shape, items, output, parameters };
                self.run(&SHAPE, offloadShapeOnHost, items, &shaping)?;
            }
        }
        Ok(())
    }

    fn fill(&mut self, it: Filling) -> Result {
        let (round, parts) = (it.subsequences * it.per_turn, PARTS / it.per_turn);
        let first = self.seed()?.div_ceil(parts) % round;
        let threads = (first % it.per_turn + it.count).div_ceil(it.per_turn).min(it.subsequences);
        self.run(
            &FILL,
            offloadFillOnHost,
            threads,
            &Filling { first: first.into(), threads, ..it },
        )?;
        self.place = Some((first + it.count) % round * parts);
        Ok(())
    }

    /// What all requests for such numbers have.
    fn filling(&mut self, source: Source, in_pairs: bool) -> Filling {
        let subsequences = subsequences(self.engine, self.options.ordering == LEGACY_ORDERING);
        Filling {
            engine: self.engine,
            source,
            subsequences,
            per_turn: match self.engine {
                // One block of its cipher.
                Engine::Philox => 16 / source.size() as u32,
                _ => 1 + u32::from(in_pairs),
            },
            threads: subsequences,
            count: 0,
            states: match &mut self.states {
                States::Host(all) => all.as_mut_ptr() as usize,
                States::Device(all) => all.address(),
            },
            output: 0,
            seed: self.options.seed,
            first: 0,
        }
    }

    /// `kernel` and `on_host` do the same.
    fn run<R>(
        &self,
        kernel: &'static Kernel,
        on_host: unsafe extern "C" fn(&R),
        threads: u32,
        request: &R,
    ) -> Result {
        let size = [threads.div_ceil(BLOCK_THREADS), BLOCK_THREADS];
        // SAFETY: the states are ours, and to free a device's waits for its work. The program vouches for
        // the output.
        unsafe {
            match self.states {
                States::Host(_) => on_host(request),
                States::Device(_) => kernel
                    .launch(self.stream, size, request)
                    .map_err(|cause| Failure::new(LAUNCH_FAILURE, cause))?,
            }
        }
        Ok(())
    }
}
