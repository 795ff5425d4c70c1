/* What the pulse lock and the rate spectra need of the core beyond the public header. */
#ifndef PPG_CORE_H
#define PPG_CORE_H

#include "ppg.h"
#include "resampler.h"

/* Writes only the fields that describe the newest two beats, at a fraction of a summary's cost.
 * With fewer than two beats, `levels` is 0 and only `since_beat_s` has meaning. */
void ppg_summarize_newest_beats(const ppg_core *core, ppg_summary *summary);

/* The input's largest fall over its largest rise in 0.3 s, within the 4 s that ended `age_s` ago.
 * That age is at most 4. */
float ppg_core_fall_share(const ppg_core *core, int age_s);

const ppg_resampler *ppg_core_resampler(const ppg_core *core);

/* The resampled differences, NaN in gaps. */
const ppg_ring *ppg_core_history(const ppg_core *core);

#endif
