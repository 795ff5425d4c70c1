/* The newest samples of one signal. A zeroed ring reads as an endless run of zeros. */
#ifndef PPG_RING_H
#define PPG_RING_H

#include <stdint.h>

enum { PPG_RING_SIZE = 512 }; /* a power of two, so the index survives the counter's wrap */

typedef struct {
    float values[PPG_RING_SIZE];
    uint32_t count;
} ppg_ring;

static inline void ppg_ring_push(ppg_ring *ring, float value)
{
    ring->values[ring->count++ % PPG_RING_SIZE] = value;
}

/* Age 0 is the newest sample. */
static inline float ppg_ring_at(const ppg_ring *ring, int age)
{
    return ring->values[(ring->count - 1u - (uint32_t)age) % PPG_RING_SIZE];
}

static inline void ppg_ring_set(ppg_ring *ring, int age, float value)
{
    ring->values[(ring->count - 1u - (uint32_t)age) % PPG_RING_SIZE] = value;
}

#endif
