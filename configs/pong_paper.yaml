# Plain DQN with its original network, for the adversarial paper's 10 million frames.
steps: 2500000
checkpoint_s: 600
env:
  id: Atari-v0
  game: pong
network:
  dense: [512]
  activation: relu
algorithm: dqn
dqn:
  rollout_steps: 256
  minibatch: 32
  update_steps: 4
  n_steps: 1
  learning_rate: 1.0e-4
  warm_up_steps: 10000
  epsilon: [1.0, 0.1]
  epsilon_steps: 250000
evaluation:
  every: 400
  episodes: 10
  action_noise: 0.05
