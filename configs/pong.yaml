# Atari Pong, by a quick form of DQN. Needs the atari extra. Any game plays with env.game=NAME.
steps: 245760
checkpoint_s: 120
env:
  id: Atari-v0
  game: pong
network:
  shrink: 2
  convolutions: [[16, 4, 2], [32, 4, 2], [32, 3, 1]]
  dense: [256]
  activation: relu
  layer_norm: true
  duelling: true
algorithm: dqn
dqn:
  learning_rate: 2.5e-4
ppo:
  rollout_steps: 1024
  epochs: 3
  minibatch: 256
  learning_rate: 5.0e-4
  clip: 0.1
  entropy_weight: 0.01
evaluation:
  every: 40
  episodes: 10
