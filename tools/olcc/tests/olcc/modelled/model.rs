//! A launch as a GPU would run it, one statement at a time for the whole grid.

use std::rc::Rc;

use crate::harness::Shape;

/// The output has these sums, and then each thread's three variables.
pub const TALLIES: usize = 64;
/// Each statement has this many zeroed words of global memory to itself: enough for each thread.
pub const WORDS_PER_STATEMENT: usize = 1024;
pub const MEMORY_WORDS: usize = TALLIES * WORDS_PER_STATEMENT;

/// Numbers at the edges of both integers and floats.
pub const INPUT: [u32; 32] = {
    const fn bits(number: f32) -> u32 {
        number.to_bits()
    }
    [
        0,
        0,
        0,
        1,
        2,
        31,
        32,
        33,
        63,
        64,
        255,
        0x7fff_ffff,
        0x8000_0000,
        0x8000_0000,
        u32::MAX,
        bits(f32::NAN),
        bits(f32::INFINITY),
        bits(f32::NEG_INFINITY),
        bits(2147483648.0),
        bits(2147483520.0),
        bits(-2147483648.0),
        bits(-2147483904.0),
        bits(4294967296.0),
        bits(4294967040.0),
        bits(-0.9),
        bits(-1.0),
        bits(32767.9),
        bits(-32769.0),
        bits(65536.0),
        bits(9.223372e18),
        bits(-1e19),
        bits(2e19),
    ]
};

pub struct Grid {
    /// The threads in a group.
    pub size: usize,
    /// The variables `a`, `b` and `c` of each thread, group after group.
    pub threads: Vec<[u32; 3]>,
    pub tallies: [u32; TALLIES],
    /// For each statement, how many tickets it has given out.
    pub tickets: [u32; TALLIES],
}

/// What an expression can see.
pub struct Thread {
    pub t: u32,
    pub g: u32,
    pub variables: [u32; 3],
}

impl Grid {
    pub fn new(shape: Shape) -> Self {
        let size = shape.group.iter().product::<u32>() as usize;
        let start = |id: usize| [id as u32, INPUT[id % 32], INPUT[id * 7 % 31]];
        let threads = (0..shape.threads()).map(start).collect();
        Self { size, threads, tallies: [0; TALLIES], tickets: [0; TALLIES] }
    }

    pub fn all(&self) -> Vec<usize> {
        (0..self.threads.len()).collect()
    }

    pub fn value(&self, expression: &Expression, id: usize) -> u32 {
        let (t, g) = ((id % self.size) as u32, (id / self.size) as u32);
        (expression.value)(&Thread { t, g, variables: self.threads[id] })
    }

    /// For every thread.
    pub fn values(&self, expression: &Expression) -> Vec<u32> {
        self.all().into_iter().map(|id| self.value(expression, id)).collect()
    }

    pub fn count(&mut self, tally: usize, amount: u32) {
        self.tallies[tally] = self.tallies[tally].wrapping_add(amount);
    }
}

#[derive(Clone)]
pub struct Expression {
    pub text: String,
    pub value: Rc<dyn Fn(&Thread) -> u32>,
}

/// What a statement does when these threads run it.
type Effect = Box<dyn Fn(&mut Grid, &[usize])>;

pub struct Statement {
    pub text: String,
    pub effect: Effect,
}

impl Statement {
    pub fn new(text: String, effect: impl Fn(&mut Grid, &[usize]) + 'static) -> Self {
        Self { text: format!("{{ {text} }}\n"), effect: Box::new(effect) }
    }
}

pub fn sum(numbers: impl IntoIterator<Item = u32>) -> u32 {
    numbers.into_iter().fold(0, u32::wrapping_add)
}
