# The three pairs of games with the highest scores in the adversarial paper's Figure 11.
base: games_matrix
tasks:
  breakout: {settings: {env.game: breakout}, teachers: [pong, space_invaders]}
  demon_attack: {settings: {env.game: demon_attack}, teachers: pong}
