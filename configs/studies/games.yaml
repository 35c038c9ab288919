# The three pairs of games with the highest scores in the adversarial paper's Figure 11.
base: games_matrix
settings:
  steps: 102400
  dqn.anneal_steps: 245760
teachers:
  pong: {length: 2}
  space_invaders: {env.game: space_invaders}
tasks:
  breakout: {settings: {env.game: breakout}, teachers: [pong, space_invaders]}
  demon_attack: {settings: {env.game: demon_attack}, teachers: pong}
