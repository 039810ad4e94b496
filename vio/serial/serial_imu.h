/* An IMU on a serial port, which a thread of its own reads. One thread at a time uses it. Samples are on
 * host_clock_ns. Errors name the port. */
#pragma once

#include "vio/serial/imu_stream.h"

typedef struct SerialImu SerialImu;

/* Waits until samples come, in the right units: half a second, and up to `timeout_s` more. NULL on failure.
 */
SerialImu *serial_imu_open(const char *port, uint32_t baud, double timeout_s, Error *error);
/* Accepts NULL. */
void serial_imu_close(SerialImu *imu);

/* The oldest sample not yet taken. Once those that came before it are taken, a failure lasts: the device is
 * unplugged, has fallen silent, or shows wrong units. */
ImuOutcome serial_imu_next(SerialImu *imu, double timeout_ms, ImuSample *sample, Error *error);

/* Samples that were not taken in time count as missing. */
ImuTally serial_imu_tally(SerialImu *imu);
