/* The encoder of ppg-sdk's framed protocol, in C99 with no dependencies. See docs/sensors.md. */
#ifndef PPG_FRAME_H
#define PPG_FRAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PPG_FRAME_VERSION = 2, PPG_FRAME_MAX_SAMPLES = 32 };
#define PPG_FRAME_BYTES(count) (15 + 4 * (count))
#define PPG_FRAME_CHANNELS_BYTES(count) (15 + 14 * (count))
#define PPG_FRAME_NO_ACCELERATION (-32767 - 1)

/* Writes PPG_FRAME_BYTES(count) bytes and returns that, or 0 if `count` is not 1 to 32.
 * `sequence` numbers the first sample. Count samples that were lost too, so the host sees the loss. */
size_t ppg_frame_encode(uint8_t *frame, const int32_t *samples, uint8_t count, uint32_t sequence,
                        uint32_t rate_millihertz, bool sensor_off);

/* The same for infrared `samples` with red light, or acceleration, or both; either may be NULL.
 * `xyz_mg` has three for each sample, and an x of PPG_FRAME_NO_ACCELERATION where there is none.
 * Writes at most PPG_FRAME_CHANNELS_BYTES(count) bytes. */
size_t ppg_frame_encode_channels(uint8_t *frame, const int32_t *samples, const int32_t *red,
                                 const int16_t *xyz_mg, uint8_t count, uint32_t sequence,
                                 uint32_t rate_millihertz, bool sensor_off);

#ifdef __cplusplus
}
#endif
#endif
