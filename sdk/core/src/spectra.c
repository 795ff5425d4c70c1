/* The rate tracker's input: spectra of the last 8 s of the PPG and of the acceleration, at 25 Hz. */
#include <math.h>
#include <string.h>

#include "cancelling.h"
#include "core.h"
#include "motion.h"
#include "statistics.h"
#include "vectors.h"

/* The places in a row. "Levelled" is under a running gain, so that a burst hides only itself. */
enum {
    LEVELLED,
    LEVELLED_AT_HALF,
    LEVELLED_AT_DOUBLE,
    LEVELLED_AT_TRIPLE,
    LEVELLED_LAST_4_S,
    PLAIN,   /* with no gain and no emphasis, against its strongest rate */
    CLEANED, /* levelled, less what the acceleration explains */
    CLEANED_AT_DOUBLE,
    CLEANED_LAST_4_S,
    ACCELERATION, /* of all axes together, against its strongest rate */
    ACCELERATION_AT_HALF,
    ACCELERATION_AT_DOUBLE,
    MOTION, /* how hard the sensor moves; 0 with no accelerometer */
    BURST,  /* the newest signal's size against the window's */
    RATE,
    KNOWN_RATE
};

enum {
    SPAN = PPG_SPECTRUM_SPAN,
    FIRST_BIN = PPG_MIN_RATE_BPM / PPG_RATE_BIN_BPM,
    NARROW = 88, /* bins from 0 bpm that reach the fastest rate, in whole vectors */
    WIDE = 2 * NARROW,
    GAIN_REACH = PPG_FRAME_RATE_HZ /* to each side, which holds a beat at 30 bpm */
};

#define LIMIT 4.0f
#define LEAK 0.92f       /* a high-pass at 20 bpm */
#define EMPHASIS 0.8f    /* lifts the higher rates, to flatten the spectrum of motion and drift */
#define LEAST_LEVEL 0.3f /* of the window's median, so that a pause is not raised to a signal */
#define STILL_G 0.003f   /* a still accelerometer's spectrum is noise, and is kept small */

/* From differences to the high-passed signal and its emphasised form, which replaces them. */
static void emphasise(float *changes, float *plain, int count)
{
    const float drift = ppg_mean(changes, count);
    float level = 0;
    for (int i = 0; i < count; i++) {
        plain[i] = LEAK * level + changes[i] - drift + 1e-15f; /* never a slow subnormal number */
        changes[i] = plain[i] - EMPHASIS * level;
        level = plain[i];
    }
}

/* The PPG's differences, with the largest scaled to 1. False if it is flat. */
static bool read_changes(const ppg_core *core, float changes[SPAN])
{
    const ppg_ring *history = ppg_core_history(core);
    float largest = 0;
    for (int i = 0; i < SPAN; i++) {
        const int age = 2 * (SPAN - 1 - i);
        const float change = ppg_ring_at(history, age) + ppg_ring_at(history, age + 1);
        changes[i] = isnan(change) ? 0 : change;
        largest = ppg_max(largest, fabsf(changes[i]));
    }
    if (largest < 1e-36f) return false;
    for (int i = 0; i < SPAN; i++) changes[i] /= largest;
    return true;
}

/* Brings the wave's RMS to 1 throughout. Returns the newest second's RMS over the median. */
static float level_out(float wave[SPAN], float gains[SPAN])
{
    double energy[SPAN + 1];
    float each_second[PPG_ACQUIRE_S];
    energy[0] = 0;
    for (int i = 0; i < SPAN; i++) energy[i + 1] = energy[i] + (double)(wave[i] * wave[i]);
    for (int i = 0; i < SPAN; i++) {
        const int from = i > GAIN_REACH ? i - GAIN_REACH : 0;
        const int to = i + GAIN_REACH < SPAN ? i + GAIN_REACH + 1 : SPAN;
        gains[i] = (float)(energy[to] - energy[from]) / (float)(to - from);
    }
    for (int s = 0; s < PPG_ACQUIRE_S; s++) each_second[s] = gains[(s + 1) * PPG_FRAME_RATE_HZ - 1];
    const float usual = ppg_median(each_second, PPG_ACQUIRE_S) + PPG_TINY;
    for (int i = 0; i < SPAN; i++) {
        gains[i] = 1 / sqrtf(ppg_max(gains[i], LEAST_LEVEL * LEAST_LEVEL * usual));
        wave[i] = ppg_clamp(wave[i] * gains[i], 3);
    }
    return sqrtf(each_second[PPG_ACQUIRE_S - 1] / usual);
}

/* Twice the cosine of each bin's angle for one sample. */
static void fill_turns(float turns[WIDE])
{
    const double first = 2 * cos(2 * 3.141592653589793 * PPG_RATE_BIN_BPM / 60 / PPG_FRAME_RATE_HZ);
    double turn = 2, before = first;
    for (int bin = 0; bin < WIDE; bin++) {
        const double next = first * turn - before;
        turns[bin] = (float)turn;
        before = turn;
        turn = next;
    }
}

/* Goertzel's recurrence for all bins at once. It adds the squared amplitude of each to `powers`. */
PPG_WIDE static void add_powers(const float *wave, int count, const float *turns, float *powers,
                                int bins)
{
    float tapered[SPAN], newer[WIDE] = {0}, older[WIDE] = {0};
    for (int i = 0; i < count; i++) {
        const float place = fabsf((float)(2 * i + 1 - count)) / (float)count;
        tapered[i] = wave[i] * (1 - place * place * place) * (2 / 0.75f) / (float)count;
    }
    for (int i = 0; i < count; i += 4)
        for (int bin = 0; bin < bins; bin++) {
            float a = older[bin], b = newer[bin];
            a = tapered[i] - a + turns[bin] * b;
            b = tapered[i + 1] - b + turns[bin] * a;
            older[bin] = a = tapered[i + 2] - a + turns[bin] * b;
            newer[bin] = tapered[i + 3] - b + turns[bin] * a;
        }
    for (int bin = 0; bin < bins; bin++) {
        const float a = older[bin], b = newer[bin];
        powers[bin] += ppg_max(0, a * a + b * b - turns[bin] * a * b);
    }
}

/* Amplitudes, of which a sine with an RMS of 1 has 3.5. */
static void amplitudes(const float *wave, int count, const float *turns, float values[WIDE], int bins)
{
    memset(values, 0, WIDE * sizeof *values);
    add_powers(wave, count, turns, values, bins);
    for (int bin = 0; bin < bins; bin++) values[bin] = 2.5f * sqrtf(values[bin]);
}

static float strongest(const float values[WIDE])
{
    float top = 0;
    for (int bin = FIRST_BIN; bin < NARROW; bin++) top = ppg_max(top, values[bin]);
    return top;
}

/* One channel: the values at each rate times `halves` / 2. */
static void write_channel(float *rows, int channel, const float values[WIDE], int halves)
{
    for (int row = 0; row < PPG_RATE_BINS; row++) {
        const int place = (FIRST_BIN + row) * halves, below = place / 2, above = (place + 1) / 2;
        const float value = above < WIDE ? (values[below] + values[above]) / 2 : 0;
        rows[row * PPG_RATE_CHANNELS + channel] = ppg_min(value, LIMIT);
    }
}

static void write_acceleration(float *rows, float axes[PPG_AXES][PPG_MOTION_SPAN], const float *turns)
{
    float values[WIDE] = {0};
    for (int axis = 0; axis < PPG_AXES; axis++)
        add_powers(&axes[axis][PPG_LONGEST_LAG / 2], SPAN, turns, values, WIDE);
    /* A weak harmonic of the stride can be the PPG's strongest, so the range is compressed. */
    const float top = strongest(values) + STILL_G * STILL_G;
    for (int bin = 0; bin < WIDE; bin++) values[bin] = 3 * sqrtf(sqrtf(values[bin] / top));
    write_channel(rows, ACCELERATION, values, 2);
    write_channel(rows, ACCELERATION_AT_HALF, values, 1);
    write_channel(rows, ACCELERATION_AT_DOUBLE, values, 4);
}

static void write_context(float *rows, float motion_g, float burst, float known_bpm)
{
    const float motion = motion_g < 0 ? 0 : ppg_min(LIMIT, 1 + 0.6f * ppg_compress(motion_g, 0.015f));
    burst = 2 + ppg_clamp(logf(burst + PPG_TINY), 2);
    for (int bin = 0; bin < PPG_RATE_BINS; bin++) {
        float *row = &rows[bin * PPG_RATE_CHANNELS];
        const float rate_bpm = (float)(PPG_MIN_RATE_BPM + bin * PPG_RATE_BIN_BPM);
        row[MOTION] = motion;
        row[BURST] = burst;
        row[RATE] = rate_bpm / 80;
        if (known_bpm > 0) row[KNOWN_RATE] = ppg_max(0, LIMIT - fabsf(rate_bpm - known_bpm) / 3);
    }
}

float ppg_rate_spectra(const ppg_core *core, const ppg_motion *motion, float known_bpm, float *rows)
{
    float wave[SPAN], plain[PPG_MOTION_SPAN], gains[SPAN], turns[WIDE], values[WIDE], recent[WIDE];
    float explained = 0;
    const float motion_g = motion ? ppg_motion_g(motion, core) : -1;
    memset(rows, 0, PPG_RATE_BINS * PPG_RATE_CHANNELS * sizeof *rows);
    if (!read_changes(core, wave)) {
        write_context(rows, motion_g, 0, known_bpm);
        return 0;
    }
    fill_turns(turns);
    emphasise(wave, plain, SPAN);
    amplitudes(plain, SPAN, turns, values, NARROW);
    const float top = strongest(values) + PPG_TINY;
    for (int bin = 0; bin < NARROW; bin++) values[bin] *= 3 / top;
    write_channel(rows, PLAIN, values, 2);

    write_context(rows, motion_g, level_out(wave, gains), known_bpm);
    amplitudes(wave, SPAN, turns, values, WIDE);
    amplitudes(wave + SPAN / 2, SPAN / 2, turns, recent, NARROW);
    write_channel(rows, LEVELLED, values, 2);
    write_channel(rows, LEVELLED_AT_HALF, values, 1);
    write_channel(rows, LEVELLED_AT_DOUBLE, values, 4);
    write_channel(rows, LEVELLED_AT_TRIPLE, values, 6);
    write_channel(rows, LEVELLED_LAST_4_S, recent, 2);

    if (motion_g >= 0) {
        float axes[PPG_AXES][PPG_MOTION_SPAN];
        ppg_motion_changes(motion, core, axes);
        for (int axis = 0; axis < PPG_AXES; axis++) emphasise(axes[axis], plain, PPG_MOTION_SPAN);
        write_acceleration(rows, axes, turns);
        explained = ppg_cancel_motion(wave, gains, axes);
        level_out(wave, gains);
        amplitudes(wave, SPAN, turns, values, WIDE);
        amplitudes(wave + SPAN / 2, SPAN / 2, turns, recent, NARROW);
    }
    write_channel(rows, CLEANED, values, 2);
    write_channel(rows, CLEANED_AT_DOUBLE, values, 4);
    write_channel(rows, CLEANED_LAST_4_S, recent, 2);
    return explained;
}
