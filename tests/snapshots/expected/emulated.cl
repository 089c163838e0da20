// ==== saxpy: 0 bytes of shared memory
#pragma OPENCL FP_CONTRACT ON
typedef unsigned char u8; typedef signed char i8;
typedef unsigned short u16; typedef signed short i16;
typedef unsigned int u32; typedef signed int i32;
typedef unsigned long u64; typedef signed long i64;
typedef u8 boolean; typedef u16 f16; typedef u16 bf16; typedef float f32;
#ifdef cl_intel_vec_len_hint
#endif
static __attribute__((always_inline)) u32 fetch_add_u32(__global u32* p, u32 value) { return atomic_add(p, value); }
static __attribute__((always_inline)) u32 load_u32(__global u32* p) { return fetch_add_u32(p, 0); }
static __attribute__((always_inline)) u32 compare_exchange_u32(__global u32* p, u32 value, u32 next) { return atomic_cmpxchg(p, value, next); }
static __attribute__((always_inline)) void report_u32(__global u32* claim, __global u32* record, u32 kernel_id, u32 site, u64 thread, u64 value0, u64 value1) {
    if (load_u32(claim) != 0 || compare_exchange_u32(claim, 0, 1) != 0) return;
    volatile __global u32* words = record;
    volatile __global u64* values = (volatile __global u64*)(record + 4);
    words[2] = kernel_id; words[3] = site;
    values[0] = thread; values[1] = value0; values[2] = value1;
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    words[1] = 1;
}
typedef struct {
    u64 extent[3], first_group[3], threads, kernel_id, record;
    f32 a_;
    u64 x_offset, x_len_;
    u64 y_offset, y_len_;
} Arguments;

#line 19 "tests/snapshots/kernels.rs"
__kernel void saxpy_(const Arguments arguments, const __global u8* x_buffer, __global u8* y_buffer, __global u32* claim, __global u32* record) {
    f32 a_ = arguments.a_;
    f32 __global* x_ = (f32 __global*)(x_buffer + arguments.x_offset);
    const u64 x_len_ = arguments.x_len_;
    f32 __global* y_ = (f32 __global*)(y_buffer + arguments.y_offset);
    const u64 y_len_ = arguments.y_len_;
    const u64 grid_size_x = arguments.extent[0];
    const u64 grid_size_y = arguments.extent[1];
    const u64 grid_size_z = arguments.extent[2];
    const u64 group_size_x = (u32)get_local_size(0);
    const u64 group_size_y = (u32)get_local_size(1);
    const u64 group_size_z = (u32)get_local_size(2);
    const u64 group_x = arguments.first_group[0] + (u32)get_group_id(0);
    const u64 group_y = arguments.first_group[1] + (u32)get_group_id(1);
    const u64 group_z = arguments.first_group[2] + (u32)get_group_id(2);
    const u64 local_x = (u32)get_local_id(0);
    const u64 local_y = (u32)get_local_id(1);
    const u64 local_z = (u32)get_local_id(2);
    const u64 thread_x = group_x * group_size_x + local_x;
    const u64 thread_y = group_y * group_size_y + local_y;
    const u64 thread_z = group_z * group_size_z + local_z;
    const u64 thread_index = thread_x + grid_size_x * (thread_y + grid_size_y * thread_z);
    u32 fault_site = 0; u64 fault0 = 0, fault1 = 0;
    if (thread_x >= grid_size_x || thread_y >= grid_size_y || thread_z >= grid_size_z) return;
    {
#line 20 "tests/snapshots/kernels.rs"
        if (!(thread_index < x_len_)) { fault_site = 0; fault0 = thread_index; fault1 = x_len_; goto fault; }
#line 20
        f32 t6 = x_[thread_index];
#line 20
        if (!(thread_index < y_len_)) { fault_site = 1; fault0 = thread_index; fault1 = y_len_; goto fault; }
#line 20
        y_[thread_index] = y_[thread_index] + (a_ * native_exp(t6));
    }
    return;
    fault:
    report_u32(claim, record, (u32)arguments.kernel_id, fault_site & 0xfffffff, ((arguments.first_group[0] + (u32)get_group_id(0)) * 1 + (fault_site >> 28)) * (u32)get_local_size(0) + (u32)get_local_id(0) + arguments.extent[0] * (((arguments.first_group[1] + (u32)get_group_id(1)) * 1 + 0) * (u32)get_local_size(1) + (u32)get_local_id(1) + arguments.extent[1] * (((arguments.first_group[2] + (u32)get_group_id(2)) * 1 + 0) * (u32)get_local_size(2) + (u32)get_local_id(2))), fault0, fault1);
}

// ==== control: 0 bytes of shared memory
#pragma OPENCL FP_CONTRACT OFF
typedef unsigned char u8; typedef signed char i8;
typedef unsigned short u16; typedef signed short i16;
typedef unsigned int u32; typedef signed int i32;
typedef unsigned long u64; typedef signed long i64;
typedef u8 boolean; typedef u16 f16; typedef u16 bf16; typedef float f32;
#ifdef cl_intel_vec_len_hint
#define for _Pragma("clang loop vectorize(disable)") for
#endif
typedef struct { boolean is_some; u64 value; } Option_;
typedef struct { f32 at[2]; } Array_f32_2_;
typedef struct __attribute__((aligned(16))) { Array_f32_2_ position_; boolean is_live_; } Particle_;
typedef char Particle_has_rusts_layout[sizeof(Particle_) == 16 && __builtin_offsetof(Particle_, position_) == 0 && __builtin_offsetof(Particle_, is_live_) == 8 ? 1 : -1];
static __attribute__((always_inline)) i16 wrapping_mul_i16(i16 a, i16 b) { return (i16)((u32)a * (u32)b); }
__constant __attribute__((aligned(4))) u32 table0[] = {
    0xfffe0001, 0x1
};
typedef struct { i16 at[3]; } Array_i16_3_;
static __attribute__((always_inline)) i16 f32_to_i16(f32 a) { return a != a ? (i16)0 : a <= (f32)((i16)-32768) ? ((i16)-32768) : a >= (f32)((i16)32767) ? ((i16)32767) : (i16)a; }
static __attribute__((always_inline)) u32 fetch_add_u32(__global u32* p, u32 value) { return atomic_add(p, value); }
static __attribute__((always_inline)) u32 load_u32(__global u32* p) { return fetch_add_u32(p, 0); }
static __attribute__((always_inline)) u32 compare_exchange_u32(__global u32* p, u32 value, u32 next) { return atomic_cmpxchg(p, value, next); }
static __attribute__((always_inline)) void report_u32(__global u32* claim, __global u32* record, u32 kernel_id, u32 site, u64 thread, u64 value0, u64 value1) {
    if (load_u32(claim) != 0 || compare_exchange_u32(claim, 0, 1) != 0) return;
    volatile __global u32* words = record;
    volatile __global u64* values = (volatile __global u64*)(record + 4);
    words[2] = kernel_id; words[3] = site;
    values[0] = thread; values[1] = value0; values[2] = value1;
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    words[1] = 1;
}
typedef struct {
    u64 extent[3], first_group[3], threads, kernel_id, record;
    u64 particles_offset, particles_len_;
    u64 out_offset, out_len_;
} Arguments;

#line 43 "tests/snapshots/kernels.rs"
__kernel void control_(const Arguments arguments, const __global u8* particles_buffer, __global u8* out_buffer, __global u32* claim, __global u32* record) {
    Particle_ __global* particles_ = (Particle_ __global*)(particles_buffer + arguments.particles_offset);
    const u64 particles_len_ = arguments.particles_len_;
    i16 __global* out_ = (i16 __global*)(out_buffer + arguments.out_offset);
    const u64 out_len_ = arguments.out_len_;
    const u64 grid_size_x = arguments.extent[0];
    const u64 grid_size_y = arguments.extent[1];
    const u64 grid_size_z = arguments.extent[2];
    const u64 group_size_x = (u32)get_local_size(0);
    const u64 group_size_y = (u32)get_local_size(1);
    const u64 group_size_z = (u32)get_local_size(2);
    const u64 group_x = arguments.first_group[0] + (u32)get_group_id(0);
    const u64 group_y = arguments.first_group[1] + (u32)get_group_id(1);
    const u64 group_z = arguments.first_group[2] + (u32)get_group_id(2);
    const u64 local_x = (u32)get_local_id(0);
    const u64 local_y = (u32)get_local_id(1);
    const u64 local_z = (u32)get_local_id(2);
    const u64 thread_x = group_x * group_size_x + local_x;
    const u64 thread_y = group_y * group_size_y + local_y;
    const u64 thread_z = group_z * group_size_z + local_z;
    u32 fault_site = 0; u64 fault0 = 0, fault1 = 0;
    if (thread_x >= grid_size_x || thread_y >= grid_size_y || thread_z >= grid_size_z) return;
    {
        {
#line 44 "tests/snapshots/kernels.rs"
            if (!(thread_y <= particles_len_)) { fault_site = 0; fault0 = thread_y; fault1 = particles_len_; goto fault; }
#line 44
            u64 t5 = particles_len_ - thread_y;
#line 33
            Option_ t6;
            {
#line 34
                boolean t8 = !(t5 == 0ul);
#line 34
                u64 t9 = t5 - 1ul;
#line 34
                if (t8) {
#line 34
                    u64 t10 = 0ul;
                    for (;;) {
#line 34
                        u64 t11 = t10;
#line 34
                        u64 t12 = t9 - t11;
#line 34
                        Particle_ __global* t13 = (particles_ + thread_y) + (t9 - t11);
#line 34
                        u64 at_ = t12;
                        if (t13[0].is_live_) {
                            t6 = ((Option_){1, at_});
#line 36
                            goto exit2_first_live;
                        }
#line 34
                        if (!(t10 != t9)) break;
#line 34
                        t10 = t10 + 1ul;
                    }
                }
#line 39
                t6 = ((Option_){0, 0ul});
            } exit2_first_live:;
#line 44
            Option_ t16 = t6;
#line 44
            if (!t16.is_some) {
#line 44
                goto exit1_control;
            }
#line 44
            u64 at_2_ = t16.value;
            i16 t18;
            {
                {
#line 46
                    if (!((at_2_ >= 0ul) && (at_2_ < 3ul))) goto exit5_no_match;
#line 46
                    if (!(at_2_ < 3ul)) { fault_site = 1; fault0 = at_2_; fault1 = 3ul; goto fault; }
#line 46
                    t18 = wrapping_mul_i16((*(Array_i16_3_ __constant*)table0).at[at_2_], ((i16)2));
#line 46
                    goto exit4_end_match;
                } exit5_no_match:;
                {
#line 47
                    if (!((at_2_ == 7ul) || (at_2_ == 9ul))) goto exit6_no_match;
#line 47
                    if (!(at_2_ < particles_len_)) { fault_site = 2; fault0 = at_2_; fault1 = particles_len_; goto fault; }
#line 47
                    t18 = f32_to_i16(particles_[at_2_].position_.at[1ul]);
#line 47
                    goto exit4_end_match;
                } exit6_no_match:;
                {
#line 48
                    if (1) { fault_site = 3; fault0 = at_2_; goto fault; }
                } exit7_no_match:;
            } exit4_end_match:;
#line 48
            if (!(thread_x < out_len_)) { fault_site = 4; fault0 = thread_x; fault1 = out_len_; goto fault; }
#line 48
            out_[thread_x] = t18;
#line 50
            if (!(0ul < particles_len_)) { fault_site = 5; fault0 = 0ul; fault1 = particles_len_; goto fault; }
#line 50
            boolean t19 = particles_[0].is_live_;
#line 50
            printf("%lx %.0x%c%c%ce\n", at_2_, t19 ? 0u : 0xfu, t19 ? 't' : 'a', t19 ? 'r' : 'l', t19 ? 'u' : 's');
        } exit1_control:;
    }
    return;
    fault:
    report_u32(claim, record, (u32)arguments.kernel_id, fault_site & 0xfffffff, ((arguments.first_group[0] + (u32)get_group_id(0)) * 1 + (fault_site >> 28)) * (u32)get_local_size(0) + (u32)get_local_id(0) + arguments.extent[0] * (((arguments.first_group[1] + (u32)get_group_id(1)) * 1 + 0) * (u32)get_local_size(1) + (u32)get_local_id(1) + arguments.extent[1] * (((arguments.first_group[2] + (u32)get_group_id(2)) * 1 + 0) * (u32)get_local_size(2) + (u32)get_local_id(2))), fault0, fault1);
}

// ==== integers: 0 bytes of shared memory
#pragma OPENCL FP_CONTRACT OFF
typedef unsigned char u8; typedef signed char i8;
typedef unsigned short u16; typedef signed short i16;
typedef unsigned int u32; typedef signed int i32;
typedef unsigned long u64; typedef signed long i64;
typedef u8 boolean; typedef u16 f16; typedef u16 bf16; typedef float f32;
#ifdef cl_intel_vec_len_hint
#define for _Pragma("clang loop vectorize(disable)") for
#endif
static __attribute__((always_inline)) i8 wrapping_sub_i8(i8 a, i8 b) { return (i8)((u32)a - (u32)b); }
static __attribute__((always_inline)) i8 wrapping_mul_i8(i8 a, i8 b) { return (i8)((u32)a * (u32)b); }
static __attribute__((always_inline)) boolean mul_overflows_i8(i8 a, i8 b) { return (i64)a * (i64)b != (i64)wrapping_mul_i8(a, b); }
static __attribute__((always_inline)) i8 saturating_mul_i8(i8 a, i8 b) { return mul_overflows_i8(a, b) ? ((a > 0) == (b > 0) ? ((i8)127) : ((i8)-128)) : wrapping_mul_i8(a, b); }
static __attribute__((always_inline)) i8 wrapping_add_i8(i8 a, i8 b) { return (i8)((u32)a + (u32)b); }
static __attribute__((always_inline)) i8 rotate_left_i8(i8 a, u32 n) { return (i8)((u32)(u8)a << (n % 8) | (u32)(u8)a >> ((0u - n) % 8)); }
static __attribute__((always_inline)) u32 swap_bytes_u32(u32 a) {
    u32 swapped = 0;
    for (u32 bit = 0; bit < 32; bit += 8) swapped = swapped << 8 | ((u32)a >> bit & 0xff);
    return (u32)swapped;
}
static __attribute__((always_inline)) u32 reverse_bits_u32(u32 a) {
    u32 bits = (u32)swap_bytes_u32(a);
    bits = (bits & ~(u32)0 / 17) << 4 | (bits >> 4 & ~(u32)0 / 17);
    bits = (bits & ~(u32)0 / 5) << 2 | (bits >> 2 & ~(u32)0 / 5);
    return (u32)((bits & ~(u32)0 / 3) << 1 | (bits >> 1 & ~(u32)0 / 3));
}
static __attribute__((always_inline)) u32 count_ones_u32(u32 a) { return (u32)popcount((u32)(u32)a); }
static __attribute__((always_inline)) u32 leading_zeros_u32(u32 a) { return (u32)clz((u32)(u32)a) - ((u32)sizeof(u32) * 8 - 32); }
static __attribute__((always_inline)) u32 isqrt_u32(u32 a) {
    u32 root = 0;
    for (u32 bit = (u32)1 << (32 / 2 - 1); bit; bit >>= 1)
        if ((root | bit) * (root | bit) <= a) root |= bit;
    return (u32)root;
}
static __attribute__((always_inline)) i64 min_i64(i64 a, i64 b) { return a < b ? a : b; }
static __attribute__((always_inline)) i64 wrapping_mul_i64(i64 a, i64 b) { return (i64)((u64)a * (u64)b); }
static __attribute__((always_inline)) boolean mul_overflows_i64(i64 a, i64 b) { return mul_hi(a, b) != (wrapping_mul_i64(a, b) >> 63); }
static __attribute__((always_inline)) boolean pow_overflows_i64(i64 a, u32 n) {
    i64 power = 1;
    for (; n; n >>= 1, a = wrapping_mul_i64(a, a)) {
        if ((n & 1) && mul_overflows_i64(power, a)) return 1;
        if (n > 1 && mul_overflows_i64(a, a)) return 1;
        if (n & 1) power = wrapping_mul_i64(power, a);
    }
    return 0;
}
static __attribute__((always_inline)) i64 pow_i64(i64 a, u32 n) {
    i64 power = 1;
    for (; n; n >>= 1, a = wrapping_mul_i64(a, a))
        if (n & 1) power = wrapping_mul_i64(power, a);
    return power;
}
static __attribute__((always_inline)) i64 max_i64(i64 a, i64 b) { return a > b ? a : b; }
static __attribute__((always_inline)) u32 fetch_add_u32(__global u32* p, u32 value) { return atomic_add(p, value); }
static __attribute__((always_inline)) u32 load_u32(__global u32* p) { return fetch_add_u32(p, 0); }
static __attribute__((always_inline)) u32 compare_exchange_u32(__global u32* p, u32 value, u32 next) { return atomic_cmpxchg(p, value, next); }
static __attribute__((always_inline)) void report_u32(__global u32* claim, __global u32* record, u32 kernel_id, u32 site, u64 thread, u64 value0, u64 value1) {
    if (load_u32(claim) != 0 || compare_exchange_u32(claim, 0, 1) != 0) return;
    volatile __global u32* words = record;
    volatile __global u64* values = (volatile __global u64*)(record + 4);
    words[2] = kernel_id; words[3] = site;
    values[0] = thread; values[1] = value0; values[2] = value1;
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    words[1] = 1;
}
typedef struct {
    u64 extent[3], first_group[3], threads, kernel_id, record;
    i8 a_;
    u32 b_;
    i64 c_;
    u64 out_offset, out_len_;
} Arguments;

#line 54 "tests/snapshots/kernels.rs"
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void integers_(const Arguments arguments, __global u8* out_buffer, __global u32* claim, __global u32* record) {
    i8 a_ = arguments.a_;
    u32 b_ = arguments.b_;
    i64 c_ = arguments.c_;
    i64 __global* out_ = (i64 __global*)(out_buffer + arguments.out_offset);
    const u64 out_len_ = arguments.out_len_;
    u32 fault_site = 0; u64 fault0 = 0, fault1 = 0;
    {
#line 55 "tests/snapshots/kernels.rs"
        i8 t7;
#line 55
        i8 t8 = (i8)((a_ < ((i8)0)) ? wrapping_sub_i8(((i8)0), a_) : a_);
#line 55
        i8 t9 = saturating_mul_i8(a_, a_);
#line 55
        i8 x_ = t9;
#line 55
        i8 divisor_ = t8;
#line 55
        if (!((!(divisor_ == ((i8)0))) & (!((x_ == ((i8)-128)) && (divisor_ == ((i8)-1)))))) {
#line 55
            if (divisor_ == ((i8)0)) { fault_site = 0; goto fault; }
#line 55
            if ((x_ == ((i8)-128)) && (divisor_ == ((i8)-1))) { fault_site = 1; goto fault; }
        }
#line 55
        i8 t14;
#line 55
        i8 t15 = (i8)((divisor_ < ((i8)0)) ? wrapping_sub_i8(((i8)0), divisor_) : divisor_);
#line 55
        i8 t16 = (i8)(x_ % divisor_);
#line 55
        i8 remainder_ = t16;
#line 55
        i8 size_ = t15;
#line 55
        i8 t19;
#line 55
        i8 t20 = (i8)((remainder_ < ((i8)0)) ? wrapping_add_i8(remainder_, size_) : remainder_);
#line 55
        i8 narrow_ = (i8)(rotate_left_i8(t20, 0u - b_) >> 2);
        u32 t22 = reverse_bits_u32(b_);
#line 56
        u32 t23 = count_ones_u32(((u32)~t22) & (t22 - 1u));
#line 56
        u32 t24 = ((t23 <= 1u) ? 0u : (4294967295u >> ((u32)leading_zeros_u32(t23 - 1u) & 31))) + 1u;
#line 56
        u32 t25 = isqrt_u32(b_);
#line 56
        u32 x_2_ = t24;
#line 56
        u32 divisor_2_ = t25;
#line 56
        if (divisor_2_ == 0u) { fault_site = 2; goto fault; }
#line 56
        u32 quotient_ = x_2_ / divisor_2_;
#line 56
        u32 t30;
#line 56
        u32 t31 = ((quotient_ * divisor_2_) == x_2_) ? quotient_ : (quotient_ + 1u);
#line 56
        if (!(b_ > 0u)) { fault_site = 3; goto fault; }
#line 56
        u32 t32 = 31u - leading_zeros_u32(b_);
#line 56
        u32 x_3_ = t31;
#line 56
        u32 y_ = t32;
#line 56
        u32 t36 = x_3_ & y_;
#line 56
        u32 t37 = (x_3_ ^ y_) >> 1;
#line 56
        u32 bits_ = t36 + t37;
        i64 t40 = min_i64(c_, 1l);
#line 57
        boolean t41 = !pow_overflows_i64(c_, bits_);
#line 57
        i64 t42 = pow_i64(c_, bits_);
#line 57
        i64 t43 = max_i64(t40, (-1l));
#line 57
        i64 t44 = t41 ? t42 : t43;
#line 57
        if (!((-5l) <= c_)) { fault_site = 4; goto fault; }
#line 57
        i64 x_4_ = t44;
#line 57
        i64 t47;
#line 57
        i64 t48 = (x_4_ < (-5l)) ? (-5l) : x_4_;
#line 57
        i64 raised_ = t48;
#line 57
        i64 t50;
#line 57
        i64 t51 = (raised_ > c_) ? c_ : raised_;
#line 57
        i64 t52 = c_ / 3l;
#line 57
        i64 x_5_ = t51;
#line 57
        i64 y_2_ = t52;
#line 57
        i64 t56;
#line 57
        i64 t57 = (x_5_ < y_2_) ? ((i64)((u64)y_2_ - (u64)x_5_)) : ((i64)((u64)x_5_ - (u64)y_2_));
#line 57
        u64 wide_ = (u64)t57;
        i64 t59 = (i64)narrow_;
#line 58
        i64 t60 = (i64)wide_;
#line 58
        if (!(0ul < out_len_)) { fault_site = 5; fault0 = 0ul; fault1 = out_len_; goto fault; }
#line 58
        out_[0] = max_i64(t59, t60);
    }
    return;
    fault:
    report_u32(claim, record, (u32)arguments.kernel_id, fault_site & 0xfffffff, ((arguments.first_group[0] + (u32)get_group_id(0)) * 1 + (fault_site >> 28)) * (u32)get_local_size(0) + (u32)get_local_id(0) + arguments.extent[0] * (((arguments.first_group[1] + (u32)get_group_id(1)) * 1 + 0) * (u32)get_local_size(1) + (u32)get_local_id(1) + arguments.extent[1] * (((arguments.first_group[2] + (u32)get_group_id(2)) * 1 + 0) * (u32)get_local_size(2) + (u32)get_local_id(2))), fault0, fault1);
}

// ==== floats: 0 bytes of shared memory
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef unsigned char u8; typedef signed char i8;
typedef unsigned short u16; typedef signed short i16;
typedef unsigned int u32; typedef signed int i32;
typedef unsigned long u64; typedef signed long i64;
typedef u8 boolean; typedef u16 f16; typedef u16 bf16; typedef float f32; typedef double f64;
#ifdef cl_intel_vec_len_hint
#define for _Pragma("clang loop vectorize(disable)") for
#endif
static __attribute__((always_inline)) u32 to_bits_f32(f32 a) { return as_uint(a); }
static __attribute__((always_inline)) f32 from_bits_f32(u32 bits) { return as_float(bits); }
static __attribute__((always_inline)) f16 f32_to_f16(f32 a) {
    u32 size = to_bits_f32(a) & 0x7fffffffu;
    u32 subnormal = to_bits_f32(from_bits_f32(size) + 0.5f) - 0x3f000000u;
    u32 normal = (size - 0x38000000u + 0xfff + (size >> 13 & 1)) >> 13;
    u32 bits = size > 0x7f800000u ? 0x7e00u : size >= 0x47800000u ? 0x7c00u : size >= 0x38800000u ? normal : subnormal;
    return (f16)((to_bits_f32(a) >> 16 & 0x8000u) | bits);
}
static __attribute__((always_inline)) u32 leading_zeros_u32(u32 a) { return (u32)clz((u32)(u32)a) - ((u32)sizeof(u32) * 8 - 32); }
static __attribute__((always_inline)) u32 significand_f32(f32 a) {
    u32 biased = to_bits_f32(a) >> 23 & 255, fraction = to_bits_f32(a) & 0x7fffffu;
    return (biased ? fraction : fraction << (leading_zeros_u32(fraction) - 8)) | 0x800000u;
}
static __attribute__((always_inline)) i32 exponent_f32(f32 a) {
    u32 biased = to_bits_f32(a) >> 23 & 255, fraction = to_bits_f32(a) & 0x7fffffu;
    return biased ? (i32)biased : 9 - (i32)leading_zeros_u32(fraction);
}
static __attribute__((always_inline)) f32 rounded_f32(u32 sign, i32 exponent, u32 digits) {
    u32 shift = exponent > 0 ? 7 : exponent > -24 ? 8 - exponent : 31;
    u32 kept = (digits + (1u << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift;
    u32 size = exponent > 254 ? 0x7f800000u : exponent > 0 ? ((u32)(exponent - 1) << 23) + kept : exponent > -24 ? kept : 0;
    return from_bits_f32((sign & 0x80000000u) | size);
}
static __attribute__((always_inline)) boolean is_ordinary_f32(f32 a) { return (to_bits_f32(a) & 0x7fffffffu) - 1 < 0x7f7fffffu; }
static __attribute__((always_inline)) f32 unit_f32(f32 a) { return is_ordinary_f32(a) ? from_bits_f32((to_bits_f32(a) & 0x80000000u) | 0x3f800000u) : a; }
static __attribute__((always_inline)) u32 leading_zeros_u64(u64 a) { return (u32)clz((u64)(u64)a) - ((u32)sizeof(u64) * 8 - 64); }
static __attribute__((always_inline)) i64 aligned_u64(u64 term, i32 shift) {
    shift = shift < 63 ? shift : 63;
    return (i64)(term >> shift | (term >> shift << shift != term));
}
static __attribute__((noinline)) f32 soft_mul_add_f32(f32 a, f32 b, f32 c) {
    u32 x = to_bits_f32(a) << 1, y = to_bits_f32(b) << 1, z = to_bits_f32(c) << 1, sign = (to_bits_f32(a) ^ to_bits_f32(b)) & 0x80000000u;
    if (x >= 0xff000000u || y >= 0xff000000u || z >= 0xff000000u) return fma(unit_f32(a), unit_f32(b), unit_f32(c));
    if (!x || !y) return from_bits_f32(z ? to_bits_f32(c) : sign & to_bits_f32(c));
    i32 of_product = exponent_f32(a) + exponent_f32(b) - 127, of_addend = z ? exponent_f32(c) : of_product;
    i32 larger = of_product > of_addend ? of_product : of_addend;
    i64 product = aligned_u64((u64)significand_f32(a) * significand_f32(b) << 14, larger - of_product);
    i64 addend = z ? aligned_u64((u64)significand_f32(c) << 37, larger - of_addend) : 0;
    i64 sum = (sign ? -product : product) + (to_bits_f32(c) >> 31 ? -addend : addend);
    if (!sum) return 0.0f;
    u64 size = (u64)(sum < 0 ? -sum : sum);
    i32 zeros = (i32)leading_zeros_u64(size);
    size <<= zeros - 1;
    return rounded_f32((u32)((u64)sum >> 32), larger + 3 - zeros, (u32)(size >> 32) | ((u32)size != 0));
}
static __attribute__((always_inline)) f32 add_f32(f32 a, f32 b) {
    f32 r = a + b;
    return (fabs(r) >= 0x1p-100f) ? r : soft_mul_add_f32(a, 1.0f, b);
}
static __attribute__((always_inline)) f32 f16_to_f32(f16 a) {
    u32 size = a & 0x7fffu;
    u32 bits = size < 0x400 ? to_bits_f32((f32)size * 0x1p-24f) : (size << 13) + (size < 0x7c00 ? 0x38000000u : 0x70000000u);
    return from_bits_f32((a & 0x8000u) << 16 | bits);
}
static __attribute__((always_inline)) f32 mul_f32(f32 a, f32 b) {
    f32 r = a * b;
    return (fabs(r) >= 0x1p-126f) ? r : soft_mul_add_f32(a, b, from_bits_f32(0x80000000u));
}
static __attribute__((always_inline)) f32 sub_f32(f32 a, f32 b) {
    f32 r = a - b;
    return (fabs(r) >= 0x1p-100f) ? r : soft_mul_add_f32(b, -1.0f, a);
}
static __attribute__((always_inline)) boolean is_subnormal_f32(f32 a) { return (to_bits_f32(a) << 1) - 1 < 0xffffffu; }
static __attribute__((always_inline)) boolean is_sign_negative_f32(f32 a) { return (boolean)(to_bits_f32(a) >> (32 - 1)); }
static __attribute__((always_inline)) boolean is_finite_f32(f32 a) { return isfinite(a) != 0; }
static __attribute__((always_inline)) boolean ne_f32(f32 a, f32 b) {
    u32 x = to_bits_f32(a), y = to_bits_f32(b);
    i32 left = (i32)(x >> 31 ? 0x80000000u - x : x), right = (i32)(y >> 31 ? 0x80000000u - y : y);
    return x << 1 > 0xff000000u || y << 1 > 0xff000000u ? 1 : left != right;
}
static __attribute__((always_inline)) f32 soft_sqrt_f32(f32 a) {
    i32 doubled = exponent_f32(a) + 127;
    u32 x = significand_f32(a) << (doubled & 1);
    u32 q = (u32)sqrt((f32)x * 0x1p25f);
    q += (u32)((f32)(i32)((x << 25) - q * q) / (f32)(2 * q) + 128.0f) - 128;
    i32 rest = (i32)((x << 25) - q * q);
    q += (u32)(rest > (i32)(2 * q)) - (u32)(rest < 0);
    f32 root = rounded_f32(0, doubled >> 1, q << 6 | (q * q != x << 25));
    return to_bits_f32(a) - 1 < 0x7f7fffffu ? root : sqrt(unit_f32(a));
}
static __attribute__((always_inline)) f32 trunc_f32(f32 a) { return fabs(a) < 8388608.0f ? trunc(a) : a; }
static __attribute__((always_inline)) f32 lifted_f32(f32 a) { return is_subnormal_f32(a) ? from_bits_f32(to_bits_f32(a) | 0x800000u) : a; }
static __attribute__((always_inline)) f32 emulated_trunc_f32(f32 a) { return trunc_f32(lifted_f32(a)); }
static __attribute__((always_inline)) f32 soft_div_f32(f32 a, f32 b) {
    u32 x = significand_f32(a), y = significand_f32(b), is_less = x < y;
    x <<= is_less;
    f32 inverse = 1.0f / (f32)y;
    u32 q = (u32)((f32)x * inverse * 0x1p24f);
    q += (u32)((f32)(i32)((x << 24) - q * y) * inverse + 128.0f) - 128;
    i32 rest = (i32)((x << 24) - q * y);
    q += (u32)(rest >= (i32)y) - (u32)(rest < 0);
    f32 quotient = rounded_f32(to_bits_f32(a) ^ to_bits_f32(b), exponent_f32(a) - exponent_f32(b) + 127 - (i32)is_less, q << 6 | (q * y != x << 24));
    return is_ordinary_f32(a) && is_ordinary_f32(b) ? quotient : unit_f32(a) / unit_f32(b);
}
static __attribute__((always_inline)) f32 powi_f32(f32 a, i32 exponent) {
    f32 power = 1;
    for (u32 n = exponent < 0 ? 0u - (u32)exponent : (u32)exponent; n; n >>= 1, a = mul_f32(a, a))
        if (n & 1) power = mul_f32(power, a);
    return exponent < 0 ? soft_div_f32(1, power) : power;
}
static __attribute__((always_inline)) boolean lt_f32(f32 a, f32 b) {
    u32 x = to_bits_f32(a), y = to_bits_f32(b);
    i32 left = (i32)(x >> 31 ? 0x80000000u - x : x), right = (i32)(y >> 31 ? 0x80000000u - y : y);
    return x << 1 > 0xff000000u || y << 1 > 0xff000000u ? 0 : left < right;
}
static __attribute__((always_inline)) boolean eq_f32(f32 a, f32 b) {
    u32 x = to_bits_f32(a), y = to_bits_f32(b);
    i32 left = (i32)(x >> 31 ? 0x80000000u - x : x), right = (i32)(y >> 31 ? 0x80000000u - y : y);
    return x << 1 > 0xff000000u || y << 1 > 0xff000000u ? 0 : left == right;
}
static __attribute__((always_inline)) f32 min_f32(f32 a, f32 b) { return lt_f32(a, b) || b != b || (eq_f32(a, b) && is_sign_negative_f32(a)) ? a : b; }
static __attribute__((always_inline)) f32 round_f32(f32 a) { return fabs(a) < 8388608.0f ? round(a) : a; }
static __attribute__((always_inline)) f32 emulated_round_f32(f32 a) { return round_f32(lifted_f32(a)); }
static __attribute__((always_inline)) boolean gt_f32(f32 a, f32 b) {
    u32 x = to_bits_f32(a), y = to_bits_f32(b);
    i32 left = (i32)(x >> 31 ? 0x80000000u - x : x), right = (i32)(y >> 31 ? 0x80000000u - y : y);
    return x << 1 > 0xff000000u || y << 1 > 0xff000000u ? 0 : left > right;
}
static __attribute__((noinline)) f32 soft_rem_f32(f32 a, f32 b) {
    u32 x = to_bits_f32(a) << 1, y = to_bits_f32(b) << 1;
    if (x < y && y <= 0xff000000u) return a;
    if (!is_ordinary_f32(a) || !is_ordinary_f32(b)) return from_bits_f32(0x7fc00000u);
    u32 divisor = significand_f32(b), rest = significand_f32(a) % divisor;
    for (i32 gap = exponent_f32(a) - exponent_f32(b); gap > 0; gap -= 8) rest = (rest << (gap < 8 ? gap : 8)) % divisor;
    if (!rest) return from_bits_f32(to_bits_f32(a) & 0x80000000u);
    i32 zeros = (i32)leading_zeros_u32(rest);
    return rounded_f32(to_bits_f32(a), exponent_f32(b) + 8 - zeros, rest << (zeros - 1));
}
static __attribute__((always_inline)) f32 emulated_copysign_f32(f32 a, f32 b) { return from_bits_f32((to_bits_f32(a) & 0x7fffffffu) | (to_bits_f32(b) & 0x80000000u)); }
static __attribute__((always_inline)) u64 to_bits_f64(f64 a) { return as_ulong(a); }
static __attribute__((always_inline)) boolean is_sign_negative_f64(f64 a) { return (boolean)(to_bits_f64(a) >> (64 - 1)); }
static __attribute__((always_inline)) f64 from_bits_f64(u64 bits) { return as_double(bits); }
static __attribute__((always_inline)) f64 hidden_f64(f64 a) {
    u64 axes = get_work_dim();
    return from_bits_f64(to_bits_f64(a) + (axes - 1) * (axes - 2) * (axes - 3));
}
static __attribute__((always_inline)) f64 comparand_f64(f64 a) {
    #if __clang_major__ < 16
    a = hidden_f64(a);
    #endif
    return a;
}
static __attribute__((always_inline)) f64 max_f64(f64 a, f64 b) { return a > comparand_f64(b) || b != b || (a == b && is_sign_negative_f64(b)) ? a : b; }
static __attribute__((always_inline)) u32 f64_to_u32(f64 a) { return a != a ? (u32)0 : a <= (f64)0u ? 0u : a >= (f64)4294967295u ? 4294967295u : (u32)a; }
static __attribute__((always_inline)) u32 fetch_add_u32(__global u32* p, u32 value) { return atomic_add(p, value); }
static __attribute__((always_inline)) u32 load_u32(__global u32* p) { return fetch_add_u32(p, 0); }
static __attribute__((always_inline)) u32 compare_exchange_u32(__global u32* p, u32 value, u32 next) { return atomic_cmpxchg(p, value, next); }
static __attribute__((always_inline)) void report_u32(__global u32* claim, __global u32* record, u32 kernel_id, u32 site, u64 thread, u64 value0, u64 value1) {
    if (load_u32(claim) != 0 || compare_exchange_u32(claim, 0, 1) != 0) return;
    volatile __global u32* words = record;
    volatile __global u64* values = (volatile __global u64*)(record + 4);
    words[2] = kernel_id; words[3] = site;
    values[0] = thread; values[1] = value0; values[2] = value1;
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    words[1] = 1;
}
typedef struct {
    u64 extent[3], first_group[3], threads, kernel_id, record;
    f16 a_;
    f32 b_;
    f64 c_;
    u64 out_offset, out_len_;
} Arguments;

#line 62 "tests/snapshots/kernels.rs"
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void floats_(const Arguments arguments, __global u8* out_buffer, __global u32* claim, __global u32* record) {
    f16 a_ = arguments.a_;
    f32 b_ = arguments.b_;
    f64 c_ = arguments.c_;
    f32 __global* out_ = (f32 __global*)(out_buffer + arguments.out_offset);
    const u64 out_len_ = arguments.out_len_;
    u32 fault_site = 0; u64 fault0 = 0, fault1 = 0;
    {
#line 63 "tests/snapshots/kernels.rs"
        f16 t6 = f32_to_f16(add_f32(f16_to_f32(a_), f16_to_f32(a_)));
#line 63
        f16 addend_ = t6;
#line 63
        f32 first_ = mul_f32(f16_to_f32(a_), f16_to_f32(a_));
#line 63
        f32 second_ = f16_to_f32(addend_);
#line 63
        f32 sum_ = add_f32(first_, second_);
#line 63
        f32 taken_ = sub_f32(sum_, first_);
#line 63
        f32 lost_ = add_f32(sub_f32(first_, sub_f32(sum_, taken_)), sub_f32(second_, taken_));
#line 63
        u32 bits_ = to_bits_f32(sum_);
#line 63
        u32 t17;
#line 63
        u32 t18 = (is_sign_negative_f32(lost_) == is_sign_negative_f32(sum_)) ? (bits_ + 1u) : (bits_ - 1u);
#line 63
        u32 odd_ = t18;
#line 63
        u32 t20;
#line 63
        u32 t21 = ((is_finite_f32(sum_) && ne_f32(lost_, 0.0f)) && ((bits_ & 1u) == 0u)) ? odd_ : bits_;
#line 63
        f32 t22 = from_bits_f32(t21);
#line 63
        f16 t23 = f32_to_f16(t22);
#line 63
        f16 half_ = f32_to_f16(soft_sqrt_f32(f16_to_f32(t23)));
        f32 t26 = sub_f32(b_, emulated_trunc_f32(b_));
#line 64
        f32 t27 = powi_f32(b_, 3);
#line 64
        f32 t28 = min_f32(t26, t27);
#line 64
        f32 t29 = emulated_round_f32(b_);
#line 64
        f32 x_ = t28;
#line 64
        f32 divisor_ = t29;
#line 64
        f32 t33 = soft_div_f32(x_, divisor_);
#line 64
        f32 quotient_ = emulated_trunc_f32(t33);
#line 64
        f32 t35;
#line 64
        f32 t36 = gt_f32(divisor_, 0.0f) ? sub_f32(quotient_, 1.0f) : add_f32(quotient_, 1.0f);
#line 64
        f32 moved_ = t36;
#line 64
        f32 t38;
#line 64
        f32 t39 = lt_f32(soft_rem_f32(x_, divisor_), 0.0f) ? moved_ : quotient_;
#line 64
        f32 x_2_ = t39;
#line 64
        f32 t42;
#line 64
        f32 t43 = ne_f32(x_2_, x_2_) ? x_2_ : emulated_copysign_f32(1.0f, x_2_);
#line 64
        f32 single_ = t43;
        f64 t46 = log(c_) / log(2.0);
#line 65
        f64 t47 = fmod(c_, 3.0);
#line 65
        f64 t48 = max_f64(t46, t47);
#line 65
        f64 double_ = sin(t48);
        f32 t50;
#line 66
        if (is_finite_f32(single_)) {
#line 66
            t50 = f16_to_f32(half_);
        } else {
#line 66
            u32 t51 = f64_to_u32(double_);
#line 66
            t50 = from_bits_f32(t51);
        }
#line 66
        if (!(0ul < out_len_)) { fault_site = 0; fault0 = 0ul; fault1 = out_len_; goto fault; }
#line 66
        out_[0] = t50;
    }
    return;
    fault:
    report_u32(claim, record, (u32)arguments.kernel_id, fault_site & 0xfffffff, ((arguments.first_group[0] + (u32)get_group_id(0)) * 1 + (fault_site >> 28)) * (u32)get_local_size(0) + (u32)get_local_id(0) + arguments.extent[0] * (((arguments.first_group[1] + (u32)get_group_id(1)) * 1 + 0) * (u32)get_local_size(1) + (u32)get_local_id(1) + arguments.extent[1] * (((arguments.first_group[2] + (u32)get_group_id(2)) * 1 + 0) * (u32)get_local_size(2) + (u32)get_local_id(2))), fault0, fault1);
}

// ==== atomics: 0 bytes of shared memory
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
typedef unsigned char u8; typedef signed char i8;
typedef unsigned short u16; typedef signed short i16;
typedef unsigned int u32; typedef signed int i32;
typedef unsigned long u64; typedef signed long i64;
typedef u8 boolean; typedef u16 f16; typedef u16 bf16; typedef float f32;
#ifdef cl_intel_vec_len_hint
#define for _Pragma("clang loop vectorize(disable)") for
#endif
static __attribute__((always_inline)) u32 fetch_add_u32(__global u32* p, u32 value) { return atomic_add(p, value); }
static __attribute__((always_inline)) u32 load_u32(__global u32* p) { return fetch_add_u32(p, 0); }
static __attribute__((always_inline)) void fence_u32(void) {
    #if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_order_seq_cst)
    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
    #else
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    #endif
}
static __attribute__((always_inline)) u32 compare_exchange_u32(__global u32* p, u32 value, u32 next) { return atomic_cmpxchg(p, value, next); }
static __attribute__((always_inline)) void report_u32(__global u32* claim, __global u32* record, u32 kernel_id, u32 site, u64 thread, u64 value0, u64 value1) {
    if (load_u32(claim) != 0 || compare_exchange_u32(claim, 0, 1) != 0) return;
    volatile __global u32* words = record;
    volatile __global u64* values = (volatile __global u64*)(record + 4);
    words[2] = kernel_id; words[3] = site;
    values[0] = thread; values[1] = value0; values[2] = value1;
    fence_u32();
    words[1] = 1;
}
static __attribute__((always_inline)) f32 from_bits_f32(u32 bits) { return as_float(bits); }
static __attribute__((always_inline)) f32 load_f32(__global f32* p) { return from_bits_f32(load_u32((__global u32*)p)); }
static __attribute__((always_inline)) u32 to_bits_f32(f32 a) { return as_uint(a); }
static __attribute__((always_inline)) u32 leading_zeros_u32(u32 a) { return (u32)clz((u32)(u32)a) - ((u32)sizeof(u32) * 8 - 32); }
static __attribute__((always_inline)) u32 significand_f32(f32 a) {
    u32 biased = to_bits_f32(a) >> 23 & 255, fraction = to_bits_f32(a) & 0x7fffffu;
    return (biased ? fraction : fraction << (leading_zeros_u32(fraction) - 8)) | 0x800000u;
}
static __attribute__((always_inline)) i32 exponent_f32(f32 a) {
    u32 biased = to_bits_f32(a) >> 23 & 255, fraction = to_bits_f32(a) & 0x7fffffu;
    return biased ? (i32)biased : 9 - (i32)leading_zeros_u32(fraction);
}
static __attribute__((always_inline)) f32 rounded_f32(u32 sign, i32 exponent, u32 digits) {
    u32 shift = exponent > 0 ? 7 : exponent > -24 ? 8 - exponent : 31;
    u32 kept = (digits + (1u << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift;
    u32 size = exponent > 254 ? 0x7f800000u : exponent > 0 ? ((u32)(exponent - 1) << 23) + kept : exponent > -24 ? kept : 0;
    return from_bits_f32((sign & 0x80000000u) | size);
}
static __attribute__((always_inline)) boolean is_ordinary_f32(f32 a) { return (to_bits_f32(a) & 0x7fffffffu) - 1 < 0x7f7fffffu; }
static __attribute__((always_inline)) f32 unit_f32(f32 a) { return is_ordinary_f32(a) ? from_bits_f32((to_bits_f32(a) & 0x80000000u) | 0x3f800000u) : a; }
static __attribute__((always_inline)) u32 leading_zeros_u64(u64 a) { return (u32)clz((u64)(u64)a) - ((u32)sizeof(u64) * 8 - 64); }
static __attribute__((always_inline)) i64 aligned_u64(u64 term, i32 shift) {
    shift = shift < 63 ? shift : 63;
    return (i64)(term >> shift | (term >> shift << shift != term));
}
static __attribute__((noinline)) f32 soft_mul_add_f32(f32 a, f32 b, f32 c) {
    u32 x = to_bits_f32(a) << 1, y = to_bits_f32(b) << 1, z = to_bits_f32(c) << 1, sign = (to_bits_f32(a) ^ to_bits_f32(b)) & 0x80000000u;
    if (x >= 0xff000000u || y >= 0xff000000u || z >= 0xff000000u) return fma(unit_f32(a), unit_f32(b), unit_f32(c));
    if (!x || !y) return from_bits_f32(z ? to_bits_f32(c) : sign & to_bits_f32(c));
    i32 of_product = exponent_f32(a) + exponent_f32(b) - 127, of_addend = z ? exponent_f32(c) : of_product;
    i32 larger = of_product > of_addend ? of_product : of_addend;
    i64 product = aligned_u64((u64)significand_f32(a) * significand_f32(b) << 14, larger - of_product);
    i64 addend = z ? aligned_u64((u64)significand_f32(c) << 37, larger - of_addend) : 0;
    i64 sum = (sign ? -product : product) + (to_bits_f32(c) >> 31 ? -addend : addend);
    if (!sum) return 0.0f;
    u64 size = (u64)(sum < 0 ? -sum : sum);
    i32 zeros = (i32)leading_zeros_u64(size);
    size <<= zeros - 1;
    return rounded_f32((u32)((u64)sum >> 32), larger + 3 - zeros, (u32)(size >> 32) | ((u32)size != 0));
}
static __attribute__((always_inline)) f32 add_f32(f32 a, f32 b) {
    f32 r = a + b;
    return (fabs(r) >= 0x1p-100f) ? r : soft_mul_add_f32(a, 1.0f, b);
}
static __attribute__((always_inline)) f32 fetch_add_f32(__global f32* p, f32 value) {
    u32 seen = load_u32((__global u32*)p), expected;
    do {
        expected = seen;
        u32 next = to_bits_f32(add_f32(from_bits_f32(expected), value));
        if (next != expected) seen = compare_exchange_u32((__global u32*)p, expected, next);
    } while (seen != expected);
    return from_bits_f32(seen);
}
static __attribute__((always_inline)) f32 neg_f32(f32 a) { return from_bits_f32(to_bits_f32(a) ^ 0x80000000u); }
static __attribute__((always_inline)) i64 swap_i64(__global i64* p, i64 value) { return atom_xchg(p, value); }
static __attribute__((always_inline)) i64 fetch_max_i64(__global i64* p, i64 value) { return atom_max(p, value); }
static __attribute__((always_inline)) u32 swap_u32(__global u32* p, u32 value) { return atomic_xchg(p, value); }
static __attribute__((always_inline)) u32 store_u32(__global u32* p, u32 value) { return swap_u32(p, value); }
typedef struct {
    u64 extent[3], first_group[3], threads, kernel_id, record;
    u64 lock_offset, lock_len_;
    u64 sums_offset, sums_len_;
    u64 most_offset, most_len_;
} Arguments;

#line 70 "tests/snapshots/kernels.rs"
__kernel void atomics_(const Arguments arguments, __global u8* lock_buffer, __global u8* sums_buffer, __global u8* most_buffer, __global u32* claim, __global u32* record) {
    u32 __global* lock_ = (u32 __global*)(lock_buffer + arguments.lock_offset);
    const u64 lock_len_ = arguments.lock_len_;
    f32 __global* sums_ = (f32 __global*)(sums_buffer + arguments.sums_offset);
    const u64 sums_len_ = arguments.sums_len_;
    i64 __global* most_ = (i64 __global*)(most_buffer + arguments.most_offset);
    const u64 most_len_ = arguments.most_len_;
    const u64 grid_size_x = arguments.extent[0];
    const u64 grid_size_y = arguments.extent[1];
    const u64 grid_size_z = arguments.extent[2];
    const u64 group_size_x = (u32)get_local_size(0);
    const u64 group_size_y = (u32)get_local_size(1);
    const u64 group_size_z = (u32)get_local_size(2);
    const u64 group_x = arguments.first_group[0] + (u32)get_group_id(0);
    const u64 group_y = arguments.first_group[1] + (u32)get_group_id(1);
    const u64 group_z = arguments.first_group[2] + (u32)get_group_id(2);
    const u64 local_x = (u32)get_local_id(0);
    const u64 local_y = (u32)get_local_id(1);
    const u64 local_z = (u32)get_local_id(2);
    const u64 thread_x = group_x * group_size_x + local_x;
    const u64 thread_y = group_y * group_size_y + local_y;
    const u64 thread_z = group_z * group_size_z + local_z;
    const u64 thread_index = thread_x + grid_size_x * (thread_y + grid_size_y * thread_z);
    volatile u32 is_true = 1;
    u32 rounds = 0;
    u64 stalled1 = 0, read1 = 0, seen1 = 0;
    if (thread_x >= grid_size_x || thread_y >= grid_size_y || thread_z >= grid_size_z) return;
    {
        stalled1 = 0; seen1 = ~read1;
        for (;;) {
#line 71 "tests/snapshots/kernels.rs"
            stalled1 = read1 == seen1 ? stalled1 + 1 : 0; seen1 = read1; read1 = 0; if ((++rounds & 255) == 0 && load_u32(claim)) { report_u32(claim, record, (u32)arguments.kernel_id, 0, thread_index, 0, 0); if (is_true) goto fault; }
#line 71
            if (!(0ul < lock_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 0, thread_index, 0ul, lock_len_); if (is_true) goto fault; }
#line 71
            u32 t8 = compare_exchange_u32(lock_, 0u, 1u); read1 = read1 * 1000003 + ((u64)t8); if (stalled1 && (stalled1 += 1) > 4194304) { report_u32(claim, record, (u32)arguments.kernel_id, 6, thread_index, 0, 0); if (is_true) goto fault; }
#line 71
            boolean t9 = t8 == 0u;
#line 71
            if (!t9) {
            } else {
#line 71
                break;
            }
        }
#line 72
        if (!((0ul < sums_len_) & (1ul < sums_len_))) {
#line 72
            if (!(0ul < sums_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 1, thread_index, 0ul, sums_len_); if (is_true) goto fault; }
#line 72
            if (!(1ul < sums_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 2, thread_index, 1ul, sums_len_); if (is_true) goto fault; }
        }
#line 72
        f32 t11 = load_f32(sums_ + 1ul);
#line 72
        f32 t12 = fetch_add_f32(sums_, neg_f32(t11));
        if (!((0ul < most_len_) & (1ul < most_len_))) {
#line 73
            if (!(0ul < most_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 3, thread_index, 0ul, most_len_); if (is_true) goto fault; }
#line 73
            if (!(1ul < most_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 4, thread_index, 1ul, most_len_); if (is_true) goto fault; }
        }
#line 73
        i64 t13 = swap_i64(most_ + 1ul, 2l);
#line 73
        i64 t14 = fetch_max_i64(most_, t13);
        fence_u32();
        if (!(0ul < lock_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 5, thread_index, 0ul, lock_len_); if (is_true) goto fault; }
#line 75
        u32 t15 = store_u32(lock_, 0u);
    }
    return;
    fault:
    ;
}

// ==== groups: 640 bytes of shared memory
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef unsigned char u8; typedef signed char i8;
typedef unsigned short u16; typedef signed short i16;
typedef unsigned int u32; typedef signed int i32;
typedef unsigned long u64; typedef signed long i64;
typedef u8 boolean; typedef u16 f16; typedef u16 bf16; typedef float f32; typedef double f64;
#ifdef cl_intel_vec_len_hint
#define for _Pragma("clang loop vectorize(disable)") for
#define __kernel __kernel __attribute__((intel_vec_len_hint(1)))
#endif
static __attribute__((always_inline)) void barrier_u32(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
static __attribute__((always_inline)) u32 fetch_add_u32(__global u32* p, u32 value) { return atomic_add(p, value); }
static __attribute__((always_inline)) u32 load_u32(__global u32* p) { return fetch_add_u32(p, 0); }
static __attribute__((always_inline)) u32 compare_exchange_u32(__global u32* p, u32 value, u32 next) { return atomic_cmpxchg(p, value, next); }
static __attribute__((always_inline)) void report_u32(__global u32* claim, __global u32* record, u32 kernel_id, u32 site, u64 thread, u64 value0, u64 value1) {
    if (load_u32(claim) != 0 || compare_exchange_u32(claim, 0, 1) != 0) return;
    volatile __global u32* words = record;
    volatile __global u64* values = (volatile __global u64*)(record + 4);
    words[2] = kernel_id; words[3] = site;
    values[0] = thread; values[1] = value0; values[2] = value1;
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    words[1] = 1;
}
static __attribute__((always_inline)) u32 tally_u32(__local u32* ballots, u32* votes, u64 local_index, boolean choice, boolean faulted, u32 one_is_enough) {
    __local u32* row = ballots + 3 * *votes;
    __local u32* spent = ballots + 3 * ((*votes + 2) % 3);
    *votes = (*votes + 1) % 3;
    row[faulted ? 2 : choice] = 1;
    barrier_u32();
    if (local_index == 0) spent[0] = spent[1] = spent[2] = 0;
    return row[2] ? 2 : (row[0] | one_is_enough) & row[1];
}
static __attribute__((always_inline)) u8 to_bits_u8(u8 a) { return (u8)(a); }
static __attribute__((always_inline)) volatile __local u64* publish_u8(u8 value, u32 local_index, __local u64* lanes) {
    barrier_u32();
    lanes[local_index] = to_bits_u8(value);
    barrier_u32();
    return lanes + (local_index & ~31u);
}
static __attribute__((always_inline)) u32 subgroup_match_u8(u8 value, u32 local_index, __local u64* lanes) {
    volatile __local u64* all = publish_u8(value, local_index, lanes);
    u32 bits = 0;
    for (u32 lane = 0; lane < 32; lane++) bits |= (u32)(all[lane] == value) << lane;
    return bits;
}
static __attribute__((always_inline)) u32 shared_fetch_or_u32(__local u32* p, u32 value) { return atomic_or(p, value); }
static __attribute__((always_inline)) u32 to_bits_u32(u32 a) { return (u32)(a); }
static __attribute__((always_inline)) volatile __local u64* publish_u32(u32 value, u32 local_index, __local u64* lanes) {
    barrier_u32();
    lanes[local_index] = to_bits_u32(value);
    barrier_u32();
    return lanes + (local_index & ~31u);
}
static __attribute__((always_inline)) u32 from_bits_u32(u32 bits) { return (u32)bits; }
static __attribute__((always_inline)) u32 min_u32(u32 a, u32 b) { return a < b ? a : b; }
static __attribute__((always_inline)) u32 min32_u32(volatile __local u64* all) { return from_bits_u32((u32)all[0]); }
static __attribute__((always_inline)) u32 min16_u32(volatile __local u64* all) { return min_u32(min32_u32(all), min32_u32(all + 16)); }
static __attribute__((always_inline)) u32 min8_u32(volatile __local u64* all) { return min_u32(min16_u32(all), min16_u32(all + 8)); }
static __attribute__((always_inline)) u32 min4_u32(volatile __local u64* all) { return min_u32(min8_u32(all), min8_u32(all + 4)); }
static __attribute__((always_inline)) u32 min2_u32(volatile __local u64* all) { return min_u32(min4_u32(all), min4_u32(all + 2)); }
static __attribute__((always_inline)) u32 min1_u32(volatile __local u64* all) { return min_u32(min2_u32(all), min2_u32(all + 1)); }
static __attribute__((always_inline)) u32 subgroup_min_u32(u32 value, u32 local_index, __local u64* lanes) { return min1_u32(publish_u32(value, local_index, lanes)); }
static __attribute__((always_inline)) u32 subgroup_ballot_bool(boolean value, u32 local_index, __local u64* lanes) {
    volatile __local u64* all = publish_u8(value, local_index, lanes);
    u32 bits = 0;
    for (u32 lane = 0; lane < 32; lane++) bits |= (u32)all[lane] << lane;
    return bits;
}
static __attribute__((always_inline)) u32 shared_fetch_add_u32(__local u32* p, u32 value) { return atomic_add(p, value); }
static __attribute__((always_inline)) u32 shared_load_u32(__local u32* p) { return shared_fetch_add_u32(p, 0); }
static __attribute__((always_inline)) u64 to_bits_f64(f64 a) { return as_ulong(a); }
static __attribute__((always_inline)) volatile __local u64* publish_f64(f64 value, u32 local_index, __local u64* lanes) {
    barrier_u32();
    lanes[local_index] = to_bits_f64(value);
    barrier_u32();
    return lanes + (local_index & ~31u);
}
static __attribute__((always_inline)) f64 from_bits_f64(u64 bits) { return as_double(bits); }
static __attribute__((always_inline)) f64 sum_f64(f64 a, f64 b) { return a + b; }
static __attribute__((always_inline)) f64 scan0_f64(volatile __local u64* all, u32 lane) { return from_bits_f64((u64)all[lane]); }
static __attribute__((always_inline)) f64 scan1_f64(volatile __local u64* all, u32 lane) {
    f64 own = scan0_f64(all, lane);
    return lane < 1 ? own : sum_f64(scan0_f64(all, lane - 1), own);
}
static __attribute__((always_inline)) f64 scan2_f64(volatile __local u64* all, u32 lane) {
    f64 own = scan1_f64(all, lane);
    return lane < 2 ? own : sum_f64(scan1_f64(all, lane - 2), own);
}
static __attribute__((always_inline)) f64 scan4_f64(volatile __local u64* all, u32 lane) {
    f64 own = scan2_f64(all, lane);
    return lane < 4 ? own : sum_f64(scan2_f64(all, lane - 4), own);
}
static __attribute__((always_inline)) f64 scan8_f64(volatile __local u64* all, u32 lane) {
    f64 own = scan4_f64(all, lane);
    return lane < 8 ? own : sum_f64(scan4_f64(all, lane - 8), own);
}
static __attribute__((always_inline)) f64 scan16_f64(volatile __local u64* all, u32 lane) {
    f64 own = scan8_f64(all, lane);
    return lane < 16 ? own : sum_f64(scan8_f64(all, lane - 16), own);
}
static __attribute__((always_inline)) f64 subgroup_inclusive_sum_f64(f64 value, u32 local_index, __local u64* lanes) { return scan16_f64(publish_f64(value, local_index, lanes), local_index & 31); }
static __attribute__((always_inline)) f64 subgroup_shuffle_f64(f64 value, u32 lane, u32 local_index, __local u64* lanes) { return from_bits_f64((u64)publish_f64(value, local_index, lanes)[lane & 31]); }
typedef struct {
    u64 extent[3], first_group[3], threads, kernel_id, record;
    u64 x_offset, x_len_;
    u64 out_offset, out_len_;
} Arguments;

#line 79 "tests/snapshots/kernels.rs"
__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void groups_(const Arguments arguments, const __global u8* restrict x_buffer, __global u8* out_buffer, __global u32* claim, __global u32* record) {
    u32 __global* x_ = (u32 __global*)(x_buffer + arguments.x_offset);
    const u64 x_len_ = arguments.x_len_;
    f64 __global* out_ = (f64 __global*)(out_buffer + arguments.out_offset);
    const u64 out_len_ = arguments.out_len_;
    const u64 grid_size_x = arguments.extent[0];
    const u64 grid_size_y = arguments.extent[1];
    const u64 group_size_x = 64;
    const u64 group_size_y = 1;
    const u64 group_size_z = 1;
    const u64 group_size = group_size_x * group_size_y * group_size_z;
    const u64 group_x = arguments.first_group[0] + (u32)get_group_id(0);
    const u64 group_y = arguments.first_group[1] + (u32)get_group_id(1);
    const u64 group_z = arguments.first_group[2] + (u32)get_group_id(2);
    const u64 local_x = (u32)get_local_id(0) % 64;
    const u64 local_y = (u32)get_local_id(1) % 1;
    const u64 local_z = (u32)get_local_id(2) % 1;
    const u64 local_index = (u32)(local_x + group_size_x * (local_y + group_size_y * local_z));
    const u64 thread_x = group_x * group_size_x + local_x;
    const u64 thread_y = group_y * group_size_y + local_y;
    const u64 thread_z = group_z * group_size_z + local_z;
    const u64 thread_index = thread_x + grid_size_x * (thread_y + grid_size_y * thread_z);
    u32 votes = 0, verdict;
    __local __attribute__((aligned(16))) u32 counts_[4];
    for (u32 i = (u32)local_index; i < 4; i += (u32)group_size) { counts_[i] = 0u; }
    __local __attribute__((aligned(16))) u32 ballots[9];
    for (u32 i = (u32)local_index; i < 9; i += (u32)group_size) { ballots[i] = 0u; }
    __local __attribute__((aligned(128))) u64 lanes[64];
    barrier_u32();
    volatile u32 skip = 0;
    u32 rounds = 0;
    u32 value_ = 0;
    u8 t7;
    u8 t8;
    u64 t9 = 0;
    u8 t10 = 0;
    u32 t12 = 0;
    u32 t13 = 0;
    u32 t14 = 0;
    boolean t16 = 0;
    u8 t18;
    u32 t19 = 0;
    f64 t20 = 0;
    u32 t22 = 0;
    boolean agreed_ = 0;
    boolean agreed_2_ = 0;
#line 80 "tests/snapshots/kernels.rs"
    if (!skip) {
        if (!(thread_index < x_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 0, thread_index, thread_index, x_len_); { skip = ~0u; if (skip) goto segment1; } }
#line 81
        value_ = x_[thread_index];
    } segment1:;
#line 82
    barrier_u32();
#line 82
    do {
#line 82
        barrier_u32();
#line 82
        if (!skip) {
#line 82
            if ((++rounds & 255) == 0 && load_u32(claim)) { report_u32(claim, record, (u32)arguments.kernel_id, 0, thread_index, 0, 0); { skip = ~0u; if (skip) goto segment2; } }
#line 82
            agreed_ = value_ > 9u;
        } segment2:;
#line 82
        verdict = tally_u32(ballots, &votes, local_index, !skip && agreed_, skip == ~0u, 0);
        if (verdict == 1) report_u32(claim, record, (u32)arguments.kernel_id, 3, thread_index, 0, 0);
        if (verdict) skip = ~0u;
        if (!skip && !agreed_) skip = 5;
#line 82
        if (!skip) {
            t9 = local_index / 32ul;
#line 83
            t10 = (u8)value_;
        } segment3:;
#line 83
        u32 t11 = subgroup_match_u8(t10, (u32)local_index, lanes);
#line 83
        if (!skip) {
#line 83
            t12 = shared_fetch_or_u32(counts_ + t9, t11);
        } segment4:;
#line 84
        barrier_u32();
#line 84
        if (!skip) {
            t13 = value_;
#line 85
            t14 = t13 / 2u;
        } segment5:;
#line 85
        u32 t15 = subgroup_min_u32(t14, (u32)local_index, lanes);
#line 85
        if (!skip) {
#line 85
            value_ = t15;
        } segment6:;
        if (!skip) skip = 6;
        if (skip == 5) skip = 0;
        if (!skip) skip = 2;
        if (skip == 6) skip = 0;
#line 82
        verdict = tally_u32(ballots, &votes, local_index, !skip, skip == ~0u, 0);
        if (verdict) skip = ~0u;
#line 82
        barrier_u32();
    } while (!skip);
#line 82
    barrier_u32();
    if (skip == 2) skip = 0;
#line 82
    if (!skip) {
#line 87
        t16 = value_ == 1u;
    } segment7:;
#line 87
    u32 t17 = subgroup_ballot_bool(t16, (u32)local_index, lanes);
#line 87
    if (!skip) {
#line 87
        agreed_2_ = !(t17 == 0u);
    } segment8:;
#line 87
    u32 t26 = subgroup_ballot_bool(agreed_2_, (u32)local_index, lanes);
#line 87
    if (!skip) {
#line 87
        if (!((t26 == 0u) || (t26 == 4294967295u))) { report_u32(claim, record, (u32)arguments.kernel_id, 4, thread_index, 0, 0); { skip = ~0u; if (skip) goto segment9; } }
    } segment9:;
    if (!skip && !agreed_2_) skip = 7;
#line 87
    if (!skip) {
        t19 = shared_load_u32(counts_);
#line 88
        t20 = (f64)t19;
    } segment10:;
#line 88
    f64 t21 = subgroup_inclusive_sum_f64(t20, (u32)local_index, lanes);
#line 88
    if (!skip) {
#line 88
        t22 = (u32)((1ul <= (local_index % 32ul)) ? ((local_index % 32ul) - 1ul) : (local_index % 32ul));
    } segment11:;
#line 88
    f64 t23 = subgroup_shuffle_f64(t21, t22, (u32)local_index, lanes);
#line 88
    if (!skip) {
#line 88
        if (!(thread_index < out_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 2, thread_index, thread_index, out_len_); { skip = ~0u; if (skip) goto segment12; } }
#line 88
        out_[thread_index] = ((local_index % 32ul) == 0ul) ? 0.0 : t23;
    } segment12:;
    if (!skip) skip = 8;
    if (skip == 7) skip = 0;
    if (skip == 8) skip = 0;
}

// ==== bytes_product: 512 bytes of shared memory
#pragma OPENCL FP_CONTRACT OFF
typedef unsigned char u8; typedef signed char i8;
typedef unsigned short u16; typedef signed short i16;
typedef unsigned int u32; typedef signed int i32;
typedef unsigned long u64; typedef signed long i64;
typedef u8 boolean; typedef u16 f16; typedef u16 bf16; typedef float f32;
#ifdef cl_intel_vec_len_hint
#define for _Pragma("clang loop vectorize(disable)") for
#define __kernel __kernel __attribute__((intel_vec_len_hint(1)))
#endif
static __attribute__((always_inline)) void barrier_u32(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
typedef struct { i8 __local* start; u64 len; } Slice_;
typedef struct { i8 at[4]; } Array_i8_4_;
typedef struct { i32 at[8]; } Array_i32_8_;
typedef struct { Array_i32_8_ at[1]; } Array_Array_i32_8_1_;
typedef struct { Array_Array_i32_8_1_ at[1]; } Array_Array_Array_i32_8_1_1_;
static __attribute__((always_inline)) boolean sub_overflows_u64(u64 a, u64 b) { return a < b; }
static __attribute__((always_inline)) u64 wrapping_sub_u64(u64 a, u64 b) { return (u64)((u64)a - (u64)b); }
static __attribute__((always_inline)) u64 saturating_sub_u64(u64 a, u64 b) { return sub_overflows_u64(a, b) ? (b > 0 ? 0ul : 18446744073709551615ul) : wrapping_sub_u64(a, b); }
static __attribute__((always_inline)) u32 fetch_add_u32(__global u32* p, u32 value) { return atomic_add(p, value); }
static __attribute__((always_inline)) u32 load_u32(__global u32* p) { return fetch_add_u32(p, 0); }
static __attribute__((always_inline)) u32 compare_exchange_u32(__global u32* p, u32 value, u32 next) { return atomic_cmpxchg(p, value, next); }
static __attribute__((always_inline)) void report_u32(__global u32* claim, __global u32* record, u32 kernel_id, u32 site, u64 thread, u64 value0, u64 value1) {
    if (load_u32(claim) != 0 || compare_exchange_u32(claim, 0, 1) != 0) return;
    volatile __global u32* words = record;
    volatile __global u64* values = (volatile __global u64*)(record + 4);
    words[2] = kernel_id; words[3] = site;
    values[0] = thread; values[1] = value0; values[2] = value1;
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    words[1] = 1;
}
static __attribute__((always_inline)) boolean add_overflows_u64(u64 a, u64 b) { return (u64)(a + b) < a; }
static __attribute__((always_inline)) u64 wrapping_add_u64(u64 a, u64 b) { return (u64)((u64)a + (u64)b); }
static __attribute__((always_inline)) u64 saturating_add_u64(u64 a, u64 b) { return add_overflows_u64(a, b) ? (b > 0 ? 18446744073709551615ul : 0ul) : wrapping_add_u64(a, b); }
static __attribute__((always_inline)) boolean mul_overflows_u64(u64 a, u64 b) { return mul_hi(a, b) != 0; }
static __attribute__((always_inline)) u64 wrapping_mul_u64(u64 a, u64 b) { return (u64)((u64)a * (u64)b); }
static __attribute__((always_inline)) u64 saturating_mul_u64(u64 a, u64 b) { return mul_overflows_u64(a, b) ? ((a > 0) == (b > 0) ? 18446744073709551615ul : 0ul) : wrapping_mul_u64(a, b); }
typedef struct {
    u64 extent[3], first_group[3], threads, kernel_id, record;
    u64 a_offset, a_len_;
    u64 c_offset, c_len_;
} Arguments;

#line 93 "tests/snapshots/kernels.rs"
__kernel __attribute__((reqd_work_group_size(32, 1, 1))) void bytes_product_(const Arguments arguments, const __global u8* restrict a_buffer, __global u8* c_buffer, __global u32* claim, __global u32* record) {
    i8 __global* a_ = (i8 __global*)(a_buffer + arguments.a_offset);
    const u64 a_len_ = arguments.a_len_;
    i32 __global* c_ = (i32 __global*)(c_buffer + arguments.c_offset);
    const u64 c_len_ = arguments.c_len_;
    const u64 grid_size_x = arguments.extent[0];
    const u64 grid_size_y = arguments.extent[1];
    const u64 group_size_x = 32;
    const u64 group_size_y = 1;
    const u64 group_size_z = 1;
    const u64 group_size = group_size_x * group_size_y * group_size_z;
    const u64 group_x = arguments.first_group[0] + (u32)get_group_id(0);
    const u64 group_y = arguments.first_group[1] + (u32)get_group_id(1);
    const u64 group_z = arguments.first_group[2] + (u32)get_group_id(2);
    const u64 local_x = (u32)get_local_id(0) % 32;
    const u64 local_y = (u32)get_local_id(1) % 1;
    const u64 local_z = (u32)get_local_id(2) % 1;
    const u64 local_index = (u32)(local_x + group_size_x * (local_y + group_size_y * local_z));
    const u64 thread_x = group_x * group_size_x + local_x;
    const u64 thread_y = group_y * group_size_y + local_y;
    const u64 thread_z = group_z * group_size_z + local_z;
    const u64 thread_index = thread_x + grid_size_x * (thread_y + grid_size_y * thread_z);
    __local __attribute__((aligned(128))) i8 tile_[512];
    for (u32 i = (u32)local_index; i < 512; i += (u32)group_size) { tile_[i] = ((i8)0); }
    barrier_u32();
    volatile u32 skip = 0;
    u64 t6 = 0;
    Slice_ tile_2_;
    u64 at_ = 0;
    Slice_ t9;
    Array_i8_4_ t11;
    Array_i8_4_ t13;
    i32 t14 = 0;
    i32 t15 = 0;
    Array_i32_8_ t16;
    u64 t17 = 0;
    Array_Array_Array_i32_8_1_1_ sums_;
    Slice_ t19;
    u64 t20 = 0;
    Slice_ t21;
    u64 t22 = 0;
    u64 t29 = 0;
    Array_i32_8_ t30;
    Array_i32_8_ t31;
#line 94 "tests/snapshots/kernels.rs"
    if (!skip) {
#line 94
        t6 = (local_index % 32ul) * 16ul;
#line 94
        tile_2_ = ((Slice_){tile_, 512ul});
#line 94
        at_ = t6;
        t9 = tile_2_;
#line 95
        if ((boolean)(1 & (!((boolean)((at_ < saturating_sub_u64(a_len_ + 1ul, 16ul)) & (((u32)(u64)(a_ + at_) & 15) == 0)))))) {
#line 95
            if (!((at_ <= a_len_) & ((at_ + 16ul) <= a_len_) & 0)) {
#line 95
                if (!(at_ <= a_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 3, thread_index, at_, a_len_); { skip = ~0u; goto segment1; } }
#line 95
                if (!((at_ + 16ul) <= a_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 4, thread_index, at_ + 16ul, a_len_); { skip = ~0u; goto segment1; } }
#line 95
                if (1) { report_u32(claim, record, (u32)arguments.kernel_id, 5, thread_index, 0, 0); { skip = ~0u; goto segment1; } }
            }
        }
        {
#line 95
            u64 t10 = 0ul;
            #pragma unroll
            for (; t10 < 16ul; t10 = t10 + 1ul) {
#line 95
                (t9.start + at_)[t10] = (a_ + at_)[t10];
            }
        }
        {
        }
    } segment1:;
#line 97
    barrier_u32();
#line 97
    if (!skip) {
        if (!(4ul <= a_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 6, thread_index, 4ul, a_len_); { skip = ~0u; goto segment2; } }
        {
#line 98
            u64 t12 = 0ul;
            #pragma unroll
            for (; t12 < 4ul; t12 = t12 + 1ul) {
#line 98
                t11.at[t12] = a_[t12];
            }
        }
#line 98
        t13 = t11;
#line 98
        t14 = 0;
        {
#line 98
            t14 = (i32)((u32)((i32)((u32)((i32)((u32)((i32)((u32)t14 + (u32)((i32)t13.at[0ul]))) + (u32)((i32)t13.at[1ul]))) + (u32)((i32)t13.at[2ul]))) + (u32)((i32)t13.at[3ul]));
        }
#line 98
        t15 = t14;
#line 98
        t17 = 0ul;
        #pragma unroll
        for (; t17 < 8ul; t17 = t17 + 1ul) {
#line 98
            t16.at[t17] = t15;
        }
#line 98
        sums_ = ((Array_Array_Array_i32_8_1_1_){{((Array_Array_i32_8_1_){{t16}})}});
        t19 = tile_2_;
#line 99
        t20 = saturating_add_u64(saturating_mul_u64(saturating_sub_u64(16ul, 1ul), 32ul), saturating_mul_u64(saturating_sub_u64(32ul, 1ul), 1ul));
#line 99
        t21 = tile_2_;
#line 99
        t22 = saturating_add_u64(saturating_mul_u64(saturating_sub_u64(16ul, 1ul), 32ul), saturating_mul_u64(saturating_sub_u64(32ul, 1ul), 1ul));
    } segment2:;
#line 99
    if (!skip) {
        {
#line 99
            u64 t23 = 0ul;
            #pragma unroll 1
            for (; t23 < 1ul; t23 = t23 + 1ul) {
#line 99
                u64 t24 = 0ul;
                #pragma unroll 1
                for (; t24 < 1ul; t24 = t24 + 1ul) {
#line 99
                    u64 t25 = 0ul;
                    #pragma unroll 1
                    for (; t25 < 8ul; t25 = t25 + 1ul) {
#line 99
                        u64 t26 = ((local_index / 4ul) % 8ul) + (((t25 / 2ul) % 2ul) * 8ul);
#line 99
                        u64 t27 = (((local_index % 4ul) * 2ul) + (t25 % 2ul)) + (((t25 / 4ul) % 2ul) * 8ul);
#line 99
                        u64 t28 = 0ul;
                        #pragma unroll 1
                        for (; t28 < 32ul; t28 = t28 + 1ul) {
#line 99
                            sums_.at[t23].at[t24].at[t25] = (i32)((u32)sums_.at[t23].at[t24].at[t25] + (u32)((i32)((u32)((i32)t19.start[(((t23 * 16ul) + t26) * 32ul) + t28]) * (u32)((i32)t21.start[(((t24 * 16ul) + t27) * 32ul) + t28]))));
                        }
                    }
                }
            }
        }
#line 100
        t29 = (local_index % 32ul) * 8ul;
#line 100
        t30 = sums_.at[0ul].at[0ul];
#line 100
        t31 = t30;
#line 100
        if (!((t29 <= c_len_) & ((t29 + 8ul) <= c_len_))) {
#line 100
            if (!(t29 <= c_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 9, thread_index, t29, c_len_); { skip = ~0u; goto segment3; } }
#line 100
            if (!((t29 + 8ul) <= c_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 10, thread_index, t29 + 8ul, c_len_); { skip = ~0u; goto segment3; } }
        }
        {
#line 100
            u64 t32 = 0ul;
            #pragma unroll
            for (; t32 < 8ul; t32 = t32 + 1ul) {
#line 100
                (c_ + t29)[t32] = t31.at[t32];
            }
        }
    } segment3:;
}

// ==== doubles_product: 0 bytes of shared memory
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef unsigned char u8; typedef signed char i8;
typedef unsigned short u16; typedef signed short i16;
typedef unsigned int u32; typedef signed int i32;
typedef unsigned long u64; typedef signed long i64;
typedef u8 boolean; typedef u16 f16; typedef u16 bf16; typedef float f32; typedef double f64;
#ifdef cl_intel_vec_len_hint
#define for _Pragma("clang loop vectorize(disable)") for
#define __kernel __kernel __attribute__((intel_vec_len_hint(1)))
#endif
typedef struct { f64 at[8]; } Array_f64_8_;
typedef struct { Array_f64_8_ at[1]; } Array_Array_f64_8_1_;
typedef struct { Array_Array_f64_8_1_ at[1]; } Array_Array_Array_f64_8_1_1_;
typedef struct { u64 at[2]; } Array_u64_2_;
static __attribute__((always_inline)) boolean add_overflows_u64(u64 a, u64 b) { return (u64)(a + b) < a; }
static __attribute__((always_inline)) u64 wrapping_add_u64(u64 a, u64 b) { return (u64)((u64)a + (u64)b); }
static __attribute__((always_inline)) u64 saturating_add_u64(u64 a, u64 b) { return add_overflows_u64(a, b) ? (b > 0 ? 18446744073709551615ul : 0ul) : wrapping_add_u64(a, b); }
static __attribute__((always_inline)) boolean mul_overflows_u64(u64 a, u64 b) { return mul_hi(a, b) != 0; }
static __attribute__((always_inline)) u64 wrapping_mul_u64(u64 a, u64 b) { return (u64)((u64)a * (u64)b); }
static __attribute__((always_inline)) u64 saturating_mul_u64(u64 a, u64 b) { return mul_overflows_u64(a, b) ? ((a > 0) == (b > 0) ? 18446744073709551615ul : 0ul) : wrapping_mul_u64(a, b); }
static __attribute__((always_inline)) boolean sub_overflows_u64(u64 a, u64 b) { return a < b; }
static __attribute__((always_inline)) u64 wrapping_sub_u64(u64 a, u64 b) { return (u64)((u64)a - (u64)b); }
static __attribute__((always_inline)) u64 saturating_sub_u64(u64 a, u64 b) { return sub_overflows_u64(a, b) ? (b > 0 ? 0ul : 18446744073709551615ul) : wrapping_sub_u64(a, b); }
static __attribute__((always_inline)) u32 fetch_add_u32(__global u32* p, u32 value) { return atomic_add(p, value); }
static __attribute__((always_inline)) u32 load_u32(__global u32* p) { return fetch_add_u32(p, 0); }
static __attribute__((always_inline)) u32 compare_exchange_u32(__global u32* p, u32 value, u32 next) { return atomic_cmpxchg(p, value, next); }
static __attribute__((always_inline)) void report_u32(__global u32* claim, __global u32* record, u32 kernel_id, u32 site, u64 thread, u64 value0, u64 value1) {
    if (load_u32(claim) != 0 || compare_exchange_u32(claim, 0, 1) != 0) return;
    volatile __global u32* words = record;
    volatile __global u64* values = (volatile __global u64*)(record + 4);
    words[2] = kernel_id; words[3] = site;
    values[0] = thread; values[1] = value0; values[2] = value1;
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    words[1] = 1;
}
typedef struct {
    u64 extent[3], first_group[3], threads, kernel_id, record;
    u64 a_offset, a_len_;
    u64 c_offset, c_len_;
} Arguments;

#line 104 "tests/snapshots/kernels.rs"
__kernel __attribute__((reqd_work_group_size(32, 1, 1))) void doubles_product_(const Arguments arguments, const __global u8* restrict a_buffer, __global u8* c_buffer, __global u32* claim, __global u32* record) {
    f64 __global* a_ = (f64 __global*)(a_buffer + arguments.a_offset);
    const u64 a_len_ = arguments.a_len_;
    f64 __global* c_ = (f64 __global*)(c_buffer + arguments.c_offset);
    const u64 c_len_ = arguments.c_len_;
    const u64 grid_size_x = arguments.extent[0];
    const u64 grid_size_y = arguments.extent[1];
    const u64 group_size_x = 32;
    const u64 group_size_y = 1;
    const u64 group_size_z = 1;
    const u64 group_x = arguments.first_group[0] + (u32)get_group_id(0);
    const u64 group_y = arguments.first_group[1] + (u32)get_group_id(1);
    const u64 group_z = arguments.first_group[2] + (u32)get_group_id(2);
    const u64 local_x = (u32)get_local_id(0) % 32;
    const u64 local_y = (u32)get_local_id(1) % 1;
    const u64 local_z = (u32)get_local_id(2) % 1;
    const u64 local_index = (u32)(local_x + group_size_x * (local_y + group_size_y * local_z));
    const u64 thread_x = group_x * group_size_x + local_x;
    const u64 thread_y = group_y * group_size_y + local_y;
    const u64 thread_z = group_z * group_size_z + local_z;
    const u64 thread_index = thread_x + grid_size_x * (thread_y + grid_size_y * thread_z);
    volatile u32 skip = 0;
    Array_Array_Array_f64_8_1_1_ sums_;
    u64 t6 = 0;
    u64 t7 = 0;
    Array_u64_2_ t14;
    u64 t15 = 0;
    if (!skip) {
#line 105 "tests/snapshots/kernels.rs"
        sums_ = ((Array_Array_Array_f64_8_1_1_){{(get_work_dim(), ((Array_Array_f64_8_1_){{(get_work_dim(), ((Array_f64_8_){0})), }})), }});
        t6 = saturating_add_u64(saturating_mul_u64(saturating_sub_u64(16ul, 1ul), 8ul), saturating_mul_u64(saturating_sub_u64(8ul, 1ul), 1ul));
#line 106
        if (!(t6 < a_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 0, thread_index, t6, a_len_); { skip = ~0u; goto segment1; } }
#line 106
        t7 = saturating_add_u64(saturating_mul_u64(saturating_sub_u64(16ul, 1ul), 1ul), saturating_mul_u64(saturating_sub_u64(8ul, 1ul), 16ul));
#line 106
        if (!(t7 < a_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 1, thread_index, t7, a_len_); { skip = ~0u; goto segment1; } }
    } segment1:;
#line 106
    if (!skip) {
        {
#line 106
            u64 t8 = 0ul;
            #pragma unroll 1
            for (; t8 < 1ul; t8 = t8 + 1ul) {
#line 106
                u64 t9 = 0ul;
                #pragma unroll 1
                for (; t9 < 1ul; t9 = t9 + 1ul) {
#line 106
                    u64 t10 = 0ul;
                    #pragma unroll 1
                    for (; t10 < 8ul; t10 = t10 + 1ul) {
#line 106
                        u64 t11 = ((local_index / 4ul) % 8ul) + (((t10 / 2ul) % 2ul) * 8ul);
#line 106
                        u64 t12 = (((local_index % 4ul) * 2ul) + (t10 % 2ul)) + (((t10 / 4ul) % 2ul) * 8ul);
#line 106
                        u64 t13 = 0ul;
                        #pragma unroll 1
                        for (; t13 < 8ul; t13 = t13 + 1ul) {
#line 106
                            sums_.at[t8].at[t9].at[t10] = fma(a_[(((t8 * 16ul) + t11) * 8ul) + t13], a_[((t9 * 16ul) + t12) + (t13 * 16ul)], sums_.at[t8].at[t9].at[t10]);
                        }
                    }
                }
            }
        }
#line 107
        t14 = ((Array_u64_2_){{((local_index / 4ul) % 8ul) + 8ul, ((local_index % 4ul) * 2ul) + 1ul}});
#line 107
        t15 = t14.at[0ul];
#line 107
        if (!(t15 < c_len_)) { report_u32(claim, record, (u32)arguments.kernel_id, 2, thread_index, t15, c_len_); { skip = ~0u; goto segment2; } }
#line 107
        c_[t15] = sums_.at[0ul].at[0ul].at[3ul];
    } segment2:;
}
