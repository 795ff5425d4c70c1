#include "beats.h"

#include <math.h>
#include <string.h>

#include "ppg.h"
#include "statistics.h"

/* Spans, in samples of 20 ms. */
enum {
    REFRACTORY = 10,        /* no two beats are closer than at 300 bpm */
    CONFIRM_AFTER = 15,     /* the systolic peak has passed this long after the upstroke */
    DIASTOLIC_SPAN = 24,    /* a diastolic wave rises within this of the upstroke */
    DETECTION_LAG = 4,      /* of the slope and the pulse band behind the level */
    FOOT_SEARCH = 12,       /* the foot lies within this before the upstroke */
    SHAPE_LEAD = 10,        /* a beat's shape is taken from this long before its upstroke */
    NEWEST_PEAK = 2,        /* a peak needs its neighbours to be timed */
    OVERDUE_FROM = 75,      /* no beat is overdue sooner */
    SLOWEST_INTERVAL = 165, /* just under 20 bpm; a longer one counts only as a pause */
    LONGEST_PAUSE = 600,    /* a little more than a lock waits */
    LONG_AGO = 10000        /* counters stop here, so that they never overflow */
};

/* Ratios of one upstroke's steepness to another's. */
#define WEAKEST_BEAT 0.25f           /* against recent beats; anything less is noise */
#define WEAKEST_EARLY_BEAT 0.3f      /* against the beat before, within DIASTOLIC_SPAN of it */
#define STEEPEST_DIASTOLIC_WAVE 0.7f /* against its own beat; anything more is a beat */
#define DIASTOLIC_MARGIN 1.6f        /* by which an early beat must pass the usual diastolic wave */
#define WEAK_BEAT 0.6f               /* against its neighbour; an early one below this may be false */
#define WEAK_MISSHAPEN_BEAT 2.5f     /* the same, for one that is also misshapen */
#define STEEPEST_RECOVERY 0.75f       /* against the stronger of recent beats */
#define FAINTEST_AFTER_PAUSE 0.05f   /* against recent beats, even if it has their shape */

#define MISSHAPEN_BELOW 0.85f /* of correlation with the beat before */
#define CONTOUR_MEMORY_S 12.0f

void ppg_beats_init(ppg_beats *beats, float steepness)
{
    memset(beats, 0, sizeof *beats);
    for (int i = 0; i < PPG_RECENT_BEATS; i++) {
        beats->steepnesses[i] = steepness;
        beats->diastolic_ratios[i] = i < 3 ? 0 : STEEPEST_DIASTOLIC_WAVE;
    }
    beats->since_upstroke = DIASTOLIC_SPAN + 1;
}

static float detection_slope(const ppg_beats *beats, int age)
{
    return ppg_ring_at(&beats->pulse, age) - ppg_ring_at(&beats->pulse, age + PPG_SLOPE_SPAN);
}

/* This filter and the next are symmetric in time, so they move no peak. */
static float smooth_level(const ppg_beats *beats, int age)
{
    return 0.5f * ppg_ring_at(&beats->level, age) +
           0.25f * (ppg_ring_at(&beats->level, age - 1) + ppg_ring_at(&beats->level, age + 1));
}

static float level_slope(const ppg_beats *beats, int age)
{
    return ppg_ring_at(&beats->level, age - 2) - ppg_ring_at(&beats->level, age + 2);
}

typedef float curve(const ppg_beats *beats, int age);

/* The age of the top of the parabola through a sample and its neighbours. */
static float interpolated_top(curve *at, const ppg_beats *beats, int age)
{
    const float newer = at(beats, age - 1), older = at(beats, age + 1);
    const float bend = 2 * at(beats, age) - newer - older;
    if (bend <= PPG_TINY) return (float)age;
    return (float)age + ppg_clamp(0.5f * (older - newer) / bend, 0.5f);
}

static int find_upstroke(const ppg_beats *beats)
{
    const int expected = beats->since_upstroke + DETECTION_LAG;
    int best = expected;
    for (int age = expected - 3; age <= expected + 3; age++)
        if (level_slope(beats, age) > level_slope(beats, best)) best = age;
    return best;
}

/* The highest point before the pulse has clearly begun to fall. */
static int find_peak(const ppg_beats *beats, int upstroke, float foot)
{
    int best = upstroke;
    for (int age = upstroke - 1; age >= NEWEST_PEAK; age--) {
        const float height = smooth_level(beats, age), top = smooth_level(beats, best);
        if (height > top) best = age;
        else if (top - height > 0.05f * (top - foot)) break;
    }
    return best;
}

/* Stores this beat's shape, and returns its correlation with the previous beat's. The shape stops
 * short of the next beat, so an irregular pulse still correlates well. */
static float compare_shape(ppg_beats *beats, float upstroke_age)
{
    float shape[PPG_SHAPE_POINTS] = {0};
    const int whole = (int)upstroke_age;
    const float part = upstroke_age - (float)whole;
    for (int i = 0; i < PPG_SHAPE_POINTS && whole + SHAPE_LEAD - i >= 2; i++) {
        const int age = whole + SHAPE_LEAD - i;
        shape[i] = (1 - part) * level_slope(beats, age) + part * level_slope(beats, age + 1);
    }
    const float correlation =
        ppg_correlation(shape, beats->shapes[(beats->count + 1) % 2], PPG_SHAPE_POINTS);
    memcpy(beats->shapes[beats->count % 2], shape, sizeof shape);
    return correlation;
}

static float newest_steepness(const ppg_beats *beats)
{
    return beats->steepnesses[(beats->count - 1) % PPG_RECENT_BEATS];
}

static float typical_steepness(const ppg_beats *beats)
{
    return ppg_median(beats->steepnesses, PPG_RECENT_BEATS);
}

static int since_beat(const ppg_beats *beats)
{
    const uint32_t age = beats->level.count - ppg_beats_at(beats, 0)->confirmed;
    return age < LONG_AGO ? (int)age : LONG_AGO;
}

bool ppg_beats_in_pause(const ppg_beats *beats)
{
    const ppg_beat *newest = ppg_beats_at(beats, 0), *previous = ppg_beats_at(beats, 1);
    const int age = since_beat(beats);
    if (beats->count < 3 || age > LONGEST_PAUSE || age >= beats->since_gap) return false;
    return ppg_max(newest->correlation, previous->correlation) >= MISSHAPEN_BELOW &&
           newest_steepness(beats) >= WEAKEST_BEAT * typical_steepness(beats);
}

static float interval_s(const ppg_beats *beats, const ppg_beat *beat)
{
    if (beats->count == 0) return 0;
    const ppg_beat *previous = ppg_beats_at(beats, 0);
    const float age = (float)(beat->confirmed - previous->confirmed) + previous->upstroke_age;
    const float samples = age - beat->upstroke_age;
    if (age >= (float)beats->since_gap) return 0;
    /* If a faint beat ends the wait, the pulse had shrunk, and others like it were missed. */
    if (samples > OVERDUE_FROM && beats->steepness < WEAKEST_BEAT * typical_steepness(beats)) return 0;
    return samples <= SLOWEST_INTERVAL || ppg_beats_in_pause(beats) ? samples / PPG_RATE_HZ : 0;
}

/* The median of the intervals that end at `age` and before; 0 while there are too few. */
static float usual_interval_s(const ppg_beats *beats, uint32_t age)
{
    float intervals_s[PPG_RECENT_BEATS];
    int count = 0;
    for (uint32_t i = age; i < age + PPG_RECENT_BEATS && i < beats->count; i++)
        if (ppg_beats_at(beats, i)->interval_s > 0)
            intervals_s[count++] = ppg_beats_at(beats, i)->interval_s;
    return count >= 2 ? ppg_ranked(intervals_s, count, (count - 1) / 2) : 0;
}

static bool is_weak(const ppg_beat *beat, float steepness, float neighbour)
{
    if (beat->correlation < MISSHAPEN_BELOW) return steepness < neighbour * WEAK_MISSHAPEN_BEAT;
    /* A well-shaped bump that is too late for a diastolic wave is the weak beat of a pair. */
    if (beat->interval_s * PPG_RATE_HZ > DIASTOLIC_SPAN) return false;
    return steepness < neighbour * WEAK_BEAT;
}

/* A premature beat delays the next one. A weak or misshapen bump after which the next beat
 * comes on time was no beat. */
static void withdraw_false_beat(ppg_beats *beats, const ppg_beat *next)
{
    const float after_s = interval_s(beats, next);
    if (!beats->provisional || after_s == 0) return;
    if (!is_weak(ppg_beats_at(beats, 0), newest_steepness(beats), beats->steepness)) return;
    if (ppg_beats_at(beats, 0)->interval_s + after_s < 1.2f * usual_interval_s(beats, 1))
        beats->count--;
}

/* Adds the last beat to the mean pulse, now that the next has come and its fall is complete.
 * Both must be well shaped. */
static void update_contour(ppg_beats *beats, const ppg_beat *next)
{
    static const signed char after_peak[PPG_CONTOUR_POINTS] = {-8, -6, -4, -2, 3, 6, 9, 12, 16, 20};
    const ppg_beat *beat = ppg_beats_at(beats, 0);
    if (next->interval_s == 0 || next->interval_s * PPG_RATE_HZ > SLOWEST_INTERVAL) return;
    if (ppg_min(beat->correlation, next->correlation) < MISSHAPEN_BELOW) return;
    const float peak_age = (float)(next->confirmed - beat->confirmed) + beat->peak_age;
    const int whole = (int)peak_age;
    const float part = peak_age - (float)whole, top = smooth_level(beats, (int)(peak_age + 0.5f));
    beats->contour_weight = beats->contour_weight * (1 - next->interval_s / CONTOUR_MEMORY_S) + 1;
    for (int i = 0; i < PPG_CONTOUR_POINTS; i++) {
        const int age = whole > after_peak[i] ? whole - after_peak[i] : 1;
        const float level = (1 - part) * smooth_level(beats, age) + part * smooth_level(beats, age + 1);
        const float height = 1 + ppg_clamp((level - top) / (beat->amplitude + PPG_TINY), 2);
        beats->contour[i] += (height - beats->contour[i]) / beats->contour_weight;
    }
}

/* While a beat is overdue the threshold falls, in case the pulse has shrunk. What passes it only
 * for that reason must look like the beats before, or noise would fill a true pause with beats. */
static bool is_ripple_in_pause(const ppg_beats *beats, const ppg_beat *beat)
{
    const float share = beats->steepness / (typical_steepness(beats) + PPG_TINY);
    if (share >= WEAKEST_BEAT || !ppg_beats_in_pause(beats)) return false;
    return share < FAINTEST_AFTER_PAUSE || beat->correlation < MISSHAPEN_BELOW;
}

/* A high-passed pulse undershoots, and climbs back until the next beat lifts it further. */
static bool is_recovery(const ppg_beats *beats)
{
    return beats->steepness < STEEPEST_RECOVERY * ppg_ranked(beats->steepnesses, PPG_RECENT_BEATS, 5);
}

/* A rise in two stages is one beat. */
static bool shares_a_peak(const ppg_beats *beats, const ppg_beat *beat)
{
    if (beats->count == 0 || beats->provisional) return false;
    return (float)since_beat(beats) + ppg_beats_at(beats, 0)->peak_age - beat->peak_age < REFRACTORY;
}

/* The pending upstroke was no beat, so what follows it is no diastolic wave. Always false. */
static bool pass_over(ppg_beats *beats)
{
    beats->surely_systolic = false;
    beats->since_upstroke = since_beat(beats) + CONFIRM_AFTER;
    return false;
}

/* Measures the pending upstroke, and stores it as a beat. False if it was none, or met a gap. */
static bool confirm(ppg_beats *beats)
{
    const int upstroke = find_upstroke(beats);
    ppg_beat beat = {0};
    float foot = smooth_level(beats, upstroke), area = 0;
    beats->pending = false;
    if (beats->since_gap < upstroke + 3) return false;

    for (int age = upstroke + 1; age <= upstroke + FOOT_SEARCH; age++)
        foot = ppg_min(foot, smooth_level(beats, age));
    const int peak = find_peak(beats, upstroke, foot);
    if (peak == NEWEST_PEAK && is_recovery(beats)) return pass_over(beats);
    for (int age = 0; age < upstroke; age++) area += ppg_ring_at(&beats->level, age) - foot;

    beat.confirmed = beats->level.count;
    beat.upstroke_age = interpolated_top(level_slope, beats, upstroke);
    beat.peak_age = interpolated_top(smooth_level, beats, peak);
    if (shares_a_peak(beats, &beat)) return pass_over(beats);
    withdraw_false_beat(beats, &beat);
    beat.interval_s = interval_s(beats, &beat);
    beat.amplitude = ppg_max(smooth_level(beats, peak) - foot, 0.5f * beats->steepness);
    beat.baseline = beats->slow_sum / (float)beats->slow_count;
    beat.width = ppg_clamp(area / (float)upstroke / (beat.amplitude + PPG_TINY), 1);
    beat.correlation = compare_shape(beats, beat.upstroke_age);
    if (is_ripple_in_pause(beats, &beat)) return pass_over(beats);
    update_contour(beats, &beat);

    const bool early = beat.interval_s > 0 && beat.interval_s < 0.9f * usual_interval_s(beats, 0);
    beats->provisional = early && is_weak(&beat, beats->steepness, newest_steepness(beats));
    beats->slow_sum = 0;
    beats->slow_count = 0;
    beats->steepnesses[beats->count % PPG_RECENT_BEATS] = beats->steepness;
    beats->kept[beats->count++ % PPG_KEPT_BEATS] = beat;
    return true;
}

float ppg_beats_pending_s(const ppg_beats *beats)
{
    if (!beats->pending || beats->since_upstroke < 2) return 0;
    if (beats->count == 0 || beats->provisional) return 0;
    const float share = beats->steepness / (newest_steepness(beats) + PPG_TINY);
    if (share < WEAK_BEAT || share > WEAK_MISSHAPEN_BEAT) return 0;
    ppg_beat beat = {0};
    beat.confirmed = beats->level.count;
    beat.upstroke_age = interpolated_top(level_slope, beats, find_upstroke(beats));
    const float pending_s = interval_s(beats, &beat), usual_s = usual_interval_s(beats, 0);
    return pending_s > 0.6f * usual_s && pending_s < 1.6f * usual_s ? pending_s : 0;
}

/* How steep an upstroke must be to count. A diastolic wave follows every beat, and a weak premature
 * beat only some. So just after a beat, the threshold follows the wave that most recent beats had. */
static float threshold(const ppg_beats *beats)
{
    const float typical = typical_steepness(beats);
    if (beats->since_upstroke <= DIASTOLIC_SPAN) {
        const float usual = ppg_ranked(beats->diastolic_ratios, PPG_RECENT_BEATS, 3);
        const float share =
            ppg_min(STEEPEST_DIASTOLIC_WAVE, ppg_max(WEAKEST_EARLY_BEAT, DIASTOLIC_MARGIN * usual));
        return ppg_max(WEAKEST_BEAT * typical, share * ppg_min(beats->steepness, 1.5f * typical));
    }
    /* When a beat is overdue the pulse may have shrunk, so the threshold halves every 0.5 s. */
    const float last_s = beats->count ? ppg_beats_at(beats, 0)->interval_s : 0;
    const bool known = last_s > 0 && last_s * PPG_RATE_HZ <= SLOWEST_INTERVAL;
    const float due_within_s = known ? ppg_max((float)OVERDUE_FROM / PPG_RATE_HZ, 1.5f * last_s) : 3;
    const float overdue_s = (float)beats->since_upstroke / PPG_RATE_HZ - due_within_s;
    if (overdue_s <= 0) return WEAKEST_BEAT * typical;
    return WEAKEST_BEAT * typical * exp2f(-2 * overdue_s);
}

/* In a long diastole the high-pass swings back towards zero, which looks like a weak upstroke
 * although the signal itself does not rise. */
static bool is_rebound(const ppg_beats *beats, float steepness)
{
    const float typical = typical_steepness(beats);
    return beats->since_upstroke > DIASTOLIC_SPAN && steepness < 0.5f * typical &&
           level_slope(beats, DETECTION_LAG) < 0.45f * steepness;
}

/* Decides whether a local maximum of the slope is a new upstroke. If it is, the pending one is
 * confirmed at once, and the result is true if that gave a beat. */
static bool consider_upstroke(ppg_beats *beats, float steepness)
{
    bool confirmed = false;
    const float to_replace = beats->since_upstroke < REFRACTORY ? 1 : 2.5f;
    if (beats->pending && steepness > beats->steepness * to_replace) {
        beats->steepness = steepness; /* what came before was only a ripple on the way up */
        beats->since_upstroke = 0;
        return false;
    }
    if (beats->since_upstroke < REFRACTORY) return false;

    const float share = steepness / (beats->steepness + PPG_TINY);
    const bool may_be_diastolic =
        beats->since_upstroke <= DIASTOLIC_SPAN && share < STEEPEST_DIASTOLIC_WAVE;
    if (may_be_diastolic) beats->diastolic_ratio = ppg_max(beats->diastolic_ratio, share);
    if (steepness < ppg_max(threshold(beats), 1e-6f) || is_rebound(beats, steepness)) return false;

    if (beats->pending) confirmed = confirm(beats);
    if (beats->surely_systolic)
        beats->diastolic_ratios[beats->diastolic_count++ % PPG_RECENT_BEATS] = beats->diastolic_ratio;
    beats->surely_systolic = !may_be_diastolic;
    beats->steepness = steepness;
    beats->diastolic_ratio = 0;
    beats->since_upstroke = 0;
    beats->pending = true;
    return confirmed;
}

bool ppg_beats_feed(ppg_beats *beats, float level, float pulse, float slow, bool missing)
{
    ppg_ring_push(&beats->level, level);
    ppg_ring_push(&beats->pulse, pulse);
    if (beats->since_upstroke < LONG_AGO) beats->since_upstroke++;
    if (beats->since_gap < LONG_AGO) beats->since_gap++;
    if (missing) beats->since_gap = 0;
    if (beats->slow_count < LONG_AGO) {
        beats->slow_sum += slow;
        beats->slow_count++;
    }

    const float slope = detection_slope(beats, 1);
    const bool steepest =
        slope > 0 && slope > detection_slope(beats, 0) && slope >= detection_slope(beats, 2);
    if (steepest && consider_upstroke(beats, slope)) return true;
    return beats->pending && beats->since_upstroke >= CONFIRM_AFTER && confirm(beats);
}
