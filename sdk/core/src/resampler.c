#include "resampler.h"

#include <math.h>
#include <string.h>

#include "statistics.h"
#include "vectors.h"

#define HALF_KERNEL_S ((float)PPG_RESAMPLER_DELAY / PPG_RATE_HZ)
#define CUTOFF_HZ 12.0f    /* passes the pulse band and is 70 dB down by the output's Nyquist */
#define BRIDGE_S 0.1       /* shorter than an upstroke, so a straight line cannot hide a beat */
#define LARGEST_SAMPLE 1e32 /* sums over a whole ring stay finite in a float */

/* A bus error or a stray zero leaves the signal for a sample or two, and comes straight back. */
#define WILD_STEP 4.0f         /* times the largest recent change */
#define COMES_BACK_WITHIN 0.5  /* of the jump */
#define STEP_MEMORY_S 1.0f     /* about a beat, so that an upstroke is seldom suspected */
#define FADED 1e-30f           /* short of the slow subnormal numbers */
enum { LONGEST_WILD_RUN = 2 }; /* samples; at the lowest rate, no more can be bridged */

/* Finds when the next output is due. It works from the counts, so no error builds up over months. */
static void schedule(ppg_resampler *resampler)
{
    const double place = resampler->shift + (double)(resampler->outputs + 1) * resampler->ratio;
    const uint64_t before = (uint64_t)(place - 1e-5);
    resampler->due = before + 1;
    resampler->lead = ppg_min((float)(place - (double)before), 1);
}

static float windowed_sinc(float time_s, float cutoff_hz)
{
    const float angle = PPG_PI * time_s / HALF_KERNEL_S, phase = 2 * PPG_PI * cutoff_hz * time_s;
    if (fabsf(time_s) >= HALF_KERNEL_S) return 0;
    const float blackman = 0.42f + 0.5f * cosf(angle) + 0.08f * cosf(2 * angle);
    return fabsf(phase) < 1e-4f ? 1 : blackman * sinf(phase) / phase;
}

/* One phase of the kernel. It is applied to differences, so each tap is the sum of the sinc's
 * weights for all the samples before that difference. */
static void fill_row(float *row, int taps, float lead, float rate_hz)
{
    const float cutoff_hz = ppg_min(CUTOFF_HZ, 0.45f * rate_hz);
    float total = 0;
    for (int age = taps; age >= 0; age--) {
        total += windowed_sinc((lead + (float)age) / rate_hz - HALF_KERNEL_S, cutoff_hz);
        if (age > 0) row[taps - age] = total;
    }
    for (int i = 0; i < taps; i++) row[i] /= -total;
}

void ppg_resampler_init(ppg_resampler *resampler, double rate_hz)
{
    memset(resampler, 0, sizeof *resampler);
    resampler->ratio = resampler->first_ratio = rate_hz / PPG_RATE_HZ;
    resampler->longest_bridge = (int)(BRIDGE_S * rate_hz + 1e-6);
    resampler->smallest_step = INFINITY;
    resampler->fading = 1 - 1 / (STEP_MEMORY_S * (float)rate_hz);
    const int taps = resampler->taps = (int)(2 * HALF_KERNEL_S * (float)rate_hz);
    const int phases = resampler->phases = PPG_KERNEL_POINTS / taps - 1;
    for (int i = 0; i <= phases; i++)
        fill_row(&resampler->kernel[i * taps], taps, (float)i / (float)phases, (float)rate_hz);
    schedule(resampler);
}

/* The next output stays in its place, and those after it follow the new rate. */
bool ppg_resampler_correct(ppg_resampler *resampler, double rate_hz)
{
    const double ratio = rate_hz / PPG_RATE_HZ;
    if (!(fabs(ratio / resampler->first_ratio - 1) <= PPG_MOST_RATE_CHANGE)) return false;
    resampler->shift += (double)(resampler->outputs + 1) * (resampler->ratio - ratio);
    resampler->ratio = ratio;
    return true;
}

static bool in_gap(const ppg_resampler *resampler)
{
    return resampler->missing_run > resampler->longest_bridge;
}

static void note_missing(ppg_resampler *resampler)
{
    if (!in_gap(resampler)) resampler->missing_run++;
    if (in_gap(resampler)) {
        resampler->gap_outputs = PPG_RESAMPLER_DELAY + 1;
        resampler->saw_gap = true;
    }
}

static void note_step(ppg_resampler *resampler, float step)
{
    const float faded = resampler->usual_step > FADED ? resampler->usual_step * resampler->fading : 0;
    /* It takes two large steps, so that one real jump does not let later wild samples pass. */
    resampler->usual_step = ppg_max(faded, ppg_min(step, resampler->last_step));
    if (step == 0) return;
    resampler->smallest_step = ppg_min(resampler->smallest_step, step);
    resampler->last_step = step;
}

/* Joins a sample of that age to the one before. A straight line bridges any that are missing. */
static void join(ppg_resampler *resampler, double sample, int age)
{
    if (resampler->started && !in_gap(resampler)) {
        const float change = (float)(sample - resampler->last_sample);
        float each = change;
        if (resampler->missing_run > 0) each /= (float)(resampler->missing_run + 1);
        for (int i = 0; i <= resampler->missing_run; i++)
            ppg_ring_set(&resampler->differences, age + i, each);
        resampler->moved += change;
        note_step(resampler, fabsf(change));
    }
    resampler->last_sample = sample;
    resampler->started = true;
    resampler->missing_run = 0;
}

/* The suspect was a real jump if the signal stays away, and wild if it comes straight back. */
static void settle_suspect(ppg_resampler *resampler, double next)
{
    const double jump = fabs(resampler->suspect - resampler->last_sample);
    if (fabs(next - resampler->last_sample) > COMES_BACK_WITHIN * jump)
        join(resampler, resampler->suspect, resampler->suspect_run);
    else
        for (int i = 0; i < resampler->suspect_run; i++) note_missing(resampler);
    resampler->suspect_run = 0;
}

static bool is_suspect(const ppg_resampler *resampler, double sample)
{
    const float step = fabsf((float)(sample - resampler->last_sample));
    return step > WILD_STEP * resampler->usual_step && resampler->started && !in_gap(resampler);
}

bool ppg_resampler_push(ppg_resampler *resampler, double sample)
{
    resampler->inputs++;
    ppg_ring_push(&resampler->differences, 0);
    if (resampler->suspect_run > 0) {
        if (sample == resampler->suspect && resampler->suspect_run < LONGEST_WILD_RUN) {
            resampler->suspect_run++;
            return false;
        }
        settle_suspect(resampler, sample);
    }
    if (!(fabs(sample) < LARGEST_SAMPLE)) {
        note_missing(resampler);
        return false;
    }
    if (is_suspect(resampler, sample)) {
        resampler->suspect = sample;
        resampler->suspect_run = 1;
        return false;
    }
    join(resampler, sample, 0);
    return true;
}

/* The weights lie `part` of the way from one row of the kernel to the next. */
static float weighted_sum(const float *values, const float *row, const float *next, float part,
                          int count)
{
    float sum = 0;
    PPG_SUMS(sum)
    for (int i = 0; i < count; i++) sum += values[i] * (row[i] + part * (next[i] - row[i]));
    return sum;
}

/* The filtered signal at the next output's time, relative to the newest input. */
static float filter(const ppg_resampler *resampler)
{
    const ppg_ring *ring = &resampler->differences;
    const int taps = resampler->taps, oldest = (int)((ring->count - (uint32_t)taps) % PPG_RING_SIZE);
    const int before_wrap = taps < PPG_RING_SIZE - oldest ? taps : PPG_RING_SIZE - oldest;
    const float position = resampler->lead * (float)resampler->phases;
    const int phase = (int)position < resampler->phases ? (int)position : resampler->phases - 1;
    const float *row = &resampler->kernel[phase * taps], part = position - (float)phase;
    const float sum = weighted_sum(&ring->values[oldest], row, row + taps, part, before_wrap);
    if (before_wrap == taps) return sum;
    row += before_wrap;
    return sum + weighted_sum(ring->values, row, row + taps, part, taps - before_wrap);
}

float ppg_resampler_pull(ppg_resampler *resampler)
{
    const float lag = resampler->gap_outputs > 1 ? 0 : filter(resampler);
    float change = resampler->moved + lag - resampler->lag;
    if (resampler->gap_outputs > 0) {
        change = NAN;
        if (!in_gap(resampler)) resampler->gap_outputs--;
    }
    resampler->lag = lag;
    resampler->moved = 0;
    resampler->outputs++;
    schedule(resampler);
    return change;
}
