#include "engine/survey.h"

#include <math.h>
#include <string.h>

#include "simd/bet.h"

enum { SAMPLES = 48, TOLERATED = 2 };

static double squared_length(const ts_array *array, const char *pixel) {
    double sum = 0;
    for (int k = 0; k < array->width; k++, pixel += array->component_stride) {
        float single;
        double x;
        if (array->type == TS_FLOAT32) {
            memcpy(&single, pixel, sizeof single);
            x = single;
        } else {
            memcpy(&x, pixel, sizeof x);
        }
        sum += x * x;
    }
    return sum;
}

unsigned ts_survey(const ts_array *array, size_t pixels) {
    int unit = 0, zero = 0, nan = 0;
    for (int i = 1; i <= SAMPLES;
         i++) { /* steps of the golden ratio fall into no picture's columns */
        double place = i * 0.6180339887498949;
        size_t row, pixel = (size_t)((place - (int)place) * (double)pixels);
        double square = squared_length(array, ts_array_locate(array, pixel, &row));
        unit += fabs(square - 1) < 5e-7;
        zero += square == 0;
        nan += isnan(square) != 0;
    }
    if (nan > TOLERATED) return 0;
    if (SAMPLES - unit <= TOLERATED) return TS_BET_USUAL | TS_BET_UNIT;
    if (SAMPLES - unit - zero <= TOLERATED) return TS_BET_USUAL | TS_BET_UNIT_OR_ZERO;
    return zero <= TOLERATED ? TS_BET_USUAL | TS_BET_NOT_ZERO : TS_BET_USUAL;
}
