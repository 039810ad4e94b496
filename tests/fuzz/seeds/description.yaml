format: 1
calibration: [intrinsics.yml, extrinsics.yml]
cameras: ["frames/*.tif"]
projector: {width: 1280, height: 720}
sequence:
  - {type: white}
  - {type: skip, frames: 2}
  - {type: gray, bits: 6, inverse: true, stripe: 16, axis: y}
  - {type: phase, period: 16, steps: 4, offset: 90, shift: -1, axis: y}
