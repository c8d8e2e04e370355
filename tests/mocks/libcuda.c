// A CUDA driver whose device memory is the host's. Kernels written in C use the mock_ functions to misbehave.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, BAD_LAUNCH = 9, NO_DEVICE = 100, NO_CONTEXT = 201, ILLEGAL_ADDRESS = 700, MOST = 32 };
static struct { char* start; size_t size; int written; } blocks[MOST];
static int current, fault, last_error;

static int state(void) { return current ? fault : NO_CONTEXT; }

static int block_of(const void* address) {
    for (int i = 0; i < MOST; i++)
        if (blocks[i].start && (size_t)((const char*)address - blocks[i].start) < blocks[i].size) return i;
    return -1;
}

const char* cudaGetErrorString(int status) {
    switch (status) {
        case BAD_LAUNCH: return "invalid configuration argument";
        case NO_DEVICE: return "no CUDA-capable device is detected";
        case ILLEGAL_ADDRESS: return "an illegal memory access was encountered";
        default: return "invalid argument";
    }
}

int cudaGetLastError(void) { int found = last_error; last_error = 0; return found; }
int cuGetErrorString(int status, const char** text) { *text = cudaGetErrorString(status); return 0; }
int cuInit(unsigned flags) { return getenv("MOCK_NO_DEVICE") ? NO_DEVICE : 0; }
int cuDriverGetVersion(int* version) { *version = 9020; return 0; }  // too old for a real runtime to build on
int cuDeviceGet(int* device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetName(char* name, int size, int device) { snprintf(name, size, "Mock GPU"); return 0; }
int cuDeviceGetAttribute(int* value, int attribute, int device) { *value = attribute == 75 ? 9 : 0; return 0; }
int cuDevicePrimaryCtxRetain(void** context, int device) { *context = blocks; return 0; }
int cuCtxSetCurrent(void* context) { current = context == (void*)blocks; return 0; }
int cuCtxSynchronize(void) { return state(); }

int cuMemAlloc_v2(char** address, size_t size) {
    for (int i = 0; i < MOST && size && !state(); i++) {
        if (blocks[i].start) continue;
        *address = blocks[i].start = malloc(size + 64);
        blocks[i].size = size;
        blocks[i].written = 0;
        return 0;
    }
    return state() ? state() : INVALID_VALUE;
}

int cuMemFree_v2(char* address) {
    if (state()) return state();
    blocks[block_of(address)].start = NULL;
    free(address);
    return 0;
}

int cuMemcpyHtoD_v2(char* device, const void* host, size_t size) {
    if (state() || block_of(device + size - 1) < 0) return state() ? state() : INVALID_VALUE;
    blocks[block_of(device)].written = 1;
    memcpy(device, host, size);
    return 0;
}

int cuMemcpyDtoH_v2(void* host, const char* device, size_t size) {
    if (state() || block_of(device + size - 1) < 0) return state() ? state() : INVALID_VALUE;
    memcpy(host, device, size);
    return 0;
}

void mock_fault(void) { fault = ILLEGAL_ADDRESS; }
void mock_bad_launch(void) { last_error = BAD_LAUNCH; }

int mock_under(const char* tool) { return getenv("MOCK_TOOL") && !strcmp(getenv("MOCK_TOOL"), tool); }

static void report(const char* first, const char* second) {
    FILE* log = fopen(getenv("MOCK_LOG"), "a");
    fprintf(log, "========= %s\n=========     %s\n=========\n", first, second);
    fclose(log);
}

void mock_read(const float* address) {
    int block = block_of(address);
    if (mock_under("memcheck") && block < 0) {
        report("Invalid __global__ read of size 4 bytes", "at relu()+0x70 in relu.cu:7");
        mock_fault();
    }
    if (mock_under("initcheck") && block >= 0 && !blocks[block].written)
        report("Uninitialized __global__ memory read of size 4 bytes", "at relu()+0x70 in relu.cu:7");
}

void mock_race(void) {
    if (mock_under("racecheck"))
        report("Warning: Race reported between Write access at relu()+0x90 in relu.cu:8",
               "and Read access at relu()+0x100 in relu.cu:9 [508 hazards]");
}
