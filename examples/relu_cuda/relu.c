// The twin of relu.cu, for a machine with no GPU.
#include "bfloat16.h"

static void gate(const uint16_t* x, const uint16_t* values, uint16_t* out, int64_t n, float slope) {
    for (int64_t i = 0; i < n; i++) out[i] = gated(x[i], values[i], slope);
}

void relu_forward(const uint16_t* x, uint16_t* out, int64_t n) { gate(x, x, out, n, 0); }

void relu_backward(const uint16_t* grad_out, const uint16_t* x, uint16_t* grad_x, int64_t n) {
    gate(x, grad_out, grad_x, n, 0);
}

void leaky_relu_forward(const uint16_t* x, uint16_t* out, int64_t n, float slope) { gate(x, x, out, n, slope); }

void leaky_relu_backward(const uint16_t* grad_out, const uint16_t* x, uint16_t* grad_x, int64_t n, float slope) {
    gate(x, grad_out, grad_x, n, slope);
}
