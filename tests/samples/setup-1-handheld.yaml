format: 1
cameras:
  - name: "gentl:40012345"
    gain_db: 0
handheld:
  imu: "COM4"
  baud: 921600
  camera:
    name: "gentl:40123456"
    gain_db: 6
  exposure_ms: 2.5
  rate_hz: 20
  light: true
  rig: "handheld-rig-1.yaml"
