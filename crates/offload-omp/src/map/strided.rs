//! Array sections with strides, such as `a[2:3:4]`.

use super::notation::Subscript;
use crate::abi::Dimension;
use crate::rect;
use crate::report::Result;
use std::iter::zip;
use std::ops::Range;

/// More than any array has. It bounds the search for the last record.
const MAX_RANK: usize = 64;

pub struct Section {
    /// Outermost first, and never empty.
    dimensions: Vec<Dimension>,
    pub element: usize,
    /// Whether its records could also stand for other elements.
    pub is_ambiguous: bool,
}

impl Dimension {
    /// The distance from its first element to its last.
    fn span(&self) -> usize {
        self.count.saturating_sub(1).saturating_mul(self.stride)
    }

    /// Whether this could be the record that closes a list, `{0, 1, element size}`.
    fn could_close(&self, list: &[Self]) -> bool {
        (self.offset, self.count) == (0, 1)
            && list.iter().all(|it| it.stride.is_multiple_of(self.stride))
    }

    fn could_follow(&self, outer: &Self) -> bool {
        self.stride > 0 && self.offset.max(self.span()) < outer.stride
    }

    /// Whether `size` is its length in bytes. With no length written, clang measures to the row's end.
    fn measures(&self, size: usize, element: usize) -> bool {
        size == self.count.saturating_mul(element)
            || (size.is_multiple_of(element)
                && size.abs_diff(self.count.saturating_mul(self.stride)) < self.stride)
    }
}

impl Section {
    /// Reads records up to the closing one, which a dimension can resemble. The `written` rank
    /// tells which it is. Failing that there is `size`, which is the number of records or, if the
    /// innermost length is no constant, that length in bytes. If several ranks fit, the ordinary
    /// reading has all the records, and no step in its innermost dimension.
    ///
    /// # Safety
    ///
    /// `first` must point to such a list in a stack frame, as clang's are.
    pub unsafe fn read(
        first: *const Dimension,
        size: usize,
        written: Option<usize>,
    ) -> Option<Self> {
        // SAFETY: the search ends at the first record that cannot be part of the list. That may
        // lie just past its end, where there is more of the stack.
        let record = |index: usize| unsafe { first.wrapping_add(index).read_volatile() };
        let (mut records, mut ranks) = (vec![record(0)], Vec::new());
        for rank in 1..MAX_RANK {
            let (inner, next) = (records[rank - 1], record(rank));
            if !ranks.is_empty() && !next.could_follow(&inner) {
                break;
            }
            let by_size = || size == rank + 1 || inner.measures(size, next.stride);
            if next.could_close(&records) && written.map_or_else(by_size, |it| it == rank) {
                ranks.push(rank);
            }
            records.push(next);
            if written == Some(rank) {
                break;
            }
        }
        let rank = *ranks.last()?;
        let is_ordinary = records[rank - 1].stride == records[rank].stride;
        // Further dimensions of one element change nothing, but for what an offset counts.
        let differ = |(&fewer, &more): (&usize, &usize)| {
            let (inner, element) = (records[fewer - 1], records[fewer].stride);
            element != records[more].stride || (inner.offset > 0 && inner.stride != element)
        };
        let is_ambiguous = !is_ordinary && zip(&ranks, &ranks[1..]).any(differ);
        let element = records[rank].stride;
        records.truncate(rank);
        Some(Self { dimensions: records, element, is_ambiguous })
    }

    /// How far the first element is from the array's start, unless there is no telling.
    ///
    /// That needs each outer dimension's row size, but clang passes only its product with the
    /// step. A step that is no literal in the `written` dimensions must be the only one that keeps
    /// the section in the `mapped` bytes. With no names, the ordinary reading of no steps comes first.
    pub fn offset(&self, written: Option<&[Subscript]>, mapped: Range<usize>) -> Option<usize> {
        let (rank, fits) = (self.dimensions.len(), |offset| self.fits(offset, &mapped));
        let only = |found: &[usize]| found.first().copied().filter(|_| found.len() == 1);
        let Some(written) = written else {
            let ordinary = only(&self.offsets(&vec![Some(1); rank], &|_| true));
            if ordinary.is_some_and(fits) {
                return ordinary;
            }
            let others = self.offsets(&vec![None; rank], &fits);
            // An update of what is not mapped is allowed, and does nothing.
            return if others.is_empty() { ordinary } else { only(&others) };
        };
        let steps: Vec<_> = written.iter().map(Subscript::step).collect();
        let is_certain = self.unknown_step(written).is_none();
        only(&self.offsets(&steps, &|offset| is_certain || fits(offset)))
    }

    /// Whether different outer steps would put it in different places within the `mapped` bytes.
    pub fn has_several_places(&self, mapped: &Range<usize>) -> bool {
        self.offsets(&vec![None; self.dimensions.len()], &|it| self.fits(it, mapped)).len() > 1
    }

    fn fits(&self, offset: usize, mapped: &Range<usize>) -> bool {
        let reach = self.dimensions.iter().map(Dimension::span);
        let reach = reach.fold(self.element, usize::saturating_add);
        mapped.start <= offset && offset.saturating_add(reach) <= mapped.end
    }

    /// Where it may start, given the steps that are known.
    fn offsets(&self, steps: &[Option<usize>], accept: &dyn Fn(usize) -> bool) -> Vec<usize> {
        let mut search = Search { dimensions: &self.dimensions, steps, accept, found: Vec::new() };
        let last = self.dimensions.len() - 1;
        search.place(last, self.dimensions[last].offset.saturating_mul(self.element), self.element);
        search.found
    }

    /// The first dimension whose step matters to [`Self::offset`], and is no literal.
    pub fn unknown_step(&self, written: &[Subscript]) -> Option<usize> {
        zip(&self.dimensions[..self.dimensions.len() - 1], written)
            .position(|(dimension, subscript)| dimension.offset > 0 && subscript.step().is_none())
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

/// Tries the row sizes that a section's records allow, from the innermost dimension outwards.
struct Search<'a> {
    dimensions: &'a [Dimension],
    steps: &'a [Option<usize>],
    accept: &'a dyn Fn(usize) -> bool,
    /// Distinct offsets of the first element. Two are enough to show that there is no telling.
    found: Vec<usize>,
}

impl Search<'_> {
    /// The dimensions from `placed` on add up to `offset`. Outer rows are multiples of `row`.
    fn place(&mut self, placed: usize, offset: usize, row: usize) {
        let Some(index) = placed.checked_sub(1) else {
            if (self.accept)(offset) && !self.found.contains(&offset) {
                self.found.push(offset);
            }
            return;
        };
        let (dimension, inner) = (self.dimensions[index], self.dimensions[placed]);
        let start_with = |row: usize| offset.saturating_add(dimension.offset.saturating_mul(row));
        match self.steps[index] {
            Some(step) => {
                let row = dimension.stride / step.max(1);
                self.place(index, start_with(row), row);
            }
            // At offset 0 any row fits, so it says nothing of the dimensions around it.
            None if dimension.offset == 0 => self.place(index, offset, row),
            None => {
                let least = inner.offset.saturating_add(1).saturating_mul(row);
                let least = least.saturating_add(inner.span());
                for step in 1..=dimension.stride / least.max(1) {
                    let outer = dimension.stride / step;
                    if self.found.len() > 1 {
                        return;
                    } else if dimension.stride.is_multiple_of(step) && outer.is_multiple_of(row) {
                        self.place(index, start_with(outer), outer);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::notation::Notation;

    fn read(records: &[[usize; 3]], size: usize, written: Option<usize>) -> Section {
        let padded = [records, &[[0; 3]]].concat();
        // SAFETY: a dimension is three words, and no list can go on into the padding.
        unsafe { Section::read(padded.as_ptr().cast(), size, written) }.expect("a closed list")
    }

    #[test]
    fn the_rank_comes_from_the_source_or_else_from_the_size() {
        let check = |records: &[[usize; 3]], size, expression, is_ambiguous_unnamed| {
            let summary = |it: Section| (it.dimensions.len(), it.is_ambiguous);
            let (rank, written) = (records.len() - 1, Notation::parse(expression, false));
            assert_eq!(summary(read(records, size, Some(written.split().1.len()))), (rank, false));
            assert_eq!(
                summary(read(records, size, None)),
                (rank, is_ambiguous_unnamed),
                "{expression}"
            );
        };
        check(&[[1, 2, 8], [0, 1, 1], [0, 1, 1]], 3, "c[1:2][0:1]", false);
        check(&[[1, 2, 8], [0, 1, 2], [0, 1, 2]], 2, "s[1:2:2][0:n]", false);
        check(&[[0, 3, 8], [0, 1, 1], [0, 1, 1]], 3, "t[1].c[i ? 1 : 2][0:3][0]", false);
        check(&[[1, 2, 120], [1, 1, 24], [0, 1, 4], [0, 1, 4]], 4, "b[1:2][1:1][0:1]", false);
        check(&[[0, 1, 16], [0, 1, 4], [0, 1, 2]], 2, "b[0:1:2][0:n:2]", true);
        check(&[[1, 3, 8], [0, 1, 4]], 28, "b[N::i][n::2]", false);
    }

    #[test]
    fn a_dimension_of_one_element_does_not_close_the_list() {
        let records = [[0, 3, 64], [0, 1, 32], [0, 2, 8], [0, 1, 4]];
        for size in [4, 2 * 4] {
            let section = read(&records, size, None);
            assert_eq!((section.dimensions.len(), section.element), (3, 4), "with size {size}");
        }
    }

    #[test]
    fn an_outer_step_comes_from_the_source_or_else_from_the_mapping() {
        // Of `int b[6][8]`.
        let section = read(&[[1, 3, 64], [2, 2, 12], [0, 1, 4]], 3, None);
        let named =
            |text, mapped| section.offset(Some(Notation::parse(text, true).split().1), mapped);
        assert_eq!(named("b[1:3:2][i[0]:2:3]", 0..0), Some(32 + 8));
        assert_eq!(named("b[1:3:(2UL)][2:2:3]", 0..0), Some(32 + 8));
        assert_eq!(named("b[1:3:n][2:2:3]", 0..6 * 32), Some(32 + 8));
        assert_eq!(section.offset(None, 0..6 * 32), Some(32 + 8));
        // Of `int b[4][16]` or `int b[8][8]`.
        assert_eq!(named("b[1:3:n][2:2:3]", 0..4 * 64), None);
        assert_eq!(section.offset(None, 0..4 * 64), Some(64 + 8));
        // Rows of 32, 16, 8 and 4 bytes all fit, and those of 64 do not.
        assert_eq!(read(&[[1, 3, 64], [0, 1, 4], [0, 1, 4]], 3, None).offset(None, 0..192), None);
    }
}
