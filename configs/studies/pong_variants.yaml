# The adversarial paper's Figures 6 and 8.
config: pong
settings:
  checkpoint_s: 300
  evaluation: {every: 40, episodes: 6, action_noise: 0.01}
teachers:
  pong: {}
tasks:
  noise: {settings: {env.variant: noise, length: 0.5}} # No method learns it.
  grid: {settings: {env.variant: grid}}
  scale: {settings: {env.variant: scale, length: 0.5}} # Seed 0's scratch reaches 15 by then.
  invert: {settings: {env.variant: invert}}
methods:
  scratch: {transfer.method: scratch}
  naive: {transfer.method: naive}
  adversarial: {transfer.method: adversarial}
  augmented:
    transfer.method: adversarial
    # With inverted frames among the others, Pong takes longer to learn.
    teacher: {augmentation.kind: invert, length: 1.3, dqn.anneal_steps: 491520}
transfer_score: {until: 15}
seeds: 3
curves: curves
