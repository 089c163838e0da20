// Rust's integer methods. $U is the unsigned type of the same width, and $W is u32 or u64, in which arithmetic wraps.
// Whatever would fault has been checked before the call.

// NVIDIA's assembler can forget to wrap 16-bit arithmetic: it negates -32768 to 32768. Bytes use that arithmetic too.
// This hides from the compiler that 16 bits would be enough.
//@ wrapped ptx narrow
$T $SELF(u32 a) { asm("bfe.s32 %0, %0, 0, $BITS;" : "+r"(a)); return ($T)a; }
//@ wrapped
$T $SELF($W a) { return ($T)a; }
//@ wrapping_add integer
$T $SELF($T a, $T b) { return @wrapped(($W)a + ($W)b); }
//@ wrapping_sub integer
$T $SELF($T a, $T b) { return @wrapped(($W)a - ($W)b); }
//@ wrapping_mul integer
$T $SELF($T a, $T b) { return @wrapped(($W)a * ($W)b); }

//@ add_overflows signed
boolean $SELF($T a, $T b) { $T r = @wrapping_add(a, b); return ((a ^ r) & (b ^ r)) < 0; }
//@ add_overflows
boolean $SELF($T a, $T b) { return ($T)(a + b) < a; }
//@ sub_overflows signed
boolean $SELF($T a, $T b) { return ((a ^ b) & (a ^ @wrapping_sub(a, b))) < 0; }
//@ sub_overflows
boolean $SELF($T a, $T b) { return a < b; }
//@ mul_overflows i64
boolean $SELF($T a, $T b) { return @mul_high(a, b) != (@wrapping_mul(a, b) >> 63); }
//@ mul_overflows u64
boolean $SELF($T a, $T b) { return @mul_high(a, b) != 0; }
//@ mul_overflows signed
boolean $SELF($T a, $T b) { return (i64)a * (i64)b != (i64)@wrapping_mul(a, b); }
//@ mul_overflows
boolean $SELF($T a, $T b) { return (u64)a * (u64)b > $MAX; }
//@ mul_high cuda signed
$T $SELF($T a, $T b) { return __mul64hi(a, b); }
//@ mul_high cuda
$T $SELF($T a, $T b) { return __umul64hi(a, b); }
//@ mul_high
$T $SELF($T a, $T b) { return mul_hi(a, b); }

//@ pow
$T $SELF($T base, u32 exponent) {
    $T power = 1;
    for (; exponent; exponent >>= 1, base = @wrapping_mul(base, base))
        if (exponent & 1) power = @wrapping_mul(power, base);
    return power;
}
//@ pow_overflows
boolean $SELF($T base, u32 exponent) {
    $T power = 1;
    for (; exponent; exponent >>= 1, base = @wrapping_mul(base, base)) {
        if ((exponent & 1) && @mul_overflows(power, base)) return 1;
        if (exponent > 1 && @mul_overflows(base, base)) return 1;
        if (exponent & 1) power = @wrapping_mul(power, base);
    }
    return 0;
}

//@ saturating_add
$T $SELF($T a, $T b) { return @add_overflows(a, b) ? (b > 0 ? $MAX : $MIN) : @wrapping_add(a, b); }
//@ saturating_sub
$T $SELF($T a, $T b) { return @sub_overflows(a, b) ? (b > 0 ? $MIN : $MAX) : @wrapping_sub(a, b); }
//@ saturating_mul
$T $SELF($T a, $T b) { return @mul_overflows(a, b) ? ((a > 0) == (b > 0) ? $MAX : $MIN) : @wrapping_mul(a, b); }
//@ saturating_pow
$T $SELF($T a, u32 n) { return @pow_overflows(a, n) ? (a > 0 || !(n & 1) ? $MAX : $MIN) : @pow(a, n); }
//@ saturating_abs
$T $SELF($T a) { return a == $MIN ? $MAX : @abs(a); }

//@ abs integer
$T $SELF($T a) { return a < 0 ? @wrapping_sub(0, a) : a; }
//@ signum integer
$T $SELF($T a) { return ($T)((a > 0) - (a < 0)); }
//@ abs_diff
$U $SELF($T a, $T b) { return ($U)(a < b ? @wrapping_sub(b, a) : @wrapping_sub(a, b)); }
//@ min integer
$T $SELF($T a, $T b) { return a < b ? a : b; }
//@ max integer
$T $SELF($T a, $T b) { return a > b ? a : b; }
//@ clamp
$T $SELF($T a, $T low, $T high) { return a < low ? low : a > high ? high : a; }
//@ midpoint
$T $SELF($T a, $T b) { return ($T)((a & b) + ((a ^ b) >> 1)); }

//@ div_euclid signed
$T $SELF($T a, $T b) { return ($T)(a / b - (a % b < 0 ? (b > 0 ? 1 : -1) : 0)); }
//@ div_euclid integer
$T $SELF($T a, $T b) { return ($T)(a / b); }
//@ rem_euclid signed
$T $SELF($T a, $T b) { $T r = ($T)(a % b); return r < 0 ? @wrapping_add(r, @abs(b)) : r; }
//@ rem_euclid integer
$T $SELF($T a, $T b) { return ($T)(a % b); }
//@ div_ceil
$T $SELF($T a, $T b) { return ($T)(a / b + (a % b != 0)); }
//@ is_multiple_of
boolean $SELF($T a, $T b) { return b == 0 ? a == 0 : a % b == 0; }
//@ isqrt
$T $SELF($T a) {
    $W root = 0;
    for ($W bit = ($W)1 << ($BITS / 2 - 1); bit; bit >>= 1)
        if ((root | bit) * (root | bit) <= a) root |= bit;
    return ($T)root;
}

//@ count_ones cuda 64
u32 $SELF($T a) { return __popcll((u64)a); }
//@ count_ones cuda
u32 $SELF($T a) { return __popc(($U)a); }
//@ count_ones
u32 $SELF($T a) { return (u32)popcount(($W)($U)a); }
//@ leading_zeros cuda 64
u32 $SELF($T a) { return __clzll((i64)a); }
//@ leading_zeros cuda
u32 $SELF($T a) { return __clz((i32)($U)a) - (32 - $BITS); }
//@ leading_zeros
u32 $SELF($T a) { return (u32)clz(($W)($U)a) - ((u32)sizeof($W) * 8 - $BITS); }
//@ trailing_zeros
u32 $SELF($T a) { return @count_ones(($T)(~($W)a & (($W)a - 1))); }
//@ ilog2
u32 $SELF($T a) { return $BITS - 1 - @leading_zeros(a); }
//@ is_power_of_two
boolean $SELF($T a) { return @count_ones(a) == 1; }
//@ next_power_of_two
$T $SELF($T a) { return a <= 1 ? ($T)1 : ($T)(($MAX >> @leading_zeros(($T)(a - 1))) + 1); }

//@ rotate_left
$T $SELF($T a, u32 n) { return ($T)(($W)($U)a << (n % $BITS) | ($W)($U)a >> ((0u - n) % $BITS)); }
//@ rotate_right
$T $SELF($T a, u32 n) { return @rotate_left(a, 0u - n); }
//@ swap_bytes
$T $SELF($T a) {
    $W swapped = 0;
    for (u32 bit = 0; bit < $BITS; bit += 8) swapped = swapped << 8 | (($W)a >> bit & 0xff);
    return ($T)swapped;
}
//@ reverse_bits cuda 64
$T $SELF($T a) { return ($T)__brevll((u64)a); }
//@ reverse_bits cuda
$T $SELF($T a) { return ($T)(__brev((u32)a) >> (32 - $BITS)); }
//@ reverse_bits
$T $SELF($T a) {
    $W bits = ($W)@swap_bytes(a);
    bits = (bits & ~($W)0 / 17) << 4 | (bits >> 4 & ~($W)0 / 17);
    bits = (bits & ~($W)0 / 5) << 2 | (bits >> 2 & ~($W)0 / 5);
    return ($T)((bits & ~($W)0 / 3) << 1 | (bits >> 1 & ~($W)0 / 3));
}

// C leaves a float that is out of range undefined, where Rust saturates and makes a NaN zero.
//@ from_f32 integer
$T $SELF(f32 a) { return a != a ? ($T)0 : a <= (f32)$MIN ? $MIN : a >= (f32)$MAX ? $MAX : ($T)a; }
//@ from_f64 integer
$T $SELF(f64 a) { return a != a ? ($T)0 : a <= (f64)$MIN ? $MIN : a >= (f64)$MAX ? $MAX : ($T)a; }
//@ to_bits integer
$U $SELF($T a) { return ($U)a; }
//@ from_bits integer
$T $SELF($U bits) { return ($T)bits; }
