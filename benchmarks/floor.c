/* The floor: reads one or two buffers of xyz floats and writes `width` floats a pixel, with no
 * arithmetic to speak of. Tried with ordinary and with streaming stores. */
#include <stddef.h>
#include <string.h>

typedef float lanes __attribute__((vector_size(32), aligned(4)));

#ifdef __AVX__
#include <immintrin.h>
static void stream(float *to, lanes x) { _mm256_stream_ps(to, x); }
#else
static void stream(float *to, lanes x) { memcpy(to, &x, sizeof x); }
#endif

/* `pixels` is a multiple of 8, and `out` is on a 32-byte boundary. `b` may be `a`. */
void move_bytes(const lanes *a, const lanes *b, float *out, ptrdiff_t pixels, int width,
                int streamed) {
#pragma omp parallel for schedule(static)
    for (ptrdiff_t i = 0; i < pixels / 8; i++) {
        lanes sum[3];
        for (int k = 0; k < 3; k++) sum[k] = a[3 * i + k] + b[3 * i + k];
        if (width == 1) sum[0] += sum[1] + sum[2];
        for (int k = 0; k < 3 && k < width; k++) {
            float *to = out + 8 * (width * i + k);
            if (streamed) {
                stream(to, sum[k]);
            } else {
                memcpy(to, &sum[k], sizeof(lanes));
            }
        }
    }
}
