# The adversarial paper's Figures 3(a) and 5. It does not give its other shares of inversion.
base: pong_variants
teachers: {}
tasks:
  pong: {}
methods:
  plain: {}
  invert_10: {augmentation: {kind: invert, chance: 0.1}}
  invert_30: {augmentation: {kind: invert, chance: 0.3}}
  invert_50: {augmentation: {kind: invert, chance: 0.5}}
  noise_20: {augmentation: {kind: noise, chance: 1, sigma: 20}}
  noise_50: {augmentation: {kind: noise, chance: 1, sigma: 50}}
  noise_80: {augmentation: {kind: noise, chance: 1, sigma: 80}}
  grid_30: {augmentation: {kind: grid, chance: 1, spacing: 30}}
  grid_20: {augmentation: {kind: grid, chance: 1, spacing: 20}}
  grid_10: {augmentation: {kind: grid, chance: 1, spacing: 10}}
transfer_score: null
