# The adversarial paper's Figure 3(b). Its 3(a) is in pong_augmentations.
base: pong_variants
tasks:
  noise: {settings: {env.variant: noise, dqn.epsilon: [0.1, 0.1]}}
methods:
  scratch: {transfer.method: scratch}
  naive: {transfer.method: naive}
  augmented:
    transfer.method: naive
    teacher: {augmentation.kind: invert, length: 1.3, dqn.anneal_steps: 491520}
