# Atari Pong, by a quick form of DQN. Needs the atari extra. Any game plays with env.game=NAME.
steps: 204800
checkpoint_s: 120
env:
  id: Atari-v0
  game: pong
network:
  shrink: 2
  level_images: true
  frame_differences: true
  convolutions: [[16, 4, 2], [32, 4, 2], [32, 3, 1]]
  dense: [256]
  activation: relu
  layer_norm: true
  duelling: true
algorithm: dqn
dqn:
  rollout_steps: 512
  learning_rate: 5.0e-4
  anneal_steps: 245760
  epsilon_steps: 20000
ppo:
  rollout_steps: 1024
  epochs: 3
  minibatch: 256
  learning_rate: 5.0e-4
  clip: 0.1
  entropy_weight: 0.01
evaluation:
  every: 80
  episodes: 10
