name: time_trial
seed: 0
steps: 64
device: auto
threads: null
checkpoint_s: 30.0
env:
  track: [oval]
  direction: forward
  simulator: twin
  look: plain
  gui: false
  namespace: ''
  timeout_s: 20.0
  sensors: [camera]
  actions:
    steering_deg: [-30.0, 30.0]
    speed_mps: [0.8, 1.6]
  reward: {centre_line: 1.0, on_track: 1.0, progress: 1.0, off_track: 5.0, smooth_steering: 0.1}
  boxes: 0
  box_layout: random
  bots: 0
  bot_speed_mps: 0.5
  lane_changes: true
  randomize: {brightness: 1.0, texture: 1.0, glare: 1.0, clutter: 1.0, blur: 1.0,
    noise: 1.0, camera: 1.0, delay: 1.0, grip: 1.0, steering: 1.0}
  lap_truncates: true
  id: slipstream_sim:Race-v0
  count: 1
  restarts: 3
network:
  crop_top: 24
  shrink: 4
  level_images: true
  frame_differences: false
  convolutions:
  - [2, 4, 4]
  vector_dense: [32]
  dense: [8]
  activation: relu
  layer_norm: false
  duelling: false
  normalize: false
  critic: state
  state_dense: [8]
  initial_std: 0.4
algorithm: ppo
ppo: {rollout_steps: 32, rollout_episodes: null, minibatch: 256, learning_rate: 0.0015,
  anneal_steps: 81920, discount: 0.95, state_weight: 4.0, max_grad_norm: 1.0, compile_after: 20000,
  objective: clip, kl_weight: 3.0, epochs: 3, gae_lambda: 0.8, clip: 0.2, entropy_weight: 0.0,
  value_weight: 0.5}
dqn:
  rollout_steps: 1024
  rollout_episodes: null
  minibatch: 64
  learning_rate: 0.0003
  anneal_steps: null
  discount: 0.99
  state_weight: 0.0
  max_grad_norm: 10.0
  compile_after: 20000
  replay_steps: 100000
  warm_up_steps: 5000
  update_steps: 8.0
  target_steps: 1024
  n_steps: 5
  epsilon: [1.0, 0.01]
  epsilon_steps: 50000
augmentation: {kind: none, chance: 0.3, sigma: 50.0, spacing: 20}
transfer:
  method: null
  teachers: []
  iterations: 15
  ratio: [1, 1]
  beta: [0.2]
  beta_decay: [0.95]
  representation_weight: 1.0
  instance_weight: 1.0
  teacher_episodes: null
  selection: threshold
  threshold: 0.8
  threshold_units: std
  top_share: 0.2
  priority_exponent: 0.6
  correction_exponent: 0.4
  guide_steps: 40
  alignment_weight: 0.01
  alignment_steps: 50000
  frozen_head: false
evaluation: {every: 2, episodes: 1, max_steps: 1, observation_noise: 0.0, action_noise: 0.0}
