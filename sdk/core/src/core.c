/* Joins the stages. ppg_push only resamples into a history; ppg_step analyses it from a cursor,
 * which is what lets ppg_acquire rewind and replay. */
#include <math.h>
#include <string.h>

#include "acquisition.h"
#include "beats.h"
#include "butterworth.h"
#include "core.h"
#include "frames.h"
#include "ppg.h"
#include "rails.h"
#include "resampler.h"
#include "statistics.h"
#include "window.h"

enum { ACQUIRE = PPG_ACQUIRE_S * PPG_RATE_HZ, DECIMATION = PPG_RATE_HZ / PPG_FRAME_RATE_HZ };

#define LEVEL_DECAY 0.9995f /* forgets drift over 40 s, far too slowly to move a peak */

struct ppg_core {
    ppg_resampler resampler;
    ppg_ring history; /* resampled differences, NaN in gaps */
    float smallest_steps[PPG_ACQUIRE_S]; /* of each second's input: the converter's resolution */
    ppg_rails rails;
    uint64_t seconds;
    bool had_gap;

    uint64_t cursor; /* resampled samples analysed */
    float scale;     /* signed by the polarity; 0 until acquired */
    float level;
    ppg_band_state pulse_band, slow_band;
    ppg_beats beats;
    uint32_t reported_beats;
    ppg_frame_builder frame_builder;
};

typedef char core_fits_its_stated_size[sizeof(ppg_core) <= PPG_CORE_BYTES ? 1 : -1];

size_t ppg_size(void) { return sizeof(ppg_core); }

ppg_core *ppg_init(void *memory, size_t bytes, double rate_hz)
{
    ppg_core *core = memory;
    if (!memory || bytes < sizeof *core || (uintptr_t)memory % sizeof(double)) return NULL;
    if (!(rate_hz >= PPG_MIN_RATE_HZ && rate_hz <= PPG_MAX_RATE_HZ)) return NULL;
    memset(core, 0, sizeof *core);
    ppg_resampler_init(&core->resampler, rate_hz);
    return core;
}

bool ppg_correct_rate(ppg_core *core, double rate_hz)
{
    return ppg_resampler_correct(&core->resampler, rate_hz);
}

static void close_second(ppg_core *core)
{
    core->smallest_steps[core->seconds++ % PPG_ACQUIRE_S] = core->resampler.smallest_step;
    core->had_gap = core->resampler.saw_gap;
    core->resampler.smallest_step = INFINITY;
    core->resampler.saw_gap = false;
    ppg_rails_close_second(&core->rails);
}

/* True if the sample ends a second. */
static bool push_sample(ppg_core *core, double sample)
{
    const uint64_t second = core->seconds;
    if (ppg_resampler_push(&core->resampler, sample)) ppg_rails_push(&core->rails, sample);
    while (ppg_resampler_ready(&core->resampler)) {
        ppg_ring_push(&core->history, ppg_resampler_pull(&core->resampler));
        if (core->resampler.outputs == (second + 1) * PPG_RATE_HZ) close_second(core);
    }
    return core->seconds != second;
}

size_t ppg_push(ppg_core *core, const double *samples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (push_sample(core, samples[i])) return i + 1;
    return count;
}

size_t ppg_push_float(ppg_core *core, const float *samples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (push_sample(core, (double)samples[i])) return i + 1;
    return count;
}

size_t ppg_push_int32(ppg_core *core, const int32_t *samples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (push_sample(core, samples[i])) return i + 1;
    return count;
}

void ppg_leap(ppg_core *core, uint32_t seconds)
{
    const uint64_t outputs = (uint64_t)seconds * PPG_RATE_HZ;
    core->seconds += seconds;
    core->resampler.outputs += outputs;
    core->resampler.shift -= (double)outputs * core->resampler.ratio;
    core->scale = 0;
}

uint64_t ppg_seconds(const ppg_core *core) { return core->seconds; }
bool ppg_had_gap(const ppg_core *core) { return core->had_gap; }
const ppg_resampler *ppg_core_resampler(const ppg_core *core) { return &core->resampler; }
const ppg_ring *ppg_core_history(const ppg_core *core) { return &core->history; }

static int cursor_age(const ppg_core *core)
{
    return (int)(core->resampler.outputs - 1 - core->cursor);
}

ppg_polarity ppg_acquire(ppg_core *core, ppg_polarity polarity)
{
    core->scale = 0;
    core->reported_beats = 0;
    ppg_beats_init(&core->beats, 0);
    if (core->seconds < PPG_ACQUIRE_S) return PPG_AUTO;
    core->cursor = core->seconds * PPG_RATE_HZ - ACQUIRE;
    const ppg_acquisition found = ppg_acquisition_measure(&core->history, cursor_age(core));
    if (found.scale == 0) return PPG_AUTO;

    if (polarity == PPG_AUTO) polarity = found.uprightness < 0 ? PPG_INVERTED : PPG_UPRIGHT;
    const float sign = polarity == PPG_INVERTED ? -1 : 1;
    core->scale = sign * found.scale;
    core->level = sign * found.start_level;
    core->pulse_band = core->slow_band = (ppg_band_state){{{0}}};
    core->frame_builder = (ppg_frame_builder){found.magnitude, {0}};
    ppg_beats_init(&core->beats, found.upstroke[polarity == PPG_INVERTED]);
    return polarity;
}

static void report_beats(ppg_core *core, ppg_second *second)
{
    const ppg_beats *beats = &core->beats;
    while (core->reported_beats != ppg_beats_settled(beats) &&
           second->beat_count < PPG_MAX_STEP_BEATS) {
        const ppg_beat *beat = ppg_beats_at(beats, beats->count - ++core->reported_beats);
        const uint64_t confirmed = core->cursor - (beats->level.count - beat->confirmed);
        second->beat_intervals_s[second->beat_count] = beat->interval_s;
        second->beat_amplitudes[second->beat_count] = beat->amplitude / fabsf(core->scale);
        second->beat_times_s[second->beat_count++] =
            ((double)confirmed - (double)beat->peak_age - PPG_RESAMPLER_DELAY) / PPG_RATE_HZ;
    }
    ppg_frame_builder_note_beat(&core->frame_builder, &core->beats);
}

bool ppg_step(ppg_core *core, ppg_second *second)
{
    const uint64_t waiting = core->seconds * PPG_RATE_HZ - core->cursor;
    if (core->scale == 0 || waiting == 0 || waiting > ACQUIRE) return false;
    second->beat_count = 0;
    second->has_gap = false;
    for (int i = 0; i < PPG_RATE_HZ; i++) {
        const float change = ppg_ring_at(&core->history, cursor_age(core));
        const bool missing = isnan(change);
        core->cursor++;
        core->level = LEVEL_DECAY * core->level + (missing ? 0 : ppg_scaled(change, core->scale));
        second->has_gap |= missing;

        const float pulse = ppg_band_filter(&ppg_pulse_band, &core->pulse_band, core->level);
        const float slow = ppg_band_filter(&ppg_slow_band, &core->slow_band, core->level);
        if (ppg_beats_feed(&core->beats, core->level, pulse, slow, missing))
            report_beats(core, second);
        if (i % DECIMATION == DECIMATION - 1)
            ppg_frame_builder_write(&core->frame_builder, &core->beats, slow, missing,
                                    second->frames[i / DECIMATION]);
    }
    return true;
}

void ppg_summarize_newest_beats(const ppg_core *core, ppg_summary *summary)
{
    const float smallest_step = ppg_ranked(core->smallest_steps, PPG_ACQUIRE_S, 0);
    ppg_describe_newest_beats(&core->beats, smallest_step * fabsf(core->scale) + PPG_TINY, summary);
}

float ppg_core_fall_share(const ppg_core *core, int age_s)
{
    enum { SPAN = 4 * PPG_RATE_HZ, RISE = 15 };
    float levels[SPAN], level = 0, top = 0, fall = 0, rise = 0;
    for (int i = 0; i < SPAN; i++) {
        const float change = ppg_ring_at(&core->history, age_s * PPG_RATE_HZ + SPAN - 1 - i);
        levels[i] = level += isnan(change) ? 0 : ppg_scaled(change, core->scale);
        top = ppg_max(top, level);
        fall = ppg_max(fall, top - level);
        if (i >= RISE) rise = ppg_max(rise, level - levels[i - RISE]);
    }
    return fall / (rise + PPG_TINY);
}

static void summarize(const ppg_core *core, uint32_t usable, bool breathing, ppg_summary *summary)
{
    ppg_window window;
    memset(summary, 0, sizeof *summary);
    if (core->scale == 0) return;
    summary->clipped_share = core->rails.share;
    ppg_window_select(&window, &core->beats, usable);
    ppg_describe_intervals(&window, summary);
    ppg_summarize_newest_beats(core, summary);
    ppg_describe_quality(&window, summary);
    if (breathing) ppg_describe_breathing(&window, summary);
    for (int i = 0; i < PPG_CUES; i++) summary->cues[i] = ppg_clamp(summary->cues[i], 4);
    ppg_describe_shape(&window, &core->beats, fabsf(core->scale), summary);
}

void ppg_summarize(const ppg_core *core, uint32_t usable, ppg_summary *summary)
{
    summarize(core, usable, true, summary);
}

void ppg_summarize_beats(const ppg_core *core, uint32_t usable, ppg_summary *summary)
{
    summarize(core, usable, false, summary);
}

size_t ppg_waveform(const ppg_core *core, float *samples, size_t capacity)
{
    const ppg_ring *pulse = &core->beats.pulse;
    size_t count = pulse->count < PPG_RING_SIZE ? pulse->count : PPG_RING_SIZE;
    const float magnitude = core->frame_builder.magnitude + PPG_TINY;
    if (count > capacity) count = capacity;
    for (size_t i = 0; i < count; i++)
        samples[i] = ppg_ring_at(pulse, (int)(count - 1 - i)) / magnitude;
    return count;
}

size_t ppg_input(const ppg_core *core, float *samples, size_t capacity)
{
    const uint64_t made = core->resampler.outputs;
    size_t count = made < PPG_RING_SIZE ? (size_t)made : PPG_RING_SIZE;
    float level = 0;
    if (count > capacity) count = capacity;
    for (size_t age = 0; age < count; age++) {
        const float change = ppg_ring_at(&core->history, (int)age);
        samples[count - 1 - age] = level;
        if (!isnan(change)) level -= change;
    }
    return count;
}
