# The REPAINT paper's race against bots: stereo cameras, and two dense layers on the lidar.
base: time_trial_paper
steps: 409600
env:
  track: oval
  bots: 4
  sensors: [stereo, lidar]
  reward: advanced
network:
  vector_dense: [256, 256]
transfer:
  iterations: 20
