# Nonius settings: for Studio, and for --settings on the command line.
format: 1
board:
  board: chess:11x8:15
calibrate:
  board: "chess:11x8:15"
  images: "images"
  second-images: "second-images"
  distortion: k1k2p1p2
  refine-board: true
patterns:
  patterns: 70/64/59:4
  axis: x
  both-axes: true
  projector: 1920x1080
  format: png
reconstruct:
  calibration: "calibration"
  image: depth
  organized: true
  min-contrast: 1.5
  max-sigma: 2
  max-slope: 82
  min-island: 5
  min-depth: 0
  max-depth: 900
  smooth: 0
scan:
  save-capture: "save-capture"
  calibration: "calibration"
  patterns: "gray6+32:4"
  axis: setup
  exposures: "4,16"
  pose: 2
  organized: true
  min-contrast: 1.5
  max-sigma: 2
  max-slope: 82
  min-island: 5
  min-depth: 0
  max-depth: 900
  smooth: 0
simulate:
  scene: part
  keep-size: true
  position: 0
  board: "chess:11x8:15"
  poses: 12
  ink: 0.15
  rig: stereo
  layout: side-by-side
  size: 1280x1024
  patterns: 70/64/59:4
  amplitude: 100
  ambient: 12
  even-shading: true
  texture: 0.3
  glare: 0
  gamma: 1
  flicker: 0
  projector-blur: 0.7
  camera-blur: 0.4
  noise: 1.5
  shot-noise: 0
  bits: 8
  color: true
  seed: 1
tune:
  measure: all
  max-exposures: 4
  save: "save"
verify:
  diameter: 2
  length: 2
  bar-diameter: 2
  max-form: 2
  max-size: 2
  max-spacing: 2
  max-flatness: 2
  artefact: auto
  fixed-radius: true
  max-angle: 180
  calibration: "calibration"
  title: "title"
  note: "note"
render:
  size: 1600x1200
  color: auto
  view: oblique
  up: scan
  turn: 0,0
  zoom: 1
  point-size: 1
  octree: 0
cluster:
  tolerance: 2
  min-size: 1
  max-size: 1000000000
  keep: all
crop:
  min: 1,2,3
  max: 1,2,3
  invert: true
downsample:
  voxel: 2
features:
  radius: 2
  normal-radius: 2
  viewpoint: 1,2,3
filter:
  neighbors: 2
  deviations: 2
  radius: 2
  min-neighbors: 2
normals:
  radius: 2
  neighbors: 20
  window: 20
  viewpoint: 1,2,3
regions:
  neighbors: 30
  angle: 5
  curvature: 0.05
  min-size: 1
  max-size: 1000000000
  keep: all
search:
  queries: "queries"
  neighbors: 2
  radius: 2
  box: 2
  list: true
segment:
  model: cylinder
  threshold: 2
  keep: inliers
  min-radius: 0
  max-radius: 2
  seed: 1
transform:
  matrix: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1
  scale: 2
  rotate: 1,2,3
  translate: 1,2,3
map:
  resolution: 2
  origin: 1,2,3
  max-range: 2
raycast:
  rays: "rays"
bench:
  only: "scan"
  seconds: 0.5
  save-inputs: "save-inputs"
  capture: "capture"
devices:
  cameras: true
