format: 1
cameras:
  - name: "simulator:1"
    gain_db: 0
projector:
  type: display
  display: "3"
  latency_ms: 48.5
  gamma: 2.2
trigger: software
patterns: "70/64/59:4"
axis: both
exposures_ms: [16.666666666666668]
mains_hz: 0
motion_check: true
retries: 2
timeout_s: 5
simulator:
  scene: rods
  width: 320
  height: 256
  board: "chess:11x8:12"
  pose: 3
  light: 0.5
  glare: 2
  texture: 0.3
  shot_noise: 0
  gamma: 2.2
  latency_ms: 30
