//! What `olcc -v` says about each kernel.

use std::fmt;

/// A place in the user's source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceLine {
    /// The file, as clang named it.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// An operation that takes longer here than its source suggests.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SlowOperation {
    /// A load from addresses that are not consecutive.
    Gather,
    /// A lookup in a table that only AVX-512 code, of a kernel that is not large, keeps in registers.
    LargeTable,
    /// An access that gathers or scatters where its index is clamped or wraps around.
    Edge,
    /// A store to addresses that are not consecutive.
    Scatter,
    /// A thread's access to neighbouring elements, which have to be shuffled into or out of its lane.
    Transposition,
    /// An access that lies far from the one in the iteration before.
    Jump,
    /// An index that is divided by a variable, so that accesses gather if that is small.
    ShortRows,
    /// The named operation, run for one lane after another.
    Scalarised(String),
}

/// A slow operation, and where it comes from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    /// Its place, unless optimisation merged several.
    pub place: Option<SourceLine>,
    /// What it is.
    pub operation: SlowOperation,
}

/// How one kernel will run.
#[derive(Clone, Debug)]
pub struct KernelReport {
    /// Its symbol name.
    pub name: String,
    /// Why it runs on the reference executor; absent if it runs on the vector one.
    pub fallback: Option<String>,
    /// What it goes without, to keep the build short.
    pub omissions: Vec<&'static str>,
    /// The slow operations of its preferred vector code, in source order.
    pub remarks: Vec<Remark>,
}

impl fmt::Display for KernelReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.fallback {
            Some(reason) => writeln!(f, "{}: reference executor: {reason}", self.name)?,
            None => writeln!(f, "{}: vector executor", self.name)?,
        }
        for omission in &self.omissions {
            writeln!(f, "  for its size: {omission}")?;
        }
        for Remark { place, operation } in &self.remarks {
            let place = place.as_ref().map_or("(no line)".into(), ToString::to_string);
            match operation {
                SlowOperation::Gather => writeln!(f, "  {place}: gather")?,
                SlowOperation::LargeTable => writeln!(f, "  {place}: large table")?,
                SlowOperation::Edge => writeln!(f, "  {place}: gather at the edges")?,
                SlowOperation::Scatter => writeln!(f, "  {place}: scatter")?,
                SlowOperation::Transposition => writeln!(f, "  {place}: transposition")?,
                SlowOperation::Jump => writeln!(f, "  {place}: jump")?,
                SlowOperation::ShortRows => writeln!(f, "  {place}: gather if rows are short")?,
                SlowOperation::Scalarised(what) => writeln!(f, "  {place}: scalarised {what}")?,
            }
        }
        Ok(())
    }
}
