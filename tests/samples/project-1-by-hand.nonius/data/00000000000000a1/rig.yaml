%YAML:1.0
---
# X_second = R X_first + T, in millimetres.
nonius_calibration: 1
image_width: 40
image_height: 32
projector_width: 1920
projector_height: 1080
cam_K: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 72.03514767111955, 0, 19.740000000000002,
           0, 72.06396173018798, 15.276,
           0, 0, 1 ]
cam_kc: !!opencv-matrix
   rows: 1
   cols: 5
   dt: d
   data: [ -0.09, 0.14, 0.0004,
           -0.0003, 0 ]
proj_K: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 1869.2307692307693, 0, 955.66,
           0, 1869.2307692307693, 547.0600000000001,
           0, 0, 1 ]
proj_kc: !!opencv-matrix
   rows: 1
   cols: 5
   dt: d
   data: [ 0.04, -0.03, 0.0003,
           0.0005, 0 ]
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
