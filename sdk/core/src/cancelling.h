/* Takes out of the PPG what the acceleration explains. */
#ifndef PPG_CANCELLING_H
#define PPG_CANCELLING_H

#include "motion.h"

/* `wave` has been multiplied by `gains`, and the acceleration has not. The fit is by least squares,
 * on each axis at several lags. Returns the share of the wave's energy that was removed. */
float ppg_cancel_motion(float wave[PPG_SPECTRUM_SPAN], const float gains[PPG_SPECTRUM_SPAN],
                        float acceleration[PPG_AXES][PPG_MOTION_SPAN]);

#endif
