/* Which arrays a loop can read, and the recording of that. Part of record.c. */
#include "fusion/record.h"
#include "kernels/directions.h"
#include "simd/shuffle.h"

enum { MAX_STRIDE = 4096 };

/* From one pixel to the next, in numbers. */
static ptrdiff_t pitch_of(const ts_array *array) {
    return ts_array_stride(array) / (ptrdiff_t)ts_type_size(array->type);
}

static bool is_packed(const ts_array *array) {
    return pitch_of(array) == array->width && array->width != 2;
}

bool ts_can_feed(const ts_array *array) {
    ptrdiff_t size = (ptrdiff_t)ts_type_size(array->type), stride = ts_array_stride(array);
    if ((array->type != TS_FLOAT32 && array->type != TS_FLOAT64) || array->swapped) return false;
    if (array->meaning == TS_DIRECTION && array->width != 3) return false;
    return (array->width == 1 || array->component_stride == size) && stride % size == 0 &&
           stride > 0 && stride <= MAX_STRIDE &&
           (is_packed(array) || pitch_of(array) >= 4 - array->width);
}

bool ts_reads_beyond(const ts_array *array) { return array->width < 4 && !is_packed(array); }

static void read_in_place(const ts_array *array, const char *from, vf v[4]) {
    if (is_packed(array) && array->width == 1) {
        v[0] = load(from);
    } else if (is_packed(array) && array->width == 3) {
        load3(from, v);
    } else {
        load4(from, 4 * pitch_of(array), v);
    }
    if (array->type == TS_FLOAT64 && array->meaning == TS_DIRECTION) { /* no float may hold it */
        vf square = dot3(v, v);
        none(either(below(square, splat(SHORTEST)), below(splat(LONGEST), square)), TS_BET_SANE);
    }
}

/* Returns the first component. */
static vf read_feed(const ts_feed *feed, const char *from, vf *registers) {
    const ts_array *array = feed->array;
    vf v[4] = {0};
    if (!feed->staged) read_in_place(array, from, v);
    for (size_t k = 0; feed->staged && k < (size_t)array->width; k++) {
        v[k] = load(from + k * TS_STAGED_PIXELS * sizeof(float));
    }
    for (int k = 0; k < array->width; k++) {
        if (feed->places[k] != TS_UNUSED) registers[feed->places[k] / TS_BLOCK] = v[k];
    }
    return v[0];
}
