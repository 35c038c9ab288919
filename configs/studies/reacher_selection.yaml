# The paper's Figure 2(b): rules for choosing among a teacher's transitions.
base: reacher
tasks:
  reach: {teachers: [similar, opposed]}
methods:
  scratch: {transfer.method: scratch}
  threshold: {transfer.method: repaint}
  absolute: {transfer: {method: repaint, selection: absolute}}
  top: {transfer: {method: repaint, selection: top}}
  prioritised: {transfer: {method: repaint, selection: prioritised}}
