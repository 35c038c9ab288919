# Not in the adversarial paper: CORAL, and the frozen head of its Figure 1, on Pong's variants.
base: pong_variants
methods:
  scratch: {transfer.method: scratch}
  adversarial: {transfer.method: adversarial}
  coral: {transfer.method: coral}
  frozen_head: {transfer.method: adversarial, transfer.frozen_head: true}
