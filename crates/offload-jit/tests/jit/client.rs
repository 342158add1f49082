//! A program that compiles its argument, and reports on standard error.

use offload_jit::{Isa, Target, compile};
use std::io::Write;
use std::{mem, ptr, thread};

/// The first argument that makes the test program this one.
pub const MODE: &str = "client";
pub const THREADS: usize = 4;

/// Takes the input, the target, and habits such as `closes-files`.
pub fn run(request: &[String]) {
    let [input, target, habits @ ..] = request else { panic!("expected an input and a target") };
    let target = match target.as_str() {
        "avx2" => Target::Cpu(Isa::Avx2),
        "baseline" => Target::Cpu(Isa::Baseline),
        name => name.parse().map_or(Target::Amd(name), Target::Ptx),
    };
    habits.iter().for_each(|habit| adopt(habit));
    let count = if habits.iter().any(|it| it == "has-threads") { THREADS } else { 1 };
    let outcomes: Vec<_> = thread::scope(|scope| {
        let start = |_| scope.spawn(|| compile(input.as_bytes(), target));
        let threads: Vec<_> = (0..count).map(start).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(outcomes.iter().all(|it| *it == outcomes[0]), "{outcomes:?}");
    match &outcomes[0] {
        Ok(image) => std::io::stderr().write_all(image).unwrap(),
        Err(error) => eprint!("{error:?}"),
    }
}

fn adopt(habit: &str) {
    extern "C" fn reap(_: libc::c_int) {
        // SAFETY: the status may be null.
        while unsafe { libc::waitpid(-1, ptr::null_mut(), libc::WNOHANG) } > 0 {}
    }
    // SAFETY: each call is given plain data that outlives it, the handler only makes a call that is
    // safe in one, and nothing in this program uses the descriptors that are closed.
    unsafe {
        match habit {
            "has-threads" => {}
            "ignores-children" => _ = libc::signal(libc::SIGCHLD, libc::SIG_IGN),
            "dies-of-broken-pipes" => _ = libc::signal(libc::SIGPIPE, libc::SIG_DFL),
            "closes-files" => _ = [0, 1].map(|descriptor| libc::close(descriptor)),
            // With no `SA_RESTART`, it also interrupts the wait.
            "reaps-in-a-handler" => {
                let mut action: libc::sigaction = mem::zeroed();
                action.sa_sigaction = reap as *const () as usize;
                libc::sigaction(libc::SIGCHLD, &action, ptr::null_mut());
            }
            "reaps-in-a-thread" => drop(thread::spawn(|| {
                loop {
                    libc::wait(ptr::null_mut());
                    thread::yield_now();
                }
            })),
            "blocks-signals" => {
                let mut all = mem::zeroed();
                libc::sigfillset(&mut all);
                libc::pthread_sigmask(libc::SIG_SETMASK, &all, ptr::null_mut());
            }
            // The system kills it when a file is about to outgrow that.
            _ => {
                let bytes = habit.strip_prefix("writes-at-most-").unwrap().parse().unwrap();
                for (resource, limit) in [(libc::RLIMIT_FSIZE, bytes), (libc::RLIMIT_CORE, 0)] {
                    libc::setrlimit(resource, &libc::rlimit { rlim_cur: limit, rlim_max: limit });
                }
            }
        }
    }
}
