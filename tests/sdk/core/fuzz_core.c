/* Reads bytes as a sample rate and a run of calls in any order, and checks what comes out.
 *
 * Alone, it runs a fixed set of seeded inputs. `make fuzz` hands it to libFuzzer.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ppg.h"

#define CHECK(claim) ((claim) ? (void)0 : (fprintf(stderr, "failed: %s\n", #claim), abort()))

typedef struct {
    const uint8_t *at, *end;
} input;

static uint32_t take(input *from, int bytes)
{
    uint32_t value = 0;
    while (bytes-- && from->at < from->end) value = value << 8 | *from->at++;
    return value;
}

static void check_bounded(const float *values, size_t bytes, float limit)
{
    for (size_t i = 0; i < bytes / sizeof *values; i++) CHECK(fabsf(values[i]) <= limit);
}

static void follow(ppg_core *core, ppg_lock *lock)
{
    ppg_summary summary;
    if (ppg_follow(core, lock, &summary)) CHECK(summary.pulse_rate_bpm >= 20);
    CHECK(lock->beat_count <= PPG_MAX_LOCK_BEATS && lock->quality >= 0 && lock->quality <= 1);
}

static void analyse(ppg_core *core, uint32_t usable)
{
    ppg_second second;
    ppg_summary summary;
    while (ppg_step(core, &second)) {
        check_bounded((float *)second.frames, sizeof second.frames, 4);
        CHECK(second.beat_count <= PPG_MAX_STEP_BEATS);
        for (int i = 0; i < second.beat_count; i++)
            CHECK(second.beat_times_s[i] > -1 && second.beat_times_s[i] < (double)ppg_seconds(core));
    }
    ppg_summarize(core, usable, &summary);
    check_bounded(summary.cues, sizeof summary.cues, 4);
    check_bounded((float *)summary.breathing, sizeof summary.breathing, 4);
    check_bounded(summary.shape, sizeof summary.shape, 1e3f);
    CHECK(isfinite(summary.pulse_rate_bpm + summary.sdnn_ms + summary.rmssd_ms));
    CHECK(isfinite(summary.correlation + summary.overtone_share + summary.breath_depth));
}

/* Gives the newest samples an acceleration of any size, and checks the rate tracker's input. */
static void shake(const ppg_core *core, ppg_motion *motion, input *from, double gain)
{
    static double xyz[3 * 8192];
    float spectra[PPG_RATE_BINS * PPG_RATE_CHANNELS];
    const size_t count = take(from, 2) % 8192;
    const double size = take(from, 1) % 4 ? take(from, 1) / 100.0 : gain, pace = take(from, 1) / 99.0;
    const uint32_t hole_every = take(from, 1) + 1;
    for (size_t i = 0; i < 3 * count; i++)
        xyz[i] = i % hole_every == 200 ? (double)NAN : size * sin(pace * (double)i);
    ppg_motion_push(motion, core, xyz, count);
    CHECK(ppg_motion_g(motion, core) < 6);
    const float explained = ppg_rate_spectra(core, motion, (float)take(from, 1), spectra);
    CHECK(explained >= 0 && explained <= 1);
    check_bounded(spectra, sizeof spectra, 4);
}

/* Gives the newest samples two lights of any brightness, and compares them over any stretch. */
static void shine(const ppg_core *core, ppg_lights *lights, input *from, double gain)
{
    static double infrared[8192], red[8192];
    const size_t count = take(from, 2) % 8192;
    const double level = take(from, 1), pace = take(from, 1) / 99.0;
    const uint32_t hole_every = take(from, 1) + 1;
    for (size_t i = 0; i < count; i++) {
        infrared[i] = gain * (level + sin(pace * (double)i));
        red[i] = i % hole_every == 100 ? (double)NAN : level + cos(pace * (double)i);
    }
    ppg_lights_push(lights, core, infrared, red, count);
    const double to_s = (double)ppg_seconds(core) - take(from, 1) / 64.0;
    const ppg_light_pulse pulse = ppg_lights_compare(lights, to_s - take(from, 1) / 16.0, to_s);
    CHECK(isfinite(pulse.ratio + pulse.swing) && fabsf(pulse.correlation) < 1.01f);
}

/* A sawtooth, so that a few bytes reach the code that only beats do. */
static void push_wave(ppg_core *core, ppg_lock *lock, input *from, double rate_hz, double gain)
{
    const double period = rate_hz * (0.1 + take(from, 1) / 80.0), rise = (take(from, 1) + 1) / 258.0;
    const double height = gain * take(from, 1), length = rate_hz * take(from, 1) / 32;
    for (int i = 0; i < length; i++) {
        const double phase = fmod(i / period, 1);
        const double sample = height * (phase < rise ? phase / rise : (1 - phase) / (1 - rise));
        const uint64_t before = ppg_seconds(core);
        CHECK(ppg_push(core, &sample, 1) == 1);
        if (ppg_seconds(core) == before) continue;
        if (lock) follow(core, lock);
        else analyse(core, UINT32_MAX);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input from = {data, data + size};
    const double rate_hz = PPG_MIN_RATE_HZ * pow(50, take(&from, 2) / 65535.0);
    void *memory = malloc(ppg_size()); /* exactly, so that ASan sees any overrun */
    ppg_core *core = ppg_init(memory, ppg_size(), rate_hz);
    void *motion_memory = malloc(PPG_MOTION_BYTES);
    ppg_motion *motion = ppg_motion_init(motion_memory, PPG_MOTION_BYTES);
    void *lights_memory = malloc(PPG_LIGHTS_BYTES);
    ppg_lights *lights = ppg_lights_init(lights_memory, PPG_LIGHTS_BYTES);
    double gain = 1, samples[255];
    float waveform[600];
    ppg_lock lock = {0};
    CHECK(core && motion && lights);
    while (from.at < from.end) {
        const uint32_t call = take(&from, 1) % 17;
        if (call == 0) ppg_acquire(core, (ppg_polarity)((int)take(&from, 1) % 3 - 1));
        else if (call == 1) analyse(core, take(&from, 4));
        else if (call == 2) gain = pow(-2, (double)take(&from, 1) - 135);
        else if (call == 3) ppg_waveform(core, waveform, take(&from, 2) % 601);
        else if (call == 4) { /* any double at all, many times */
            const uint64_t high = take(&from, 4), bits = high << 32 | take(&from, 4);
            const size_t count = take(&from, 1);
            for (size_t i = 0; i < count; i++) memcpy(&samples[i], &bits, sizeof bits);
            for (size_t done = 0; done < count;) done += ppg_push(core, samples + done, count - done);
        } else if (call == 5) follow(core, &lock);
        else if (call <= 7) shake(core, motion, &from, gain);
        else if (call == 8) shine(core, lights, &from, gain);
        else if (call == 10) ppg_leap(core, take(&from, 3));
        else if (call == 9) ppg_correct_rate(core, rate_hz * (0.85 + take(&from, 1) / 850.0));
        else push_wave(core, call % 2 ? &lock : NULL, &from, rate_hz, gain);
    }
    free(lights_memory);
    free(motion_memory);
    free(memory);
    return 0;
}

#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
int main(void)
{
    uint64_t state = 1;
    for (int run = 0; run < 200; run++) {
        uint8_t data[200];
        for (size_t i = 0; i < sizeof data; i++) {
            state = state * 6364136223846793005u + 1442695040888963407u;
            data[i] = (uint8_t)(state >> 56);
        }
        LLVMFuzzerTestOneInput(data, sizeof data);
    }
    return 0;
}
#endif
