//! A cursor over little-endian bytes that fails instead of reading past the end.

use crate::Error;

pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub fn at(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Error> {
        let end = self.position.saturating_add(length);
        let taken = self.bytes.get(self.position..end).ok_or_else(|| {
            let size = self.bytes.len();
            Error(format!("the image is truncated: it needs {end} bytes where there are {size}"))
        })?;
        self.position = end;
        Ok(taken)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let mut array = [0; N];
        array.copy_from_slice(self.take(N)?);
        Ok(array)
    }

    pub fn u16(&mut self) -> Result<u16, Error> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, Error> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, Error> {
        self.array().map(u64::from_le_bytes)
    }

    /// A 64-bit offset or size. One that `usize` cannot hold is past the end of any image.
    pub fn size(&mut self) -> Result<usize, Error> {
        Ok(usize::try_from(self.u64()?).unwrap_or(usize::MAX))
    }
}

/// The `size` bytes at `offset`, if `bytes` holds them all.
pub(crate) fn range(bytes: &[u8], offset: u64, size: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(size).ok()?)
}

/// The unsigned field of `size` bytes, at most 8, in a record that is known to hold it.
pub(crate) fn field(record: &[u8], offset: usize, size: usize) -> u64 {
    let mut word = [0; 8];
    word[..size].copy_from_slice(&record[offset..offset + size]);
    u64::from_le_bytes(word)
}
