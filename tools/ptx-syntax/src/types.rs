//! Types and state spaces, by their names without the dot.

/// What the bits of a value stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// True or false.
    Predicate,
    /// Nothing in particular.
    Bits,
    /// An integer from zero up.
    Unsigned,
    /// An integer in two's complement.
    Signed,
    /// One of IEEE 754's binary formats.
    Float,
    /// The upper half of a `float`.
    BFloat,
    /// A `float` of whose fraction ten bits count.
    Tf32,
    /// A float with four bits of exponent, three of fraction and no infinity.
    E4m3,
    /// The upper half of a 16-bit float.
    E5m2,
}

/// A type, such as `s32` or `f16x2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// That of each element.
    pub kind: Kind,
    /// The width of each element.
    pub element_bits: u32,
    /// How many elements are packed into one register.
    pub elements: u32,
}

impl Type {
    /// One that is not packed.
    pub const fn new(kind: Kind, bits: u32) -> Self {
        Self { kind, element_bits: bits, elements: 1 }
    }

    /// The type of that name.
    pub fn parse(name: &str) -> Option<Self> {
        use Kind::*;
        let (element, elements) = name.strip_suffix("x2").map_or((name, 1), |it| (it, 2));
        let (kind, element_bits) = match element {
            "pred" => (Predicate, 1),
            "bf16" => (BFloat, 16),
            "tf32" => (Tf32, 32),
            "e4m3" => (E4m3, 8),
            "e5m2" => (E5m2, 8),
            _ => match element.split_at_checked(1)? {
                ("b", bits @ ("8" | "16" | "32" | "64" | "128")) => (Bits, bits.parse().ok()?),
                ("u", bits @ ("8" | "16" | "32" | "64")) => (Unsigned, bits.parse().ok()?),
                ("s", bits @ ("8" | "16" | "32" | "64")) => (Signed, bits.parse().ok()?),
                ("f", bits @ ("16" | "32" | "64")) => (Float, bits.parse().ok()?),
                _ => return None,
            },
        };
        let can_be_packed = matches!(
            (kind, element_bits),
            (Unsigned | Signed | Float | BFloat, 16) | (Float, 32) | (E4m3 | E5m2, _)
        );
        (elements == 1 || can_be_packed).then_some(Self { kind, element_bits, elements })
    }

    /// The width of the whole.
    pub fn bits(self) -> u32 {
        self.element_bits * self.elements
    }

    /// Whether it is one of the floating-point types.
    pub fn is_float(self) -> bool {
        !matches!(self.kind, Kind::Predicate | Kind::Bits | Kind::Unsigned | Kind::Signed)
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// In registers.
    Register,
    /// Among the parameters of a kernel or a call.
    Parameter,
    /// In a thread's own memory.
    Local,
    /// In its group's.
    Shared,
    /// In the device's.
    Global,
    /// In memory that only the host writes.
    Constant,
}

impl Space {
    /// The state space of that name. Each group is a cluster of its own.
    pub fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "reg" => Self::Register,
            "param" | "param::entry" | "param::func" => Self::Parameter,
            "local" => Self::Local,
            "shared" | "shared::cta" | "shared::cluster" => Self::Shared,
            "global" => Self::Global,
            "const" => Self::Constant,
            _ => return None,
        })
    }
}
