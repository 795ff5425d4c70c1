/* The streaming beat detector, and the record it keeps of each beat. */
#ifndef PPG_BEATS_H
#define PPG_BEATS_H

#include <stdbool.h>

#include "ring.h"

enum {
    PPG_KEPT_BEATS = 128, /* 30 s at 250 bpm; a power of two */
    PPG_SLOPE_SPAN = 5,   /* samples: 100 ms, the steep part of an upstroke */
    PPG_RECENT_BEATS = 7,
    PPG_SHAPE_POINTS = 24,
    PPG_CONTOUR_POINTS = 10
};

/* An age is a count of samples back in time. A beat's steepness is that of its upstroke. */
typedef struct {
    uint32_t confirmed; /* the count of samples since acquisition when the beat was confirmed */
    float upstroke_age; /* of the steepest rise, at that moment */
    float peak_age;     /* of the systolic peak, at that moment */
    float interval_s;   /* from the previous upstroke; 0 if there is none, or a gap between */
    float amplitude;    /* foot to peak */
    float baseline;     /* mean of the slow band since the previous beat */
    float width;        /* mean height around the peak over the amplitude: 1 for a flat top */
    float correlation;  /* of the slope's shape with the previous beat's */
} ppg_beat;

typedef struct {
    ppg_ring level; /* before any high-pass, which would shift peaks by a rate-dependent amount */
    ppg_ring pulse; /* the pulse band */

    /* Confirmed beats. */
    ppg_beat kept[PPG_KEPT_BEATS];
    uint32_t count;
    bool provisional; /* the newest is weak and early: the next beat keeps or withdraws it */
    float steepnesses[PPG_RECENT_BEATS];
    float diastolic_ratios[PPG_RECENT_BEATS]; /* each diastolic wave's steepness over its beat's */
    uint32_t diastolic_count;
    float shapes[2][PPG_SHAPE_POINTS]; /* of the newest two beats, by the parity of their count */
    float contour[PPG_CONTOUR_POINTS]; /* the mean pulse's heights around its peak, which is 1 */
    float contour_weight;              /* how many beats that mean rests on */

    /* The newest upstroke. */
    float steepness, diastolic_ratio;
    int since_upstroke;   /* in samples */
    bool pending;         /* it is not yet confirmed as a beat */
    bool surely_systolic; /* it cannot be the diastolic wave of the beat before */

    int since_gap;  /* in samples */
    float slow_sum; /* of the slow band since the newest beat */
    int slow_count;
} ppg_beats;

/* `steepness` is the expected steepest rise of the pulse band over PPG_SLOPE_SPAN samples. */
void ppg_beats_init(ppg_beats *beats, float steepness);

/* Takes one sample of each band. True if that confirms a beat. */
bool ppg_beats_feed(ppg_beats *beats, float level, float pulse, float slow, bool missing);

/* The interval to an upstroke that is not yet confirmed, if it is plainly a beat; or else 0. */
float ppg_beats_pending_s(const ppg_beats *beats);

/* Whether a wait for the next beat would be a pause: the newest were alike, and no gap followed. */
bool ppg_beats_in_pause(const ppg_beats *beats);

/* The count of beats that can no longer be withdrawn. */
static inline uint32_t ppg_beats_settled(const ppg_beats *beats)
{
    return beats->provisional ? beats->count - 1 : beats->count;
}

/* Age 0 is the newest beat. */
static inline const ppg_beat *ppg_beats_at(const ppg_beats *beats, uint32_t age)
{
    return &beats->kept[(beats->count - 1u - age) % PPG_KEPT_BEATS];
}

#endif
