//! Array sections with strides, such as `a[2:3:4]`.

use crate::abi::Dimension;
use crate::rect;
use crate::report::Result;
use std::iter::zip;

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
    /// Reads records up to the closing one, which a dimension can resemble. The `expression` tells
    /// which it is. Failing that there is `size`, which is the number of records or, if the
    /// innermost length is no constant, that length in bytes. The number wins if both fit.
    ///
    /// # Safety
    ///
    /// `first` must point to such a list in a stack frame, as clang's are.
    pub unsafe fn read(
        first: *const Dimension,
        size: usize,
        expression: Option<&str>,
    ) -> Option<Self> {
        // SAFETY: the search ends at the first record that cannot be part of the list. That may
        // lie just past its end, where there is more of the stack.
        let record = |index: usize| unsafe { first.wrapping_add(index).read_volatile() };
        let written = expression.and_then(written_rank);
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
        let rank = *ranks.iter().find(|&&rank| size == rank + 1).or(ranks.first())?;
        // Further dimensions of one element change nothing, but for what an offset counts.
        let is_ambiguous = zip(&ranks, &ranks[1..]).any(|(&fewer, &more)| {
            records[fewer].stride != records[more].stride || records[fewer - 1].offset > 0
        });
        let element = records[rank].stride;
        records.truncate(rank);
        Some(Self { dimensions: records, element, is_ambiguous })
    }

    /// How far the first element is from the array's start.
    ///
    /// That needs each outer dimension's row size, but clang passes only its product with the
    /// step. The step comes from the `expression` if it is a literal there. Otherwise it is the
    /// smallest with which the section ends within `room` bytes.
    pub fn offset(&self, expression: Option<&str>, room: usize) -> usize {
        let subscripts = expression.map(subscripts).unwrap_or_default();
        let mut written = subscripts.iter().rev().map(|parts| written_step(parts));
        let span = Dimension::span;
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

/// The pairs of brackets that end an expression, each split at the colons of a section.
fn subscripts(expression: &str) -> Vec<Vec<&str>> {
    let (mut all, mut parts) = (Vec::new(), Vec::new());
    let (mut depth, mut conditions, mut start) = (0usize, 0, 0);
    for (at, character) in expression.char_indices() {
        match (character, depth) {
            ('[', 0) => (depth, start, conditions, parts) = (1, at + 1, 0, Vec::new()),
            (']', 1) => {
                parts.push(&expression[start..at]);
                all.push(std::mem::take(&mut parts));
                depth = 0;
            }
            // What came before was the way to the array. Parentheses around a part change nothing.
            ('(' | ')', 0) => {}
            (_, 0) => all.clear(),
            ('[' | '(', _) => depth += 1,
            (']' | ')', _) => depth -= 1,
            ('?', 1) => conditions += 1,
            (':', 1) if conditions > 0 => conditions -= 1,
            (':', 1) => {
                parts.push(&expression[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    all
}

/// Whether a `::` in a subscript may be C++'s, so that its parts are not known.
fn may_have_scope(parts: &[&str]) -> bool {
    let is_name = |text: &str| text.starts_with(|it: char| it.is_alphabetic() || it == '_');
    parts[1..].windows(2).any(|pair| pair[0].is_empty() && is_name(pair[1]))
}

/// The number of dimensions that clang passes: those from the first section on.
fn written_rank(expression: &str) -> Option<usize> {
    let all = subscripts(expression);
    let first = all.iter().position(|parts| parts.len() > 1)?;
    (!may_have_scope(&all[first])).then_some(all.len() - first)
}

/// A subscript's step, unless it is no literal. Clang prints each in decimal.
fn written_step(parts: &[&str]) -> Option<usize> {
    match parts {
        [_] | [_, _] | [_, _, ""] => Some(1),
        [_, _, step] => {
            let literal = step.trim_matches(['(', ')', ' ', '+']);
            literal.trim_end_matches(char::is_alphabetic).parse().ok()
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(records: &[[usize; 3]], size: usize, expression: Option<&str>) -> Section {
        let padded = [records, &[[0; 3]]].concat();
        // SAFETY: a dimension is three words, and no list can go on into the padding.
        unsafe { Section::read(padded.as_ptr().cast(), size, expression) }.expect("a closed list")
    }

    fn section(records: &[[usize; 3]], size: usize) -> Section {
        read(records, size, None)
    }

    #[test]
    fn the_rank_comes_from_the_source_or_else_from_the_size() {
        let check = |records: &[[usize; 3]], size, expression, unnamed| {
            let summary = |it: Section| (it.dimensions.len(), it.is_ambiguous);
            assert_eq!(summary(read(records, size, Some(expression))), (records.len() - 1, false));
            assert_eq!(summary(section(records, size)), unnamed, "{expression}");
        };
        check(&[[1, 2, 8], [0, 1, 1], [0, 1, 1]], 3, "c[1:2][0:1]", (2, false));
        check(&[[0, 3, 8], [0, 1, 1], [0, 1, 1]], 3, "t[1].c[i ? 1 : 2][0:3][0]", (2, false));
        check(&[[1, 2, 120], [1, 1, 24], [0, 1, 4], [0, 1, 4]], 4, "b[1:2][1:1][0:1]", (3, true));
        check(&[[0, 1, 16], [0, 1, 4], [0, 1, 2]], 2, "b[0:1:2][0:n:2]", (1, true));
        check(&[[1, 3, 8], [0, 1, 4]], 28, "b[N::i][n::2]", (1, false));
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
        assert_eq!(section.offset(Some("b[1:3:(2UL)][2:2:3]"), usize::MAX), 32 + 8);
        assert_eq!(section.offset(Some("b[1:3:n][2:2:3]"), 6 * 32), 32 + 8);
        assert_eq!(section.offset(None, 6 * 32), 32 + 8);
        // Of `int b[4][16]`.
        assert_eq!(section.offset(None, 4 * 64), 64 + 8);
    }
}
