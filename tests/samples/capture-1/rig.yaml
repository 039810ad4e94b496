%YAML:1.0
---
# X_second = R X_first + T, in millimetres.
nonius_calibration: 1
image_width: 64
image_height: 48
M1: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 112.5, 0, 31.884,
           0, 112.545, 23.164,
           0, 0, 1 ]
D1: !!opencv-matrix
   rows: 1
   cols: 5
   dt: d
   data: [ -0.09, 0.14, 0.0004,
           -0.0003, 0 ]
M2: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 112.95, 0, 31.18,
           0, 112.91625, 23.692,
           0, 0, 1 ]
D2: !!opencv-matrix
   rows: 1
   cols: 5
   dt: d
   data: [ -0.08, 0.11, -0.0005,
           0.0002, 0 ]
R: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 0.9207478438690758, -0.008002897314478652, 0.39007609724901365,
           0.008536020879229805, 0.9999635002342077, 0.00036680635352391664,
           -0.39006479507640446, 0.00299196155148142, 0.9207825496869916 ]
T: !!opencv-matrix
   rows: 3
   cols: 1
   dt: d
   data: [ -176.0288322467505, -2.2186455110525256, 36.144927659622525 ]
