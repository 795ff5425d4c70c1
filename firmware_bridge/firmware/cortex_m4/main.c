/* The C core on a Cortex-M4F. docs/edge.md describes what goes in and what comes out. */
#include <math.h>
#include <string.h>

#include "board.h"
#include "ppg.h"
#include "ppg_frame.h"

#ifndef SAMPLE_RATE_HZ
#define SAMPLE_RATE_HZ 125
#endif

enum { END_OF_INPUT = 4, FRAME_SAMPLES = 25 };
#define WAVE_GAIN 10000.0f /* the core's waveform is about 1 high */

static double memory[PPG_CORE_BYTES / sizeof(double)];
static ppg_lock lock;
static ppg_summary summary; /* one can serve any number of streams */

static void log_text(const char *text) { board_write(BOARD_LOG, text, strlen(text)); }

static void log_value(const char *name, uint64_t value)
{
    char digits[20], *first = digits + sizeof digits;
    do *--first = (char)('0' + value % 10);
    while (value /= 10);
    log_text(name);
    log_text(" ");
    board_write(BOARD_LOG, first, (size_t)(digits + sizeof digits - first));
    log_text("\n");
}

/* A line with no digits is a missing sample. False at the end of the input. */
static bool read_sample(double *sample)
{
    double sign = 1;
    *sample = NAN;
    for (uint8_t byte; (byte = board_read()) != '\n';) {
        if (byte == END_OF_INPUT) return false;
        if (byte == '-') sign = -1;
        if (byte >= '0' && byte <= '9') *sample = (isnan(*sample) ? 0 : 10 * *sample) + (byte - '0');
    }
    *sample *= sign;
    return true;
}

/* The newest second of the filtered pulse, or a flat line while the core has none. */
static void send_waveform(const ppg_core *core)
{
    float wave[PPG_RATE_HZ] = {0};
    if (lock.analysed) ppg_waveform(core, wave, PPG_RATE_HZ);
    for (unsigned first = 0; first < PPG_RATE_HZ; first += FRAME_SAMPLES) {
        int32_t samples[FRAME_SAMPLES];
        uint8_t frame[PPG_FRAME_BYTES(FRAME_SAMPLES)];
        for (unsigned i = 0; i < FRAME_SAMPLES; i++)
            samples[i] = (int32_t)fmaxf(-1e9f, fminf(WAVE_GAIN * wave[first + i], 1e9f));
        const uint32_t sequence = (uint32_t)(ppg_seconds(core) - 1) * PPG_RATE_HZ + first;
        ppg_frame_encode(frame, samples, FRAME_SAMPLES, sequence, 1000 * PPG_RATE_HZ, false);
        board_write(BOARD_DATA, frame, sizeof frame);
    }
}

/* Returns the ticks that the core took. */
static uint32_t analyse(ppg_core *core)
{
    if (lock.polarity == PPG_AUTO) log_value("acquiring", ppg_seconds(core));
    const uint32_t start = board_ticks();
    const bool believed = ppg_follow(core, &lock, &summary);
    const uint32_t ticks = board_ticks() - start;

    send_waveform(core);
    if (believed) {
        for (int i = 0; i < lock.beat_count; i++)
            log_value("beat_us", (uint64_t)(1e6 * lock.beat_times_s[i]));
        log_value("pulse_bpm", (uint32_t)(summary.pulse_rate_bpm + 0.5f));
    }
    return ticks;
}

int main(void)
{
    ppg_core *core = ppg_init(memory, sizeof memory, SAMPLE_RATE_HZ);
    uint32_t ticks = 0;
    for (double sample; read_sample(&sample);) {
        const uint64_t before_s = ppg_seconds(core);
        const uint32_t start = board_ticks();
        ppg_push(core, &sample, 1);
        ticks += board_ticks() - start;
        if (ppg_seconds(core) == before_s) continue;
        log_value("ticks", ticks + analyse(core));
        ticks = 0;
    }
    log_value("state_bytes", ppg_size() + sizeof lock);
    log_value("result_bytes", sizeof summary);
    log_value("stack_bytes", board_deepest_stack_bytes());
    return 0;
}
