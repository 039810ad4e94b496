cam0:
  T_cam_imu:
  - [0.0, -1.0, 0.0, 0.01]
  - [1.0, 0.0, 0.0, 0.02]
  - [0.0, 0.0, 1.0, -0.03]
  - [0.0, 0.0, 0.0, 1.0]
  camera_model: pinhole
  distortion_coeffs: [-0.02, 0.01, 0.0001, -2.5e-05]
  distortion_model: radtan
  intrinsics: [400.5, 401.0, 320.0, 240.0]
  resolution: [640, 480]
  timeshift_cam_imu: -0.004
cam1:
  T_cam_imu:
  - [0.0, -1.0, 0.0, 0.11]
  - [1.0, 0.0, 0.0, 0.02]
  - [0.0, 0.0, 1.0, -0.03]
  - [0.0, 0.0, 0.0, 1.0]
  timeshift_cam_imu: -0.02
