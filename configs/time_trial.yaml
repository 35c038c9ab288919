# One car and one camera, against the clock.
steps: 81920
env:
  track: harbour
  actions: continuous
  reward: centre_line
network:
  crop_top: 24
  shrink: 4
  level_images: true
  convolutions: [[16, 4, 2], [32, 3, 2], [32, 3, 1]]
  vector_dense: [32]
  dense: [128]
  activation: relu
  normalize: false
  critic: state
  initial_std: 0.4
ppo:
  rollout_steps: 2048
  epochs: 3
  minibatch: 256
  learning_rate: 1.5e-3
  anneal_steps: 81920
  discount: 0.95
  gae_lambda: 0.8
  entropy_weight: 0.0
  state_weight: 4.0
  max_grad_norm: 1.0
evaluation:
  every: 5
  rules: race
