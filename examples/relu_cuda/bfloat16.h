// bfloat16 is the upper half of a float32, kept in a uint16_t.
#pragma once
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define INLINE static inline __host__ __device__
#else
#define INLINE static inline
#endif

INLINE float to_float(uint16_t half) {
    uint32_t bits = (uint32_t)half << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

INLINE uint16_t to_bfloat16(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (value != value) return 0x7fc0;    // rounding could carry a NaN into infinity or zero
    bits += 0x7fff + ((bits >> 16) & 1);  // to nearest, ties to even
    return (uint16_t)(bits >> 16);
}

// `value` where x is positive or NaN, and `slope * value` elsewhere.
INLINE uint16_t gated(uint16_t x, uint16_t value, float slope) {
    if (!(to_float(x) <= 0)) return value;
    return slope == 0 ? 0 : to_bfloat16(slope * to_float(value));
}
