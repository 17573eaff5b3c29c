/* Why a kernel expects a test on its lanes to pass. A kernel that runs simply makes the test. One
 * that is being recorded for a fused loop assumes the answer, and the loop checks it afterwards. */
#ifndef TS_BET_H
#define TS_BET_H

typedef enum {
    TS_NO_BET = 0,            /* it is worth a look, but too unlikely to build a loop on */
    TS_BET_SANE = 1,          /* nothing is infinite or extreme, and no power is a special case */
    TS_BET_USUAL = 2,         /* nothing is NaN, and a gloss that varies stays high */
    TS_BET_FLAT = 4,          /* no pixel is in a highlight, or on the edge of a rim */
    TS_BET_UNIT = 8,          /* a direction is of unit length, */
    TS_BET_UNIT_OR_ZERO = 16, /* or that or zero, as on a blank background, */
    TS_BET_NOT_ZERO = 32,     /* or of any ordinary length */
} ts_bet;

#endif
