# One car and one camera, as fast as the road allows.
base: time_trial
steps: 409600
env:
  actions: {speed_mps: [1.4, 4.0]}
  reward: {progress: 1.0, on_track: 0.5, off_track: 30.0, smooth_steering: 1.5}
ppo:
  epochs: 2
  anneal_steps: 409600
  discount: 0.96
  gae_lambda: 0.85
evaluation:
  every: 20
