# Four bot cars that change lanes, seen through stereo cameras and lidar.
base: obstacles
steps: 1024000
env:
  boxes: 0
  bots: 4
  sensors: [stereo, lidar]
  actions: {speed_mps: [0.2, 1.6]}
  reward: {progress: 0.5, on_track: 0.2, smooth_steering: 0.1, off_track: 30.0, crash: 40.0}
ppo:
  anneal_steps: 1024000
  advice_weight: 0.4
