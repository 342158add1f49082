//! Widens loads and stores by the shape of their addresses.
//!
//! A lane that is off never touches global memory. In local memory it may: reading a whole row,
//! or writing back what was there, is harmless and much faster than a masked store.

use offload_kernel_abi::Isa;

use super::Emitter;
use super::mask::Mask;
use super::wide::Wide;
use crate::SlowOperation;
use crate::cpu::vector::analysis::is_local;
use crate::cpu::vector::budget::MAX_TABLE_BYTES;
use crate::ir::{Type, Value};

/// A load or a store.
#[derive(Clone, Copy)]
struct Access {
    instruction: Value,
    address: Value,
    ty: Type,
    mask: Mask,
}

impl Access {
    fn new(instruction: Value, mask: Mask) -> Self {
        let (address, ty) = instruction.memory_access().expect("it is a load or a store");
        Self { instruction, address, ty, mask }
    }

    fn size(self) -> i64 {
        self.ty.size() as i64
    }

    fn alignment(self) -> u32 {
        self.instruction.alignment().min(self.ty.alignment())
    }

    /// Whether lanes that are off may be treated like the others.
    fn may_overreach(self) -> bool {
        self.mask.is_full() || is_local(self.address)
    }
}

impl Emitter<'_> {
    pub fn has_gather(&self, ty: Type) -> bool {
        self.frame.isa > Isa::Baseline && ty.is_machine_scalar() && ty.size() >= 4
    }

    pub fn has_scatter(&self, ty: Type) -> bool {
        self.frame.isa == Isa::Avx512 && self.has_gather(ty)
    }

    pub fn has_masked_moves(&self, ty: Type) -> bool {
        self.frame.isa == Isa::Avx512 && ty.is_machine_scalar() || self.has_gather(ty)
    }

    /// Whether a row with this stride can be moved as one vector.
    fn is_dense(&self, access: Access, stride: i64) -> bool {
        access.ty.is_machine_scalar()
            && stride.abs() == access.size()
            && (access.may_overreach() || self.has_masked_moves(access.ty))
    }

    /// The lanes that use the given one of `count` row addresses, as the bits of a row.
    fn users_of_row(&self, mask: Mask, row: u32, count: usize) -> Value {
        if count == 1 {
            self.frame.column_bits(mask.bits)
        } else {
            self.frame.row_bits(mask.bits, row)
        }
    }

    /// Where a doubtful guess fails, the tile is mostly at an edge, and all but a few lanes still follow each other.
    fn inspects_edge(&self, access: Access) -> bool {
        if access.mask.is_full() && !self.budget.is_small() {
            self.remark(access.instruction, SlowOperation::Edge);
        }
        access.mask.is_full() && self.budget.is_small() && self.budget.inspects_gathers(self.tile)
    }

    pub fn load(&self, instruction: Value, mask: Mask) -> Wide {
        let (b, access) = (self.b, Access::new(instruction, mask));
        if self.analysis.is_scattered(instruction) {
            match self.analysis.table(instruction, MAX_TABLE_BYTES) {
                Some(table) if table.bytes <= self.budget.table_bytes(self.frame.isa) => {}
                Some(_) => self.remark(instruction, SlowOperation::LargeTable),
                None => self.remark(instruction, SlowOperation::Gather),
            }
        }
        let is_fast = |stride| {
            let is_regular = access.ty.is_machine_scalar() && mask.is_full();
            stride == 0 || is_regular || self.is_dense(access, stride)
        };
        if self.shape(access.address).stride().is_some_and(is_fast) {
            return self.load_rows(access, &self.rows(access.address, mask));
        }
        let is_useful = |stride: i64| stride == 0 || self.is_dense(access, stride);
        let Some(guess) = self.guess(access.address, mask, is_useful) else {
            return Wide::Varying(self.gather(
                instruction,
                mask,
                self.budget.inspects_gathers(self.tile),
            ));
        };
        let result = b.variable(self.frame.wide_type(access.ty));
        let keep = |wide: Wide| b.set(result, self.frame.to_vector(&wide));
        let fast = || keep(self.load_rows(access, &guess.addresses));
        if guess.is_near_certain {
            b.usually(guess.holds, fast, || {
                self.repeat_per_lane(instruction, Mask::partial(mask.bits))
                    .into_iter()
                    .for_each(keep)
            });
        } else {
            b.either(guess.holds, fast, || {
                b.set(result, self.gather(instruction, mask, self.inspects_edge(access)))
            });
        }
        Wide::Varying(b.get(result))
    }

    fn load_rows(&self, access: Access, addresses: &Wide) -> Wide {
        let Wide::Linear { starts, stride } = addresses else { unreachable!("they are linear") };
        let rows = starts.iter().zip(0..).map(|(&start, row)| {
            let lanes = self.users_of_row(access.mask, row, starts.len());
            let start = if starts.len() > 1 { self.frame.safe_start(start, lanes) } else { start };
            self.load_row(access, start, *stride, lanes)
        });
        let rows = rows.collect();
        if *stride == 0 {
            Wide::Linear { starts: rows, stride: 0 }
        } else {
            Wide::Varying(self.frame.join_rows(&rows))
        }
    }

    fn load_row(&self, access: Access, start: Value, stride: i64, lanes: Value) -> Value {
        let (b, ty, columns) = (self.b, access.ty, self.tile.columns);
        let load = |ty, address| b.load(ty, address).aligned(access.alignment());
        if stride == 0 {
            let value = load(ty, start);
            value.set_volatile(access.instruction.is_volatile());
            return value;
        }
        let row = ty.vector(columns);
        if self.is_dense(access, stride) {
            let lowest = self.lowest_address(start, stride);
            return self.ascending(
                stride,
                match access.may_overreach() {
                    true => load(row, lowest),
                    false => {
                        let flags = self.ascending(stride, self.frame.flags(lanes));
                        b.masked("load", row, lowest, access.alignment(), &[flags, row.zero()])
                    }
                },
            );
        }
        let elements =
            (0..columns).map(|column| load(ty, b.offset(start, stride * i64::from(column))));
        b.assemble(row, elements)
    }

    fn lowest_address(&self, start: Value, stride: i64) -> Value {
        self.b.offset(start, stride.min(0) * (i64::from(self.tile.columns) - 1))
    }

    /// Converts between the order of a row's lanes and that of their addresses.
    fn ascending(&self, stride: i64, row: Value) -> Value {
        if stride < 0 { self.b.pick(row, (0..self.tile.columns).rev()) } else { row }
    }

    pub fn store(&self, instruction: Value, mask: Mask) {
        let (b, access) = (self.b, Access::new(instruction, mask));
        let shape = self.shape(access.address);
        if shape.stride() == Some(0) {
            return self.store_last(access);
        }
        if shape.stride().is_some_and(|stride| self.is_dense(access, stride)) {
            return self.store_rows(access, &self.rows(access.address, mask));
        }
        let Some(guess) = self.guess(access.address, mask, |stride| self.is_dense(access, stride))
        else {
            // What is slow only in the ragged edge of a launch is not worth a remark.
            if mask.is_full() || self.analysis.is_scattered(instruction) {
                self.remark(instruction, SlowOperation::Scatter);
            }
            return self.scatter(instruction, mask, self.budget.inspects_gathers(self.tile));
        };
        let fast = || self.store_rows(access, &guess.addresses);
        if guess.is_near_certain {
            b.usually(guess.holds, fast, || {
                drop(self.repeat_per_lane(instruction, Mask::partial(mask.bits)))
            });
        } else {
            b.either(guess.holds, fast, || {
                self.scatter(instruction, mask, self.inspects_edge(access))
            });
        }
    }

    /// Of the threads that write to one place, in a row or in the whole tile, the last wins.
    fn store_last(&self, access: Access) {
        let (b, frame, bits) = (self.b, self.frame, access.mask.bits);
        let (values, addresses) =
            (self.recipe(access.instruction.operand(0)), self.wide(access.address));
        let store = |lane: Value, row: u32| {
            let store = b.store(values.read(frame, lane), addresses.start(row));
            store.aligned(access.alignment()).set_volatile(access.instruction.is_volatile());
        };
        if self.shape(access.address).is_uniform() {
            return store(frame.last_lane(bits), 0);
        }
        for row in 0..self.tile.rows {
            let lanes = frame.row_bits(bits, row);
            let last = || b.add_constant(frame.last_lane(lanes), (row * self.tile.columns).into());
            b.when(b.non_zero(lanes), || store(last(), row));
        }
    }

    fn store_rows(&self, access: Access, addresses: &Wide) {
        let Wide::Linear { stride, .. } = *addresses else { unreachable!("they are linear") };
        let (b, frame, alignment) = (self.b, self.frame, access.alignment());
        let values = self.vector(access.instruction.operand(0));
        for row in 0..self.tile.rows {
            let lanes = frame.row_bits(access.mask.bits, row);
            let value = self.ascending(stride, frame.row_of(values, row));
            let flags = self.ascending(stride, frame.flags(lanes));
            let lowest = self.lowest_address(addresses.start(row), stride);
            if access.mask.is_full() {
                b.store(value, lowest).aligned(alignment);
            } else if access.may_overreach() && frame.isa != Isa::Avx512 {
                let lowest =
                    if self.tile.rows > 1 { frame.safe_start(lowest, lanes) } else { lowest };
                let old = b.load(value.ty(), lowest).aligned(alignment);
                // Otherwise LLVM recognises the pattern, and makes it a masked store after all.
                old.set_volatile(true);
                b.store(b.select(flags, value, old), lowest).aligned(alignment);
            } else {
                let store = || {
                    b.masked("store", value.ty(), lowest, alignment, &[value, flags]);
                };
                // A masked store costs AMD's processors a dozen cycles, even if it stores nothing.
                if self.tile.rows > 1 { b.when(b.non_zero(lanes), store) } else { store() }
            }
        }
    }
}
