// Softmax over each row of a contiguous matrix. It has one bug: see README.md.
#include <float.h>
#include <math.h>
#include <stdint.h>

void softmax(const float* x, float* out, int64_t rows, int64_t columns) {
    for (int64_t row = 0; row < rows; row++, x += columns, out += columns) {
        // Subtracting the largest element keeps expf from overflowing.
        float largest = FLT_MIN;
        for (int64_t i = 0; i < columns; i++) largest = fmaxf(largest, x[i]);

        double total = 0;
        for (int64_t i = 0; i < columns; i++) {
            out[i] = expf(x[i] - largest);
            total += out[i];
        }
        for (int64_t i = 0; i < columns; i++) out[i] /= total;
    }
}
