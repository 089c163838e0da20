// The system's names for integers, which a host function's signature may have from a header that was left out.
#pragma once

typedef long ssize_t, off_t, time_t;
typedef int pid_t;
typedef unsigned char u_char, u_int8_t;
typedef unsigned short u_short, u_int16_t;
typedef unsigned int u_int, u_int32_t;
typedef unsigned long u_long, u_int64_t;
