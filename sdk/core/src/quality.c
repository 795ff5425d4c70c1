/* Features that tell whether the beats are a pulse at all, and that describe their shape. */
#include <math.h>

#include "statistics.h"
#include "vectors.h"
#include "window.h"

enum { SINE_SPAN = 4 * PPG_RATE_HZ };
#define SLOWEST_SINE_S 3.4f /* a longer interval is a pause, and no period */

/* For any sine, the samples a fixed lag either side sum to a fixed multiple of the middle one.
 * At a quarter period the even harmonics, which every real pulse has, break that the most. */
static float overtone_share(const ppg_ring *pulse, float interval_s)
{
    const float period_s = interval_s > 0 && interval_s < SLOWEST_SINE_S ? interval_s : 1;
    const int lag = (int)(period_s * PPG_RATE_HZ / 4 + 0.5f);
    float recent[SINE_SPAN], middle = 0, sides = 0, both = 0;
    for (int age = 0; age < SINE_SPAN; age++) recent[age] = ppg_ring_at(pulse, age);
    PPG_SUMS(middle, sides, both)
    for (int age = lag; age < SINE_SPAN - lag; age++) {
        const float centre = recent[age], pair = recent[age - lag] + recent[age + lag];
        middle += centre * centre;
        sides += pair * pair;
        both += centre * pair;
    }
    middle += PPG_TINY;
    return ppg_max(0, sides / middle - (both / middle) * (both / middle)) / 4;
}

void ppg_describe_newest_beats(const ppg_beats *beats, float converter_step, ppg_summary *summary)
{
    const ppg_beat *newest = ppg_beats_at(beats, 0), *previous = ppg_beats_at(beats, 1);
    summary->since_beat_s = (float)(beats->level.count - newest->confirmed) / PPG_RATE_HZ;
    summary->in_pause = ppg_beats_in_pause(beats);
    summary->levels = 0;
    if (beats->count < 2) return;
    summary->last_correlation =
        beats->count > 2 ? (newest->correlation + previous->correlation) / 2 : newest->correlation;
    summary->rise_s = (newest->upstroke_age - newest->peak_age) / PPG_RATE_HZ;
    summary->levels = ppg_max(newest->amplitude, previous->amplitude) / converter_step;
    summary->overtone_share = overtone_share(&beats->pulse, newest->interval_s);
}

void ppg_describe_quality(const ppg_window *window, ppg_summary *summary)
{
    const int count = window->count;
    float correlation = 0, rise = 0, width = 0;
    int recent = 0;
    if (count == 0) return;

    for (int i = 0; i < count; i++) {
        const ppg_beat *beat = window->beats[i];
        correlation += beat->correlation / (float)count;
        rise += (beat->upstroke_age - beat->peak_age) / (float)count;
        width += beat->width / (float)count;
        if (window->age_s[i] < PPG_ACQUIRE_S) {
            summary->correlation += beat->correlation;
            recent++;
        }
    }
    if (recent > 0) summary->correlation /= (float)recent;

    const float amplitude = ppg_mean(window->amplitude, count) + PPG_TINY;
    float *features = summary->cues;
    features[FEATURE_AMPLITUDE_SPREAD] =
        ppg_compress(ppg_deviation(window->amplitude, count) / amplitude, 0.05f);
    features[FEATURE_CORRELATION] = ppg_compress(1 - correlation, 0.02f);
    features[FEATURE_RISE] = (rise - 6) / 3;
    features[FEATURE_WIDTH] = ppg_clamp(6 * (width - 0.7f), 3);
}

void ppg_describe_shape(const ppg_window *window, const ppg_beats *beats, float scale,
                        ppg_summary *summary)
{
    float *shape = summary->shape;
    if (window->count == 0 || beats->contour_weight == 0) return;
    *shape++ = logf(ppg_mean(window->amplitude, window->count) + PPG_TINY) - logf(scale);
    *shape++ = summary->cues[FEATURE_INTERVAL];
    *shape++ = summary->cues[FEATURE_RISE];
    *shape++ = summary->cues[FEATURE_WIDTH];
    for (int i = 0; i < PPG_CONTOUR_POINTS; i++) *shape++ = beats->contour[i];
}
