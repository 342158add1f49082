//! Shows on a terminal how far a long build has come.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::front::Input;

/// A shorter build shows nothing.
const DELAY: Duration = Duration::from_secs(3);
const TICK: Duration = Duration::from_millis(250);

/// One line on the standard error, which is gone once this is dropped.
pub struct Progress {
    bar: ProgressBar,
    /// The thread that draws it, which ends when the channel closes.
    painter: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn new(inputs: &[Input]) -> Self {
        let file = inputs.first().and_then(|input| input.path.file_name()).unwrap_or_default();
        let bar =
            ProgressBar::hidden().with_prefix(file.to_string_lossy().escape_debug().to_string());
        let (sender, closed) = mpsc::channel();
        let shown = bar.clone();
        let paint = move || {
            let mut wait = DELAY;
            while closed.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                if std::mem::replace(&mut wait, TICK) == DELAY {
                    shown.set_draw_target(ProgressDrawTarget::stderr());
                }
                shown.tick();
            }
            shown.finish_and_clear();
        };
        let thread = std::io::stderr().is_terminal().then(|| thread::Builder::new().spawn(paint));
        let progress = Self { bar, painter: thread.and_then(Result::ok).map(|it| (sender, it)) };
        progress.start("compiling", 0);
        progress
    }

    /// Begins a stage that has so much `work`, or with zero, an unknown amount.
    pub fn start(&self, stage: &'static str, work: usize) {
        let share = if work > 0 { " {percent}%" } else { "" };
        let style =
            ProgressStyle::with_template(&format!("olcc: {{prefix}}: {stage}{share}, {{elapsed}}"));
        self.bar.set_length(work as u64);
        self.bar.set_style(style.expect("the template is well formed"));
    }

    pub fn advance(&self, work: usize) {
        self.bar.inc(work as u64);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.painter.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
