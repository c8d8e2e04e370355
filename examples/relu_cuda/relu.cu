#include <cuda_runtime.h>

#include "bfloat16.h"

constexpr int THREADS = 256;

__global__ void gate_kernel(const uint16_t* x, const uint16_t* values, uint16_t* out, int64_t n, float slope) {
    int64_t i = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    if (i < n) out[i] = gated(x[i], values[i], slope);
}

static void gate(const uint16_t* x, const uint16_t* values, uint16_t* out, int64_t n, float slope) {
    int64_t blocks = (n + THREADS - 1) / THREADS;
    if (blocks > 0) gate_kernel<<<blocks, THREADS>>>(x, values, out, n, slope);  // CUDA refuses an empty grid
}

extern "C" {

void relu_forward(const uint16_t* x, uint16_t* out, int64_t n) { gate(x, x, out, n, 0); }

void relu_backward(const uint16_t* grad_out, const uint16_t* x, uint16_t* grad_x, int64_t n) {
    gate(x, grad_out, grad_x, n, 0);
}

void leaky_relu_forward(const uint16_t* x, uint16_t* out, int64_t n, float slope) { gate(x, x, out, n, slope); }

void leaky_relu_backward(const uint16_t* grad_out, const uint16_t* x, uint16_t* grad_x, int64_t n, float slope) {
    gate(x, grad_out, grad_x, n, slope);
}

}
