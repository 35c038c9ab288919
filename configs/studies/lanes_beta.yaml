# The paper's Figures 9 and 10: first values of β, and its schedules. The faster decays are ours.
base: lanes_threshold
methods:
  scratch: {transfer.method: scratch}
  beta_0.1: {transfer: {method: repaint, beta: 0.1}}
  beta_0.2: {transfer.method: repaint}
  beta_0.3: {transfer: {method: repaint, beta: 0.3}}
  decay_0.8: {transfer: {method: repaint, beta_decay: 0.8}}
  decay_0.5: {transfer: {method: repaint, beta_decay: 0.5}}
