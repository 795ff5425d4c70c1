/* An accelerometer, brought to the rate tracker's sample rate on the core's time axis. */
#ifndef PPG_MOTION_H
#define PPG_MOTION_H

#include "ppg.h"

enum {
    PPG_AXES = 3,
    PPG_SPECTRUM_SPAN = PPG_ACQUIRE_S * PPG_FRAME_RATE_HZ, /* samples behind a spectrum */
    PPG_LONGEST_LAG = 7, /* samples by which the acceleration may lead the resampled PPG */
    PPG_MOTION_SPAN = PPG_SPECTRUM_SPAN + PPG_LONGEST_LAG
};

/* Each axis's change from one sample to the next, oldest first, and 0 where it is not known. */
void ppg_motion_changes(const ppg_motion *motion, const ppg_core *core,
                        float changes[PPG_AXES][PPG_MOTION_SPAN]);

#endif
