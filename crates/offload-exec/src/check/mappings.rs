//! Which addresses the process may touch, so that a wild pointer is a finding and not a crash.

use std::ops::Range;

struct MappedRange {
    extent: Range<usize>,
    rights: [u8; 3],
}

/// The place of each right in the system's table.
#[derive(Clone, Copy)]
pub enum Right {
    Read,
    Write,
    Execute,
}

/// The mappings by address, as they were when one was last missed.
#[derive(Default)]
pub struct Mappings(Vec<MappedRange>);

impl Mappings {
    pub fn allow(&mut self, access: Range<usize>, right: Right) -> bool {
        self.find(access, right).is_some()
    }

    /// The mapped memory around an access that is allowed.
    pub fn find(&mut self, access: Range<usize>, right: Right) -> Option<Range<usize>> {
        self.cover(&access, right).or_else(|| {
            // The process's own entry is empty once its first thread has ended. With no descriptor
            // left, the access gets the benefit of the doubt.
            let Ok(table) = std::fs::read("/proc/thread-self/maps") else {
                return Some(access);
            };
            self.0 = String::from_utf8_lossy(&table).lines().filter_map(parse).collect();
            self.cover(&access, right)
        })
    }

    fn cover(&self, access: &Range<usize>, right: Right) -> Option<Range<usize>> {
        let rest = &self.0[self.0.partition_point(|it| it.extent.end <= access.start)..];
        let mut next = access.start;
        for mapping in rest {
            if mapping.extent.start > next || mapping.rights[right as usize] == b'-' {
                break;
            }
            next = mapping.extent.end;
            if next >= access.end {
                return Some(rest[0].extent.start..next);
            }
        }
        None
    }
}

fn parse(line: &str) -> Option<MappedRange> {
    let (extent, rights) = line.split_once(' ')?;
    let (start, end) = extent.split_once('-')?;
    let extent = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
    Some(MappedRange { extent, rights: *rights.as_bytes().first_chunk()? })
}
