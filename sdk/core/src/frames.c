#include "frames.h"

#include <math.h>

#include "statistics.h"

enum { PULSE, SLOPE, SLOW, BEAT_MARKER, INTERVAL, INTERVAL_CHANGE, AMPLITUDE_CHANGE, SHAPE_CHANGE };

#define LIMIT 4.0f /* of every channel, so that one int8 scale fits them all */
#define GAIN_TIME_S 3.0f /* several beats, so a weak beat still looks weak */

void ppg_frame_builder_note_beat(ppg_frame_builder *builder, const ppg_beats *beats)
{
    const ppg_beat *beat = ppg_beats_at(beats, 0), *previous = ppg_beats_at(beats, 1);
    float *channels = builder->channels;
    channels[BEAT_MARKER] = 2;
    channels[INTERVAL_CHANGE] = channels[AMPLITUDE_CHANGE] = channels[SHAPE_CHANGE] = 0;
    if (beat->interval_s == 0) return;
    channels[INTERVAL] = 2 * logf(beat->interval_s / 0.75f);
    channels[AMPLITUDE_CHANGE] = ppg_compress(logf(beat->amplitude / previous->amplitude), 0.15f);
    channels[SHAPE_CHANGE] = ppg_compress(1 - beat->correlation, 0.05f);
    if (previous->interval_s > 0)
        channels[INTERVAL_CHANGE] =
            ppg_compress(logf(beat->interval_s / previous->interval_s), 0.04f);
}

void ppg_frame_builder_write(ppg_frame_builder *builder, const ppg_beats *beats, float slow,
                             bool missing, float *frame)
{
    const float pulse = ppg_ring_at(&beats->pulse, 0);
    if (!missing) {
        /* The cap keeps a knock from holding the gain down for long after. */
        const float size = ppg_min(fabsf(pulse), 5 * builder->magnitude) + 1e-6f;
        builder->magnitude += (size - builder->magnitude) / (GAIN_TIME_S * PPG_FRAME_RATE_HZ);
    }
    const float gain = 0.8f / (builder->magnitude + PPG_TINY);
    builder->channels[PULSE] = gain * pulse;
    builder->channels[SLOPE] =
        gain * (ppg_ring_at(&beats->level, 0) - ppg_ring_at(&beats->level, 2));
    builder->channels[SLOW] = 0.5f * gain * slow;
    if (missing) builder->channels[BEAT_MARKER] = -2;
    for (int i = 0; i < PPG_FRAME_CHANNELS; i++) frame[i] = ppg_clamp(builder->channels[i], LIMIT);
    builder->channels[BEAT_MARKER] = 0;
}
