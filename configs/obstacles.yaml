# Boxes in random lanes, seen through stereo cameras. Passing one needs a road about 1 m wide.
base: time_trial
steps: 409600
env:
  track: oval
  boxes: 4
  sensors: stereo
  actions: {speed_mps: [0.2, 1.6]}
  reward: {progress: 0.5, on_track: 0.2, smooth_steering: 0.1, off_track: 30.0, crash: 40.0}
  pilot: true
network:
  crop_top: 12
  initial_std: 0.3
ppo:
  epochs: 2
  anneal_steps: 409600
  discount: 0.97
  gae_lambda: 0.85
  state_weight: 4.0
  advice_weight: 0.4
evaluation:
  every: 20
  episodes: 120
