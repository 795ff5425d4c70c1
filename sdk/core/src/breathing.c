/* Spectra of the four beat-by-beat series that breathing modulates. */
#include <math.h>

#include "statistics.h"
#include "vectors.h"
#include "window.h"

enum { BASELINE, AMPLITUDE, INTERVAL, WIDTH, SERIES };
enum { SHARE = 0, DEPTH = SERIES, AT_HALF = 2 * SERIES, AT_DOUBLE, RATE_OVER_PULSE_RATE, RATE };
enum { LANES = 8 }; /* the beats are padded with zeros to whole vectors */

/* Each beat's phase at the rate in hand, and by how much it turns from one rate to the next. */
typedef struct {
    float cosine[PPG_KEPT_BEATS], sine[PPG_KEPT_BEATS];
    float turn_cosine[PPG_KEPT_BEATS], turn_sine[PPG_KEPT_BEATS];
} phasors;

/* Removes the trend, and limits outliers so that one ectopic beat does not flood the spectrum. */
static void detrend_and_limit(float *series, const float *age_s, int count)
{
    float sizes[PPG_KEPT_BEATS] = {0};
    const float middle_s = ppg_mean(age_s, count);
    float along = 0, spread = 0;
    PPG_SUMS(along, spread)
    for (int i = 0; i < count; i++) {
        along += (age_s[i] - middle_s) * (series[i] - series[0]);
        spread += (age_s[i] - middle_s) * (age_s[i] - middle_s);
    }
    const float slope = along / spread;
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
        series[WIDTH][i] = window->beats[i]->width;
    }
    for (int s = 0; s < SERIES; s++) detrend_and_limit(series[s], window->age_s, window->count);
}

static void start_phasor(phasors *all, int i, float age_s)
{
    const float angle = 2 * PPG_PI / 60 * age_s;
    float cosine = all->turn_cosine[i] = cosf(angle), sine = all->turn_sine[i] = sinf(angle);
    for (int rate_bpm = 1; rate_bpm < PPG_MIN_BREATH_BPM; rate_bpm *= 2) {
        const float doubled_cosine = cosine * cosine - sine * sine;
        sine *= 2 * cosine;
        cosine = doubled_cosine;
    }
    all->cosine[i] = cosine;
    all->sine[i] = sine;
}

/* The squared size of each series' Fourier sum, at each rate. */
PPG_WIDE static void transform(float series[SERIES][PPG_KEPT_BEATS], phasors *all, int count,
                               float breathing[][PPG_BREATH_CHANNELS])
{
    for (int bin = 0; bin < PPG_BREATH_BINS; bin++) {
        float re0 = 0, re1 = 0, re2 = 0, re3 = 0, im0 = 0, im1 = 0, im2 = 0, im3 = 0;
        PPG_SUMS(re0, re1, re2, re3, im0, im1, im2, im3)
        for (int i = 0; i < count; i++) {
            const float cosine = all->cosine[i], sine = all->sine[i];
            re0 += series[0][i] * cosine, im0 += series[0][i] * sine;
            re1 += series[1][i] * cosine, im1 += series[1][i] * sine;
            re2 += series[2][i] * cosine, im2 += series[2][i] * sine;
            re3 += series[3][i] * cosine, im3 += series[3][i] * sine;
            all->cosine[i] = cosine * all->turn_cosine[i] - sine * all->turn_sine[i];
            all->sine[i] = cosine * all->turn_sine[i] + sine * all->turn_cosine[i];
        }
        breathing[bin][0] = re0 * re0 + im0 * im0;
        breathing[bin][1] = re1 * re1 + im1 * im1;
        breathing[bin][2] = re2 * re2 + im2 * im2;
        breathing[bin][3] = re3 * re3 + im3 * im3;
    }
}

static float share_at(const ppg_summary *summary, int rate_bpm)
{
    const int bin = rate_bpm - PPG_MIN_BREATH_BPM;
    if (bin < 0 || bin >= PPG_BREATH_BINS) return 0;
    const float *shares = &summary->breathing[bin][SHARE];
    return (shares[BASELINE] + shares[AMPLITUDE] + shares[INTERVAL] + shares[WIDTH]) / SERIES;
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
        channels[RATE_OVER_PULSE_RATE] = ppg_min(3, 4 * (float)rate_bpm * interval_s / 60);
        channels[RATE] = 12 / (float)rate_bpm;
        summary->cues[FEATURE_SINUS_ARRHYTHMIA] =
            ppg_max(summary->cues[FEATURE_SINUS_ARRHYTHMIA], channels[SHARE + INTERVAL]);
    }
}

/* A Fourier sum at the beats' own times, so uneven and missing beats need no interpolation. */
void ppg_describe_breathing(const ppg_window *window, ppg_summary *summary)
{
    float series[SERIES][PPG_KEPT_BEATS], power[SERIES] = {0}, weights = 0;
    phasors all;
    int count = window->count;
    if (count < 4) return;
    extract(window, series);

    const float newest_s = window->age_s[count - 1], span_s = window->age_s[0] - newest_s;
    for (int i = 0; i < count; i++) {
        const float place = 2 * (window->age_s[i] - newest_s) / span_s - 1;
        const float weight = 1 - 0.8f * place * place;
        weights += weight;
        for (int s = 0; s < SERIES; s++) {
            power[s] += weight * series[s][i] * series[s][i];
            series[s][i] *= weight;
        }
        start_phasor(&all, i, window->age_s[i]);
    }
    for (; count % LANES; count++) {
        for (int s = 0; s < SERIES; s++) series[s][count] = 0;
        start_phasor(&all, count, 0);
    }
    transform(series, &all, count, summary->breathing);

    float full[SERIES], deepest[SERIES] = {0};
    /* Modulation under 0.05% is rounding, and is kept from looking like a full spectrum. */
    for (int s = 0; s < SERIES; s++) full[s] = sqrtf(2 * power[s] / weights) + 5e-4f;
    for (int bin = 0; bin < PPG_BREATH_BINS; bin++)
        for (int s = 0; s < SERIES; s++) {
            const float depth = sqrtf(summary->breathing[bin][s]) * (2 / weights);
            deepest[s] = ppg_max(deepest[s], depth);
            summary->breathing[bin][SHARE + s] = ppg_min(3, 3 * depth / full[s]);
            summary->breathing[bin][DEPTH + s] = ppg_min(3, 5 * sqrtf(depth));
        }
    summary->breath_depth = ppg_ranked(deepest, SERIES, SERIES - 1);
    add_context(window, summary);
}
