//! What an image holds, and which launches each piece of its code may serve.

use crate::WARP_SIZE;

/// The description of an image, readable without loading it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Manifest {
    /// The [`crate::VERSION`] that the code was built for.
    pub version: u32,
    /// The length of [`crate::Table::addresses`].
    pub address_count: u32,
    /// The stack that a thread needs above [`crate::Thread::stack_limit`].
    pub stack_bytes: u32,
    /// The stack that a thread may touch below the limit before it notices.
    pub stack_reserve: u32,
    /// Whether the code announces its operations to the checker.
    pub checks: Checks,
    /// The kernels, the synthesised ones included.
    pub kernels: Vec<KernelInfo>,
    /// The variables that the host can look up.
    pub globals: Vec<GlobalInfo>,
}

/// What `--check` covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Checks {
    /// The image was built without it.
    #[default]
    Nothing,
    /// The kernels.
    Kernels,
    /// Also the CUDA or HIP program around them, whose host and device have memory of their own.
    Program,
}

/// Why a kernel is in the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The user wrote it.
    Kernel,
    /// It runs the image's constructors.
    Constructor,
    /// It runs the image's destructors.
    Destructor,
}

/// One kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelInfo {
    /// Its symbol name, mangled if it has C++ linkage.
    pub name: String,
    /// Why it is in the image.
    pub role: Role,
    /// Its parameters, in order.
    pub parameters: Vec<Parameter>,
    /// The size of its static shared memory.
    pub shared_bytes: u32,
    /// The most threads that it allows in a group.
    pub max_group_threads: u32,
    /// The index of its [`crate::ReferenceEntry`].
    pub reference: u32,
    /// Its vector code, the preferred first; empty if it has none.
    pub variants: Vec<Variant>,
    /// Whether one of its threads may wait in a loop for another.
    pub may_wait: bool,
}

/// Where one parameter lies in the argument block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Bytes from the start of the block.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
}

/// One global variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GlobalInfo {
    /// Its symbol name.
    pub name: String,
    /// The index of its address.
    pub address: u32,
    /// Its size in bytes.
    pub size: u64,
    /// False for a constant, which lies in read-only memory.
    pub writable: bool,
}

/// An instruction set. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Isa {
    /// What every processor of the architecture has.
    Baseline,
    /// x86-64-v3: AVX2, FMA and BMI.
    Avx2,
    /// x86-64-v4: AVX-512 F, BW, CD, DQ and VL.
    Avx512,
}

impl Isa {
    /// The best instruction set that this machine runs.
    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
            }
            if has!("avx2" "fma" "bmi1" "bmi2" "f16c" "lzcnt" "movbe" "popcnt") {
                let wide = has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl");
                return if wide { Self::Avx512 } else { Self::Avx2 };
            }
        }
        Self::Baseline
    }
}

/// How the threads of a group are dealt into tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A tile is a rectangle in x and y. Lanes beyond the group's edge are switched off.
    Rectangle,
    /// The same, for groups that the rectangles cover exactly.
    Exact,
    /// The same, for a kernel with lane operations: each rectangle has to be a warp.
    Warp,
    /// A tile is a warp, whatever the shape of the group; nothing is known of its thread ids.
    Flat,
}

/// The threads that vector code runs at once, one in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    /// Lanes along x.
    pub columns: u32,
    /// Lanes along y.
    pub rows: u32,
    /// How tiles cover a group.
    pub layout: Layout,
}

impl Tile {
    /// The number of lanes.
    pub fn lanes(self) -> u32 {
        self.columns * self.rows
    }

    /// Whether every lane of every tile is a thread.
    pub fn fits_exactly(self) -> bool {
        matches!(self.layout, Layout::Exact | Layout::Warp)
    }

    /// How many tiles cover a group.
    pub fn count(self, [x, y, z]: [u32; 3]) -> u32 {
        match self.layout {
            Layout::Flat => (x * y * z).div_ceil(WARP_SIZE),
            _ => x.div_ceil(self.columns) * y.div_ceil(self.rows) * z,
        }
    }

    /// Whether code for this tile may run a launch of the given shape.
    pub fn serves(self, grid: [u32; 3], [x, y, _]: [u32; 3]) -> bool {
        // The code takes `group_id.x * group.x + thread_id.x` to cross no multiple of 2^31
        // within a row of a tile, and if tiles fit exactly, to stay below the first.
        let is_small = u64::from(grid[0]) * u64::from(x) + u64::from(self.columns) <= 1 << 31;
        let fills_rows = x % self.columns == 0;
        match self.layout {
            Layout::Rectangle => is_small || fills_rows,
            Layout::Warp if self.rows > 1 && x != self.columns => false,
            Layout::Exact | Layout::Warp => is_small && fills_rows && y % self.rows == 0,
            Layout::Flat => true,
        }
    }
}

/// A kernel's vector code for one instruction set and one tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    /// What the processor has to support.
    pub isa: Isa,
    /// The threads that run at once.
    pub tile: Tile,
    /// The index of its [`crate::VectorEntry`].
    pub entry: u32,
    /// The scratch memory that one tile needs.
    pub tile_bytes: u32,
    /// Whether tiles are alive at the same time, so that each needs scratch memory of its own.
    pub has_barriers: bool,
    /// Whether several groups are too. Neighbouring groups then go from barrier to barrier
    /// together, and so read memory in long rows.
    pub interleaves_groups: bool,
}

impl Variant {
    /// The scratch memory needed for a group of the given shape.
    pub fn scratch_bytes(&self, group: [u32; 3]) -> usize {
        let live_tiles = if self.has_barriers { self.tile.count(group) } else { 1 };
        self.tile_bytes as usize * live_tiles as usize
    }
}
