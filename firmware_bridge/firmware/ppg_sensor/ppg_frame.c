#include "ppg_frame.h"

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

size_t ppg_frame_encode(uint8_t *frame, const int32_t *samples, uint8_t count, uint32_t sequence,
                        uint32_t rate_millihertz, bool sensor_off)
{
    uint8_t *at = frame;
    if (count == 0 || count > PPG_FRAME_MAX_SAMPLES) return 0;
    *at++ = 0xA5;
    *at++ = 0x5A;
    *at++ = PPG_FRAME_VERSION;
    *at++ = sensor_off;
    at = put_word(put_word(at, rate_millihertz), sequence);
    *at++ = count;
    for (uint8_t i = 0; i < count; i++) at = put_word(at, (uint32_t)samples[i]);
    const uint16_t crc = checksum(frame, at);
    *at++ = (uint8_t)(crc >> 8);
    *at++ = (uint8_t)crc;
    return (size_t)(at - frame);
}
