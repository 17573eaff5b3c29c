#include "engine/survey.h"

#include <math.h>

#include "simd/bet.h"

enum { SAMPLES = 48, TOLERATED = 2 };

static double squared_length(const ts_array *array, const ts_kernels *kernels, size_t pixel) {
    _Alignas(64) float planes[4][TS_BLOCK];
    double sum = 0;
    ts_array_read(array, kernels, pixel, 1, 1, planes[0]);
    for (int k = 0; k < array->width; k++) sum += (double)planes[k][0] * planes[k][0];
    return sum;
}

unsigned ts_survey(const ts_array *array, const ts_kernels *kernels, size_t pixels) {
    int unit = 0, zero = 0, nan = 0;
    for (int i = 1; i <= SAMPLES; i++) {
        double place = i * 0.6180339887498949; /* the golden ratio keeps out of step with rows */
        size_t pixel = (size_t)((place - (int)place) * (double)pixels);
        double square = squared_length(array, kernels, pixel);
        unit += fabs(square - 1) < 3e-7; /* about as off_unit has it */
        zero += square == 0;
        nan += isnan(square) != 0;
    }
    if (nan > TOLERATED) return 0;
    if (SAMPLES - unit <= TOLERATED) return TS_BET_USUAL | TS_BET_UNIT;
    if (SAMPLES - unit - zero <= TOLERATED) return TS_BET_USUAL | TS_BET_UNIT_OR_ZERO;
    return zero <= TOLERATED ? TS_BET_USUAL | TS_BET_NOT_ZERO : TS_BET_USUAL;
}
