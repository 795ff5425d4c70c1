// Sends PPG to `ppg live` in the framed protocol, at 100 Hz and 115200 baud.
// It uses a MAX30102 on I2C if one answers, and otherwise an analogue sensor on A0.
#include <Wire.h>

#include "ppg_frame.h"

const uint32_t RATE_HZ = 100;
const uint32_t PERIOD_US = 1000000 / RATE_HZ;
const uint8_t BATCH = 5;

const uint8_t MAX30102 = 0x57, MAX30102_ID = 0x15, FIFO_DEPTH = 32;
enum Register : uint8_t {
  WRITE_POINTER = 0x04, LOST_SAMPLES = 0x05, READ_POINTER = 0x06, FIFO_DATA = 0x07,
  FIFO_SETUP = 0x08, MODE = 0x09, CONVERTER_SETUP = 0x0A, RED_CURRENT = 0x0C,
  INFRARED_CURRENT = 0x0D, PART_ID = 0xFF
};
const int32_t DARK = 30000;  // with less infrared than this coming back, there is no finger

bool digital;
int32_t batch[BATCH];
uint8_t batched;
uint32_t sequence, dueUs;

void writeRegister(Register address, uint8_t value) {
  Wire.beginTransmission(MAX30102);
  Wire.write(address);
  Wire.write(value);
  Wire.endTransmission();
}

bool request(Register address, uint8_t count) {
  Wire.beginTransmission(MAX30102);
  Wire.write(address);
  return Wire.endTransmission(false) == 0 && Wire.requestFrom(MAX30102, count) == count;
}

int32_t readLight() {
  int32_t light = 0;
  for (uint8_t i = 0; i < 3; i++) light = light << 8 | Wire.read();
  return light & 0x3FFFF;
}

void sendBatch() {
  uint8_t frame[PPG_FRAME_BYTES(BATCH)];
  const bool off = digital && batch[0] < DARK;
  Serial.write(frame, ppg_frame_encode(frame, batch, batched, sequence, 1000 * RATE_HZ, off));
  sequence += batched;
  batched = 0;
}

void take(int32_t sample) {
  batch[batched++] = sample;
  if (batched == BATCH) sendBatch();
}

void lose(uint32_t count) {
  sendBatch();
  sequence += count;
}

void pollMax30102() {
  if (!request(WRITE_POINTER, 3)) return;
  const uint8_t written = Wire.read(), lost = Wire.read(), read = Wire.read();
  uint8_t waiting = lost ? FIFO_DEPTH : (written - read) & (FIFO_DEPTH - 1);
  for (; waiting > 0 && request(FIFO_DATA, 6); waiting--) {
    readLight();  // red
    take(readLight());
  }
  if (lost) lose(lost);  // a full FIFO keeps its oldest samples
}

void pollAnalogue() {
  const int32_t lateUs = (int32_t)(micros() - dueUs);
  if (lateUs < 0) return;
  const uint32_t missed = (uint32_t)lateUs / PERIOD_US;
  if (missed) lose(missed);
  dueUs += (missed + 1) * PERIOD_US;
  take(analogRead(A0));
}

void setup() {
  Serial.begin(115200);
  Wire.begin();
  digital = request(PART_ID, 1) && Wire.read() == MAX30102_ID;
  if (digital) {
    writeRegister(MODE, 0x40);  // reset
    delay(100);
    writeRegister(FIFO_SETUP, 0x00);       // no averaging, which would divide the rate
    writeRegister(CONVERTER_SETUP, 0x27);  // 4096 nA full scale, 100 Hz, 18 bits
    writeRegister(RED_CURRENT, 0x24);      // about 7 mA
    writeRegister(INFRARED_CURRENT, 0x24);
    writeRegister(MODE, 0x03);  // red and infrared
  }
  dueUs = micros();
}

void loop() {
  if (digital) pollMax30102();
  else pollAnalogue();
}
