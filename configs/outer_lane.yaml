# A new task for a time_trial teacher: keep to the outer lane. Add transfer.teachers=RUN.
base: time_trial
steps: 40960
env:
  reward: outer_lane
ppo:
  anneal_steps: 40960
transfer:
  iterations: 6
evaluation:
  every: 1
  rules: lap # The quickest policy would leave its lane.
