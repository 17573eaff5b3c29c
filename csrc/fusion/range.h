/* What is known about a node's lanes, taken as floats, in every group that wins its bets. */
#ifndef TS_RANGE_H
#define TS_RANGE_H

#include "fusion/listing.h"

typedef struct {
    float low, high; /* of the lanes that are numbers */
    bool nan;        /* whether one may not be */
} ts_range;

ts_range ts_range_of_constant(const ts_constant *constant);
/* From the ranges of the nodes before it. */
ts_range ts_range_of(const ts_node *node, const ts_node *nodes, const ts_range *ranges);
bool ts_is_finite(ts_range range);

#endif
