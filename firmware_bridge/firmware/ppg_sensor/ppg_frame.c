#include "ppg_frame.h"

enum { SENSOR_OFF = 1, HAS_RED = 2, HAS_XYZ = 4 };

static uint8_t *put_word(uint8_t *at, uint32_t word)
{
    for (int shift = 0; shift < 32; shift += 8) *at++ = (uint8_t)(word >> shift);
    return at;
}

/* CRC-16 with the polynomial 0x1021, from 0xFFFF. Bit by bit, to spare a table's flash. */
static uint16_t checksum(const uint8_t *at, const uint8_t *end)
{
    uint16_t crc = 0xFFFF;
    for (; at < end; at++) {
        crc ^= (uint16_t)((unsigned)*at << 8);
        for (int bit = 0; bit < 8; bit++)
            crc = (uint16_t)((unsigned)crc << 1 ^ (crc & 0x8000u ? 0x1021u : 0u));
    }
    return crc;
}

size_t ppg_frame_encode_channels(uint8_t *frame, const int32_t *samples, const int32_t *red,
                                 const int16_t *xyz_mg, uint8_t count, uint32_t sequence,
                                 uint32_t rate_millihertz, bool sensor_off)
{
    uint8_t *at = frame;
    if (count == 0 || count > PPG_FRAME_MAX_SAMPLES) return 0;
    *at++ = 0xA5;
    *at++ = 0x5A;
    *at++ = red || xyz_mg ? 2 : 1; /* a single channel can be read by any host */
    *at++ = (uint8_t)((sensor_off ? SENSOR_OFF : 0) | (red ? HAS_RED : 0) | (xyz_mg ? HAS_XYZ : 0));
    at = put_word(put_word(at, rate_millihertz), sequence);
    *at++ = count;
    for (uint8_t i = 0; i < count; i++) {
        at = put_word(at, (uint32_t)samples[i]);
        if (red) at = put_word(at, (uint32_t)red[i]);
        for (int axis = 0; xyz_mg && axis < 3; axis++) {
            const uint16_t value = (uint16_t)*xyz_mg++;
            *at++ = (uint8_t)value;
            *at++ = (uint8_t)(value >> 8);
        }
    }
    const uint16_t crc = checksum(frame, at);
    *at++ = (uint8_t)(crc >> 8);
    *at++ = (uint8_t)crc;
    return (size_t)(at - frame);
}

size_t ppg_frame_encode(uint8_t *frame, const int32_t *samples, uint8_t count, uint32_t sequence,
                        uint32_t rate_millihertz, bool sensor_off)
{
    return ppg_frame_encode_channels(frame, samples, NULL, NULL, count, sequence, rate_millihertz,
                                     sensor_off);
}
