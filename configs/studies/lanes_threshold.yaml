# The paper's Figure 8: instance transfer under several thresholds. The values are ours.
base: lanes
tasks:
  outer_lane: {teachers: inner}
methods:
  scratch: {transfer.method: scratch}
  instance_0: {transfer: {method: instance, threshold: 0}}
  instance_0.2: {transfer.method: instance}
  instance_0.8: {transfer: {method: instance, threshold: 0.8}}
