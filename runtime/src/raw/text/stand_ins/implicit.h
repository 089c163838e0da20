#pragma once

// C++17 took it away, and it never meant anything on a GPU.
#define register

// NVRTC refuses the mark even on a function that is only declared, as the toolkit's host API is. A call of one cannot link.
#undef __host__
#define __host__

#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define CHAR_MIN ((char)-1 < 0 ? SCHAR_MIN : 0)
#define CHAR_MAX ((char)-1 < 0 ? SCHAR_MAX : UCHAR_MAX)
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-LONG_MAX - 1)
#ifdef __LP64__
#define LONG_MAX 9223372036854775807L
#else
#define LONG_MAX 2147483647L
#endif
#define ULONG_MAX (LONG_MAX * 2UL + 1)
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#define RAND_MAX 2147483647

#define FLT_EPSILON 0x1p-23f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define INFINITY _AMBIDEX_INFINITY
#define NAN _AMBIDEX_NAN
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI 0.3183098861837907
#define M_2_PI (2 * M_1_PI)
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 (M_SQRT2 / 2)
#define CUDART_PI M_PI
#define CUDART_PI_F ((float)M_PI)
#define CUDART_INF HUGE_VAL
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN

typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define offsetof(type, member) ((size_t)__INTADDR__(&((type*)0)->member))

// C++ computes `sqrt(2)` and `pow(x, 0.5)` as doubles, where NVRTC alone finds the calls ambiguous.
template <class _T> struct _AmbidexNumber {};
#define _AMBIDEX_NUMBER(type) template <> struct _AmbidexNumber<type> { typedef double _Double; };
#define _AMBIDEX_INTEGER(type) _AMBIDEX_NUMBER(signed type) _AMBIDEX_NUMBER(unsigned type)
_AMBIDEX_INTEGER(char) _AMBIDEX_INTEGER(short) _AMBIDEX_INTEGER(int) _AMBIDEX_INTEGER(long) _AMBIDEX_INTEGER(long long)
_AMBIDEX_NUMBER(char) _AMBIDEX_NUMBER(float) _AMBIDEX_NUMBER(double)

#define _AMBIDEX_UNARY(name) \
    template <class _T> __device__ typename _AmbidexNumber<_T>::_Double name(_T _X) { return name((double)_X); } \
    namespace std { using ::name; }
#define _AMBIDEX_BINARY(name) \
    template <class _T, class _U, class = typename _AmbidexNumber<_U>::_Double> \
    __device__ typename _AmbidexNumber<_T>::_Double name(_T _X, _U _Y) { return name((double)_X, (double)_Y); } \
    namespace std { using ::name; }
_AMBIDEX_UNARY(acos) _AMBIDEX_UNARY(asin) _AMBIDEX_UNARY(atan) _AMBIDEX_UNARY(ceil) _AMBIDEX_UNARY(cos)
_AMBIDEX_UNARY(exp) _AMBIDEX_UNARY(exp2) _AMBIDEX_UNARY(fabs) _AMBIDEX_UNARY(floor) _AMBIDEX_UNARY(log)
_AMBIDEX_UNARY(log10) _AMBIDEX_UNARY(log2) _AMBIDEX_UNARY(round) _AMBIDEX_UNARY(sin) _AMBIDEX_UNARY(sqrt)
_AMBIDEX_UNARY(tan) _AMBIDEX_UNARY(tanh)
_AMBIDEX_BINARY(atan2) _AMBIDEX_BINARY(fmax) _AMBIDEX_BINARY(fmin) _AMBIDEX_BINARY(fmod) _AMBIDEX_BINARY(pow)

namespace std {
using ::abs; using ::isinf; using ::isnan; using ::max; using ::min; using ::ptrdiff_t; using ::size_t;
}
