/* Red and infrared light with their levels, which the resampler does not keep.
 *
 * Time is cut into slots of 50 ms. A slot holds the mean of the samples that have both lights.
 */
#include <math.h>
#include <string.h>

#include "core.h"
#include "statistics.h"

enum {
    INFRARED = 0,
    RED = 1,
    LIGHTS = 2,
    SLOT_RATE_HZ = PPG_MIN_RATE_HZ, /* so that every sensor fills every slot */
    SLOTS = 256,                    /* long enough for the beats of a replay */
    FEWEST_SLOTS = 4                /* one beat at 250 bpm */
};

#define BRIGHTEST 1e15   /* anything more is missing, and must not overflow a square */
#define LEAST_KNOWN 0.7f /* of the slots of a stretch */

struct ppg_lights {
    float slots[SLOTS][LIGHTS]; /* a ring, with NaN in holes */
    uint64_t end;               /* one past the newest slot that has a sample */
    int samples;                /* in that slot */
};

typedef char lights_fit_their_stated_size[sizeof(ppg_lights) <= PPG_LIGHTS_BYTES ? 1 : -1];

ppg_lights *ppg_lights_init(void *memory, size_t bytes)
{
    ppg_lights *lights = memory;
    if (!memory || bytes < sizeof *lights || (uintptr_t)memory % sizeof(double)) return NULL;
    memset(lights, 0, sizeof *lights);
    return lights;
}

static void start_slot(ppg_lights *lights, uint64_t slot)
{
    for (uint64_t age = 1; age <= slot - lights->end && age < SLOTS; age++)
        lights->slots[(slot - age) % SLOTS][INFRARED] = NAN;
    memset(lights->slots[slot % SLOTS], 0, sizeof lights->slots[0]);
    lights->end = slot + 1;
    lights->samples = 0;
}

void ppg_lights_push(ppg_lights *lights, const ppg_core *core, const double *infrared,
                     const double *red, size_t count)
{
    const ppg_resampler *resampler = ppg_core_resampler(core);
    if (count > resampler->inputs) return;
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(infrared[i]) + fabs(red[i]) < BRIGHTEST)) continue;
        const uint64_t slot = ppg_resampler_slot(resampler, resampler->inputs - count + i, SLOT_RATE_HZ);
        if (slot >= lights->end) start_slot(lights, slot);
        float *mean = lights->slots[(lights->end - 1) % SLOTS];
        const float weight = 1 / (float)++lights->samples;
        mean[INFRARED] += weight * ((float)infrared[i] - mean[INFRARED]);
        mean[RED] += weight * ((float)red[i] - mean[RED]);
    }
}

/* Leaves the pulse alone, as a share of the level, and returns that level. Breathing and drift are
 * taken out as the straight line from the first value to the last. */
static float to_relative_swing(float *values, const float *places, int count)
{
    const float level = ppg_mean(values, count), first = values[0];
    const float slope = (values[count - 1] - first) / (places[count - 1] - places[0]);
    for (int i = 0; i < count; i++) {
        const float swing = values[i] - first - slope * (places[i] - places[0]);
        values[i] = level == 0 ? 0 : ppg_clamp(swing / level, 100);
    }
    return level;
}

ppg_light_pulse ppg_lights_compare(const ppg_lights *lights, double from_s, double to_s)
{
    ppg_light_pulse pulse = {0};
    float infrared[SLOTS], red[SLOTS], places[SLOTS], lowest = 0, highest = 0;
    if (!(from_s >= 0 && from_s < to_s && to_s * SLOT_RATE_HZ < (double)lights->end)) return pulse;
    const uint64_t first = (uint64_t)(from_s * SLOT_RATE_HZ), last = (uint64_t)(to_s * SLOT_RATE_HZ);
    if (lights->end - first > SLOTS) return pulse;

    int count = 0;
    for (uint64_t slot = first; slot <= last; slot++) {
        const float *both = lights->slots[slot % SLOTS];
        if (isnan(both[INFRARED])) continue;
        infrared[count] = both[INFRARED];
        red[count] = both[RED];
        places[count++] = (float)(slot - first);
    }
    if (count < FEWEST_SLOTS || (float)count < LEAST_KNOWN * (float)(last - first + 1)) return pulse;

    const float level = to_relative_swing(infrared, places, count);
    to_relative_swing(red, places, count);
    for (int i = 0; i < count; i++) {
        lowest = ppg_min(lowest, infrared[i]);
        highest = ppg_max(highest, infrared[i]);
    }
    pulse.perfusion = highest - lowest;
    pulse.swing = pulse.perfusion * fabsf(level);
    pulse.ratio = ppg_deviation(red, count) / (ppg_deviation(infrared, count) + PPG_TINY);
    for (int i = 0; i < count; i++) { /* the correlation is made for swings of about 1 */
        infrared[i] /= pulse.perfusion + PPG_TINY;
        red[i] = ppg_clamp(red[i] / (pulse.perfusion + PPG_TINY), 100);
    }
    pulse.correlation = ppg_correlation(infrared, red, count);
    return pulse;
}
