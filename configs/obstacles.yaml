# Boxes in random lanes, seen through stereo cameras. Passing one needs a road about 1 m wide.
base: time_trial
steps: 409600
env:
  track: oval
  boxes: 4
  sensors: stereo
  actions: {speed_mps: [0.6, 1.4]}
  reward:
    progress: 0.7
    on_track: 0.5
    inner_lane: 0.7
    outer_lane: 0.7
    same_lane: 1.0
    smooth_steering: 0.1
    off_track: 20.0
    crash: 30.0
network:
  crop_top: 12
ppo:
  epochs: 2
  anneal_steps: 409600
  discount: 0.97
  gae_lambda: 0.85
  state_weight: 10.0
evaluation:
  every: 20
  episodes: 40
