// A whole program, written for nvcc as those of the benchmark suites are.
#include <stdio.h>
#include <stdint.h>
#include <sys/time.h>
#include <vector>
#include "cuda_runtime.h"
#include <cooperative_groups.h>
#include "timing.h"

using namespace std;
using std::vector;
namespace cg = cooperative_groups;

enum Mode { SUM, LARGEST };
const int WARP = 32;
#define TWO_WARPS (2 * WARP)

int count;
float *in, *out;
FILE* report;
struct timeval start;
static const char* title = "reductions";
typedef vector<float> Floats;

struct Range {
    int first, count;
    Range(const Floats& all) : first{0}, count(all.size()) { cudaDeviceSynchronize(); }
    __device__ bool holds(int i) const { return i >= first && i < first + count; }
};

template <class T> struct Scratch {
    __device__ operator T*() {
        extern __shared__ int words[];
        return (T*)words;
    }
};

__device__ int calls;

void usage(int argc, char** argv);

__global__ void count_call() { calls += 1; }

static __global__ void answer(int* out) {
    register uint32_t start = INT_MAX;
    *out = calls + (start > 0) + (uint)std::floor(M_PI) + LARGEST;
}

namespace ops {
namespace {
__global__ void warp_sums(float* data) {
    auto tile = cg::tiled_partition<WARP>(cg::this_thread_block());
    data[threadIdx.x] = cg::reduce(tile, data[threadIdx.x], cg::plus<float>());
}
}

template <class T, unsigned BLOCK = TWO_WARPS> __global__ void reduce(const T* in, T* out, Range range) {
    cg::thread_block block = cg::this_thread_block();
    T* tile = Scratch<T>();
    tile[threadIdx.x] = range.holds(threadIdx.x) ? in[threadIdx.x] : 0;
    for (unsigned step = BLOCK / 2; step > 0; step /= 2) {
        cg::sync(block);
        if (threadIdx.x < step) tile[threadIdx.x] += tile[threadIdx.x + step];
    }
    if (threadIdx.x == 0) *out = tile[0];
}
}

__global__ void overloaded(int*) {}
__global__ void overloaded(float*) {}

#ifdef _WIN32
int wmain(int argc, wchar_t** argv) {
#else
int main(int argc, char** argv) {
#endif
    Floats all(count);
#pragma omp parallel for
    for (int i = 0; i < count; i++) all[i] = i;
    cudaMalloc(&in, count * sizeof(float));
    ops::reduce<float, 256><<<1, 256, 256 * sizeof(float)>>>(in, out, Range(all));
    printf("%s: }\n", title);
}
