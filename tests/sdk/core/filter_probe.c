/* Runs one of the core's filters over text, for test_filters.py to compare with SciPy. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "butterworth.h"
#include "resampler.h"

/* The argument is "pulse", "slow", or an input rate in Hz for the resampler. */
int main(int argc, char **argv)
{
    static ppg_resampler resampler;
    ppg_band_state state = {{{0}}};
    if (argc != 2) return 2;
    const ppg_band *band = strcmp(argv[1], "slow") ? &ppg_pulse_band : &ppg_slow_band;
    const double rate_hz = atof(argv[1]);
    double level = 0;
    if (rate_hz > 0) ppg_resampler_init(&resampler, rate_hz);
    for (double sample; scanf("%lf", &sample) == 1;) {
        if (rate_hz > 0) {
            ppg_resampler_push(&resampler, sample);
            while (ppg_resampler_ready(&resampler))
                printf("%.9g\n", level += ppg_resampler_pull(&resampler));
        } else {
            printf("%.9g\n", ppg_band_filter(band, &state, (float)sample));
        }
    }
    return 0;
}
