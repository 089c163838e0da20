//! The scalar types, in one table. Code elsewhere asks the table, or matches every kind, so a new one cannot be missed.

/// A number or a `bool`. `usize` and `isize` are the 64-bit kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::VariantArray)]
pub enum ScalarKind {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F16,
    BF16,
    F32,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Bool,
    Unsigned,
    Signed,
    Float,
    /// A float that devices keep as its bits and compute in `f32`, so that none needs hardware for it.
    NarrowFloat,
}

/// Calls `$each!` with Rust's `bool`, its `integers`, its `floats`, or `all` of those.
macro_rules! for_scalars {
    (integers, $each:ident $($more:tt)*) => { $each!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize $($more)*); };
    (floats, $each:ident) => { $each!(half::f16 half::bf16 f32 f64); };
    (all, $each:ident) => { $crate::base::for_scalars!(integers, $each bool half::f16 half::bf16 f32 f64); };
}
pub(crate) use for_scalars;

/// Evaluates the arm for a kind's class, in which `$T` is the kind's Rust type.
macro_rules! with_rust_type {
    ($kind:expr, $T:ident, bool => $bool:expr, integer => $integer:expr, float => $float:expr $(,)?) => {
        $crate::base::with_rust_type!(@arms $kind, $T, Bool bool: $bool, F16 half::f16: $float, BF16 half::bf16: $float,
            F32 f32: $float,
            F64 f64: $float, U8 u8: $integer, U16 u16: $integer, U32 u32: $integer, U64 u64: $integer,
            I8 i8: $integer, I16 i16: $integer, I32 i32: $integer, I64 i64: $integer)
    };
    (@arms $kind:expr, $T:ident, $($variant:ident $type:ty: $arm:expr),*) => {
        match $kind {$(
            $crate::base::ScalarKind::$variant => {
                #[allow(dead_code, reason = "an arm may be the same for every type")]
                type $T = $type;
                $arm
            }
        )*}
    };
}
pub(crate) use with_rust_type;

impl ScalarKind {
    /// The name in Rust, the size, the class, and the type in a header for either dialect of C.
    const fn row(self) -> (&'static str, usize, Class, &'static str) {
        match self {
            Self::Bool => ("bool", 1, Class::Bool, "unsigned char"),
            Self::U8 => ("u8", 1, Class::Unsigned, "unsigned char"),
            Self::U16 => ("u16", 2, Class::Unsigned, "unsigned short"),
            Self::U32 => ("u32", 4, Class::Unsigned, "unsigned int"),
            Self::U64 => ("u64", 8, Class::Unsigned, "unsigned AMBIDEX_LONG"),
            Self::I8 => ("i8", 1, Class::Signed, "signed char"),
            Self::I16 => ("i16", 2, Class::Signed, "short"),
            Self::I32 => ("i32", 4, Class::Signed, "int"),
            Self::I64 => ("i64", 8, Class::Signed, "AMBIDEX_LONG"),
            Self::F16 => ("f16", 2, Class::NarrowFloat, "unsigned short"),
            Self::BF16 => ("bf16", 2, Class::NarrowFloat, "unsigned short"),
            Self::F32 => ("f32", 4, Class::Float, "float"),
            Self::F64 => ("f64", 8, Class::Float, "double"),
        }
    }

    pub const fn name(self) -> &'static str {
        self.row().0
    }

    pub const fn size(self) -> usize {
        self.row().1
    }

    pub const fn class(self) -> Class {
        self.row().2
    }

    pub const fn c_type(self) -> &'static str {
        self.row().3
    }

    pub const fn bits(self) -> u32 {
        self.size() as u32 * 8
    }

    pub const fn is_float(self) -> bool {
        matches!(self.class(), Class::Float | Class::NarrowFloat)
    }

    pub const fn is_signed(self) -> bool {
        matches!(self.class(), Class::Signed)
    }

    pub const fn is_integer(self) -> bool {
        matches!(self.class(), Class::Unsigned | Class::Signed)
    }

    /// The kind that its arithmetic is done in.
    pub const fn computed_as(self) -> Self {
        if matches!(self.class(), Class::NarrowFloat) { Self::F32 } else { self }
    }

    /// The unsigned integer of the same width.
    pub const fn unsigned(self) -> Self {
        [Self::U8, Self::U16, Self::U32, Self::U64][self.size().ilog2() as usize]
    }

    /// The signed integer of the same width.
    pub const fn signed(self) -> Self {
        [Self::I8, Self::I16, Self::I32, Self::I64][self.size().ilog2() as usize]
    }

    /// The bits that a value of this kind occupies.
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// The integer that `bits` stand for.
    pub const fn integer(self, bits: u64) -> i128 {
        let unused = 64 - self.bits();
        if self.is_signed() { ((bits << unused) as i64 >> unused) as i128 } else { (bits & self.mask()) as i128 }
    }

    /// The smallest and the largest value of an integer kind.
    pub const fn range(self) -> (i128, i128) {
        let top = self.mask() as i128;
        if self.is_signed() { (-(top / 2) - 1, top / 2) } else { (0, top) }
    }
}

/// The scalar whose bits are the low ones of `bits`.
pub fn from_bits<T: bytemuck::Pod>(bits: u64) -> T {
    bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()])
}

/// A scalar's bits, with zeros above them.
pub fn to_bits<T: bytemuck::NoUninit>(value: T) -> u64 {
    let mut bytes = [0; 8];
    bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
    u64::from_le_bytes(bytes)
}
