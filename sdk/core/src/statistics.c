#include "statistics.h"

#include <math.h>

float ppg_mean(const float *values, int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++) sum += values[i];
    return count > 0 ? sum / (float)count : 0;
}

float ppg_deviation(const float *values, int count)
{
    const float mean = ppg_mean(values, count);
    float sum = 0;
    for (int i = 0; i < count; i++) sum += (values[i] - mean) * (values[i] - mean);
    return count > 1 ? sqrtf(sum / (float)(count - 1)) : 0;
}

float ppg_correlation(const float *a, const float *b, int count)
{
    const float mean_a = ppg_mean(a, count), mean_b = ppg_mean(b, count);
    float aa = 0, bb = 0, ab = 0;
    for (int i = 0; i < count; i++) {
        aa += (a[i] - mean_a) * (a[i] - mean_a);
        bb += (b[i] - mean_b) * (b[i] - mean_b);
        ab += (a[i] - mean_a) * (b[i] - mean_b);
    }
    return ab / (sqrtf(aa) * sqrtf(bb) + PPG_TINY);
}

float ppg_ranked(const float *values, int count, int rank)
{
    float sorted[PPG_MAX_RANKED];
    if (rank >= count) return 0;
    for (int i = 0; i < count; i++) {
        int slot = i;
        for (; slot > 0 && sorted[slot - 1] > values[i]; slot--) sorted[slot] = sorted[slot - 1];
        sorted[slot] = values[i];
    }
    return sorted[rank];
}

float ppg_compress(float value, float knee)
{
    return copysignf(logf(1 + fabsf(value) / knee), value);
}
