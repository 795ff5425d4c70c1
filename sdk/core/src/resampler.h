/* Any input rate to PPG_RATE_HZ, through a linear-phase windowed sinc.
 *
 * Samples are kept as differences from the one before. An offset then costs no precision, a gap
 * leaves no step, and a huge value is gone as soon as it leaves the ring.
 */
#ifndef PPG_RESAMPLER_H
#define PPG_RESAMPLER_H

#include "ppg.h"
#include "ring.h"

enum {
    PPG_RESAMPLER_DELAY = 7, /* output samples; half the kernel's length, 140 ms */
    PPG_KERNEL_POINTS = 564  /* two phases of the longest kernel */
};

typedef struct {
    double last_sample;
    uint64_t inputs, outputs;
    uint64_t due; /* the count of inputs at which the next output can be made */
    ppg_ring differences;
    float kernel[PPG_KERNEL_POINTS]; /* `phases` + 1 rows of `taps`, for differences oldest first */
    int taps, phases;
    double first_ratio; /* inputs for each output, as the kernel was made for */
    double ratio;       /* the same, as it has been corrected since */
    double shift;       /* of every output's place among the inputs, by those corrections */
    float lead;        /* of the next output over the input before it, from 0 to 1 */
    float moved;       /* the newest input, relative to what it was at the last output */
    float lag;         /* the last output, relative to the input that was newest then */
    float smallest_step; /* smallest change seen since the owner last set this to infinity */
    int missing_run;    /* input samples missing in a row, up to now */
    int longest_bridge; /* a longer run is a gap; this one is still interpolated */
    int gap_outputs;    /* outputs still to come whose kernel touches a gap */
    float usual_step;   /* the largest recent change, which fades by `fading` with each sample */
    float fading;
    float last_step;    /* the newest change that was not 0 */
    double suspect;     /* a sample far from the last, held back until the next shows what it was */
    int suspect_run;    /* how many times in a row it has come; 0 if there is none */
    bool saw_gap;       /* since the owner last cleared it */
    bool started;
} ppg_resampler;

void ppg_resampler_init(ppg_resampler *resampler, double rate_hz);

bool ppg_resampler_correct(ppg_resampler *resampler, double rate_hz);

/* Which slot of time an input falls in, with `per_second` slots a second. Both count from 0. */
static inline uint64_t ppg_resampler_slot(const ppg_resampler *resampler, uint64_t input,
                                          int per_second)
{
    const double seconds = ((double)input - resampler->shift) / (resampler->ratio * PPG_RATE_HZ);
    return seconds > 0 ? (uint64_t)(seconds * per_second + 1e-6) : 0;
}

/* False if the sample is missing, or is held back because it may be wild. */
bool ppg_resampler_push(ppg_resampler *resampler, double sample);

static inline bool ppg_resampler_ready(const ppg_resampler *resampler)
{
    return resampler->inputs >= resampler->due;
}

/* The change since the previous output, or NaN in a gap. Output n, counted from 1, lies at
 * (n - PPG_RESAMPLER_DELAY) / PPG_RATE_HZ seconds. */
float ppg_resampler_pull(ppg_resampler *resampler);

#endif
