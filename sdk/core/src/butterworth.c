#include "butterworth.h"

/* scipy.signal.butter(2, edges_hz, "bandpass", fs=50, output="sos") */
const ppg_band ppg_pulse_band = {{
    {0.13110644f, 0.26221288f, 0.13110644f, -0.742472556f, 0.297117767f},
    {1, -2, 1, -1.91198346f, 0.916185324f},
}};

const ppg_band ppg_slow_band = {{
    {0.00315081989f, 0.00630163979f, 0.00315081989f, -1.84510999f, 0.858031926f},
    {1, -2, 1, -1.9878259f, 0.987913139f},
}};

float ppg_band_filter(const ppg_band *band, ppg_band_state *state, float sample)
{
    sample += 1e-15f; /* a silent input would otherwise decay into slow subnormal numbers */
    for (int i = 0; i < PPG_SECTIONS; i++) {
        float *delay = state->delays[i];
        const float out = band->sections[i].b0 * sample + delay[0];
        delay[0] = band->sections[i].b1 * sample - band->sections[i].a1 * out + delay[1];
        delay[1] = band->sections[i].b2 * sample - band->sections[i].a2 * out;
        sample = out;
    }
    return sample;
}
