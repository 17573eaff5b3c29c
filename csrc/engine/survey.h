/* Looks at a few pixels of an input, to tell which bets on it are likely to win. A wrong guess
 * costs time, and changes no result. */
#ifndef TS_SURVEY_H
#define TS_SURVEY_H

#include "engine/array.h"

/* Returns ts_bet flags: at most TS_BET_USUAL and one of the bets on length. */
unsigned ts_survey(const ts_array *array, const ts_kernels *kernels, size_t pixels);

#endif
