# One car and one camera, as fast as the road allows. It learns from the pilot and from the reward.
base: time_trial
steps: 512000
env:
  actions: {steering_deg: [-25, 25], speed_mps: [1.2, 4.0]}
  reward: {progress: 1.0, centre_line: 0.8, straightness: 0.5, skidding: 2.5, smooth_steering: 1.0,
           off_track: 60.0}
  pilot: true
  # Every look, but a narrower choice of cars: one that suits them all is slow in each.
  randomize: {brightness: 1, texture: 1, glare: 1, lighting: 1, clutter: 1, blur: 1, noise: 1,
              camera: 0.5, delay: 0.3, grip: 1, steering: 1}
network:
  initial_std: 0.25
ppo:
  epochs: 2
  anneal_steps: 512000
  discount: 0.96
  gae_lambda: 0.85
  state_weight: 1.0
  advice_weight: 0.3
evaluation:
  every: 10
  episodes: 45
