/* Causal Butterworth band-passes at PPG_RATE_HZ, each two second-order sections. */
#ifndef PPG_BUTTERWORTH_H
#define PPG_BUTTERWORTH_H

enum { PPG_SECTIONS = 2 };

typedef struct {
    struct {
        float b0, b1, b2, a1, a2;
    } sections[PPG_SECTIONS];
} ppg_band;

typedef struct {
    float delays[PPG_SECTIONS][2];
} ppg_band_state;

extern const ppg_band ppg_pulse_band; /* 0.5 to 8 Hz */
extern const ppg_band ppg_slow_band;  /* 0.07 to 1 Hz: 4 to 60 breaths a minute */

float ppg_band_filter(const ppg_band *band, ppg_band_state *state, float sample);

#endif
