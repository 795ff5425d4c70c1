/* The network's per-sample input: both bands under a running gain, and the newest beat. */
#ifndef PPG_FRAMES_H
#define PPG_FRAMES_H

#include "beats.h"
#include "ppg.h"

typedef struct {
    float magnitude; /* running mean of the pulse band's absolute value */
    float channels[PPG_FRAME_CHANNELS];
} ppg_frame_builder;

void ppg_frame_builder_note_beat(ppg_frame_builder *builder, const ppg_beats *beats);

/* Writes the frame that ends at the detector's newest sample. */
void ppg_frame_builder_write(ppg_frame_builder *builder, const ppg_beats *beats, float slow,
                             bool missing, float *frame);

#endif
