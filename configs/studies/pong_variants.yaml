# The adversarial paper's Figures 6 and 8.
config: pong
settings:
  checkpoint_s: 300
  evaluation: {every: 40, episodes: 6, action_noise: 0.01}
teachers:
  pong: {}
tasks:
  noise: {settings: {env.variant: noise}}
  grid: {settings: {env.variant: grid}}
  scale: {settings: {env.variant: scale}}
  invert: {settings: {env.variant: invert}}
methods:
  scratch: {transfer.method: scratch}
  naive: {transfer.method: naive}
  adversarial: {transfer.method: adversarial}
  augmented: {transfer.method: adversarial, teacher.augmentation.kind: invert}
transfer_score: {until: 15}
seeds: 3
curves: curves
