// Rust's float methods, where C has none that is the same. An f16 is its bits, so no device needs half arithmetic.

//@ to_bits f16
u16 $SELF(f16 a) { return a; }
//@ to_bits cuda f32
u32 $SELF(f32 a) { return __float_as_uint(a); }
//@ to_bits cuda
u64 $SELF(f64 a) { return (u64)__double_as_longlong(a); }
//@ to_bits f32
u32 $SELF(f32 a) { return as_uint(a); }
//@ to_bits
u64 $SELF(f64 a) { return as_ulong(a); }
//@ from_bits f16
f16 $SELF(u16 bits) { return bits; }
//@ from_bits cuda f32
f32 $SELF(u32 bits) { return __uint_as_float(bits); }
//@ from_bits cuda
f64 $SELF(u64 bits) { return __longlong_as_double((i64)bits); }
//@ from_bits f32
f32 $SELF(u32 bits) { return as_float(bits); }
//@ from_bits
f64 $SELF(u64 bits) { return as_double(bits); }

//@ to_f32 cuda
f32 $SELF(f16 a) { f32 r; asm("{ .reg .f16 h; mov.b16 h, %1; cvt.f32.f16 %0, h; }" : "=f"(r) : "h"(a)); return r; }
//@ to_f32 ptx
f32 $SELF(f16 a) { return vload_half(0, (const half*)&a); }
// In integers, so that no variable's address is taken.
//@ to_f32
f32 $SELF(f16 a) {
    u32 size = a & 0x7fffu;
    u32 bits = size < 0x400 ? @to_bits<f32>((f32)size * 0x1p-24f) : (size << 13) + (size < 0x7c00 ? 0x38000000u : 0x70000000u);
    return @from_bits<f32>((a & 0x8000u) << 16 | bits);
}
//@ from_f32 cuda
f16 $SELF(f32 a) { f16 r; asm("{ .reg .f16 h; cvt.rn.f16.f32 h, %1; mov.b16 %0, h; }" : "=h"(r) : "f"(a)); return r; }
//@ from_f32 ptx
f16 $SELF(f32 a) { f16 r; vstore_half_rte(a, 0, (half*)&r); return r; }
//@ from_f32
f16 $SELF(f32 a) {
    u32 size = @to_bits<f32>(a) & 0x7fffffffu;
    // Adding a half rounds a denormal at the right place.
    u32 denormal = @to_bits<f32>(@from_bits<f32>(size) + 0.5f) - 0x3f000000u;
    u32 normal = (size - 0x38000000u + 0xfff + (size >> 13 & 1)) >> 13;
    u32 bits = size > 0x7f800000u ? 0x7e00u : size >= 0x47800000u ? 0x7c00u : size >= 0x38800000u ? normal : denormal;
    return (f16)((@to_bits<f32>(a) >> 16 & 0x8000u) | bits);
}

//@ mul_add f16
f16 $SELF(f16 a, f16 b, f16 c) {
    // The product is exact in f32. Rounding the sum to odd keeps the second rounding from erring.
    f32 product = @to_f32(a) * @to_f32(b), addend = @to_f32(c);
    f32 sum = product + addend, taken = sum - product;
    f32 lost = (product - (sum - taken)) + (addend - taken);
    u32 bits = @to_bits<f32>(sum);
    if (@is_finite<f32>(sum) && lost != 0 && !(bits & 1)) bits += (lost > 0) == (sum > 0) ? 1 : -1;
    return @from_f32(@from_bits<f32>(bits));
}
//@ wrapping_add f16
f16 $SELF(f16 a, f16 b) { return @from_f32(@to_f32(a) + @to_f32(b)); }
//@ wrapping_add
$T $SELF($T a, $T b) { return a + b; }

//@ min f16
f16 $SELF(f16 a, f16 b) { return @from_f32(@min<f32>(@to_f32(a), @to_f32(b))); }
//@ max f16
f16 $SELF(f16 a, f16 b) { return @from_f32(@max<f32>(@to_f32(a), @to_f32(b))); }
// NVIDIA's instruction orders the zeros. OpenCL's fmin need not.
//@ min|max ptx f32
f32 $SELF(f32 a, f32 b) { f32 r; asm("$OP.f32 %0, %1, %2;" : "=f"(r) : "f"(a), "f"(b)); return r; }
//@ min
$T $SELF($T a, $T b) { return a < b || b != b || (a == b && @is_sign_negative(a)) ? a : b; }
//@ max
$T $SELF($T a, $T b) { return a > b || b != b || (a == b && @is_sign_negative(b)) ? a : b; }

//@ is_nan
boolean $SELF($T a) { return a != a; }
//@ is_finite
boolean $SELF($T a) { return isfinite(a) != 0; }
//@ is_infinite
boolean $SELF($T a) { return isinf(a) != 0; }
//@ is_sign_negative
boolean $SELF($T a) { return (boolean)(@to_bits(a) >> ($BITS - 1)); }
//@ is_sign_positive
boolean $SELF($T a) { return !@is_sign_negative(a); }

// On PoCL these are undefined for a NaN that the compiler can see.
//@ floor|ceil|trunc|round portable
$T $SELF($T a) { return a == a ? $OP(a) : a; }
//@ round_ties_even portable
$T $SELF($T a) { return a == a ? rint(a) : a; }

//@ signum
$T $SELF($T a) { return a != a ? a : @copysign(($T)1, a); }
//@ fract
$T $SELF($T a) { return a - @trunc(a); }
//@ recip
$T $SELF($T a) { return 1 / a; }
//@ log
$T $SELF($T a, $T base) { return @ln(a) / @ln(base); }
//@ rem_euclid
$T $SELF($T a, $T b) { $T r = @rem(a, b); return r < 0 ? r + @abs(b) : r; }
//@ div_euclid
$T $SELF($T a, $T b) { $T q = @trunc(a / b); return @rem(a, b) < 0 ? (b > 0 ? q - 1 : q + 1) : q; }
//@ powi
$T $SELF($T base, i32 exponent) {
    $T power = 1;
    for (u32 n = exponent < 0 ? 0u - (u32)exponent : (u32)exponent; n; n >>= 1, base *= base)
        if (n & 1) power *= base;
    return exponent < 0 ? 1 / power : power;
}
