//! The exports, which `include/offload/cuda/curand.h` declares.

use crate::generator::Generator;
use crate::request::Shape::{self, *};
use crate::request::Source::{self, *};
use crate::status::*;
use offload_cudalib::runtime::Stream;
use offload_cudalib::{Failure, Handle, Handles, Result, exports, require};
use std::ffi::c_int as int;

static GENERATORS: Handles<Generator> = Handles::new("curandCreateGenerator", NOT_INITIALIZED);

/// That of the toolkit whose macros programs see.
const VERSION: [int; 3] = [10, 3, 1];
const LARGEST_LAMBDA: f64 = 400_000.0;

fn change(handle: Handle, edit: impl FnOnce(&mut Generator)) -> Result {
    GENERATORS.with(handle, |it| {
        edit(it);
        Ok(())
    })
}

fn uniform(handle: Handle, output: (usize, usize), source: Source) -> Result {
    GENERATORS.with(handle, |it| it.generate(output, source, None))
}

fn shaped(
    handle: Handle,
    output: (usize, usize),
    source: Source,
    shape: Shape,
    parameters: [f64; 2],
) -> Result {
    GENERATORS.with(handle, |it| it.generate(output, source, Some((shape, parameters))))
}

fn not_quasirandom(handle: Handle) -> Result {
    change(handle, |_| {})?;
    Err(Failure::new(TYPE_ERROR, "the generator is pseudorandom; expected a quasirandom one"))
}

fn answer(place: Option<&mut int>, value: Option<int>) -> Result {
    let wrong = || Failure::new(OUT_OF_RANGE, "expected a libraryPropertyType and a pointer");
    place.zip(value).map(|(place, value)| *place = value).ok_or_else(wrong)
}

exports! {
    INTERNAL_ERROR;

    [curandCreateGenerator] (it: Option<&mut Handle>, kind: int) =>
        GENERATORS.create(it, || Generator::on_device(kind));
    [curandCreateGeneratorHost] (it: Option<&mut Handle>, kind: int) =>
        GENERATORS.create(it, || Generator::on_host(kind));
    [curandDestroyGenerator] (it: Handle) => GENERATORS.destroy(it);
    [curandGetVersion] (version: Option<&mut int>) =>
        answer(version, Some(VERSION[0] * 1000 + VERSION[1] * 100 + VERSION[2]));
    [curandGetProperty] (which: int, value: Option<&mut int>) =>
        answer(value, VERSION.get(which as usize).copied());

    [curandSetStream] (it: Handle, stream: Stream) => change(it, |it| it.stream = stream);
    [curandSetPseudoRandomGeneratorSeed] (it: Handle, seed: u64) => change(it, |it| it.restart().seed = seed);
    [curandSetGeneratorOffset] (it: Handle, offset: u64) => change(it, |it| it.restart().offset = offset);
    [curandSetGeneratorOrdering] (it: Handle, order: int) => {
        require!(matches!(order, 100..=104), OUT_OF_RANGE, "order is {order}; expected a pseudorandom one");
        change(it, |it| it.restart().ordering = order)
    };
    [curandSetQuasiRandomGeneratorDimensions] (it: Handle, _dimensions: u32) => not_quasirandom(it);

    [curandGenerateSeeds] (it: Handle) => GENERATORS.with(it, Generator::seed).map(drop);
    [curandGenerate] (it: Handle, to: usize, n: usize) => uniform(it, (to, n), Bits);
    [curandGenerateLongLong] (it: Handle, _to: usize, _n: usize) => not_quasirandom(it);
    [curandGenerateUniform] (it: Handle, to: usize, n: usize) => uniform(it, (to, n), Floats);
    [curandGenerateUniformDouble] (it: Handle, to: usize, n: usize) => uniform(it, (to, n), Doubles);
    [curandGenerateNormal] (it: Handle, to: usize, n: usize, mean: f32, stddev: f32) =>
        shaped(it, (to, n), Floats, Normal, [mean.into(), stddev.into()]);
    [curandGenerateNormalDouble] (it: Handle, to: usize, n: usize, mean: f64, stddev: f64) =>
        shaped(it, (to, n), Doubles, Normal, [mean, stddev]);
    [curandGenerateLogNormal] (it: Handle, to: usize, n: usize, mean: f32, stddev: f32) =>
        shaped(it, (to, n), Floats, LogNormal, [mean.into(), stddev.into()]);
    [curandGenerateLogNormalDouble] (it: Handle, to: usize, n: usize, mean: f64, stddev: f64) =>
        shaped(it, (to, n), Doubles, LogNormal, [mean, stddev]);
    [curandGeneratePoisson] (it: Handle, to: usize, n: usize, lambda: f64) => {
        let is_valid = lambda > 0.0 && lambda <= LARGEST_LAMBDA;
        require!(is_valid, OUT_OF_RANGE, "lambda is {lambda}; expected above 0, and at most {LARGEST_LAMBDA}");
        shaped(it, (to, n), Bits, Poisson, [lambda, 0.0])
    };
}
