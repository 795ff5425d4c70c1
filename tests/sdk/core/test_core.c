/* The C core through its public header. Run under the sanitizers by `make test-c`. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ppg.h"

#define CHECK(claim) ((claim) ? (void)0 : fail(#claim, __LINE__))
#define TWO_PI 6.283185307179586

static double memory[PPG_CORE_BYTES / sizeof(double)];
static ppg_summary summary;

static void fail(const char *claim, int line)
{
    fprintf(stderr, "test_core.c:%d: %s\n", line, claim);
    exit(1);
}

static uint32_t next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 33);
}

/* Rises for a fifth of each beat and falls for the rest, with a peak at every whole beat. */
static double pulse(double beats)
{
    const double phase = beats - floor(beats);
    if (phase > 0.8) return 0.5 - 0.5 * cos(TWO_PI / 2 * (phase - 0.8) / 0.2);
    return phase < 0.2 ? 0.75 + 0.25 * cos(TWO_PI / 2 * phase / 0.2) : (0.8 - phase) / 1.2;
}

static void push_pulse(ppg_core *core, double rate_hz, double bpm, double gain, int seconds)
{
    const uint64_t end_s = ppg_seconds(core) + (uint64_t)seconds;
    for (int i = 0; ppg_seconds(core) < end_s; i++) {
        const double sample = 130000 + gain * pulse(i / rate_hz * bpm / 60);
        ppg_push(core, &sample, 1);
    }
}

static void init_refuses_what_it_cannot_use(void)
{
    CHECK(ppg_size() <= sizeof memory);
    CHECK(!ppg_init(NULL, sizeof memory, 100));
    CHECK(!ppg_init(memory, ppg_size() - 1, 100));
    CHECK(!ppg_init((char *)memory + 1, sizeof memory - 1, 100));
    CHECK(!ppg_init(memory, sizeof memory, 19.9));
    CHECK(!ppg_init(memory, sizeof memory, 1000.1));
    CHECK(!ppg_init(memory, sizeof memory, NAN));
}

static void push_stops_at_the_end_of_each_second(void)
{
    static const double samples[300];
    ppg_core *core = ppg_init(memory, sizeof memory, 62.5);
    CHECK(ppg_push(core, NULL, 0) == 0);
    CHECK(ppg_push(core, samples, 300) == 63);
    CHECK(ppg_push(core, samples, 300) == 62);
    CHECK(ppg_seconds(core) == 2);
}

static void finds_rate_polarity_and_peaks(double rate_hz, double bpm, double gain)
{
    ppg_core *core = ppg_init(memory, sizeof memory, rate_hz);
    ppg_second second;
    int steps = 0, beats = 0;
    push_pulse(core, rate_hz, bpm, gain, PPG_ACQUIRE_S);
    CHECK(ppg_acquire(core, PPG_AUTO) == (gain > 0 ? PPG_UPRIGHT : PPG_INVERTED));
    for (; ppg_step(core, &second); steps++)
        for (int i = 0; steps > 0 && i < second.beat_count; i++, beats++)
            CHECK(fabs(remainder(second.beat_times_s[i], 60 / bpm)) < 0.015);
    ppg_summarize(core, 0x7F, &summary);
    CHECK(steps == PPG_ACQUIRE_S);
    CHECK(fabs(beats - 7 * bpm / 60) < 1.5);
    CHECK(fabs(summary.pulse_rate_bpm - bpm) < 0.3);
    CHECK(summary.correlation > 0.98f);
}

static void step_refuses_a_history_that_has_been_overwritten(void)
{
    ppg_core *core = ppg_init(memory, sizeof memory, 100);
    ppg_second second;
    push_pulse(core, 100, 60, 1, PPG_ACQUIRE_S - 1);
    CHECK(ppg_acquire(core, PPG_AUTO) == PPG_AUTO);
    push_pulse(core, 100, 60, 1, 1);
    CHECK(!ppg_step(core, &second));
    CHECK(ppg_acquire(core, PPG_AUTO) == PPG_UPRIGHT);
    push_pulse(core, 100, 60, 1, 1);
    CHECK(!ppg_step(core, &second));
}

static void every_sample_type_gives_the_same_waveform(void)
{
    enum { COUNT = 1000, SHOWN = 200 };
    static double doubles[COUNT];
    static float floats[COUNT], waves[3][SHOWN];
    static int32_t counts[COUNT];
    for (int i = 0; i < COUNT; i++) {
        counts[i] = (int32_t)(260 * pulse(i / 80.0)) - 130000;
        doubles[i] = floats[i] = (float)counts[i];
    }
    for (int type = 0; type < 3; type++) {
        ppg_core *core = ppg_init(memory, sizeof memory, 100);
        ppg_lock lock = {0};
        for (size_t at = 0; at < COUNT; at += 100) {
            if (type == 0) CHECK(ppg_push(core, doubles + at, COUNT - at) == 100);
            if (type == 1) CHECK(ppg_push_float(core, floats + at, COUNT - at) == 100);
            if (type == 2) CHECK(ppg_push_int32(core, counts + at, COUNT - at) == 100);
            CHECK(ppg_follow(core, &lock, &summary) == (ppg_seconds(core) >= PPG_ACQUIRE_S));
        }
        CHECK(ppg_waveform(core, waves[type], SHOWN) == SHOWN);
        CHECK(memcmp(waves[type], waves[0], sizeof waves[0]) == 0);
    }
}

static void each_part_of_the_pulse_rule_refuses_alone(void)
{
    const ppg_summary good = {.pulse_rate_bpm = 70, .rate_cover_s = 8, .since_beat_s = 0.5f,
                              .correlation = 0.99f, .last_correlation = 0.9f,
                              .overtone_share = 0.1f, .levels = 100, .rise_s = 0.1f};
#define REFUSED(change) (summary = good, summary.change, !ppg_plainly_a_pulse(&summary))
    CHECK(ppg_plainly_a_pulse(&good));
    CHECK(REFUSED(pulse_rate_bpm = 19) && REFUSED(pulse_rate_bpm = 251));
    CHECK(REFUSED(rate_cover_s = 4.9f) && REFUSED(since_beat_s = 3.5f) && REFUSED(levels = 2));
    CHECK(REFUSED(correlation = 0.89f) && REFUSED(rise_s = 0.25f) && REFUSED(rise_s = 0.03f));
    CHECK(REFUSED(overtone_share = 0.06f)); /* the noise in these beats explains that much */
    summary = good, summary.last_correlation = 1, summary.overtone_share = 0.02f;
    CHECK(!ppg_plainly_a_pulse(&summary));
    summary = good, summary.last_correlation = 0.84f, summary.overtone_share = 0.3f;
    CHECK(!ppg_plainly_a_pulse(&summary));
}

/* Returns whether the last of those seconds was believed. */
static bool follow(ppg_core *core, ppg_lock *lock, double gain, int seconds)
{
    bool believed = false;
    while (seconds--) {
        push_pulse(core, 100, 60, gain, 1);
        believed = ppg_follow(core, lock, &summary);
    }
    return believed;
}

static void the_lock_outlasts_four_doubtful_seconds_and_not_five(void)
{
    ppg_core *core = ppg_init(memory, sizeof memory, 100);
    ppg_lock lock = {0};
    CHECK(follow(core, &lock, -260, PPG_ACQUIRE_S) && lock.beat_count >= 6);
    CHECK(follow(core, &lock, -260, 4) && lock.beat_count == 1);
    CHECK(!follow(core, &lock, NAN, 4) && lock.polarity == PPG_INVERTED && lock.quality <= 0.5f);
    CHECK(!follow(core, &lock, NAN, 1) && lock.polarity == PPG_AUTO);
    CHECK(follow(core, &lock, 260, PPG_ACQUIRE_S + 1) && lock.polarity == PPG_UPRIGHT);
}

static double garbage(uint32_t kind)
{
    static const double extremes[] = {NAN, INFINITY, -DBL_MAX, DBL_MAX, DBL_MIN, FLT_MAX, 0, 1};
    const uint64_t bits = (uint64_t)next_random() << 33 ^ next_random();
    double any;
    memcpy(&any, &bits, sizeof any);
    if (kind == 0) return any;
    if (kind == 1) return extremes[next_random() % 8];
    return kind == 2 ? 0 : next_random() * pow(10, (double)kind * 6 - 70);
}

static void check_bounded(const float *values, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof *values; i++) CHECK(fabsf(values[i]) <= 4);
}

static void garbage_gives_bounded_outputs_and_leaves_no_trace(double rate_hz)
{
    ppg_core *core = ppg_init(memory, sizeof memory, rate_hz);
    ppg_second second;
    uint32_t kind = 0;
    for (uint64_t seconds = 0; seconds < 200;) {
        const double sample = garbage(kind);
        ppg_push(core, &sample, 1);
        if (ppg_seconds(core) == seconds) continue;
        seconds++;
        if (next_random() % 6 == 0) kind = next_random() % 18;
        if (next_random() % 20 == 0) ppg_acquire(core, (ppg_polarity)((int)(next_random() % 3) - 1));
        while (ppg_step(core, &second)) check_bounded((float *)second.frames, sizeof second.frames);
        ppg_summarize(core, next_random() % 2 ? UINT32_MAX : next_random(), &summary);
        check_bounded(summary.cues, sizeof summary.cues);
        check_bounded((float *)summary.breathing, sizeof summary.breathing);
        CHECK(isfinite(summary.pulse_rate_bpm + summary.rmssd_ms + summary.correlation));
    }
    push_pulse(core, rate_hz, 75, 260, PPG_ACQUIRE_S + 1);
    ppg_acquire(core, PPG_AUTO);
    while (ppg_step(core, &second)) {}
    ppg_summarize(core, 0x7F, &summary);
    CHECK(fabsf(summary.pulse_rate_bpm - 75) < 0.5f);
}

int main(void)
{
    static const double rates_hz[] = {20, 25, 49.7, 100, 125, 333.3, 1000};
    init_refuses_what_it_cannot_use();
    push_stops_at_the_end_of_each_second();
    step_refuses_a_history_that_has_been_overwritten();
    every_sample_type_gives_the_same_waveform();
    each_part_of_the_pulse_rule_refuses_alone();
    the_lock_outlasts_four_doubtful_seconds_and_not_five();
    for (size_t i = 0; i < sizeof rates_hz / sizeof *rates_hz; i++) {
        finds_rate_polarity_and_peaks(rates_hz[i], 57, 260);
        finds_rate_polarity_and_peaks(rates_hz[i], 83, -260);
        for (int repeat = 0; repeat < 8; repeat++)
            garbage_gives_bounded_outputs_and_leaves_no_trace(rates_hz[i]);
    }
    return 0;
}
