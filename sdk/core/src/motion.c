/* Time is cut into slots of 40 ms, and a slot holds the mean of the rows that fall in it. */
#include "motion.h"

#include <math.h>
#include <string.h>

#include "core.h"
#include "statistics.h"

enum {
    SLOTS = PPG_MOTION_SPAN + 1,
    LONGEST_BRIDGE = 3,                 /* slots from one row to the next; slower rows alias a stride */
    MOST_MISSING = PPG_FRAME_RATE_HZ,   /* slots */
    LEVEL_SPAN = 2 * PPG_FRAME_RATE_HZ, /* slots: a whole swing of the arm */
};

#define LARGEST_G 1e6   /* anything more is missing, and must not overflow a square */
#define MOST_MEAN_G 5.0f /* a sprinter's wrist stays under this, and gravity in other units is over */

struct ppg_motion {
    float slots[SLOTS][PPG_AXES]; /* a ring, with NaN in holes */
    uint64_t end;                 /* one past the newest slot that has a row; 0 until there is one */
    int rows;                     /* in that slot */
};

typedef char motion_fits_its_stated_size[sizeof(ppg_motion) <= PPG_MOTION_BYTES ? 1 : -1];

ppg_motion *ppg_motion_init(void *memory, size_t bytes)
{
    ppg_motion *motion = memory;
    if (!memory || bytes < sizeof *motion || (uintptr_t)memory % sizeof(double)) return NULL;
    memset(motion, 0, sizeof *motion);
    return motion;
}

/* One past the slot of an input sample, which is counted from 0. */
static uint64_t end_of(const ppg_core *core, uint64_t sample)
{
    return ppg_resampler_slot(ppg_core_resampler(core), sample, PPG_FRAME_RATE_HZ) + 1;
}

static void start_slot(ppg_motion *motion, uint64_t end, const double *row)
{
    const uint64_t steps = end - motion->end;
    const bool bridged = motion->end > 0 && steps <= LONGEST_BRIDGE;
    for (int axis = 0; axis < PPG_AXES; axis++) {
        const float value = (float)row[axis];
        const float before = bridged ? motion->slots[(motion->end - 1) % SLOTS][axis] : NAN;
        for (uint64_t age = 1; age < steps && age < SLOTS; age++)
            motion->slots[(end - 1 - age) % SLOTS][axis] =
                value + (before - value) * (float)age / (float)steps;
        motion->slots[(end - 1) % SLOTS][axis] = value;
    }
    motion->end = end;
    motion->rows = 1;
}

static void add_to_slot(ppg_motion *motion, const double *row)
{
    float *mean = motion->slots[(motion->end - 1) % SLOTS];
    motion->rows++;
    for (int axis = 0; axis < PPG_AXES; axis++)
        mean[axis] += ((float)row[axis] - mean[axis]) / (float)motion->rows;
}

void ppg_motion_push(ppg_motion *motion, const ppg_core *core, const double *xyz, size_t count)
{
    const uint64_t taken = ppg_core_resampler(core)->inputs;
    if (count > taken) return;
    for (size_t i = 0; i < count; i++) {
        const double *row = xyz + PPG_AXES * i;
        if (!(fabs(row[0]) + fabs(row[1]) + fabs(row[2]) < LARGEST_G)) continue;
        const uint64_t end = end_of(core, taken - count + i);
        if (end > motion->end) start_slot(motion, end, row);
        else add_to_slot(motion, row);
    }
}

/* The slots up to the core's newest sample, oldest first. Returns how many of them are known. */
static int newest_slots(const ppg_motion *motion, const ppg_core *core, float values[PPG_AXES][SLOTS])
{
    const uint64_t taken = ppg_core_resampler(core)->inputs, now = taken ? end_of(core, taken - 1) : 0;
    unsigned place = (unsigned)(now % SLOTS);
    int known = 0;
    for (int i = 0; i < SLOTS; i++) {
        const uint64_t age = (uint64_t)(SLOTS - 1 - i);
        const bool kept = age < now && now - age <= motion->end;
        for (int axis = 0; axis < PPG_AXES; axis++)
            values[axis][i] = kept ? motion->slots[place][axis] : NAN;
        known += !isnan(values[0][i]);
        if (++place == SLOTS) place = 0;
    }
    return known;
}

float ppg_motion_g(const ppg_motion *motion, const ppg_core *core)
{
    float values[PPG_AXES][SLOTS], variance = 0, squared_mean = 0;
    bool stuck = true;
    if (motion->end == 0 || newest_slots(motion, core, values) < SLOTS - MOST_MISSING) return -1;
    for (int axis = 0; axis < PPG_AXES; axis++) {
        float recent[LEVEL_SPAN];
        int count = 0;
        for (int i = SLOTS - LEVEL_SPAN; i < SLOTS; i++)
            if (!isnan(values[axis][i])) recent[count++] = values[axis][i];
        for (int i = 1; i < count; i++) stuck &= recent[i] == recent[0];
        const float mean = ppg_mean(recent, count), deviation = ppg_deviation(recent, count);
        variance += deviation * deviation;
        squared_mean += mean * mean;
    }
    if (stuck || variance + squared_mean > MOST_MEAN_G * MOST_MEAN_G) return -1;
    return sqrtf(variance);
}

void ppg_motion_changes(const ppg_motion *motion, const ppg_core *core,
                        float changes[PPG_AXES][PPG_MOTION_SPAN])
{
    float values[PPG_AXES][SLOTS];
    newest_slots(motion, core, values);
    for (int axis = 0; axis < PPG_AXES; axis++)
        for (int i = 0; i < PPG_MOTION_SPAN; i++) {
            const float change = values[axis][i + 1] - values[axis][i];
            changes[axis][i] = isnan(change) ? 0 : change;
        }
}
