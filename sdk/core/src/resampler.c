#include "resampler.h"

#include <math.h>
#include <string.h>

#include "statistics.h"

#define HALF_KERNEL_S ((float)PPG_RESAMPLER_DELAY / PPG_RATE_HZ)
#define CUTOFF_HZ 12.0f    /* passes the pulse band and is 70 dB down by the output's Nyquist */
#define BRIDGE_S 0.1       /* shorter than an upstroke, so a straight line cannot hide a beat */
#define LARGEST_SAMPLE 1e32 /* sums over a whole ring stay finite in a float */

/* Computed afresh from the counts, so no error builds up over months. */
static double next_output_in_inputs(const ppg_resampler *resampler)
{
    return (double)(resampler->outputs + 1) * resampler->rate_hz / PPG_RATE_HZ;
}

static void schedule(ppg_resampler *resampler)
{
    resampler->due = (uint64_t)ceil(next_output_in_inputs(resampler) - 1e-5);
}

void ppg_resampler_init(ppg_resampler *resampler, double rate_hz)
{
    const float cutoff_hz = ppg_min(CUTOFF_HZ, 0.45f * (float)rate_hz);
    memset(resampler, 0, sizeof *resampler);
    resampler->rate_hz = rate_hz;
    resampler->longest_bridge = (int)(BRIDGE_S * rate_hz + 1e-6);
    resampler->finest_step = INFINITY;
    resampler->kernel[0] = 1;
    for (int i = 1; i < PPG_KERNEL_POINTS; i++) {
        const float angle = PPG_PI * (float)i / PPG_KERNEL_POINTS;
        const float phase = 2 * cutoff_hz * HALF_KERNEL_S * angle;
        const float blackman = 0.42f + 0.5f * cosf(angle) + 0.08f * cosf(2 * angle);
        resampler->kernel[i] = blackman * sinf(phase) / phase;
    }
    schedule(resampler);
}

static bool in_gap(const ppg_resampler *resampler)
{
    return resampler->hole > resampler->longest_bridge;
}

void ppg_resampler_push(ppg_resampler *resampler, double sample)
{
    resampler->inputs++;
    ppg_ring_push(&resampler->differences, 0);
    if (!(fabs(sample) < LARGEST_SAMPLE)) {
        if (!in_gap(resampler)) resampler->hole++;
        if (in_gap(resampler)) {
            resampler->blind = PPG_RESAMPLER_DELAY + 1;
            resampler->saw_gap = true;
        }
        return;
    }
    if (resampler->started && !in_gap(resampler)) {
        const float change = (float)(sample - resampler->last_sample);
        for (int age = 0; age <= resampler->hole; age++)
            ppg_ring_set(&resampler->differences, age, change / (float)(resampler->hole + 1));
        resampler->moved += change;
        if (change != 0) resampler->finest_step = ppg_min(resampler->finest_step, fabsf(change));
    }
    resampler->last_sample = sample;
    resampler->started = true;
    resampler->hole = 0;
}

/* The filtered signal at the next output's time, relative to the newest input. */
static float filter(const ppg_resampler *resampler)
{
    const float stride = PPG_KERNEL_POINTS / (HALF_KERNEL_S * (float)resampler->rate_hz);
    const float lead = (float)(next_output_in_inputs(resampler) - (double)(resampler->inputs - 1));
    const float first = lead * stride - PPG_KERNEL_POINTS;
    const int taps = (int)((PPG_KERNEL_POINTS - first) / stride) + 1;
    float level = 0, sum = 0, weights = 0;
    for (int age = 0; age < taps; age++) {
        const float position = fabsf(first + (float)age * stride);
        const int point = (int)position;
        const float *kernel = &resampler->kernel[point];
        const float weight = kernel[0] + (position - (float)point) * (kernel[1] - kernel[0]);
        sum += weight * level;
        weights += weight;
        level -= ppg_ring_at(&resampler->differences, age);
    }
    return sum / weights;
}

float ppg_resampler_pull(ppg_resampler *resampler)
{
    const float lag = resampler->blind > 1 ? 0 : filter(resampler);
    float change = resampler->moved + lag - resampler->lag;
    if (resampler->blind > 0) {
        change = NAN;
        if (!in_gap(resampler)) resampler->blind--;
    }
    resampler->lag = lag;
    resampler->moved = 0;
    resampler->outputs++;
    schedule(resampler);
    return change;
}
