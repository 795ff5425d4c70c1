/* What the buffered start of a signal says about its polarity, size and offset. */
#ifndef PPG_ACQUISITION_H
#define PPG_ACQUISITION_H

#include "ring.h"
#include "statistics.h"

typedef struct {
    float scale;       /* brings the input to about 1; 0 if it is flat */
    float uprightness; /* positive if upright; exactly negated when the input is */
    float start_level; /* the scaled first sample, relative to the mean of the first second */
    float magnitude;   /* mean absolute value of the scaled pulse band */
    float upstroke[2]; /* typical steepest scaled rise, if upright and if inverted */
} ppg_acquisition;

/* Reads PPG_ACQUIRE_S seconds of resampled differences, of which the first has age `oldest`. */
ppg_acquisition ppg_acquisition_measure(const ppg_ring *history, int oldest);

/* Anything 10,000 times steeper than the pulse is no signal, and must not overflow a square. */
static inline float ppg_scaled(float change, float scale) { return ppg_clamp(change * scale, 1e4f); }

#endif
