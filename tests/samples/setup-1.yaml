format: 1
cameras:
  - name: "gentl:40012345"
    gain_db: 1.5
    region: {x: 8, y: 4, width: 1280, height: 1024}
    pixel_format: "Mono12p"
    trigger_line: "Line2"
  - name: "gentl:40012346"
    gain_db: 0
projector:
  type: stored
  width: 912
  height: 1140
  refresh_hz: 60
  port: "COM3"
  baud: 57600
  start: "RUN 1"
trigger: hardware
patterns: "gray6+32:4"
axis: y
exposures_ms: [4, 16]
mains_hz: 50
motion_check: false
retries: 4
timeout_s: 7.5
calibration: "capture-1/rig.yaml"
