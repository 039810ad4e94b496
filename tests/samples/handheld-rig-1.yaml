# A handheld scanner's rig, in metres and seconds.
format: 1
camera:
  resolution: [96, 96]
  camera_model: pinhole
  intrinsics: [58.56, 58.38432, 47.04, 49.44]
  distortion_model: radial-tangential
  distortion_coefficients: [-0.28, 0.074, 0.0002, -0.0001]
imu:
  gyroscope_noise_density: 0.00016968
  gyroscope_random_walk: 0.000019393
  accelerometer_noise_density: 0.002
  accelerometer_random_walk: 0.003
imu_from_camera:
  - [0.014872635008329981, -0.999837512864176, 0.010185901898593346, -0.02]
  - [0.999575033644768, 0.015122615217290039, 0.024921047791995228, -0.06]
  - [-0.025071035917371268, 0.009810931585153254, 0.9996375286970081, 0.01]
  - [0.0, 0.0, 0.0, 1.0]
time_offset_s: 0.004
shares_camera: false
scanner_from_imu:
  - [0.0, -1.0, 0.0, 0.09]
  - [1.0, 0.0, 0.0, 0.03]
  - [0.0, 0.0, 1.0, -0.02]
  - [0.0, 0.0, 0.0, 1.0]
shot_offset_s: -0.0015
