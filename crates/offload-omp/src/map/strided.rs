//! Array sections with strides, such as `a[2:3:4]`.

use crate::abi::Dimension;
use crate::rect;
use crate::report::Result;

/// More than any array has. It bounds the search for the last record.
const MAX_RANK: usize = 64;

pub struct Section {
    /// Outermost first, and never empty.
    dimensions: Vec<Dimension>,
    pub element: usize,
}

impl Section {
    /// Reads records up to the closing `{0, 1, element size}`, which a dimension can resemble.
    /// `size` is their number or, if the innermost length is no constant, that length in bytes.
    ///
    /// # Safety
    ///
    /// `first` must point to such a list.
    pub unsafe fn read(first: *const Dimension, size: usize) -> Option<Self> {
        // SAFETY: there are at least two records, and the loop ends at the last.
        let record = |index: usize| unsafe { *first.add(index) };
        let mut dimensions = vec![record(0)];
        while dimensions.len() < MAX_RANK {
            let (inner, next) = (dimensions[dimensions.len() - 1], record(dimensions.len()));
            let element = next.stride;
            let is_in_bytes =
                size.is_multiple_of(element) && size >= inner.count.saturating_mul(element);
            if (next.offset, next.count) == (0, 1) && (size == dimensions.len() + 1 || is_in_bytes)
            {
                return Some(Self { dimensions, element });
            }
            dimensions.push(next);
        }
        None
    }

    /// How far the first element is from the array's start.
    ///
    /// That needs each outer dimension's row size, but clang passes only its product with the
    /// step. The step comes from the `expression` if it is a literal there. Otherwise it is the
    /// smallest with which the section ends within `room` bytes.
    pub fn offset(&self, expression: Option<&str>, room: usize) -> usize {
        let mut written = expression.map(written_steps).unwrap_or_default().into_iter().rev();
        let span = |it: &Dimension| it.count.saturating_sub(1).saturating_mul(it.stride);
        let reach = self.dimensions.iter().map(span).fold(self.element, usize::saturating_add);
        let (mut offset, mut inner_row, mut inner_end) = (0usize, self.element, 0);
        for (depth, dimension) in self.dimensions.iter().rev().enumerate() {
            let start_with =
                |row: usize| offset.saturating_add(dimension.offset.saturating_mul(row));
            let step = written.next().flatten().filter(|&it| dimension.stride.is_multiple_of(it));
            let row = match step {
                _ if depth == 0 => self.element,
                Some(step) => dimension.stride / step.max(1),
                None => (1..=dimension.stride / inner_end.max(1))
                    .filter(|&step| dimension.stride.is_multiple_of(step))
                    .map(|step| dimension.stride / step)
                    .find(|&row| {
                        row.is_multiple_of(inner_row)
                            && start_with(row).saturating_add(reach) <= room
                    })
                    .unwrap_or(dimension.stride),
            };
            offset = start_with(row);
            // At offset 0 any row fits, so a guessed one says nothing of the dimensions around it.
            if step.is_some() || depth == 0 || dimension.offset > 0 {
                inner_row = row;
            }
            let first_end = dimension.offset.saturating_add(1).saturating_mul(inner_row);
            inner_end = first_end.saturating_add(span(dimension));
        }
        offset
    }

    /// Calls `visit` with the address and size of each contiguous run.
    pub fn for_each_run(
        &self,
        first: usize,
        mut visit: impl FnMut(usize, usize) -> Result,
    ) -> Result {
        let axis = |it: &Dimension| rect::Axis { count: it.count, strides: [it.stride; 2] };
        let shape = rect::Shape::new(self.dimensions.iter().map(axis).collect(), self.element);
        rect::for_each(&shape.axes, [first; 2], &mut |[begin, _]| visit(begin, shape.run))
    }
}

/// The step of each pair of brackets in an expression, or `None` where it is no literal.
fn written_steps(expression: &str) -> Vec<Option<usize>> {
    let (mut steps, mut depth, mut inside) = (Vec::new(), 0usize, String::new());
    for character in expression.chars() {
        match character {
            '[' => depth += 1,
            ']' if depth == 1 => {
                let step = match inside.split(':').collect::<Vec<_>>()[..] {
                    _ if inside.contains('?') => None,
                    [_] | [_, _] => Some(1),
                    [_, _, step] => step.trim().parse().ok(),
                    _ => None,
                };
                steps.push(step);
                (depth, inside) = (0, String::new());
            }
            ']' => depth = depth.saturating_sub(1),
            _ if depth == 1 => inside.push(character),
            _ => {}
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    fn section(records: &[[usize; 3]], size: usize) -> Section {
        // SAFETY: a dimension is three words, and each list here is closed.
        unsafe { Section::read(records.as_ptr().cast(), size) }.expect("a closed list")
    }

    #[test]
    fn a_dimension_of_one_element_does_not_close_the_list() {
        let records = [[0, 3, 64], [0, 1, 32], [0, 2, 8], [0, 1, 4]];
        for size in [4, 2 * 4] {
            let section = section(&records, size);
            assert_eq!((section.dimensions.len(), section.element), (3, 4), "with size {size}");
        }
    }

    #[test]
    fn an_outer_step_comes_from_the_source_or_else_from_the_room() {
        // Of `int b[6][8]`.
        let section = section(&[[1, 3, 64], [2, 2, 12], [0, 1, 4]], 3);
        assert_eq!(section.offset(Some("b[1:3:2][i[0]:2:3]"), usize::MAX), 32 + 8);
        assert_eq!(section.offset(Some("b[1:3:n][2:2:3]"), 6 * 32), 32 + 8);
        assert_eq!(section.offset(None, 6 * 32), 32 + 8);
        // Of `int b[4][16]`.
        assert_eq!(section.offset(None, 4 * 64), 64 + 8);
    }
}
