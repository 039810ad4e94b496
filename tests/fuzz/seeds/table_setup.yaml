format: 1
drive:
  type: gcode
  port: "COM4"
  baud: 250000
  motor: E
  units_per_degree: -0.4
  degrees_per_second: 12.5
  settle_s: 0.25
  timeout_s: 4
  start: "M302 S0; M211 S0"
