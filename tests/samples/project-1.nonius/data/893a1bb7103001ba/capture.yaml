format: 1
calibration: rig.yaml
cameras: ["camera/*.tif"] # Two cameras, or one with a calibrated projector.
projector: {width: 1920, height: 1080}
sequence:
  - {type: phase, count: 1, steps: 4}
  - {type: phase, count: 8, steps: 4}
