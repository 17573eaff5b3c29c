/* The C core's conformance program, which needs no Python. It fails if any SIMD level, thread
 * count, length, offset or layout changes a result, and prints a digest of each result so that
 * builds and platforms can be compared. .ci/conformance.py builds and runs it. */
#include <stdio.h>

#include "support.h"

int main(void) {
    EACH_LEVEL(level) fprintf(stderr, "level %s\n", ts_level_name(level));
    check_ops();
    check_formulas();
    check_fusion();
    check_arrays();
    check_raster();
    check_pool();
    if (failure_count()) fprintf(stderr, "%d checks failed\n", failure_count());
    return failure_count() != 0;
}
