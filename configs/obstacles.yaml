# Boxes in random lanes, seen through stereo cameras.
base: time_trial
steps: 307200
env:
  track: harbour
  boxes: 3
  sensors: stereo
  reward: {progress: 1.0, on_track: 0.3, off_track: 10.0, crash: 10.0, smooth_steering: 0.1}
ppo:
  anneal_steps: 307200
evaluation:
  every: 20
