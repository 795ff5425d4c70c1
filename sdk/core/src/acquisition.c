#include "acquisition.h"

#include <math.h>

#include "beats.h"
#include "butterworth.h"
#include "ppg.h"
#include "statistics.h"

/* Each piece is measured alone, so that a start-up step or a knock spoils one vote, not all. */
enum { PIECES = 4, PIECE = PPG_ACQUIRE_S * PPG_RATE_HZ / PIECES };
#define FLAT 1e-36f

static float change_at(const ppg_ring *history, int age)
{
    const float change = ppg_ring_at(history, age);
    return isnan(change) ? 0 : change;
}

static float typical_change(const ppg_ring *history, int oldest)
{
    float largest[PIECES] = {0};
    for (int i = 0; i < PIECES * PIECE; i++)
        largest[i / PIECE] = ppg_max(largest[i / PIECE], fabsf(change_at(history, oldest - i)));
    return ppg_median(largest, PIECES);
}

static float skewness(const float *values, int count)
{
    const float mean = ppg_mean(values, count);
    const float deviation = ppg_deviation(values, count) + PPG_TINY;
    float sum = 0;
    for (int i = 0; i < count; i++) {
        const float z = (values[i] - mean) / deviation;
        sum += z * z * z;
    }
    return sum / (float)count;
}

/* Blood arrives faster than it drains, so an upright pulse's slope is skewed upwards. A fast pulse
 * loses that, but keeps peaks that are narrower than its troughs. */
static float vote(const float *levels, const float *changes)
{
    return ppg_clamp(skewness(changes, PIECE) + 0.5f * skewness(levels, PIECE), 1);
}

ppg_acquisition ppg_acquisition_measure(const ppg_ring *history, int oldest)
{
    ppg_acquisition result = {0};
    ppg_band_state band = {0};
    float magnitudes[PIECES] = {0}, rises[PIECES] = {0}, falls[PIECES] = {0};
    float level = 0;
    const float typical = typical_change(history, oldest);
    if (typical < FLAT) return result;
    result.scale = 1 / typical;

    for (int i = 0; i < PPG_RATE_HZ; i++) {
        level += ppg_scaled(change_at(history, oldest - i), result.scale);
        result.start_level -= level / PPG_RATE_HZ;
    }
    level = result.start_level;
    for (int piece = 0; piece < PIECES; piece++) {
        float levels[PIECE], changes[PIECE], pulse[PIECE];
        for (int i = 0; i < PIECE; i++) {
            changes[i] = ppg_scaled(change_at(history, oldest - piece * PIECE - i), result.scale);
            levels[i] = level += changes[i];
            pulse[i] = ppg_band_filter(&ppg_pulse_band, &band, level);
            magnitudes[piece] += fabsf(pulse[i]) / PIECE;
        }
        for (int i = PPG_SLOPE_SPAN; i < PIECE; i++) {
            rises[piece] = ppg_max(rises[piece], pulse[i] - pulse[i - PPG_SLOPE_SPAN]);
            falls[piece] = ppg_max(falls[piece], pulse[i - PPG_SLOPE_SPAN] - pulse[i]);
        }
        result.uprightness += vote(levels, changes);
    }
    result.magnitude = ppg_median(magnitudes, PIECES);
    result.upstroke[0] = ppg_median(rises, PIECES);
    result.upstroke[1] = ppg_median(falls, PIECES);
    return result;
}
