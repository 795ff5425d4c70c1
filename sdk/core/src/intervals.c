/* Pulse rate, variability, and the interval features that tell rhythms apart. */
#include <math.h>

#include "statistics.h"
#include "window.h"

#define TRANSIT_S 0.4f /* from a heartbeat to its upstroke in this core */
#define RATE_SPAN_S (PPG_RATE_WINDOW_S - TRANSIT_S)
#define PAUSE_S 1.5f  /* leaving out an interval this long can move the rate by 10 bpm */
#define OVERDUE 1.25f /* of the mean interval; finding an upstroke takes some of that */

/* The rate is that of the intervals that lie within its span. A pause would then be left out for as
 * long as it lasts, at each end of the span, so any part of one counts. */
static void describe_rate(const ppg_window *window, ppg_summary *summary)
{
    float whole_s = 0, beats = 0;
    for (int i = 0; i < window->count; i++) {
        const float interval_s = window->interval_s[i], inside_s = RATE_SPAN_S - window->age_s[i];
        summary->cover_s += interval_s;
        summary->longest_s = ppg_max(summary->longest_s, interval_s);
        if (inside_s >= interval_s) {
            whole_s += interval_s;
            summary->rate_intervals++;
        } else if (inside_s > 0 && interval_s > PAUSE_S) {
            summary->rate_cover_s = inside_s;
            beats = inside_s / interval_s;
        }
    }
    summary->cues[FEATURE_COVERAGE] = summary->cover_s / 15 - 1;
    if (summary->rate_intervals == 0) return;

    const float mean_s = whole_s / (float)summary->rate_intervals;
    float newest_s = window->pending_s;
    if (newest_s == 0 && window->waited_s > ppg_max(PAUSE_S, OVERDUE * mean_s))
        newest_s = window->waited_s; /* a pause that has not ended is at least this long */
    summary->cues[FEATURE_RECENT_INTERVAL] = 2 * logf(mean_s / 0.75f);
    summary->rate_cover_s += whole_s + newest_s;
    beats += (float)(summary->rate_intervals + (newest_s > 0));
    summary->pulse_rate_bpm = 60 * beats / summary->rate_cover_s;
}

static void describe_changes(const ppg_window *window, float typical_s, ppg_summary *summary)
{
    float changes_s[PPG_KEPT_BEATS] = {0}, squares = 0;
    int count = 0, over_50_ms = 0, irregular = 0;
    for (int i = 1; i < window->count; i++) {
        if (!window->follows[i]) continue;
        const float change_s = fabsf(window->interval_s[i] - window->interval_s[i - 1]);
        changes_s[count++] = change_s;
        squares += change_s * change_s;
        over_50_ms += change_s > 0.05f;
        irregular += change_s > 0.08f * typical_s;
    }
    if (count == 0) return;
    const float rms_s = sqrtf(squares / (float)count);
    summary->rmssd_ms = 1000 * rms_s;
    summary->pnn50_percent = 100 * (float)over_50_ms / (float)count;
    summary->cues[FEATURE_RMS_CHANGE] = ppg_compress(rms_s / typical_s, 0.03f);
    summary->cues[FEATURE_TYPICAL_CHANGE] =
        ppg_compress(ppg_median(changes_s, count) / typical_s, 0.03f);
    summary->cues[FEATURE_IRREGULAR_SHARE] = 2 * (float)irregular / (float)count;
}

/* The largest ratio by which three beats are all slower, or all faster, than the next three.
 * The sinus node changes its rate gradually, so a large one marks a run that is not sinus. */
static float rate_jump(const ppg_window *window)
{
    float jump = 1;
    for (int i = 0, run = 0; i < window->count; i++) {
        run = window->follows[i] ? run + 1 : 1;
        if (run < 6) continue;
        const float *a = &window->interval_s[i - 5], *b = a + 3;
        const float a_low = ppg_min(a[0], ppg_min(a[1], a[2]));
        const float a_high = ppg_max(a[0], ppg_max(a[1], a[2]));
        const float b_low = ppg_min(b[0], ppg_min(b[1], b[2]));
        const float b_high = ppg_max(b[0], ppg_max(b[1], b[2]));
        jump = ppg_max(jump, ppg_max(a_low / b_high, b_low / a_high));
    }
    return jump;
}

void ppg_describe_intervals(const ppg_window *window, ppg_summary *summary)
{
    const float *intervals_s = window->interval_s;
    const int count = window->count;
    float *features = summary->cues;
    describe_rate(window, summary);
    summary->rate_jump = rate_jump(window);
    if (count < 3) return;

    const float typical_s = ppg_median(intervals_s, count);
    const float spread_s = ppg_deviation(intervals_s, count);
    /* Under 2% of spread, correlations describe only timing noise. */
    const float significance = spread_s / (spread_s + 0.02f * typical_s);
    float shortest_s = typical_s, longest_s = typical_s;
    for (int i = 0; i < count; i++) {
        shortest_s = ppg_min(shortest_s, intervals_s[i]);
        longest_s = ppg_max(longest_s, intervals_s[i]);
    }
    describe_changes(window, typical_s, summary);
    summary->sdnn_ms = 1000 * spread_s;
    features[FEATURE_INTERVAL] = 2 * logf(typical_s / 0.75f);
    features[FEATURE_SPREAD] = ppg_compress(spread_s / typical_s, 0.03f);
    features[FEATURE_SHORTEST] = ppg_compress(1 - shortest_s / typical_s, 0.05f);
    features[FEATURE_LONGEST] = ppg_compress(longest_s / typical_s - 1, 0.05f);
    features[FEATURE_JUMP] = 3 * logf(summary->rate_jump);
    features[FEATURE_AUTOCORRELATION_1] =
        2 * significance * ppg_correlation(intervals_s, intervals_s + 1, count - 1);
    features[FEATURE_AUTOCORRELATION_2] =
        2 * significance * ppg_correlation(intervals_s, intervals_s + 2, count - 2);
    features[FEATURE_INTERVAL_AMPLITUDE_CORRELATION] =
        2 * significance * ppg_correlation(intervals_s, window->amplitude, count);
}
