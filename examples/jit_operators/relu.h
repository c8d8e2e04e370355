// The loop that both frameworks' relu operators run, forward and backward.
#pragma once

#include <cstdint>

// out = values where x is positive, else 0. Written so that a NaN in x lets the value through.
template <typename T>
void keep_where_positive(const T* values, const T* x, T* out, int64_t size) {
  for (int64_t i = 0; i < size; ++i) out[i] = x[i] <= 0 ? T(0) : values[i];
}
