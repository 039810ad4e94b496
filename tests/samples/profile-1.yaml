# Nonius settings: for Studio, and for --settings on the command line.
format: 1
cluster:
  tolerance: 1.5
  keep: largest
compare:
  tolerance: 0.1
  title: "Gehäuse \"A\""
crop:
  min: -80,-80,380
  max: 80,80,520
  invert: true
reconstruct:
  max-sigma: 0.9
  smooth: 1.2
render:
  size: 800x600
