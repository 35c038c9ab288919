# The adversarial paper's Figure 11, whole.
base: pong_variants
settings:
  steps: 501760
  dqn.anneal_steps: 501760
teachers:
  pong: {}
  breakout: {env.game: breakout}
  space_invaders: {env.game: space_invaders}
  demon_attack: {env.game: demon_attack}
tasks:
  pong: {teachers: [breakout, space_invaders, demon_attack]}
  breakout: {settings: {env.game: breakout}, teachers: [pong, space_invaders, demon_attack]}
  space_invaders: {settings: {env.game: space_invaders}, teachers: [pong, breakout, demon_attack]}
  demon_attack: {settings: {env.game: demon_attack}, teachers: [pong, breakout, space_invaders]}
transfer_score: {}
seeds: 1
