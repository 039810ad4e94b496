format: 1
drive:
  type: simulated
axis:
  point_mm: [0.10439144344714268, 24.14843125721709, 468.1548798451555]
  up: [0.1058681837379268, -0.7652065615486374, -0.635020350725033]
  clockwise: true
  floor_mm: 0
  radius_mm: 114.172
  sigma_mm: 0.00169
  sigma_degrees: 0.00448
  simulated: true
