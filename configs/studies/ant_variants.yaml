# The paper's Table 1: thresholds, and teachers of other similarities.
base: ant
teachers:
  forward_3: {env.reward.forward: 3}
  forward_5: {env.reward.forward: 5}
  forward_10: {env.reward.forward: 10}
tasks:
  walk: {teachers: forward_3}
  less_similar: {teachers: [forward_5, forward_10], methods: repaint}
methods:
  scratch: {transfer.method: scratch}
  kickstarting: {transfer.method: kickstarting}
  instance: {transfer.method: instance}
  repaint: {transfer.method: repaint}
  repaint_0: {transfer: {method: repaint, threshold: 0}}
  repaint_0.8: {transfer: {method: repaint, threshold: 0.8}}
  repaint_1.5: {transfer: {method: repaint, threshold: 1.5}}
