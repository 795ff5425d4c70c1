/* What the pulse lock needs of the core beyond the public header. */
#ifndef PPG_CORE_H
#define PPG_CORE_H

#include "ppg.h"

/* Writes only the fields that describe the newest two beats, at a fraction of a summary's cost.
 * With fewer than two beats, `levels` is 0 and only `since_beat_s` has meaning. */
void ppg_summarize_newest_beats(const ppg_core *core, ppg_summary *summary);

#endif
