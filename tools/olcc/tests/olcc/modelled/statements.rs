//! Kernels, and the statements that any of their threads may run. Those count into tallies, which
//! come out the same in whatever order the threads get there.

use fastrand::Rng;

use super::expressions::{self, VARIABLES};
use super::model::{Expression, Grid, Statement, TALLIES, WORDS_PER_STATEMENT, sum};
use super::protocols;

/// Ways to draw a ticket from the counter at `M`.
const DRAWS: [&str; 5] = [
    "draw(M)",
    "draw_by_pointer(M)",
    "draw_deep(M, t % 3)",
    "draw_virtually(M, t % 2)",
    "draw_for_warp(M, t % 32)",
];

/// Ways to run `WORK` alone, given two zeroed words at `L`.
const LOCKS: [&str; 9] = [
    "while (atomicAdd(L, 1) > 0) atomicSub(L, 1); WORK atomicSub(L, 1);",
    "while (atomicCAS(L, 0, 1) != 0) {} WORK atomicExch(L, 0);",
    "while (atomicExch(L, 1)) __nanosleep(8); WORK *(volatile u32 *)L = 0;",
    "for (bool done = false; !done;) if (atomicOr(L, 4) == 0) { WORK atomicAnd(L, 0); done = true; }",
    "u32 turn = atomicAdd(L, 1); while (((volatile u32 *)L)[1] != turn) {} WORK atomicAdd(L + 1, 1);",
    "do while (*(volatile u32 *)L) {} while (atomicMax(L, 1)); WORK atomicMin(L, 0);",
    "u32 seen = 0, wanted; do seen = atomicCAS(L, wanted = seen & ~1, seen | 1); while (seen != wanted); WORK atomicExch(L, wanted + 2);",
    "again#: if (atomicCAS(L, 0, t + 1)) goto again#; u32 own = __activemask(); __syncwarp(own); WORK atomicExch(L, 0);",
    "u32 tries = 0; while (atomicCAS(L + (tries++ & 0), 0, 1)) for (u32 i = 0; i < tries % 3; i++) __threadfence(); WORK atomicSub(L, 1);",
];

pub struct Kernel {
    pub text: String,
    body: Statement,
}

pub struct Generator {
    pub rng: Rng,
    statements: usize,
    /// Whether some lock is in shared memory.
    has_shared_locks: bool,
}

impl Kernel {
    /// The kernel `k{seed}(u32 *out, const u32 *in, u32 *memory)`.
    pub fn new(seed: u64) -> Self {
        let mut generator =
            Generator { rng: Rng::with_seed(seed), statements: 0, has_shared_locks: false };
        let step = |_| match generator.rng.bool() {
            true => protocols::random(&mut generator),
            false => generator.statement(2),
        };
        let body = sequence((0..1 + seed % 4).map(step).collect());
        let [set_up, count_up] = match generator.has_shared_locks {
            true => [
                "for (u32 i = t; i < 3 * 64; i += n) locks[i] = 0; __syncthreads();",
                "__syncthreads(); for (u32 i = t; i < 64; i += n) atomicAdd(out + i, locks[3 * i + 2]);",
            ],
            false => [""; 2],
        };
        let text = format!(
            "extern \"C\" __global__ void k{seed}(u32 *out, const u32 *in, u32 *memory) {{
            __shared__ u32 locks[3 * {TALLIES}], board[256];
            u32 t = TID, n = SIZE, g = GROUP, id = g * n + t, a = id, b = in[id % 32], c = in[id * 7 % 31];
            {set_up}\n{}{count_up}
            out += {TALLIES} + 3 * id; out[0] = a; out[1] = b; out[2] = c;\n}}\n",
            body.text
        );
        Self { text, body }
    }

    pub fn apply(&self, grid: &mut Grid) {
        let all = grid.all();
        (self.body.effect)(grid, &all);
    }
}

fn sequence(steps: Vec<Statement>) -> Statement {
    let text = steps.iter().map(|step| &*step.text).collect();
    Statement::new(text, move |grid, threads| {
        steps.iter().for_each(|it| (it.effect)(grid, threads))
    })
}

fn mix(x: u32) -> u32 {
    sum([x.wrapping_mul(x), x.wrapping_mul(3), 1])
}

impl Generator {
    pub fn expression(&mut self) -> Expression {
        let depth = self.rng.u32(..3);
        expressions::random(&mut self.rng, depth)
    }

    pub fn choose(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    /// The number of a new statement's tally, and a declaration of `M`, its own memory.
    pub fn allot(&mut self) -> (usize, String) {
        self.statements += 1;
        let start = self.statements * WORDS_PER_STATEMENT;
        (self.statements, format!("u32 *M = memory + {start};"))
    }

    fn block(&mut self, depth: u32) -> Statement {
        sequence((0..self.rng.u8(1..3)).map(|_| self.statement(depth)).collect())
    }

    fn statement(&mut self, depth: u32) -> Statement {
        match self.rng.u8(..if depth == 0 { 7 } else { 11 }) {
            0 | 1 => self.assignment(),
            2 => self.ticket(),
            3 | 4 => self.lock(),
            5 => self.swap_loop(),
            6 => self.work_queue(),
            7..=9 => self.branch(depth - 1),
            _ => self.repetition(depth - 1),
        }
    }

    fn assignment(&mut self) -> Statement {
        let (variable, value) = (self.rng.usize(..3), expressions::random(&mut self.rng, 3));
        Statement::new(
            format!("{} = {};", VARIABLES[variable], value.text),
            move |grid, threads| {
                threads.iter().for_each(|&id| grid.threads[id][variable] = grid.value(&value, id));
            },
        )
    }

    fn branch(&mut self, depth: u32) -> Statement {
        let condition = expressions::condition(&mut self.rng);
        let (yes, no) = (self.block(depth), self.statement(depth));
        let text = format!("if {} {} else {}", condition.text, yes.text, no.text);
        Statement::new(text, move |grid, threads| {
            let (first, second): (Vec<_>, Vec<_>) =
                threads.iter().partition(|&&id| grid.value(&condition, id) != 0);
            (yes.effect)(grid, &first);
            (no.effect)(grid, &second);
        })
    }

    fn repetition(&mut self, depth: u32) -> Statement {
        let (count, body) = (self.expression(), self.block(depth));
        let text = format!("for (u32 left = {} % 3; left; left--) {}", count.text, body.text);
        Statement::new(text, move |grid, threads| {
            let counts = grid.values(&count);
            for round in 0..2 {
                let staying = threads.iter().copied().filter(|&id| counts[id] % 3 > round);
                (body.effect)(grid, &staying.collect::<Vec<_>>());
            }
        })
    }

    fn ticket(&mut self) -> Statement {
        let ((tally, memory), draw) = (self.allot(), self.choose(&DRAWS));
        Statement::new(
            format!("{memory} atomicAdd(out + {tally}, mix({draw}));"),
            move |grid, threads| {
                let first = grid.tickets[tally];
                grid.tickets[tally] += threads.len() as u32;
                grid.count(tally, sum((first..grid.tickets[tally]).map(mix)));
            },
        )
    }

    /// Adds `amount` for each thread.
    fn counting(text: String, tally: usize, amount: Expression) -> Statement {
        Statement::new(format!("u32 x = {}; {text}", amount.text), move |grid, threads| {
            grid.count(tally, sum(threads.iter().map(|&id| grid.value(&amount, id))));
        })
    }

    fn lock(&mut self) -> Statement {
        let ((tally, memory), is_shared) = (self.allot(), self.rng.bool());
        self.has_shared_locks |= is_shared;
        let places = match is_shared {
            true => format!("u32 *L = locks + 3 * {tally}, *total = L + 2;"),
            false => format!("{memory} u32 *L = M, *total = out + {tally};"),
        };
        let work = self.choose(&["*total += x;", "*(volatile u32 *)total += x;"]);
        let lock = self.choose(&LOCKS).replace('#', &tally.to_string());
        let text = lock.replace("WORK", &format!("__threadfence(); {work} __threadfence();"));
        Self::counting(places + &text, tally, self.expression())
    }

    fn swap_loop(&mut self) -> Statement {
        let (tally, _) = self.allot();
        let text = self.choose(&[
            "u32 old = *p, guess; do old = atomicCAS(p, guess = old, old + x); while (old != guess);",
            "for (u32 old; old = *(volatile u32 *)p, atomicCAS(p, old, old + x) != old;) {}",
        ]);
        Self::counting(format!("u32 *p = out + {tally}; {text}"), tally, self.expression())
    }

    /// The loop looks like a wait, and runs long enough to yield.
    fn work_queue(&mut self) -> Statement {
        let ((tally, memory), items) = (self.allot(), self.rng.u32(1..5000));
        let text = format!(
            "{memory} u32 x = 0; for (u32 i; (i = atomicAdd(M, 1)) < {items};) x += mix(i); atomicAdd(out + {tally}, x);"
        );
        Statement::new(text, move |grid, threads| {
            if !threads.is_empty() {
                grid.tallies[tally] = sum((0..items).map(mix));
            }
        })
    }
}
