void twice(const float* x, float* out, long n) {
    for (long i = 0; i < n; i++) out[i] = 2 * x[i];
}

void relu(const float* x, float* out, long n) {
    for (long i = 0; i < n; i++) out[i] = x[i] > 0 ? x[i] : 0;
}
