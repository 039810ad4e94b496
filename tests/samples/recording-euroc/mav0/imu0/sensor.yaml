sensor_type: imu
T_BS:
  cols: 4
  rows: 4
  data: [1.0, 0.0, 0.0, 0.0,
         0.0, 1.0, 0.0, 0.0,
         0.0, 0.0, 1.0, 0.0,
         0.0, 0.0, 0.0, 1.0]
rate_hz: 200.0
gyroscope_noise_density: 0.00016968
gyroscope_random_walk: 0.000019393
accelerometer_noise_density: 0.002
accelerometer_random_walk: 0.003
