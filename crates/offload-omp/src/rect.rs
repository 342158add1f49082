//! Walks a box of any rank in two arrays at once.

use crate::report::Result;

#[derive(Clone, Copy)]
pub struct Axis {
    pub count: usize,
    /// In bytes, for each array.
    pub strides: [usize; 2],
}

/// A box as contiguous runs, which are as long as they can be.
pub struct Shape {
    /// Outermost first.
    pub axes: Vec<Axis>,
    pub run: usize,
}

impl Shape {
    pub fn new(mut axes: Vec<Axis>, element: usize) -> Self {
        let mut run = element;
        axes.retain(|axis| axis.count != 1);
        while let Some(inner) = axes.pop_if(|axis| axis.strides == [run; 2]) {
            run = run.saturating_mul(inner.count);
        }
        Self { axes, run }
    }
}

/// Calls `visit` with the two addresses at each point of `axes`.
pub fn for_each(
    axes: &[Axis],
    first: [usize; 2],
    visit: &mut dyn FnMut([usize; 2]) -> Result,
) -> Result {
    let Some((outer, inner)) = axes.split_first() else { return visit(first) };
    (0..outer.count).try_for_each(|index| {
        let at = |side: usize| first[side].wrapping_add(index.wrapping_mul(outer.strides[side]));
        for_each(inner, [at(0), at(1)], visit)
    })
}
