/* Small-sample statistics and range limits. */
#ifndef PPG_STATISTICS_H
#define PPG_STATISTICS_H

#define PPG_PI 3.14159265f
#define PPG_TINY 1e-12f /* guards divisions; signals are scaled to about 1 when acquired */

/* Unlike fminf and fmaxf, these compile to one instruction. */
static inline float ppg_min(float a, float b) { return a < b ? a : b; }
static inline float ppg_max(float a, float b) { return a > b ? a : b; }
static inline float ppg_clamp(float value, float limit)
{
    return ppg_max(-limit, ppg_min(value, limit));
}

/* Each returns 0 where there is too little to go on. */
float ppg_mean(const float *values, int count);
float ppg_deviation(const float *values, int count);
float ppg_correlation(const float *a, const float *b, int count);

/* The value with `rank` smaller ones, among at most PPG_MAX_RANKED. */
enum { PPG_MAX_RANKED = 128 };
float ppg_ranked(const float *values, int count, int rank);
static inline float ppg_median(const float *values, int count)
{
    return ppg_ranked(values, count, count / 2);
}

/* Like a logarithm far from 0 and linear within `knee` of it, so int8 resolves small and large. */
float ppg_compress(float value, float knee);

#endif
