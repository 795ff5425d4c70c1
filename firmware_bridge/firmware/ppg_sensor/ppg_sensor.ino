// Sends PPG to `ppg live` in the framed protocol, at 100 Hz and 115200 baud.
// It uses a MAX30102's red and infrared if one answers on I2C, and otherwise an analogue sensor on
// A0. If an MPU-6050 answers too, its acceleration goes with each sample.
#include <Wire.h>

#include "ppg_frame.h"

const uint32_t RATE_HZ = 100;
const uint32_t PERIOD_US = 1000000 / RATE_HZ;
const uint8_t BATCH = 5;
const uint32_t I2C_TIMEOUT_US = 25000;

const uint8_t MAX30102 = 0x57, MAX30102_ID = 0x15, FIFO_DEPTH = 32;
enum : uint8_t {
  WRITE_POINTER = 0x04, LOST_SAMPLES = 0x05, READ_POINTER = 0x06, FIFO_DATA = 0x07,
  FIFO_SETUP = 0x08, MODE = 0x09, CONVERTER_SETUP = 0x0A, RED_CURRENT = 0x0C,
  INFRARED_CURRENT = 0x0D, PART_ID = 0xFF
};
const int32_t DARK = 30000;  // with less infrared than this coming back, there is no finger

const uint8_t MPU6050 = 0x68;
enum : uint8_t {
  LOW_PASS = 0x1A, ACCELERATION_RANGE = 0x1C, ACCELERATION = 0x3B, POWER = 0x6B, WHO_AM_I = 0x75
};
const int32_t COUNTS_PER_G = 4096;

bool digital, hasAccelerometer;
int32_t infrared[BATCH], red[BATCH];
int16_t xyzMg[3 * BATCH];
uint8_t batched;
uint32_t sequence, dueUs;

// Opening the port resets this board, but not its sensors. One that was in the middle of a byte
// holds the data line low until it has been clocked to the end of it.
void clearBus() {
  pinMode(SDA, INPUT_PULLUP);
  for (uint8_t pulse = 0; pulse < 9; pulse++) {
    digitalWrite(SCL, LOW);
    pinMode(SCL, OUTPUT);
    delayMicroseconds(10);
    pinMode(SCL, INPUT_PULLUP);
    delayMicroseconds(10);
  }
  digitalWrite(SDA, LOW);  // then a start and a stop
  pinMode(SDA, OUTPUT);
  delayMicroseconds(10);
  pinMode(SDA, INPUT_PULLUP);
}

void startBus() {
  clearBus();
  Wire.begin();
  Wire.setClock(400000);
#if defined(ARDUINO_ARCH_AVR) || defined(WIRE_HAS_TIMEOUT)
  Wire.setWireTimeout(I2C_TIMEOUT_US, true);
#elif defined(ARDUINO_ARCH_ESP32)
  Wire.setTimeOut(I2C_TIMEOUT_US / 1000);
#endif
}

void writeRegister(uint8_t device, uint8_t address, uint8_t value) {
  Wire.beginTransmission(device);
  Wire.write(address);
  Wire.write(value);
  Wire.endTransmission();
}

bool request(uint8_t device, uint8_t address, uint8_t count) {
  Wire.beginTransmission(device);
  Wire.write(address);
  return Wire.endTransmission(false) == 0 && Wire.requestFrom(device, count) == count;
}

int32_t readLight() {
  int32_t light = 0;
  for (uint8_t i = 0; i < 3; i++) light = light << 8 | Wire.read();
  return light & 0x3FFFF;
}

void readAcceleration(int16_t *rowMg) {
  rowMg[0] = PPG_FRAME_NO_ACCELERATION;
  if (!request(MPU6050, ACCELERATION, 6)) return;
  for (uint8_t axis = 0; axis < 3; axis++) {
    const uint16_t high = Wire.read(), low = Wire.read();
    rowMg[axis] = (int16_t)(high << 8 | low) * 1000L / COUNTS_PER_G;
  }
}

void sendBatch() {
  uint8_t frame[PPG_FRAME_CHANNELS_BYTES(BATCH)];
  const bool off = digital && infrared[0] < DARK;
  Serial.write(frame, ppg_frame_encode_channels(frame, infrared, digital ? red : NULL,
                                                hasAccelerometer ? xyzMg : NULL, batched, sequence,
                                                1000 * RATE_HZ, off));
  sequence += batched;
  batched = 0;
}

void take(int32_t sample, int32_t redSample) {
  if (hasAccelerometer) readAcceleration(&xyzMg[3 * batched]);
  red[batched] = redSample;
  infrared[batched++] = sample;
  if (batched == BATCH) sendBatch();
}

void lose(uint32_t count) {
  sendBatch();
  sequence += count;
}

void pollMax30102() {
  if (!request(MAX30102, WRITE_POINTER, 3)) return;
  const uint8_t written = Wire.read(), lost = Wire.read(), read = Wire.read();
  uint8_t waiting = lost ? FIFO_DEPTH : (written - read) & (FIFO_DEPTH - 1);
  for (; waiting > 0 && request(MAX30102, FIFO_DATA, 6); waiting--) {
    const int32_t redLight = readLight();
    take(readLight(), redLight);
  }
  if (lost) lose(lost);  // a full FIFO keeps its oldest samples
}

void pollAnalogue() {
  const int32_t lateUs = (int32_t)(micros() - dueUs);
  if (lateUs < 0) return;
  const uint32_t missed = (uint32_t)lateUs / PERIOD_US;
  if (missed) lose(missed);
  dueUs += (missed + 1) * PERIOD_US;
  take(analogRead(A0), 0);
}

void setup() {
  Serial.begin(115200);
  startBus();
  hasAccelerometer = request(MPU6050, WHO_AM_I, 1) && Wire.read() == MPU6050;
  if (hasAccelerometer) {
    writeRegister(MPU6050, POWER, 0x00);               // awake
    writeRegister(MPU6050, LOW_PASS, 0x03);            // 44 Hz
    writeRegister(MPU6050, ACCELERATION_RANGE, 0x10);  // 8 g
  }
  digital = request(MAX30102, PART_ID, 1) && Wire.read() == MAX30102_ID;
  if (digital) {
    writeRegister(MAX30102, MODE, 0x40);  // reset
    delay(100);
    writeRegister(MAX30102, FIFO_SETUP, 0x00);       // no averaging, which would divide the rate
    writeRegister(MAX30102, CONVERTER_SETUP, 0x27);  // 4096 nA full scale, 100 Hz, 18 bits
    writeRegister(MAX30102, RED_CURRENT, 0x24);      // about 7 mA
    writeRegister(MAX30102, INFRARED_CURRENT, 0x24);
    writeRegister(MAX30102, MODE, 0x03);  // red and infrared
  }
  dueUs = micros();
}

void loop() {
  if (digital) pollMax30102();
  else pollAnalogue();
}
