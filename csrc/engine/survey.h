/* Looks at a few pixels of an input, to tell which bets on it are likely to win. A wrong guess
 * costs time, and changes no result. */
#ifndef TS_SURVEY_H
#define TS_SURVEY_H

#include "engine/array.h"

/* Of a float32 or float64 array in the machine's byte order. Returns ts_bet flags: TS_BET_USUAL,
 * and one of the bets on length, or fewer. */
unsigned ts_survey(const ts_array *array, size_t pixels);

#endif
