# The time trial under DQN, with the ten discrete actions.
base: time_trial
env:
  actions: discrete
algorithm: dqn
network:
  layer_norm: true
  duelling: true
dqn:
  rollout_steps: 2048
  minibatch: 128
  update_steps: 32
  warm_up_steps: 0
  n_steps: 4
  discount: 0.9
  learning_rate: 1.0e-3
  anneal_steps: 81920
  epsilon: [1.0, 0.05]
  epsilon_steps: 20000
  state_weight: 10.0
