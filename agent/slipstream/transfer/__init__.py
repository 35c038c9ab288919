"""Ways to learn from a teacher."""
