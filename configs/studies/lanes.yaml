# The paper's Figures 3 and 7, and the single-car rows of Tables 2 and 5, on our small network.
# A score is the return of 10 s: a whole lap's would favour the slowest car.
config: outer_lane
settings:
  env.track: oval
  env.randomize: {brightness: 1, texture: 1, glare: 1, clutter: 1, blur: 1, noise: 1, camera: 1,
                  delay: 1, grip: 1, steering: 1}
  transfer.threshold: 0.2
  evaluation: {episodes: 10, max_steps: 150, observation_noise: 0.05, action_noise: 0.05}
teachers:
  inner: {env.reward: inner_lane}
  outer: {env.reward: outer_lane}
  untrained: {steps: 0}
tasks:
  outer_lane: {teachers: inner}
  inner_lane: {teachers: outer, settings: {env.reward: inner_lane}}
  control: {teachers: untrained, methods: [repaint, auto]}
methods: [scratch, warm_start, kickstarting, instance, repaint, auto]
seeds: 5
curves: curves
