/* Spectra of the four beat-by-beat series that breathing modulates. */
#include <math.h>

#include "statistics.h"
#include "window.h"

enum { BASELINE, AMPLITUDE, INTERVAL, FULLNESS, SERIES };
enum { SHARE = 0, DEPTH = SERIES, AT_HALF = 2 * SERIES, AT_DOUBLE, OVER_PULSE, RATE };
enum { LANES = 64 }; /* the bins, padded for vector units */

/* Removes the trend, and limits outliers so that one ectopic beat does not flood the spectrum. */
static void condition(float *series, const float *age_s, int count)
{
    float sizes[PPG_KEPT_BEATS] = {0};
    const float slope = ppg_correlation(series, age_s, count) * ppg_deviation(series, count) /
                        ppg_deviation(age_s, count);
    for (int i = 0; i < count; i++) series[i] -= slope * age_s[i];
    const float centre = ppg_median(series, count);
    for (int i = 0; i < count; i++) sizes[i] = fabsf(series[i] - centre);
    const float limit = 3 * ppg_median(sizes, count);
    for (int i = 0; i < count; i++) series[i] = ppg_clamp(series[i] - centre, limit);
    const float mean = ppg_mean(series, count);
    for (int i = 0; i < count; i++) series[i] -= mean;
}

static void extract(const ppg_window *window, float series[SERIES][PPG_KEPT_BEATS])
{
    const float amplitude = ppg_mean(window->amplitude, window->count) + PPG_TINY;
    const float interval_s = ppg_mean(window->interval_s, window->count);
    for (int i = 0; i < window->count; i++) {
        series[BASELINE][i] = window->beats[i]->baseline / amplitude;
        series[AMPLITUDE][i] = window->amplitude[i] / amplitude;
        series[INTERVAL][i] = window->interval_s[i] / interval_s;
        series[FULLNESS][i] = window->beats[i]->fullness;
    }
    for (int s = 0; s < SERIES; s++) condition(series[s], window->age_s, window->count);
}

/* cos and sin of `angle` times each bin's rate, by doubling the filled part of the table. */
static void phasors(float angle, float *cosines, float *sines)
{
    float turn_cos = cosf(angle), turn_sin = sinf(angle);
    cosines[0] = cosf(PPG_MIN_BREATH_BPM * angle);
    sines[0] = sinf(PPG_MIN_BREATH_BPM * angle);
    for (int filled = 1; filled < LANES; filled *= 2) {
        for (int i = 0; i < filled; i++) {
            cosines[filled + i] = cosines[i] * turn_cos - sines[i] * turn_sin;
            sines[filled + i] = cosines[i] * turn_sin + sines[i] * turn_cos;
        }
        const float doubled_cos = turn_cos * turn_cos - turn_sin * turn_sin;
        turn_sin *= 2 * turn_cos;
        turn_cos = doubled_cos;
    }
}

static float share_at(const ppg_summary *summary, int rate_bpm)
{
    const int bin = rate_bpm - PPG_MIN_BREATH_BPM;
    return bin >= 0 && bin < PPG_BREATH_BINS ? ppg_mean(summary->breathing[bin], SERIES) : 0;
}

/* Tells each bin about its harmonics, and where it lies against the pulse that samples it. */
static void add_context(const ppg_window *window, ppg_summary *summary)
{
    const float interval_s = ppg_mean(window->interval_s, window->count);
    for (int bin = 0; bin < PPG_BREATH_BINS; bin++) {
        const int rate_bpm = bin + PPG_MIN_BREATH_BPM;
        float *channels = summary->breathing[bin];
        channels[AT_HALF] = share_at(summary, rate_bpm / 2);
        channels[AT_DOUBLE] = share_at(summary, rate_bpm * 2);
        channels[OVER_PULSE] = ppg_min(3, 4 * (float)rate_bpm * interval_s / 60);
        channels[RATE] = 12 / (float)rate_bpm;
        summary->cues[CUE_SINUS_ARRHYTHMIA] =
            ppg_max(summary->cues[CUE_SINUS_ARRHYTHMIA], channels[SHARE + INTERVAL]);
    }
}

/* A Fourier sum at the beats' own times, so uneven and missing beats need no interpolation. */
void ppg_describe_breathing(const ppg_window *window, ppg_summary *summary)
{
    float series[SERIES][PPG_KEPT_BEATS];
    float real[SERIES][LANES] = {{0}}, imaginary[SERIES][LANES] = {{0}};
    float power[SERIES] = {0}, weights = 0;
    if (window->count < 4) return;
    extract(window, series);

    const float newest_s = window->age_s[window->count - 1];
    const float span_s = window->age_s[0] - newest_s;
    for (int i = 0; i < window->count; i++) {
        float cosines[LANES], sines[LANES];
        const float place = 2 * (window->age_s[i] - newest_s) / span_s - 1;
        const float weight = 1 - 0.8f * place * place;
        phasors(2 * PPG_PI * window->age_s[i] / 60, cosines, sines);
        weights += weight;
        for (int s = 0; s < SERIES; s++) {
            const float value = weight * series[s][i];
            power[s] += value * series[s][i];
            for (int bin = 0; bin < LANES; bin++) {
                real[s][bin] += value * cosines[bin];
                imaginary[s][bin] += value * sines[bin];
            }
        }
    }
    for (int s = 0; s < SERIES; s++) {
        /* Modulation under 0.05% is rounding, and is kept from looking like a full spectrum. */
        const float full = sqrtf(2 * power[s] / weights) + 5e-4f;
        for (int bin = 0; bin < PPG_BREATH_BINS; bin++) {
            const float re = real[s][bin], im = imaginary[s][bin];
            const float depth = 2 * sqrtf(re * re + im * im) / weights;
            summary->breath_depth = ppg_max(summary->breath_depth, depth);
            summary->breathing[bin][SHARE + s] = ppg_min(3, 3 * depth / full);
            summary->breathing[bin][DEPTH + s] = ppg_min(3, 5 * sqrtf(depth));
        }
    }
    add_context(window, summary);
}
