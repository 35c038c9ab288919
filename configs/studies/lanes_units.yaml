# Not in the paper: whether ζ in the reward's units keeps a teacher of the other lane from misleading.
base: lanes_threshold
methods:
  scratch: {transfer.method: scratch}
  std: {transfer.method: repaint}
  reward: {transfer: {method: repaint, threshold_units: reward}}
