#include "frames.h"

#include <math.h>

#include "statistics.h"

enum { PULSE, SLOPE, SLOW, MARK, INTERVAL, INTERVAL_CHANGE, AMPLITUDE_CHANGE, UNLIKENESS };

#define LIMIT 4.0f /* of every channel, so that one int8 scale fits them all */
#define GAIN_TIME_S 3.0f /* several beats, so a weak beat still looks weak */

void ppg_framer_note_beat(ppg_framer *framer, const ppg_beats *beats)
{
    const ppg_beat *beat = ppg_beats_at(beats, 0), *previous = ppg_beats_at(beats, 1);
    float *channels = framer->channels;
    channels[MARK] = 2;
    channels[INTERVAL_CHANGE] = channels[AMPLITUDE_CHANGE] = channels[UNLIKENESS] = 0;
    if (beat->interval_s == 0) return;
    channels[INTERVAL] = 2 * logf(beat->interval_s / 0.75f);
    channels[AMPLITUDE_CHANGE] = ppg_compress(logf(beat->amplitude / previous->amplitude), 0.15f);
    channels[UNLIKENESS] = ppg_compress(1 - beat->correlation, 0.05f);
    if (previous->interval_s > 0)
        channels[INTERVAL_CHANGE] =
            ppg_compress(logf(beat->interval_s / previous->interval_s), 0.04f);
}

void ppg_framer_write(ppg_framer *framer, const ppg_beats *beats, float slow, bool missing,
                      float *frame)
{
    const float pulse = ppg_ring_at(&beats->pulse, 0);
    if (!missing) {
        /* The cap keeps a knock from deafening the gain for long after. */
        const float size = ppg_min(fabsf(pulse), 5 * framer->magnitude) + 1e-6f;
        framer->magnitude += (size - framer->magnitude) / (GAIN_TIME_S * PPG_FRAME_RATE_HZ);
    }
    const float gain = 0.8f / (framer->magnitude + PPG_TINY);
    framer->channels[PULSE] = gain * pulse;
    framer->channels[SLOPE] =
        gain * (ppg_ring_at(&beats->level, 0) - ppg_ring_at(&beats->level, 2));
    framer->channels[SLOW] = 0.5f * gain * slow;
    if (missing) framer->channels[MARK] = -2;
    for (int i = 0; i < PPG_FRAME_CHANNELS; i++) frame[i] = ppg_clamp(framer->channels[i], LIMIT);
    framer->channels[MARK] = 0;
}
