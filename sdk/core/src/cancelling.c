#include "cancelling.h"

#include "statistics.h"
#include "vectors.h"

enum { SPAN = PPG_SPECTRUM_SPAN, LAGS = 4, TERMS = PPG_AXES * LAGS };

#define SHRINKAGE 0.01f  /* neighbouring lags are nearly the same signal */
#define FAINTEST_G 0.01f /* the heartbeat itself shakes a still accelerometer by less */

PPG_WIDE static float dot(const float *a, const float *b)
{
    float sum = 0;
    PPG_SUMS(sum)
    for (int i = 0; i < SPAN; i++) sum += a[i] * b[i];
    return sum;
}

/* Gaussian elimination on the upper triangle of a symmetric, positive definite system. The last
 * column holds the right side, and then the solution. */
static void solve(float system[TERMS][TERMS + 1])
{
    for (int pivot = 0; pivot < TERMS; pivot++)
        for (int row = pivot + 1; row < TERMS; row++) {
            const float factor = system[pivot][row] / system[pivot][pivot];
            for (int i = row; i <= TERMS; i++) system[row][i] -= factor * system[pivot][i];
        }
    for (int row = TERMS - 1; row >= 0; row--) {
        for (int i = row + 1; i < TERMS; i++) system[row][TERMS] -= system[row][i] * system[i][TERMS];
        system[row][TERMS] /= system[row][row];
    }
}

float ppg_cancel_motion(float wave[PPG_SPECTRUM_SPAN], const float gains[PPG_SPECTRUM_SPAN],
                        float acceleration[PPG_AXES][PPG_MOTION_SPAN])
{
    float terms[TERMS][SPAN], system[TERMS][TERMS + 1];
    const float energy = dot(wave, wave) + PPG_TINY;
    const float least = FAINTEST_G * FAINTEST_G * dot(gains, gains) + PPG_TINY;
    for (int term = 0; term < TERMS; term++) {
        const float *lagged = &acceleration[term / LAGS][2 * (term % LAGS)];
        for (int i = 0; i < SPAN; i++) terms[term][i] = gains[i] * lagged[i];
    }
    for (int row = 0; row < TERMS; row++) {
        for (int i = row; i < TERMS; i++) system[row][i] = dot(terms[row], terms[i]);
        system[row][row] += SHRINKAGE * system[row][row] + least;
        system[row][TERMS] = dot(terms[row], wave);
    }
    solve(system);
    for (int term = 0; term < TERMS; term++)
        for (int i = 0; i < SPAN; i++) wave[i] -= system[term][TERMS] * terms[term][i];
    return ppg_max(0, 1 - (dot(wave, wave) + PPG_TINY) / energy);
}
